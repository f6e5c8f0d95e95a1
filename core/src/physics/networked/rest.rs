//! Sleep that both sides can agree on. A resting body is a fixed one to rapier, until something moving comes near.

use glam::Vec3;
use rapier3d::dynamics::RigidBodyType;
use rapier3d::geometry::{Aabb, ColliderHandle};
use rapier3d::parry::bounding_volume::BoundingVolume;

use super::Drift;
use crate::ecs::{Entity, World};
use crate::physics::bodies::{BodyState, Motion};
use crate::physics::module::entity_in;
use crate::physics::{Physics, Velocity};
use crate::spatial::Transform;

/// A body rests after `CALM_RESTARTS` restarts, 0.3 s, in which it moved and turned more slowly than these speeds.
const CALM_RESTARTS: u8 = 6;
const CALM_METRES_A_SECOND: f32 = 0.04;
const CALM_RADIANS_A_SECOND: f32 = 0.05;
pub(super) const TICKS_A_RESTART: f32 = 3.0;

/// The margin within which resting bodies are woken, in metres. It exceeds rapier's own look-ahead for contacts.
const REACH: f32 = 0.05;

#[derive(Clone, Copy, Default)]
pub(in crate::physics) struct Rest {
    /// For how many restarts in a row the body has hardly moved.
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
    /// Counts the calm restarts. It judges by distance moved, since in a stack the velocity never quite reaches zero.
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
                && !state.handle.is_some_and(|body| self.is_driven(body))
                // The velocity counts too, since the body may have been thrown just now.
                && velocity.linear.length() <= 10.0 * CALM_METRES_A_SECOND
                && velocity.angular.length() <= 10.0 * CALM_RADIANS_A_SECOND
        };
        let calm = self.bodies.get(entity).filter(may_rest).map_or(0, |state| state.rest.calm + 1);
        Drift { velocity: if calm >= CALM_RESTARTS { Velocity::ZERO } else { velocity }, calm }
    }

    pub(super) fn mark_poses(&mut self, world: &World) {
        for (entity, _) in self.networked.iter().flat_map(|networked| networked.unsettled.iter()) {
            if let Some(state) = self.bodies.get_mut(entity).filter(|state| state.motion == Motion::Dynamic) {
                state.rest.mark = world.get_optional(entity).copied();
            }
        }
    }

    /// Whether changes wake no resting body: offline, where rapier does that, or while the netcode makes them.
    pub(in crate::physics) fn is_quiet(&self) -> bool {
        self.networked.as_ref().is_none_or(|networked| networked.quiet)
    }

    /// Whether the changes that are being synced come from the netcode.
    pub(in crate::physics) fn is_correcting(&self) -> bool {
        self.networked.as_ref().is_some_and(|networked| networked.quiet)
    }

    /// Wakes a resting body after the game has acted on it. Changes from the netcode wake nothing.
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
        self.wake_within(bounds);
    }

    pub(in crate::physics) fn wake_within(&mut self, bounds: Aabb) {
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
            self.contacts.recheck_dormant(entity);
            self.note_unsettled(entity);
        }
    }

    fn find_resting(&self, bounds: Aabb, found: &mut Vec<Entity>) {
        for leaf in self.rapier.query_pipeline().bvh.intersect_aabb(&bounds) {
            if let Some((collider, _)) = self.rapier.colliders.get_unknown_gen(leaf)
                && let Some(body) = entity_in(collider.user_data).and_then(|it| self.colliders.get(it)?.body)
                && self.bodies.get(body).is_some_and(|state| state.rest.is_resting())
                // The exact box is tested, since the tree's boxes have a margin that depends on history.
                && !collider.is_sensor()
                && collider.compute_aabb().intersects(&bounds)
            {
                found.push(body);
            }
        }
    }

    /// Before a step: simulates the resting bodies that it could touch, and freezes the others.
    pub(in crate::physics) fn update_frozen_bodies(&mut self, world: &mut World) {
        if self.networked.is_none() {
            return;
        }
        let mut work = self.take_work();
        if self.networked.as_ref().is_some_and(|networked| networked.has_any_rested) {
            let rapier = &mut *self.rapier;
            rapier.bodies.propagate_modified_body_positions_to_colliders(&mut rapier.colliders);
            let awake = self.unsettled().filter(|(_, it)| it.motion != Motion::Fixed && !it.rest.is_asleep());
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
        for (entity, _) in self.networked.iter().flat_map(|networked| networked.unsettled.iter()) {
            if let Some(state) =
                self.bodies.get_mut(entity).filter(|state| state.rest.is_asleep() && !state.rest.frozen)
                && let Some(body) = state.handle.and_then(|handle| self.rapier.bodies.get_mut(handle))
            {
                state.rest.frozen = true;
                body.set_body_type(RigidBodyType::Fixed, false);
                self.stirred.push(entity);
            }
        }
        // Rapier goes on visiting a body that has become fixed in every step, until it is inserted anew.
        let bodies = self.rapier.islands.active_bodies().map(|handle| &self.rapier.bodies[handle]);
        work.extend(bodies.filter(|body| body.is_fixed()).filter_map(|body| entity_in(body.user_data)));
        for &entity in &work {
            self.reinsert_bodies(&[entity]);
        }
        self.sync_joints(world);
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
                let (velocity, controller) = (self.walking_velocity(world, entity)?, self.controller(world, entity)?);
                travel(velocity.linear + controller.knockback + controller.carried, velocity.angular)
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
