//! Keeps rapier's colliders as their components and the hierarchy say.

use glam::Vec3;
use rapier3d::dynamics::{CoefficientCombineRule, RigidBodyBuilder, RigidBodyHandle};
use rapier3d::geometry::{ColliderBuilder, ColliderHandle, Group, InteractionGroups, InteractionTestMode, SharedShape};
use rapier3d::math::Pose;
use rapier3d::pipeline::{ActiveEvents, ActiveHooks};

use super::hierarchy::{Mount, pose_of};
use super::module::{fault, first_failure, user_data};
use super::{Collider, Physics, limits};
use crate::Result;
use crate::asset::Assets;
use crate::ecs::{Entity, World};
use crate::spatial::Transform;

#[derive(Clone, Default)]
pub(super) struct ColliderState {
    /// The last that were valid.
    settings: Option<Collider>,
    pub sensor: bool,
    /// `None` until it has valid settings and a valid place.
    pub handle: Option<ColliderHandle>,
    pub body: Option<Entity>,
    /// In a networked app, a fixed body for a solid that has none: rapier orders contacts by their bodies.
    pub anchor: Option<RigidBodyHandle>,
    /// From the body, or the world's origin.
    pub offset: Pose,
    /// With the scale that it was built at. A mesh takes long to build.
    shape: Option<(SharedShape, Vec3)>,
    reinsert: bool,
    misplaced: bool,
}

impl ColliderState {
    pub fn configure(&mut self, settings: &Collider) {
        if self.settings.as_ref().is_none_or(|old| old.shape != settings.shape) {
            self.shape = None;
        }
        self.settings = Some(settings.clone());
    }

    pub fn solid_density(&self) -> Option<(ColliderHandle, f32)> {
        Some((self.handle.filter(|_| !self.sensor)?, self.settings.as_ref()?.density))
    }

    pub fn groups(&self) -> Option<InteractionGroups> {
        self.settings.as_ref().map(|settings| groups(settings.layers, settings.collides_with))
    }

    /// The entity that stands for this collider, which is on `entity`, in messages and hits.
    pub fn owner(&self, entity: Entity) -> Entity {
        self.body.filter(|_| !self.sensor).unwrap_or(entity)
    }

    /// Builds its shape for the scale of `offset`, and returns the rest of that.
    fn fit(&mut self, offset: &Transform, world: &World, entity: Entity) -> Result<Pose> {
        let offset = limits::transform(offset).map_err(|error| error.context("in the world"))?;
        if let Some(settings) = &self.settings
            && self.shape.as_ref().is_none_or(|(_, scale)| *scale != offset.scale)
        {
            let report = |error| world.report(fault("collider", entity, error));
            let shape = settings.shape.loaded_or_placeholder(Assets::of(world), report);
            self.shape = Some((shape.build(offset.scale)?, offset.scale));
            self.reinsert = true;
        }
        Ok(pose_of(&offset))
    }

    fn builder(&self) -> Option<ColliderBuilder> {
        let (settings, (shape, _)) = (self.settings.as_ref()?, self.shape.as_ref()?);
        let builder = ColliderBuilder::new(shape.clone())
            .position(self.offset)
            .sensor(self.sensor)
            // Set when its body is weighed.
            .density(0.0)
            .friction(settings.friction)
            .friction_combine_rule(CoefficientCombineRule::Min)
            .restitution(settings.restitution)
            .restitution_combine_rule(CoefficientCombineRule::Max)
            // Rapier need not look for what overlaps a sensor, since triggers are found after its step.
            .collision_groups(groups(settings.layers, if self.sensor { 0 } else { settings.collides_with }));
        Some(if self.sensor { builder } else { builder.active_events(ActiveEvents::COLLISION_EVENTS) })
    }
}

fn groups(layers: u32, collides_with: u32) -> InteractionGroups {
    let (member, filter) = (Group::from_bits_retain(layers), Group::from_bits_retain(collides_with));
    InteractionGroups::new(member, filter, InteractionTestMode::And)
}

impl Physics {
    pub(super) fn edit_collider(&mut self, entity: Entity, edit: impl FnOnce(&mut ColliderState)) {
        if let Some(state) = self.colliders.get_mut(entity) {
            edit(state);
            state.reinsert = true;
            self.backlog.entities.push(entity);
        }
    }

    /// The bound colliders of a body.
    pub(super) fn colliders_of(&self, body: RigidBodyHandle) -> impl Iterator<Item = (Entity, &ColliderState)> {
        let handles = self.rapier.bodies.get(body).map_or(&[][..], |body| body.colliders());
        handles.iter().filter_map(|handle| self.bound_collider(*handle))
    }

    pub(super) fn bound_collider(&self, handle: ColliderHandle) -> Option<(Entity, &ColliderState)> {
        let entity = self.collider_entity(handle)?;
        Some((entity, self.colliders.get(entity)?))
    }

    /// A move is made in place. For any other change it is inserted anew, so there is one way to describe it to rapier.
    pub(super) fn settle_collider(&mut self, world: &World, entity: Entity) -> Result<()> {
        if self.colliders.get(entity).is_none_or(|state| state.settings.is_none()) {
            return Ok(());
        }
        // The binding has reported a transform that is missing or invalid in itself.
        let placed = self.body_handle(entity).is_some()
            || world.get::<Transform>(entity).is_ok_and(|local| limits::transform(local).is_ok());
        let Mount { body, offset } = self.mount(world, entity);
        let Some(state) = self.colliders.get_mut(entity).filter(|_| placed) else { return Ok(()) };
        let fitted = state.fit(&offset, world, entity);
        let Some(offset) = first_failure(&mut state.misplaced, fitted)? else { return Ok(()) };
        if state.reinsert || state.handle.is_none() || state.body != body {
            self.withdraw_collider(entity);
            self.insert_collider(entity, body, offset);
        } else if state.offset != offset {
            self.move_collider(entity, offset);
        }
        Ok(())
    }

    pub(super) fn insert_collider(&mut self, entity: Entity, body: Option<Entity>, offset: Pose) {
        let parent = body.and_then(|body| self.body_handle(body)).filter(|body| self.rapier.bodies.contains(*body));
        let Some(state) = self.colliders.get_mut(entity) else { return };
        (state.body, state.offset, state.reinsert) = (body, offset, false);
        let Some(mut builder) = state.builder() else { return };
        if self.networked.is_some() && !state.sensor {
            builder = builder.active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
            if parent.is_none() && state.anchor.is_none() {
                state.anchor = Some(self.rapier.insert_body(RigidBodyBuilder::fixed()));
            }
        }
        state.handle = Some(self.rapier.insert_collider(builder.user_data(user_data(entity)), parent.or(state.anchor)));
        if state.sensor {
            self.triggers.new_sensors.push(entity);
        }
        self.backlog.masses.extend(body);
        self.triggers.recheck_collider(entity);
    }

    fn move_collider(&mut self, entity: Entity, offset: Pose) {
        self.collider_handle(entity).into_iter().for_each(|handle| self.wake_around(handle));
        let Some(state) = self.colliders.get_mut(entity) else { return };
        let Some(collider) = state.handle.and_then(|handle| self.rapier.colliders.get_mut(handle)) else { return };
        state.offset = offset;
        collider.set_enabled(true);
        match collider.parent() {
            Some(_) => collider.set_position_wrt_parent(offset),
            None => collider.set_position(offset),
        }
        self.triggers.recheck_collider(entity);
    }

    /// Takes it out of rapier, and keeps its settings.
    pub(super) fn withdraw_collider(&mut self, entity: Entity) {
        self.collider_handle(entity).into_iter().for_each(|handle| self.wake_around(handle));
        self.remove_collider_alone(entity);
        if let Some(anchor) = self.colliders.get_mut(entity).and_then(|state| state.anchor.take()) {
            self.rapier.remove_body(anchor);
        }
    }

    pub(super) fn remove_collider_alone(&mut self, entity: Entity) {
        let Some(state) = self.colliders.get_mut(entity) else { return };
        let Some(handle) = state.handle.take() else { return };
        self.rapier.remove_collider(handle);
        self.backlog.masses.extend(state.body);
        self.triggers.forget(handle);
        self.contacts.rouse();
    }
}
