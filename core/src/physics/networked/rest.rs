//! Sleep that both sides can agree on. A resting body is a fixed one to rapier, until something moving comes near.

use glam::Vec3;
use rapier3d::dynamics::RigidBodyType;
use rapier3d::geometry::{Aabb, ColliderHandle};
use rapier3d::parry::bounding_volume::BoundingVolume;

use super::Drift;
use crate::ecs::{Entity, World};
use crate::physics::bodies::{BodyState, Motion, valid_velocity};
use crate::physics::module::entity_in;
use crate::physics::{Physics, Velocity};
use crate::spatial::Transform;

/// A body rests after this many restarts, 0.3 s, in which it moved and turned more slowly than this.
const CALM_RESTARTS: u8 = 6;
const CALM_METRES_A_SECOND: f32 = 0.04;
const CALM_RADIANS_A_SECOND: f32 = 0.05;
const TICKS_A_RESTART: f32 = 3.0;

/// Beyond rapier's own look-ahead for contacts.
const REACH: f32 = 0.05;

#[derive(Clone, Copy, Default)]
pub(in crate::physics) struct Rest {
    pub(super) calm: u8,
    /// Resting, but simulated until the next restart, because something came near.
    stirred: bool,
    /// Whether rapier has it as a fixed body.
    pub frozen: bool,
    /// Where it was at the last restart.
    mark: Option<Transform>,
}

impl Rest {
    pub(super) fn is_resting(&self) -> bool {
        self.calm >= CALM_RESTARTS
    }

    pub(super) fn set_calm(&mut self, calm: u8) {
        (self.calm, self.stirred) = (calm.min(CALM_RESTARTS), false);
    }

    fn is_asleep(&self) -> bool {
        self.is_resting() && !self.stirred
    }
}

impl Physics {
    /// Goes by how far it came, not by its velocity: in a stack that never quite reaches zero between restarts.
    pub(super) fn judge_calm(&self, entity: Entity, pose: &Transform, velocity: Velocity, dt: f32) -> Drift {
        let seconds = TICKS_A_RESTART * dt;
        let is_near = |mark: Transform| {
            let turn = (pose.rotation * mark.rotation.conjugate()).xyz().length() * 2.0;
            pose.position.distance(mark.position) <= CALM_METRES_A_SECOND * seconds
                && turn <= CALM_RADIANS_A_SECOND * seconds
        };
        let may_rest = |state: &&BodyState| {
            state.motion == Motion::Dynamic
                && state.settings.is_some_and(|settings| settings.can_sleep)
                && state.rest.mark.is_some_and(is_near)
                // It may have been thrown just now.
                && velocity.linear.length() <= 10.0 * CALM_METRES_A_SECOND
                && velocity.angular.length() <= 10.0 * CALM_RADIANS_A_SECOND
        };
        let calm = self.bodies.get(entity).filter(may_rest).map_or(0, |state| state.rest.calm + 1);
        Drift { velocity: if calm >= CALM_RESTARTS { Velocity::ZERO } else { velocity }, calm }
    }

    pub(super) fn mark_poses(&mut self, world: &World) {
        for (entity, state) in self.bodies.iter_mut().filter(|(_, state)| state.motion == Motion::Dynamic) {
            state.rest.mark = world.get::<Transform>(entity).ok().copied();
        }
    }

    pub(in crate::physics) fn is_quiet(&self) -> bool {
        self.networked.as_ref().is_none_or(|networked| networked.quiet)
    }

    /// For when the game has done something to the body.
    pub(in crate::physics) fn wake(&mut self, entity: Entity) {
        if !self.is_quiet()
            && let Some(state) = self.bodies.get_mut(entity).filter(|state| state.rest.is_resting())
        {
            state.rest.set_calm(0);
            self.thaw(entity);
        }
    }

    pub(in crate::physics) fn wake_all(&mut self) {
        self.bodies.iter().map(|(entity, _)| entity).collect::<Vec<_>>().into_iter().for_each(|it| self.wake(it));
    }

    /// Wakes what may rest on a collider that is about to move or go.
    pub(in crate::physics) fn wake_around(&mut self, handle: ColliderHandle) {
        let collider = self.rapier.colliders.get(handle).filter(|collider| !collider.is_sensor() && !self.is_quiet());
        let Some(bounds) = collider.map(|collider| collider.compute_aabb().loosened(REACH)) else { return };
        let mut near = Vec::new();
        self.find_resting(bounds, &mut near);
        near.into_iter().for_each(|entity| self.wake(entity));
    }

    pub(super) fn thaw(&mut self, entity: Entity) {
        if let Some(state) = self.bodies.get_mut(entity).filter(|state| state.rest.frozen)
            && let Some(body) = state.handle.and_then(|handle| self.rapier.bodies.get_mut(handle))
        {
            state.rest.frozen = false;
            body.set_body_type(RigidBodyType::Dynamic, true);
            self.contacts.rouse();
        }
    }

    fn find_resting(&self, bounds: Aabb, found: &mut Vec<Entity>) {
        for leaf in self.rapier.query_pipeline().bvh.intersect_aabb(&bounds) {
            if let Some((collider, _)) = self.rapier.colliders.get_unknown_gen(leaf)
                && let Some(body) = entity_in(collider.user_data).and_then(|it| self.colliders.get(it)?.body)
                && self.bodies.get(body).is_some_and(|state| state.rest.is_resting())
                // The tree's boxes have a margin that depends on the past.
                && !collider.is_sensor()
                && collider.compute_aabb().intersects(&bounds)
            {
                found.push(body);
            }
        }
    }

    /// Before a step: simulates the resting bodies that it could touch, and freezes the others.
    pub(in crate::physics) fn stir(&mut self, world: &mut World) {
        if self.networked.is_none() {
            return;
        }
        let mut work = self.take_work();
        if self.bodies.iter().any(|(_, state)| state.rest.is_asleep()) {
            let rapier = &mut *self.rapier;
            rapier.bodies.propagate_modified_body_positions_to_colliders(&mut rapier.colliders);
            let awake = self.bodies.iter().filter(|(_, it)| it.motion != Motion::Fixed && !it.rest.is_asleep());
            work.extend(awake.map(|(entity, _)| entity));
        }
        let mut near = Vec::new();
        while let Some(entity) = work.pop() {
            self.find_within_reach(world, entity, &mut near);
            for other in near.drain(..) {
                if let Some(state) = self.bodies.get_mut(other).filter(|state| state.rest.is_asleep()) {
                    state.rest.stirred = true;
                    self.thaw(other);
                    work.push(other);
                }
            }
        }
        for (_, state) in self.bodies.iter_mut().filter(|(_, state)| state.rest.is_asleep() && !state.rest.frozen) {
            if let Some(body) = state.handle.and_then(|handle| self.rapier.bodies.get_mut(handle)) {
                state.rest.frozen = true;
                body.set_body_type(RigidBodyType::Fixed, false);
            }
        }
        // Rapier goes on visiting a body that has become fixed, in every step.
        let bodies = self.rapier.islands.active_bodies().map(|handle| &self.rapier.bodies[handle]);
        work.extend(bodies.filter(|body| body.is_fixed()).filter_map(|body| entity_in(body.user_data)));
        for &entity in &work {
            self.reinsert_bodies(&[entity]);
        }
        self.settle_joints(world);
        self.return_work(work);
    }

    fn find_within_reach(&self, world: &World, entity: Entity, found: &mut Vec<Entity>) -> Option<()> {
        let (state, dt) = (self.bodies.get(entity)?, world.dt());
        let body = self.rapier.bodies.get(state.handle?)?;
        let travel = |linear: Vec3, angular: Vec3| (linear.length() + angular.length() * state.radius) * dt;
        let travel = match state.motion {
            Motion::Guided => {
                let (from, to) = (body.position(), body.next_position());
                let turn = (to.rotation * from.rotation.conjugate()).xyz() * 2.0;
                (from != to).then(|| travel(to.translation - from.translation, turn) / dt)?
            }
            Motion::Walking => {
                let velocity = valid_velocity(world, entity).or(self.velocity(entity))?;
                travel(velocity.linear, velocity.angular)
            }
            _ => travel(body.linvel(), body.angvel()),
        };
        for collider in self.solids_of(state.handle?) {
            self.find_resting(collider.compute_aabb().loosened(REACH + travel.min(1e7)), found);
        }
        let partners = self.rapier.impulse_joints.attached_joints(state.handle?).flat_map(|(a, b, ..)| [a, b]);
        found.extend(partners.filter_map(|partner| entity_in(self.rapier.bodies.get(partner)?.user_data)));
        Some(())
    }
}
