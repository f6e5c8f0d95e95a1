//! The convex pieces around one character at one instant, and what it can ask of them.
//!
//! Positions are measured from where the character's collider began the tick, so they are as exact far from the
//! world's origin as near it.

use glam::Vec3;
use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::Ray;

use super::scene::{BodyPath, Obstacle, ObstacleKind};
use crate::physics::CharacterController;
use crate::physics::convex::{Convex, Touch};

/// The gap that a character keeps around itself, in metres.
pub(super) const SKIN: f32 = 0.01;
/// Ground that is this close is stood on.
pub(in crate::physics) const GROUND_REACH: f32 = 0.04;
/// A gap within this of [`SKIN`] is left as it is. This is more than a snapshot's rounding moves a character.
pub(super) const SLACK: f32 = 3e-4;
/// How deep a move may graze the skin. With none, each seam in a floor would be an obstacle.
const GRAZE: f32 = 0.002;
/// How far a seam may stand out of a wall.
const SEAM: f32 = 0.001;
/// How far beside an edge the ground is probed.
const BESIDE: f32 = 0.004;

pub(super) struct Surroundings<'a> {
    pub shape: Convex<'a>,
    pub up: Vec3,
    pub pieces: Vec<Piece<'a>>,
    bounds: Aabb,
    /// How far the shape reaches from its origin.
    reach: f32,
    /// The least upward part of the normal of a floor.
    level: f32,
    step_height: f32,
    mass: f32,
}

/// A convex part of an obstacle.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub shape: Convex<'a>,
    pub body: Option<RigidBodyHandle>,
    pub kind: ObstacleKind,
    pub path: Option<BodyPath>,
    bounds: Aabb,
}

impl Piece<'_> {
    pub fn is_within(&self, bounds: &Aabb) -> bool {
        self.bounds.intersects(bounds)
    }
}

/// A piece, and where it is nearest to the character.
pub(super) type PieceContact<'s, 'a> = (&'s Piece<'a>, Touch);

impl<'a> Surroundings<'a> {
    pub fn new(shape: Convex<'a>, settings: &CharacterController, mass: f32, up: Vec3) -> Self {
        let bounds = shape.bounds();
        Self {
            shape,
            up,
            pieces: Vec::new(),
            bounds,
            reach: bounds.mins.abs().max(bounds.maxs.abs()).length(),
            // A sheer wall is never a floor.
            level: (libm::cosf(settings.max_slope + 1e-3) - 1e-5).max(0.02),
            step_height: settings.step_height,
            mass,
        }
    }

    /// Half its least width.
    pub fn thickness(&self) -> f32 {
        self.bounds.half_extents().min_element().max(5.0 * SKIN)
    }

    /// The height of the character's lowest point when its position is `at`.
    pub fn foot_height(&self, at: Vec3) -> f32 {
        at.dot(self.up) - self.shape.extent(-self.up)
    }

    pub fn swept(&self, at: Vec3, way: Vec3) -> Aabb {
        self.bounds.translated(at).merged(&self.bounds.translated(at + way))
    }

    /// Takes the pieces within `bounds`, at `fraction` of the tick.
    pub fn fill(&mut self, obstacles: &[Obstacle<'a>], origin: Vec3, bounds: &Aabb, fraction: f32) {
        self.pieces.clear();
        for obstacle in obstacles {
            let (Obstacle { collider, kind, path }, pose) = (*obstacle, obstacle.pose_at(fraction));
            let pose = Pose::from_parts(pose.translation - origin, pose.rotation);
            Convex::split(collider.shape(), pose, bounds, &mut |shape| {
                // The exact box is tested, since rapier's boxes have a margin that depends on history.
                let piece = Piece { shape, body: collider.parent(), kind, path, bounds: shape.bounds() };
                self.pieces.extend(piece.is_within(bounds).then_some(piece));
            });
        }
    }

    pub fn is_floor(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.level
    }

    pub fn touch(&self, at: Vec3, piece: &Piece<'_>) -> Option<Touch> {
        piece.shape.touch(&self.shape.moved(at), self.reach)
    }

    /// The pieces that are no further than `gap` from the character.
    pub fn contacts(&self, at: Vec3, gap: f32) -> impl Iterator<Item = PieceContact<'_, 'a>> {
        let bounds = self.bounds.translated(at).loosened(gap);
        let near = self.pieces.iter().filter(move |piece| piece.is_within(&bounds));
        near.filter_map(move |piece| Some((piece, self.touch(at, piece).filter(|it| it.gap <= gap)?)))
    }

    /// The first piece that `stops` a move, and the fraction of `way` that is free.
    pub fn cast(&self, at: Vec3, way: Vec3, stops: impl Fn(&Piece<'_>) -> bool) -> Option<(f32, PieceContact<'_, 'a>)> {
        let bounds = self.swept(at, way).loosened(SKIN);
        let near = self.pieces.iter().filter(|piece| piece.is_within(&bounds) && stops(piece));
        let hits = near.filter_map(|piece| self.cast_at(piece, at, way).map(|(free, touch)| (free, (piece, touch))));
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// A convex piece lies behind the plane of its nearest point, so the way up to that plane is always free.
    fn cast_at(&self, piece: &Piece<'_>, at: Vec3, way: Vec3) -> Option<(f32, Touch)> {
        const MOST_ADVANCES: usize = 12;
        let length = way.length();
        let (graze, mut free, mut advances) = (GRAZE.min(length / 20.0), 0.0, 0);
        loop {
            let touch = self.touch(at + way * free, piece)?;
            let (closing, room) = (-touch.normal.dot(way), touch.gap - SKIN);
            let is_parallel = closing <= (1e-3 * length).min(GRAZE);
            // A floor is met exactly, so that a character always stands at the same height.
            let graze = if self.is_floor(touch.normal) { 0.0 } else { graze };
            if is_parallel || closing * (1.0 - free) <= room + graze {
                return None;
            }
            if room <= SLACK || advances == MOST_ADVANCES {
                return Some((free, touch));
            }
            (free, advances) = (free + room / closing, advances + 1);
        }
    }

    /// The height of the top, if the contact is with a step: a floor lies just before it, and another just behind it
    /// that is at most `step_height` higher.
    pub fn step_top(&self, at: Vec3, (piece, touch): PieceContact<'_, '_>) -> Option<f32> {
        let holds = match piece.kind {
            ObstacleKind::Firm | ObstacleKind::Shown => true,
            ObstacleKind::Dynamic(mass) => mass >= self.mass,
            ObstacleKind::Character => false,
        };
        let out = touch.normal.reject_from_normalized(self.up).try_normalize();
        let out = out.filter(|_| holds && self.step_height > 0.0 && touch.normal.dot(self.up) > -0.5)?;
        let (height, highest) = (touch.point.dot(self.up), self.step_height + BESIDE);
        // The further places are for a riser that is slanted or round, or has a gap before it.
        let before = [BESIDE, (at - touch.point).dot(out).max(BESIDE), self.step_height];
        let foot = before.into_iter().find_map(|far| self.floor_below(touch.point + out * far, highest))?;
        let above = touch.point + self.up * (foot + highest - height);
        let behind = [0.0, 0.125, 0.25, 0.5, 1.0].map(|part| BESIDE + part * self.step_height);
        behind.into_iter().find_map(|far| self.floor_below(above - out * far, foot + highest - height + BESIDE))
    }

    /// The height of the first thing below `point`, if that is a floor.
    fn floor_below(&self, point: Vec3, reach: f32) -> Option<f32> {
        let ray = Ray::new(point, -self.up);
        let bounds = Aabb::from_points([point, ray.point_at(reach)]).loosened(SLACK);
        let near = self.pieces.iter().filter(|piece| piece.is_within(&bounds));
        let hits = near.filter_map(|piece| piece.shape.cast_ray(&ray, reach));
        let hit = hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))?;
        (hit.time_of_impact > 0.0 && self.is_floor(hit.normal)).then(|| point.dot(self.up) - hit.time_of_impact)
    }

    /// Whether the character can stand on this contact alone. A step's edge counts, though a round base meets it at a
    /// steeper angle than any floor.
    pub fn is_foothold(&self, at: Vec3, contact @ (_, touch): PieceContact<'_, '_>) -> bool {
        self.is_floor(touch.normal)
            || touch.gap <= SKIN + GRAZE && touch.normal.dot(self.up) > 0.02 && self.step_top(at, contact).is_some()
    }

    /// What the character stands on when its position is `at`.
    pub fn ground(&self, at: Vec3) -> Option<PieceContact<'_, 'a>> {
        let contacts: Vec<_> = self.contacts(at, GROUND_REACH).collect();
        // The nearest contact is best, and of two that are about as near, the one that is more squarely below.
        let rank = |(_, touch): &PieceContact<'_, '_>| touch.gap - SKIN * touch.normal.dot(self.up);
        let best = |a: &PieceContact<'_, '_>, b: &PieceContact<'_, '_>| rank(a).total_cmp(&rank(b));
        // A seam in a wall or a steep slope looks like an edge to stand on, but lies in the plane of something nearer.
        let is_seam = |seam: &Touch| {
            let hides = |nearer: &Touch| (seam.point - nearer.point).dot(nearer.normal) < SEAM;
            let walls = contacts.iter().map(|(_, touch)| touch).filter(|it| !self.is_floor(it.normal));
            walls.filter(|it| it.gap > 0.0 && it.gap < seam.gap - SLACK).any(hides)
        };
        let holds = |contact: &PieceContact<'_, '_>| !is_seam(&contact.1) && self.is_foothold(at, *contact);
        contacts.iter().copied().filter(holds).min_by(best).or_else(|| {
            // Slopes that are each too steep may hold it between them.
            let touching = || contacts.iter().copied().filter(|(_, touch)| touch.gap <= SKIN + GRAZE);
            let slip = along(-self.up, &touching().map(|(_, touch)| touch.normal).collect::<Vec<_>>());
            touching().min_by(best).filter(|_| slip.length_squared() < 1.0 - self.level * self.level)
        })
    }
}

/// The nearest thing to `way` that goes into none of the planes with these normals.
pub(super) fn along(way: Vec3, normals: &[Vec3]) -> Vec3 {
    let tolerance = -1e-4 * way.length();
    let faces = normals.iter().map(|normal| way.reject_from_normalized(*normal));
    let pairs = normals.iter().enumerate().flat_map(|(index, a)| normals[..index].iter().map(|b| a.cross(*b)));
    let creases = pairs.filter_map(Vec3::try_normalize).map(|crease| way.project_onto_normalized(crease));
    let allowed = [way].into_iter().chain(faces).chain(creases);
    let allowed = allowed.filter(|it| normals.iter().all(|normal| normal.dot(*it) >= tolerance));
    allowed.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or(Vec3::ZERO)
}
