//! What stands in the characters' way in one tick, and where it is going.

use glam::Vec3;
use rapier3d::dynamics::{RigidBody, RigidBodyHandle, RigidBodyType};
use rapier3d::geometry::{Collider, ColliderHandle};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};

use crate::physics::bodies::Motion;
use crate::physics::module::entity_in;
use crate::physics::{BodyKind, Physics};

/// A body's way through the tick.
#[derive(Clone, Copy)]
pub(super) struct BodyPath {
    pub start: Pose,
    pub end: Pose,
}

impl BodyPath {
    /// Predicts the path of `body`. For a dynamic body this is only an estimate.
    pub fn of(body: &RigidBody, dt: f32) -> Self {
        let end = match body.body_type() {
            RigidBodyType::KinematicPositionBased => *body.next_position(),
            _ if body.is_moving() => body.predict_position_using_velocity(dt),
            _ => *body.position(),
        };
        Self { start: *body.position(), end }
    }

    pub fn at(&self, fraction: f32) -> Pose {
        if fraction <= 0.0 {
            self.start
        } else if fraction >= 1.0 || self.start == self.end {
            self.end
        } else {
            let translation = self.start.translation.lerp(self.end.translation, fraction);
            Pose::from_parts(translation, self.start.rotation.lerp(self.end.rotation, fraction))
        }
    }

    /// How far the body takes what is at `point` when the tick begins.
    pub fn travel(&self, point: Vec3) -> Vec3 {
        let shift = self.end.translation - self.start.translation;
        if self.start.rotation == self.end.rotation {
            return shift;
        }
        let arm = point - self.start.translation;
        shift + (self.end.rotation * (self.start.rotation.conjugate() * arm) - arm)
    }
}

/// How an obstacle and a character treat each other.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ObstacleKind {
    /// Fixed or kinematic, so it pushes the character.
    Firm,
    /// A dynamic body of this mass, which the character shoves.
    Dynamic(f32),
    /// A body that a client shows in the past, so it only blocks.
    Shown,
    Character,
}

#[derive(Clone, Copy)]
pub(super) struct Obstacle<'a> {
    pub collider: &'a Collider,
    pub kind: ObstacleKind,
    /// `None` for what stays where it is while characters move.
    pub path: Option<BodyPath>,
}

/// The kinematic bodies that move in this tick, and all characters. Rapier's tree has them only where they start.
#[derive(Default)]
pub(super) struct Movers {
    /// Each body with the bounds of its path, sorted by handle.
    bodies: Vec<(RigidBodyHandle, Aabb)>,
    tree: Bvh,
}

impl Movers {
    /// `walkers` gives each character's body, and how far it may get.
    pub fn find(physics: &Physics, dt: f32, walkers: impl Iterator<Item = (RigidBodyHandle, f32)>) -> Self {
        let rapier = physics.rapier();
        let bounds = |body: &RigidBody, pose: Pose| {
            let colliders = body.colliders().iter().filter_map(|handle| rapier.colliders.get(*handle));
            colliders.fold(Aabb::new(pose.translation, pose.translation), |bounds, collider| {
                bounds.merged(&collider.shape().compute_aabb(&(pose * offset_of(collider))))
            })
        };
        let walker = |(handle, reach): (RigidBodyHandle, f32)| {
            let body = &rapier.bodies[handle];
            (handle, bounds(body, *body.position()).loosened(reach))
        };
        let mut bodies: Vec<_> = walkers.map(walker).collect();
        // Only a game that has changed rapier itself can have kinematic bodies that are not listed.
        let unlisted = physics.was_ever_lent.then(|| rapier.bodies.iter()).into_iter().flatten();
        let listed = physics.kinematic.iter().filter_map(|(entity, ())| physics.body_handle(entity));
        let all = listed.filter_map(|handle| Some((handle, rapier.bodies.get(handle)?))).chain(unlisted);
        for (handle, body) in all.filter(|(_, body)| body.is_kinematic() && body.is_enabled()) {
            let BodyPath { start, end } = BodyPath::of(body, dt);
            if start != end {
                bodies.push((handle, bounds(body, start).merged(&bounds(body, end))));
            }
        }
        bodies.sort_by_key(|(handle, _)| handle.into_raw_parts());
        bodies.dedup_by_key(|(handle, _)| *handle);
        let leaves = bodies.iter().map(|(_, bounds)| *bounds).enumerate();
        Self { tree: Bvh::from_iter(BvhBuildStrategy::Binned, leaves), bodies }
    }

    fn contains(&self, body: RigidBodyHandle) -> bool {
        self.bodies.binary_search_by_key(&body.into_raw_parts(), |(handle, _)| handle.into_raw_parts()).is_ok()
    }
}

/// Finds the obstacles around a character.
#[derive(Clone, Copy)]
pub(super) struct CollisionScene<'a> {
    pub physics: &'a Physics,
    pub movers: &'a Movers,
    pub dt: f32,
}

impl<'a> CollisionScene<'a> {
    /// What may stop `own` within `bounds`, in an order that a server and its clients share. `ridden` is taken to move
    /// even if it is dynamic.
    pub fn obstacles(&self, own: &Collider, bounds: &Aabb, ridden: Option<RigidBodyHandle>) -> Vec<Obstacle<'a>> {
        let rapier = self.physics.rapier();
        let filed = rapier.query_pipeline().bvh.intersect_aabb(bounds);
        let mut handles: Vec<ColliderHandle> =
            filed.filter_map(|leaf| Some(rapier.colliders.get_unknown_gen(leaf)?.1)).collect();
        for mover in self.movers.tree.intersect_aabb(bounds) {
            handles.extend(rapier.bodies[self.movers.bodies[mover as usize].0].colliders());
        }
        handles.sort_unstable_by_key(|handle| handle.into_raw_parts());
        handles.dedup();
        let stops = |other: &&Collider| {
            other.is_enabled()
                && !other.is_sensor()
                && other.parent() != own.parent()
                && other.collision_groups().test(own.collision_groups())
        };
        let obstacle = |collider: &'a Collider| {
            let moving = collider.parent().filter(|body| Some(*body) == ridden || self.movers.contains(*body));
            Obstacle { collider, kind: self.kind_of(collider), path: moving.map(|body| self.path(body)) }
        };
        handles.into_iter().map(|handle| &rapier.colliders[handle]).filter(stops).map(obstacle).collect()
    }

    pub fn path(&self, body: RigidBodyHandle) -> BodyPath {
        BodyPath::of(&self.physics.rapier().bodies[body], self.dt)
    }

    fn kind_of(&self, collider: &Collider) -> ObstacleKind {
        let Some(body) = collider.parent().and_then(|body| self.physics.rapier().bodies.get(body)) else {
            return ObstacleKind::Firm;
        };
        let state = entity_in(body.user_data).and_then(|entity| self.physics.bodies.get(entity));
        let is_fixed = state.and_then(|state| state.settings).is_none_or(|it| it.kind == BodyKind::Fixed);
        match state.map(|state| state.motion) {
            Some(Motion::Walking) => ObstacleKind::Character,
            Some(Motion::Fixed) if !is_fixed => ObstacleKind::Shown,
            // The motion is asked first, since a dynamic body that rests in a networked app is fixed to rapier.
            Some(Motion::Dynamic) => ObstacleKind::Dynamic(body.mass()),
            None if body.is_dynamic() => ObstacleKind::Dynamic(body.mass()),
            _ => ObstacleKind::Firm,
        }
    }
}

impl Obstacle<'_> {
    pub fn pose_at(&self, fraction: f32) -> Pose {
        self.path.map_or(*self.collider.position(), |path| path.at(fraction) * offset_of(self.collider))
    }
}

pub(super) fn offset_of(collider: &Collider) -> Pose {
    collider.position_wrt_parent().copied().unwrap_or_default()
}
