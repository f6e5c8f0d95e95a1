//! Keeps rapier's bodies as their components say.

use glam::Vec3;
use rapier3d::dynamics::{
    self, LockedAxes, MassProperties, RigidBodyActivation, RigidBodyBuilder, RigidBodyHandle, RigidBodyType,
};
use rapier3d::geometry::{self, ColliderHandle};
use rapier3d::math::Pose;

use super::hierarchy::{parent_frame, pose_of, transform_of};
use super::limits::LARGEST;
use super::module::{entity_in, first_failure, user_data};
use super::networked::{Rest, Trail};
use super::{BodyKind, Physics, RigidBody, Velocity, limits};
use crate::Result;
use crate::ecs::{Entity, Side, World};
use crate::spatial::Transform;

/// The mass of a body that has neither a `mass` nor a solid collider. With no mass it would hang in the air.
const FALLBACK_MASS: f32 = 1.0;

/// A character that the game moves further than this at once, in metres, is teleported and not just nudged.
const LONGEST_NUDGE: f32 = 1.0;

#[derive(Clone, Default)]
pub(super) struct BodyState {
    /// The last settings that were valid.
    pub settings: Option<RigidBody>,
    pub predicted: bool,
    /// Whether a server moves this body, so that it is not simulated here.
    follows: bool,
    /// `None` until it has valid settings and a valid place.
    pub handle: Option<RigidBodyHandle>,
    pub motion: Motion,
    /// Its `Transform` and its parent's world transform, as of the last sync with rapier.
    pub local: Transform,
    pub frame: Option<Transform>,
    /// Its scale in the world.
    pub scale: Vec3,
    /// Where its path through this tick began.
    pub start: Pose,
    /// How far its colliders reach from its origin.
    pub radius: f32,
    pub rest: Rest,
    pub trail: Trail,
    /// Whether it has been switched off at the edge of the range of positions.
    has_strayed: bool,
    /// Whether its settings have yet to be written to rapier.
    reconfigure: bool,
    /// Whether its invalid place in the world has been reported.
    misplaced: bool,
}

/// What moves a body on this side, which may differ from its `BodyKind`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Motion {
    #[default]
    Fixed,
    Dynamic,
    /// Kinematic, and moving towards its `Transform`.
    Guided,
    /// Kinematic, and moving at its `Velocity`.
    Coasting,
    /// Kinematic, and moved by its character controller.
    Walking,
}

impl BodyState {
    pub fn moves_itself(&self) -> bool {
        matches!(self.motion, Motion::Dynamic | Motion::Coasting | Motion::Walking)
    }

    pub fn is_nested(&self) -> bool {
        self.moves_itself() && self.frame.is_some()
    }

    pub fn raises_triggers(&self) -> bool {
        self.motion != Motion::Fixed && !self.follows
    }
}

impl Physics {
    pub(super) fn edit_body(&mut self, entity: Entity, edit: impl FnOnce(&mut BodyState)) {
        if let Some(state) = self.bodies.get_mut(entity) {
            edit(state);
            state.reconfigure = true;
            self.backlog.entities.push(entity);
        }
    }

    pub(super) fn set_velocity(&mut self, entity: Entity, velocity: Option<&Velocity>) {
        let Some(state) = self.bodies.get(entity) else { return };
        match (state.motion, state.handle, velocity) {
            (Motion::Dynamic, Some(handle), Some(velocity)) => {
                if *velocity != Velocity::ZERO {
                    self.wake(entity);
                }
                if let Some(body) = self.rapier.bodies.get_mut(handle) {
                    write_velocity(body, velocity);
                }
            }
            (Motion::Walking, ..) => {}
            // On a client, the `Velocity` of a body that the server moves is only for display.
            (Motion::Fixed, ..) if state.follows => {}
            _ => self.edit_body(entity, |_| ()),
        }
    }

    /// How fast a dynamic body or a character moves, whether or not it has a [`Velocity`].
    #[inline]
    pub fn velocity(&self, entity: Entity) -> Option<Velocity> {
        let state = self.bodies.get(entity)?;
        match state.motion {
            Motion::Dynamic => {
                let body = self.rapier.bodies.get(state.handle?)?;
                Some(Velocity { linear: body.linvel(), angular: body.angvel() })
            }
            Motion::Walking => Some(self.characters.get(entity)?.velocity),
            _ => None,
        }
    }

    /// The transform of a body that has no parent and moves by itself.
    #[inline]
    pub(super) fn root_transform(&self, state: &BodyState) -> Option<Transform> {
        if !state.moves_itself() || state.frame.is_some() {
            return None;
        }
        Some(transform_of(self.rapier.bodies.get(state.handle?)?.position(), state.scale))
    }

    pub(super) fn remove_body(&mut self, entity: Entity) {
        let Some(state) = self.bodies.remove(entity) else { return };
        self.unswept.remove(entity);
        self.kinematic.remove(entity);
        self.contacts.recheck_dormant(entity);
        self.backlog.nested |= state.is_nested();
        self.backlog.joints = true;
        let Some(handle) = state.handle else { return };
        let partners = self.rapier.impulse_joints.attached_joints(handle).flat_map(|(a, b, ..)| [a, b]);
        for partner in partners.filter_map(|it| entity_in(self.rapier.bodies.get(it)?.user_data)).collect::<Vec<_>>() {
            self.wake(partner);
        }
        // Colliders that outlive it join the next body up, or the world.
        for collider in self.colliders_of(handle).map(|(collider, _)| collider).collect::<Vec<_>>() {
            self.withdraw_collider(collider);
            self.backlog.entities.push(collider);
        }
        self.rapier.remove_body(handle);
    }

    /// Changes rapier only where it differs, so syncing a body needlessly does not change the simulation.
    pub(super) fn sync_body(&mut self, world: &World, entity: Entity) -> Result<()> {
        let Some(state) = self.bodies.get(entity) else { return Ok(()) };
        let Some(settings) = state.settings else { return Ok(()) };
        let (was_nested, old_motion) = (state.is_nested(), state.motion);
        let moved = self.take_move(world, entity);
        if let Ok(Some(place)) = &moved {
            self.insert_body(entity, place);
        }
        self.configure_body(world, entity, &settings);
        if let Ok(Some(place)) = &moved {
            self.move_body(entity, place, old_motion);
        }
        if let Some(state) = self.bodies.get(entity) {
            self.backlog.nested |= state.is_nested() != was_nested || (was_nested && matches!(moved, Ok(Some(_))));
            if state.motion != Motion::Fixed {
                self.stirred.push(entity);
                self.note_unsettled(entity);
            }
        }
        moved.map(drop)
    }

    /// Returns the body's new world transform, if the game has moved it or an ancestor.
    fn take_move(&mut self, world: &World, entity: Entity) -> Result<Option<Transform>> {
        let simulated = self.bodies.get(entity).and_then(|state| self.root_transform(state));
        // The binding has reported a transform that is missing or invalid in itself.
        let local = world.get::<Transform>(entity).ok().filter(|local| limits::transform(local).is_ok());
        let (Some(state), Some(&local)) = (self.bodies.get_mut(entity), local) else { return Ok(None) };
        let frame = parent_frame(world, entity);
        if state.handle.is_some() && local == simulated.unwrap_or(state.local) && frame == state.frame {
            state.local = local;
            return Ok(None);
        }
        let place = limits::transform(&frame.map_or(local, |frame| frame * local));
        let place = first_failure(&mut state.misplaced, place.map_err(|error| error.context("in the world")))?;
        if let Some(place) = &place {
            self.backlog.joints |= place.scale != state.scale;
            (state.local, state.frame, state.scale) = (local, frame, place.scale);
        }
        Ok(place)
    }

    fn insert_body(&mut self, entity: Entity, place: &Transform) {
        let Some(state) = self.bodies.get_mut(entity).filter(|state| state.handle.is_none()) else { return };
        // It starts as dynamic so that it is not created asleep. `configure_body` sets its type before the step.
        let body = RigidBodyBuilder::dynamic().pose(pose_of(place)).user_data(user_data(entity));
        state.handle = Some(self.rapier.insert_body(body));
        self.backlog.trees.push(entity);
        self.backlog.masses.push(entity);
        self.backlog.joints = true;
        self.recheck_order(entity);
    }

    fn configure_body(&mut self, world: &World, entity: Entity, settings: &RigidBody) {
        let Some(state) = self.bodies.get_mut(entity).filter(|state| state.reconfigure) else { return };
        let Some(body) = state.handle.and_then(|handle| self.rapier.bodies.get_mut(handle)) else { return };
        let (velocity, is_networked) = (valid_velocity(world, entity), self.networked.is_some());
        (state.reconfigure, state.rest) = (false, Rest::default());
        state.follows = world.side() == Side::Client && !state.predicted;
        state.motion = match settings.kind {
            BodyKind::Fixed => Motion::Fixed,
            // A client shows this body in the past, so it must not push what is predicted.
            _ if state.follows && is_networked => Motion::Fixed,
            _ if state.follows => Motion::Guided,
            BodyKind::Dynamic => Motion::Dynamic,
            BodyKind::Kinematic if self.characters.contains(entity) => Motion::Walking,
            BodyKind::Kinematic if velocity.is_some_and(|velocity| velocity != Velocity::ZERO) => Motion::Coasting,
            BodyKind::Kinematic => Motion::Guided,
        };
        write_settings(body, &RigidBody { can_sleep: settings.can_sleep && !is_networked, ..*settings }, state.motion);
        if let Some(velocity) = &velocity {
            write_velocity(body, velocity);
        }
        if body.is_kinematic() {
            self.kinematic.insert(entity, ());
        } else {
            self.kinematic.remove(entity);
        }
        self.triggers.recheck_body(entity);
        self.contacts.recheck_dormant(entity);
    }

    fn move_body(&mut self, entity: Entity, place: &Transform, old_motion: Motion) {
        let is_teleported = |state: &&BodyState| state.motion != Motion::Guided && !state.follows;
        if let Some(handle) = self.bodies.get(entity).filter(is_teleported).and_then(|state| state.handle)
            && !self.is_quiet()
        {
            let colliders: Vec<_> = self.colliders_of(handle).filter_map(|(_, state)| state.handle).collect();
            colliders.into_iter().for_each(|collider| self.wake_around(collider));
            self.wake(entity);
        }
        let is_games_doing = !self.is_correcting();
        let Some(state) = self.bodies.get_mut(entity) else { return };
        let Some(body) = state.handle.and_then(|handle| self.rapier.bodies.get_mut(handle)) else { return };
        state.has_strayed &= place.position.abs().max_element() >= LARGEST;
        body.set_enabled(!state.has_strayed);
        if state.motion == Motion::Walking
            && is_games_doing
            && body.translation().distance(place.position) > LONGEST_NUDGE
        {
            self.backlog.teleported.push(entity);
        }
        let pose = pose_of(place);
        if state.motion == Motion::Guided && old_motion != Motion::Fixed {
            body.set_next_kinematic_position(pose);
        } else {
            body.set_position(pose, true);
            state.start = pose;
            self.triggers.recheck_body(entity);
            if state.motion == Motion::Fixed && !state.follows {
                for collider in body.colliders().to_vec() {
                    self.wake_at(collider);
                }
            }
        }
    }

    /// Before a step: lists the bodies that it may move or put to sleep. Returns where in `stirred` they start.
    pub(super) fn note_active_bodies(&mut self) -> usize {
        self.stirred.extend(self.characters.iter().map(|(entity, _)| entity));
        let (start, rapier) = (self.stirred.len(), &self.rapier);
        self.stirred
            .extend(rapier.islands.active_bodies().filter_map(|it| entity_in(rapier.bodies.get(it)?.user_data)));
        start
    }

    /// After a step: lists the bodies that it has woken. Usually rapier's list is as it was from `before` on.
    pub(super) fn note_woken_bodies(&mut self, before: usize) {
        let active = self.rapier.islands.active_bodies().filter_map(|it| entity_in(self.rapier.bodies[it].user_data));
        let listed = before..self.stirred.len();
        for (position, entity) in (before..).zip(active) {
            if !listed.contains(&position) || self.stirred[position] != entity {
                self.stirred.push(entity);
            }
        }
    }

    /// After a step: notes where each body's next path begins, and stops those that have left the range of positions.
    pub(super) fn end_paths(&mut self) {
        for handle in self.rapier.islands.active_bodies() {
            let body = &self.rapier.bodies[handle];
            let Some(entity) = entity_in(body.user_data) else { continue };
            let Some(state) = self.bodies.get_mut(entity) else { continue };
            state.start = *body.position();
            if body.translation().abs().max_element() > LARGEST {
                state.has_strayed = true;
                self.strays.push(entity);
            }
        }
        self.strays.sort_unstable();
        for &entity in &self.strays {
            let Some(body) = self.body_handle(entity).and_then(|handle| self.rapier.bodies.get_mut(handle)) else {
                continue;
            };
            // Clamping keeps its `Transform` one that physics and a save accept.
            body.set_translation(body.translation().clamp(Vec3::splat(-LARGEST), Vec3::splat(LARGEST)), false);
            write_velocity(body, &Velocity::ZERO);
            body.set_enabled(false);
            self.characters.get_mut(entity).into_iter().for_each(|character| character.velocity = Velocity::ZERO);
            self.triggers.recheck_body(entity);
        }
    }

    pub(super) fn sync_masses(&mut self) {
        self.backlog.masses.sort_unstable();
        self.backlog.masses.dedup();
        while let Some(entity) = self.backlog.masses.pop() {
            if let Some(BodyState { handle: Some(handle), settings: Some(settings), .. }) = self.bodies.get(entity)
                && settings.kind != BodyKind::Fixed
            {
                let (handle, settings) = (*handle, *settings);
                let reach = |collider: &geometry::Collider| {
                    let ball = collider.shape().compute_local_bounding_sphere();
                    collider.position_wrt_parent().map_or(0.0, |it| (it * ball.center).length()) + ball.radius
                };
                let radius = self.solids_of(handle).map(reach).fold(0.0, f32::max);
                self.bodies.get_mut(entity).into_iter().for_each(|state| state.radius = radius);
                self.distribute_mass(handle, settings.mass);
                self.note_unsettled(entity);
                self.note_unswept(entity, handle, &settings);
                let is_jointed = self.rapier.impulse_joints.attached_joints(handle).next().is_some();
                if settings.kind == BodyKind::Kinematic || is_jointed {
                    self.keep_contacts_fresh(handle);
                }
            }
        }
    }

    /// Scales the colliders' densities to make up `mass`, which keeps their centre of mass and the shape of their inertia.
    fn distribute_mass(&mut self, handle: RigidBodyHandle, mass: Option<f32>) {
        let solids: Vec<_> = self.colliders_of(handle).filter_map(|(_, collider)| collider.solid_density()).collect();
        let rapier = &mut *self.rapier;
        let natural_mass = |(collider, density): &(ColliderHandle, f32)| rapier.colliders[*collider].volume() * density;
        let total: f32 = solids.iter().map(natural_mass).sum();
        let has_volume = total.is_normal();
        let factor = if has_volume { mass.map_or(1.0, |mass| mass / total) } else { 0.0 };
        for (collider, density) in solids {
            rapier.colliders[collider].set_density(density * factor);
        }
        let Some(body) = rapier.bodies.get_mut(handle) else { return };
        let extra = if has_volume { 0.0 } else { mass.unwrap_or(FALLBACK_MASS) };
        // The inertia is that of a ball one metre across.
        body.set_additional_mass_properties(MassProperties::new(Vec3::ZERO, extra, Vec3::splat(extra / 10.0)), true);
        // The mass is recomputed at once, since impulses that come before the step need it.
        body.recompute_mass_properties_from_colliders(&rapier.colliders);
    }
}

pub(super) fn valid_velocity(world: &World, entity: Entity) -> Option<Velocity> {
    let velocity = world.has::<Velocity>(entity).then(|| world.get::<Velocity>(entity))?.ok()?;
    velocity.check().is_ok().then_some(*velocity)
}

fn write_velocity(body: &mut dynamics::RigidBody, velocity: &Velocity) {
    body.set_linvel(velocity.linear, true);
    body.set_angvel(velocity.angular, true);
}

fn write_settings(body: &mut dynamics::RigidBody, settings: &RigidBody, motion: Motion) {
    let body_type = match motion {
        Motion::Fixed => RigidBodyType::Fixed,
        Motion::Dynamic => RigidBodyType::Dynamic,
        Motion::Coasting => RigidBodyType::KinematicVelocityBased,
        Motion::Guided | Motion::Walking => RigidBodyType::KinematicPositionBased,
    };
    body.set_body_type(body_type, true);
    // A kinematic body keeps the velocity that it is given.
    let drag = |damping| if motion == Motion::Dynamic { damping } else { 0.0 };
    body.set_linear_damping(drag(settings.linear_damping));
    body.set_angular_damping(drag(settings.angular_damping));
    body.set_gravity_scale(settings.gravity_scale, true);
    body.set_locked_axes(LockedAxes::from_bits_truncate(settings.locked.0), true);
    body.enable_ccd(settings.bullet);
    // A slow platform would otherwise fall asleep.
    let can_sleep = settings.can_sleep && motion != Motion::Coasting;
    *body.activation_mut() =
        if can_sleep { RigidBodyActivation::active() } else { RigidBodyActivation::cannot_sleep() };
}
