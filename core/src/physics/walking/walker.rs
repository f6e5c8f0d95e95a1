//! One character's way through one tick.

use glam::{Quat, Vec3};
use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::geometry::{Collider, ColliderHandle};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::BoundingVolume;

use super::scene::{CollisionScene, Obstacle, ObstacleKind, offset_of};
use super::surroundings::{GROUND_REACH, Piece, PieceContact, SKIN, SLACK, Surroundings, along};
use crate::ecs::Entity;
use crate::physics::convex::Convex;
use crate::physics::{CharacterController, Velocity};

/// A character looks for the ground again after each stride of this length, in metres.
const STRIDE: f32 = 0.2;
/// The most substeps that a tick is cut into, for strides and for obstacles that move fast.
const MAX_SUBSTEPS: f32 = 16.0;
/// The most obstacles that one move slides along, or is pushed out of.
const MOST_SLIDES: usize = 6;
/// The least move forward, in metres, after climbing a sheer riser, so that even a slow character gets over its edge.
const OVER_THE_EDGE: f32 = 0.004;

/// A character's working state while it is moved through one tick.
pub(super) struct Walker {
    pub entity: Entity,
    pub body: RigidBodyHandle,
    pub collider: Option<ColliderHandle>,
    pub controller: CharacterController,
    pub velocity: Velocity,
    pub is_airborne: bool,
    pub mass: f32,
    pub up: Vec3,
    /// Where its body begins the tick, and how it is turned by the end.
    pub start: Vec3,
    pub rotation: Quat,
    /// How far it has moved from `start`.
    pub at: Vec3,
    /// The body that it stood on as the tick began, and how far that carries it.
    pub ridden: Option<RigidBodyHandle>,
    pub carry: Vec3,
    /// The dynamic bodies that it has run into, each with the direction into it.
    pub bumps: Vec<(RigidBodyHandle, Vec3)>,
    /// Whether it has ended too near another character.
    pub is_crowded: bool,
}

/// A dynamic body that touches a character, with the level direction from the one to the other.
pub(super) type Neighbour = (RigidBodyHandle, Vec3);

impl Walker {
    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.start + self.at, self.rotation)
    }

    /// Its own velocity plus knockback and carried speed, without that of the ground.
    pub fn pace(&self) -> Vec3 {
        self.velocity.linear + self.controller.knockback + self.controller.carried
    }

    fn level(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.up)
    }

    /// Returns its collider, where that begins the tick, and surroundings that are yet to be filled.
    fn look<'a>(&self, scene: &CollisionScene<'a>) -> Option<(&'a Collider, Vec3, Surroundings<'a>)> {
        let collider = scene.physics.rapier().colliders.get(self.collider?)?;
        let pose = Pose::from_parts(self.start, self.rotation) * offset_of(collider);
        let shape = Convex::new(collider.shape(), Pose::from_parts(Vec3::ZERO, pose.rotation))?;
        Some((collider, pose.translation, Surroundings::new(shape, &self.controller, self.mass, self.up)))
    }

    /// Before anything has moved: finds its ground, or leaves it. Returns the dynamic bodies at its sides.
    pub fn find_footing(&mut self, scene: &CollisionScene<'_>) -> Vec<Neighbour> {
        let Some((collider, origin, mut around)) = self.look(scene) else {
            self.is_airborne = true;
            return Vec::new();
        };
        let bounds = around.swept(Vec3::ZERO, Vec3::ZERO).loosened(self.controller.step_height + GROUND_REACH);
        around.fill(&scene.obstacles(collider, &bounds.translated(origin), None), origin, &bounds, 0.0);
        if !self.is_airborne {
            let ground = around.ground(Vec3::ZERO);
            let carrier =
                ground.filter(|(piece, _)| piece.kind != ObstacleKind::Character).and_then(|(piece, _)| piece.body);
            let feet = origin + self.up * around.foot_height(Vec3::ZERO);
            (self.ridden, self.carry) = (carrier, carrier.map_or(Vec3::ZERO, |body| scene.path(body).travel(feet)));
            let rises = self.velocity.linear.dot(self.up) > 0.0;
            if ground.is_some() && !rises {
                self.land();
            } else {
                self.take_off(scene.dt);
            }
        }
        around.pieces.retain(|piece| matches!(piece.kind, ObstacleKind::Dynamic(_)) && piece.body != self.ridden);
        let beside = around.contacts(Vec3::ZERO, GROUND_REACH).filter(|(_, touch)| !around.is_floor(touch.normal));
        beside.filter_map(|(piece, touch)| Some((piece.body?, self.level(touch.normal).try_normalize()?))).collect()
    }

    fn land(&mut self) {
        (self.is_airborne, self.controller.carried) = (false, Vec3::ZERO);
        self.velocity.linear = self.level(self.velocity.linear);
    }

    /// Leaves the ground, and keeps the speed of what it stood on.
    fn take_off(&mut self, dt: f32) {
        let speed = std::mem::take(&mut self.carry) / dt;
        (self.is_airborne, self.controller.carried) = (true, self.level(speed));
        self.velocity.linear += self.up * speed.dot(self.up);
    }

    /// In each substep, obstacles move on first. The character is then carried, walks, is pushed out of what has moved
    /// into it, and finds its ground.
    pub fn walk(&mut self, scene: &CollisionScene<'_>) {
        let way = self.pace() * scene.dt;
        let Some((collider, origin, mut around)) = self.look(scene) else {
            self.at = way;
            return;
        };
        let CharacterController { step_height, snap_distance, .. } = self.controller;
        // The margin allows for turning aside, climbing, and a push of up to its thickness in each substep.
        let margin = |way: Vec3| way.length().min(2.0) + step_height + GROUND_REACH + around.thickness();
        let bounds = around.swept(origin, self.carry + way).loosened(margin(way) + snap_distance);
        let mut obstacles = scene.obstacles(collider, &bounds, self.ridden);
        let substeps = self.count_substeps(&obstacles, origin, around.thickness(), way);
        let (margin, dt) = (margin(way / substeps), scene.dt / substeps);
        for substep in 1..=substeps as u32 {
            let (carry, way) = (self.carry / substeps, self.pace() * dt);
            let below = around.swept(self.at + carry + way, -self.up * snap_distance);
            let bounds = around.swept(self.at, carry).merged(&below).loosened(margin);
            if substep > 1 {
                obstacles = scene.obstacles(collider, &bounds.translated(origin), self.ridden);
            }
            around.fill(&obstacles, origin, &bounds, substep as f32 / substeps);
            let ridden = self.ridden;
            self.shift(&around, carry, &|piece| piece.body != ridden && piece.kind != ObstacleKind::Character);
            let before = self.at;
            self.advance(&around, way, scene.dt);
            self.depenetrate(&around, origin, scene.dt);
            self.snap_to_ground(&around, before, origin, scene);
        }
        self.is_crowded = !self.overlapped(&around).is_empty();
    }

    /// Picks enough substeps that no obstacle passes its middle in one, which would push it out on the wrong side.
    fn count_substeps(&self, obstacles: &[Obstacle<'_>], origin: Vec3, thickness: f32, way: Vec3) -> f32 {
        let pushers =
            obstacles.iter().filter(|it| it.kind == ObstacleKind::Firm && it.collider.parent() != self.ridden);
        let fastest = pushers.filter_map(|it| Some(it.path?.travel(origin).length())).fold(0.0, f32::max);
        let strides = if self.is_airborne { 0.0 } else { way.length() / STRIDE };
        (2.0 * fastest / thickness).max(strides).ceil().clamp(1.0, MAX_SUBSTEPS)
    }

    /// Makes the character's own move, and notes what it runs into.
    fn advance(&mut self, around: &Surroundings<'_>, way: Vec3, dt: f32) {
        let (level, rise) = (self.level(way), self.up * way.dot(self.up));
        let mut met = Vec::new();
        // It moves up before across, and across before down, so that it clears what it can.
        if way.dot(self.up) > 0.0 {
            self.slide(around, rise, &|_| true, &mut met);
        }
        self.stride(around, level, &|_| true, &mut met);
        if way.dot(self.up) < 0.0 && self.is_airborne {
            self.slide(around, rise, &|_| true, &mut met);
        }
        for (piece, touch) in met {
            if let (ObstacleKind::Dynamic(_), Some(body)) = (piece.kind, piece.body) {
                self.bumps.push((body, -touch.normal));
            }
            self.lose_speed(touch.normal, piece.path.map_or(Vec3::ZERO, |path| path.travel(self.start) / dt));
        }
    }

    /// Takes away speed into a wall or a ceiling that moves at `speed`. The horizontal velocity is the game's, and
    /// stays.
    fn lose_speed(&mut self, normal: Vec3, speed: Vec3) {
        if normal.dot(self.up) < -0.7 {
            if self.is_airborne {
                self.velocity.linear -= self.up * (self.velocity.linear - speed).dot(self.up).max(0.0);
            }
        } else if let Some(out) = self.level(normal).try_normalize() {
            let receding = speed.dot(out).min(0.0);
            for given in [&mut self.controller.knockback, &mut self.controller.carried] {
                *given -= out * (given.dot(out) - receding).min(0.0);
            }
        }
    }

    /// Makes a move that something else forces on it, such as a platform or another character.
    fn shift(&mut self, around: &Surroundings<'_>, way: Vec3, stops: &dyn Fn(&Piece<'_>) -> bool) {
        self.slide(around, self.up * way.dot(self.up), stops, &mut Vec::new());
        self.stride(around, self.level(way), stops, &mut Vec::new());
    }

    /// Moves up or down, along what is in the way, until it can stand.
    fn slide<'s, 'a>(
        &mut self,
        around: &'s Surroundings<'a>,
        mut wanted: Vec3,
        stops: &dyn Fn(&Piece<'_>) -> bool,
        met: &mut Vec<PieceContact<'s, 'a>>,
    ) {
        let mut normals = Vec::new();
        while normals.len() < MOST_SLIDES {
            let way = along(wanted, &normals);
            let Some((free, contact @ (_, touch))) = self.go(around, way, stops) else { return };
            if wanted.dot(self.up) < 0.0 && around.is_foothold(self.at, contact) {
                return;
            }
            wanted *= 1.0 - free;
            normals.push(touch.normal);
            met.push(contact);
        }
    }

    /// Moves horizontally: up floors and steps at its full pace, and along all else as along a wall. It may end above
    /// the ground.
    fn stride<'s, 'a>(
        &mut self,
        around: &'s Surroundings<'a>,
        mut wanted: Vec3,
        stops: &dyn Fn(&Piece<'_>) -> bool,
        met: &mut Vec<PieceContact<'s, 'a>>,
    ) {
        let (mut walls, mut floor) = (Vec::new(), self.up);
        for _ in 0..MOST_SLIDES {
            let across = along(wanted, &walls);
            let way = across + self.up * (-floor.dot(across) / floor.dot(self.up)).max(0.0);
            let Some((free, contact @ (_, touch))) = self.go(around, way, stops) else { return };
            wanted *= 1.0 - free;
            if around.is_floor(touch.normal) {
                floor = touch.normal;
            } else if !self.is_airborne && self.step_up(around, contact, stops) {
                floor = self.up;
                if touch.normal.dot(self.up) < 0.05 {
                    wanted -= self.level(touch.normal) * (OVER_THE_EDGE + wanted.dot(touch.normal)).max(0.0);
                }
            } else {
                met.push(contact);
                let Some(wall) = self.level(touch.normal).try_normalize() else { return };
                walls.push(wall);
            }
        }
    }

    /// Lifts it clear of a step, as far as there is room. Returns whether it has risen.
    fn step_up(
        &mut self,
        around: &Surroundings<'_>,
        step: PieceContact<'_, '_>,
        stops: &dyn Fn(&Piece<'_>) -> bool,
    ) -> bool {
        let foot_height = around.foot_height(self.at);
        if let Some(top) = around.step_top(self.at, step) {
            self.go(around, self.up * (top + SKIN - foot_height).max(0.0), stops);
        }
        around.foot_height(self.at) > foot_height + SLACK
    }

    /// Moves in a line. If something stops it, returns the fraction of `way` that was free, and the contact.
    fn go<'s, 'a>(
        &mut self,
        around: &'s Surroundings<'a>,
        way: Vec3,
        stops: &dyn Fn(&Piece<'_>) -> bool,
    ) -> Option<(f32, PieceContact<'s, 'a>)> {
        if way.length_squared() < 1e-14 {
            return None;
        }
        let hit = around.cast(self.at, way, stops);
        self.at += way * hit.map_or(1.0, |(free, _)| free);
        hit
    }

    /// Pushes it out of fixed and kinematic obstacles, deepest first, and never through another such obstacle.
    fn depenetrate(&mut self, around: &Surroundings<'_>, origin: Vec3, dt: f32) {
        let mut allowance = around.thickness();
        for _ in 0..MOST_SLIDES {
            let inside = around.contacts(self.at, SKIN - SLACK).filter(|(piece, _)| piece.kind == ObstacleKind::Firm);
            let Some((piece, touch)) = inside.min_by(|a, b| a.1.gap.total_cmp(&b.1.gap)) else { return };
            let (depth, before) = (SKIN - touch.gap, self.at);
            let side = self.level(touch.normal);
            let way = if around.is_floor(touch.normal) {
                self.up * depth / touch.normal.dot(self.up)
            } else if !self.is_airborne && side.length_squared() > 0.25 {
                side * depth / side.length_squared()
            } else {
                touch.normal * depth
            };
            self.shift(around, way.clamp_length_max(allowance), &|piece| piece.kind == ObstacleKind::Firm);
            if !around.is_floor(touch.normal) {
                self.lose_speed(touch.normal, piece.path.map_or(Vec3::ZERO, |path| path.travel(origin) / dt));
            }
            allowance -= self.at.distance(before);
            if self.at == before || allowance <= 0.0 {
                return;
            }
        }
    }

    /// Puts it on its ground, if it has any. `before` is its position before it walked.
    fn snap_to_ground(&mut self, around: &Surroundings<'_>, before: Vec3, origin: Vec3, scene: &CollisionScene<'_>) {
        let ground = if self.is_airborne {
            let ground = around.ground(self.at);
            let body = ground.and_then(|(piece, _)| piece.body);
            let travel = body.map_or(Vec3::ZERO, |body| scene.path(body).travel(origin + self.at));
            let ground = ground.filter(|_| (self.velocity.linear * scene.dt - travel).dot(self.up) <= 0.0);
            if ground.is_some() {
                self.land();
                (self.ridden, self.carry) = (body, travel);
                self.go(around, -self.up * GROUND_REACH, &|_| true);
            }
            ground
        } else {
            let (top, risen) = (self.at, (self.at - before).dot(self.up).max(0.0));
            self.go(around, -self.up * (risen + self.controller.snap_distance + GROUND_REACH), &|_| true);
            let ground = around.ground(self.at);
            if ground.is_none() {
                self.at = top - self.up * (top - self.at).dot(self.up).min(risen);
                self.take_off(scene.dt);
            }
            ground
        };
        // A dynamic body does not push a character out of itself, but it does lift one that stands on it.
        if let Some((Piece { kind: ObstacleKind::Dynamic(_), .. }, touch)) = ground
            && touch.gap < SKIN - SLACK
        {
            self.go(around, self.up * (SKIN - touch.gap), &|_| true);
        }
    }

    /// The other characters that it overlaps, each with the way out for that one.
    fn overlapped(&self, around: &Surroundings<'_>) -> Vec<(RigidBodyHandle, Vec3)> {
        let (own, bounds) = (around.shape.moved(self.at), around.swept(self.at, Vec3::ZERO).loosened(SKIN));
        let others =
            around.pieces.iter().filter(|piece| piece.kind == ObstacleKind::Character && piece.is_within(&bounds));
        let way_out = |piece: &Piece<'_>| match around.touch(self.at, piece) {
            Some(touch) if touch.gap > SKIN / 2.0 => None,
            Some(touch) if touch.gap > -around.thickness() => Some(touch.normal * (touch.gap - SKIN)),
            // Characters in one spot separate sideways, and askew to the axes, so that neither is squarely in the
            // other's way. Each has its own side, so if one is against a wall, the other moves.
            _ => {
                let apart = self.level(piece.shape.pose.translation - own.pose.translation);
                let is_later = piece.body.is_some_and(|other| other.into_raw_parts() > self.body.into_raw_parts());
                let askew = self.level(Vec3::new(0.53, 0.31, 0.79)) * if is_later { 1.0 } else { -1.0 };
                let side = if apart.length() > SKIN { apart } else { askew }.normalize_or(Vec3::X);
                Some(side * (own.extent(side) + piece.shape.extent(-side) + SKIN))
            }
        };
        others.filter_map(|piece| Some((piece.body?, way_out(piece)?))).collect()
    }

    /// Once all have walked: the characters that it overlaps, each with the way out for that one.
    pub fn find_overlaps(&self, scene: &CollisionScene<'_>) -> Vec<(RigidBodyHandle, Vec3)> {
        let Some((collider, origin, mut around)) = self.look(scene) else { return Vec::new() };
        let bounds = around.swept(self.at, Vec3::ZERO).loosened(SKIN);
        around.fill(&scene.obstacles(collider, &bounds.translated(origin), None), origin, &bounds, 1.0);
        self.overlapped(&around)
    }

    /// Once all have walked: gives way to another character, as far as the level lets it.
    pub fn yield_by(&mut self, scene: &CollisionScene<'_>, way: Vec3) {
        let Some((collider, origin, mut around)) = self.look(scene) else { return };
        let margin = way.length() + self.controller.step_height + self.controller.snap_distance + GROUND_REACH;
        let bounds = around.swept(self.at, Vec3::ZERO).loosened(margin);
        around.fill(&scene.obstacles(collider, &bounds.translated(origin), self.ridden), origin, &bounds, 1.0);
        let before = self.at;
        self.shift(&around, way, &|piece| piece.kind == ObstacleKind::Firm);
        self.snap_to_ground(&around, before, origin, scene);
    }
}
