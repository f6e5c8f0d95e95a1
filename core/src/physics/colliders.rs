//! Keeps rapier's colliders as their components and the hierarchy say.

use glam::Vec3;
use rapier3d::dynamics::{CoefficientCombineRule, RigidBodyBuilder, RigidBodyHandle};
use rapier3d::geometry::{ColliderBuilder, ColliderHandle, Group, InteractionGroups, InteractionTestMode, SharedShape};
use rapier3d::math::Pose;
use rapier3d::pipeline::{ActiveEvents, ActiveHooks};

use super::ghosts;
use super::hierarchy::{Mount, pose_of};
use super::model_shapes::ModelShapes;
use super::module::{fault, first_failure, user_data};
use super::{Collider, Physics, Shape, limits};
use crate::Result;
use crate::asset::Assets;
use crate::ecs::{Entity, World};
use crate::spatial::Transform;

#[derive(Clone, Default)]
pub(super) struct ColliderState {
    /// The last settings that were valid.
    settings: Option<Collider>,
    pub sensor: bool,
    /// `None` until it has valid settings and a valid place.
    pub handle: Option<ColliderHandle>,
    pub body: Option<Entity>,
    /// In a networked app, a fixed body for a solid that has none: rapier orders contacts by their bodies.
    pub anchor: Option<RigidBodyHandle>,
    /// Its pose relative to its body, or to the world if it has none.
    pub offset: Pose,
    /// Rapier's shape and the scale that it was built at. It is cached, since a mesh takes long to build.
    shape: Option<(SharedShape, Vec3)>,
    /// Whether rapier's collider is out of date, and must be replaced.
    reinsert: bool,
    /// Whether its invalid place or scale has been reported.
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

    /// Builds the shape for the scale of `offset`, and returns the position and rotation of `offset`.
    fn fit(&mut self, offset: &Transform, models: &mut ModelShapes, world: &World, entity: Entity) -> Result<Pose> {
        let offset = limits::transform(offset).map_err(|error| error.context("in the world"))?;
        if let Some(settings) = &self.settings
            && self.shape.as_ref().is_none_or(|(_, scale)| *scale != offset.scale)
        {
            let report = |error| world.report(fault("collider", entity, error));
            self.shape = Some((models.build(&settings.shape, offset.scale, Assets::of(world), report)?, offset.scale));
            self.reinsert = true;
        }
        Ok(pose_of(&offset))
    }

    fn builder(&self) -> Option<ColliderBuilder> {
        let (settings, (shape, _)) = (self.settings.as_ref()?, self.shape.as_ref()?);
        let builder = ColliderBuilder::new(shape.clone())
            .position(self.offset)
            .sensor(self.sensor)
            // `distribute_mass` sets the density later.
            .density(0.0)
            .friction(settings.friction)
            .friction_combine_rule(CoefficientCombineRule::Min)
            .restitution(settings.restitution)
            .restitution_combine_rule(CoefficientCombineRule::Max)
            // Rapier need not look for what overlaps a sensor, since triggers are found after its step.
            .collision_groups(groups(settings.layers, if self.sensor { 0 } else { settings.collides_with }));
        let hooks = if ghosts::is_round(&**shape) { ActiveHooks::MODIFY_SOLVER_CONTACTS } else { ActiveHooks::empty() };
        Some(if self.sensor {
            builder
        } else {
            builder.active_events(ActiveEvents::COLLISION_EVENTS).active_hooks(hooks)
        })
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

    /// Has the colliders that are made of models built again, if the assets' files have changed.
    pub(super) fn note_saved_models(&mut self, world: &World) {
        if self.model_shapes.renew(Assets::of(world)) {
            let is_model =
                |it: &ColliderState| matches!(it.settings, Some(Collider { shape: Shape::Model { .. }, .. }));
            let entities: Vec<_> = self.colliders.iter().filter(|it| is_model(it.1)).map(|it| it.0).collect();
            entities.into_iter().for_each(|entity| self.edit_collider(entity, |state| state.shape = None));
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

    /// Moves the collider in place, or inserts it anew for any other change, so that one builder describes it to
    /// rapier.
    pub(super) fn sync_collider(&mut self, world: &World, entity: Entity) -> Result<()> {
        if self.colliders.get(entity).is_none_or(|state| state.settings.is_none()) {
            return Ok(());
        }
        // The binding has reported a transform that is missing or invalid in itself.
        let placed = self.body_handle(entity).is_some()
            || world.get::<Transform>(entity).is_ok_and(|local| limits::transform(local).is_ok());
        let Mount { body, offset } = self.mount(world, entity);
        let Some(state) = self.colliders.get_mut(entity).filter(|_| placed) else { return Ok(()) };
        let fitted = state.fit(&offset, &mut self.model_shapes, world, entity);
        let Some(offset) = first_failure(&mut state.misplaced, fitted)? else { return Ok(()) };
        if state.reinsert || state.handle.is_none() || state.body != body {
            self.withdraw_collider(entity);
            self.insert_collider(entity, body, offset);
        } else if state.offset != offset {
            self.move_collider(entity, offset);
        } else {
            return Ok(());
        }
        self.collider_handle(entity).into_iter().for_each(|handle| self.wake_at(handle));
        Ok(())
    }

    pub(super) fn insert_collider(&mut self, entity: Entity, body: Option<Entity>, offset: Pose) {
        let parent = body.and_then(|body| self.body_handle(body)).filter(|body| self.rapier.bodies.contains(*body));
        let Some(state) = self.colliders.get_mut(entity) else { return };
        (state.body, state.offset, state.reinsert) = (body, offset, false);
        let Some(mut builder) = state.builder() else { return };
        if self.networked.is_some() && !state.sensor {
            builder.active_hooks |= ActiveHooks::FILTER_CONTACT_PAIRS;
            if parent.is_none() && state.anchor.is_none() {
                state.anchor = Some(self.rapier.insert_body(RigidBodyBuilder::fixed()));
            }
        }
        state.handle = Some(self.rapier.insert_collider(builder.user_data(user_data(entity)), parent.or(state.anchor)));
        if state.sensor {
            self.triggers.new_sensors.push(entity);
        }
        self.backlog.masses.extend(body);
        self.recheck_order(entity);
        self.triggers.recheck_collider(entity);
    }

    fn move_collider(&mut self, entity: Entity, offset: Pose) {
        self.collider_handle(entity).into_iter().for_each(|handle| self.wake_around(handle));
        let Some(state) = self.colliders.get_mut(entity) else { return };
        let Some(collider) = state.handle.and_then(|handle| self.rapier.colliders.get_mut(handle)) else { return };
        let from = std::mem::replace(&mut state.offset, offset);
        collider.set_enabled(true);
        match collider.parent() {
            Some(_) => collider.set_position_wrt_parent(offset),
            None => collider.set_position(offset),
        }
        self.note_shift(entity, from);
        self.triggers.recheck_collider(entity);
    }

    /// Updates rapier's tree for queries that run before the step and must see what has changed. `detect_collisions`
    /// would do that too, but it freezes a dynamic body that has not had a step yet.
    pub(super) fn index_changed_colliders(&mut self) {
        let handles: Vec<ColliderHandle> =
            self.changed_colliders().filter_map(|entity| self.collider_handle(entity)).collect();
        let rapier = &mut *self.rapier;
        rapier.bodies.propagate_modified_body_positions_to_colliders(&mut rapier.colliders);
        for handle in handles {
            if let Some(collider) = rapier.colliders.get(handle) {
                let bounds = collider.compute_broad_phase_aabb(&rapier.integration_parameters, &rapier.bodies);
                rapier.broad_phase.set_aabb(&rapier.integration_parameters, handle, bounds);
            }
        }
    }

    /// Stops rapier from reusing the contacts of a body that may turn with a load on it. Rapier keeps the old lever
    /// arms of a contact whose two sides move as one, so the load creeps outwards. It reuses no contact that has a
    /// hook.
    pub(super) fn keep_contacts_fresh(&mut self, body: RigidBodyHandle) {
        let rapier = &mut *self.rapier;
        for &handle in rapier.bodies.get(body).map_or(&[][..], |body| body.colliders()) {
            if rapier.colliders.get(handle).is_some_and(|it| it.active_hooks().is_empty() && !it.is_sensor()) {
                rapier.colliders[handle].set_active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
            }
        }
    }

    /// Wakes what a fixed collider has just been put into, which rapier would leave asleep inside it.
    pub(super) fn wake_at(&mut self, handle: ColliderHandle) {
        let rapier = self.rapier();
        let Some(collider) = rapier.colliders.get(handle).filter(|collider| !collider.is_sensor()) else { return };
        let body = collider.parent().and_then(|body| rapier.bodies.get(body));
        if body.is_some_and(|body| !body.is_fixed()) || self.is_correcting() {
            return;
        }
        // Rapier has yet to move the collider with its body, so its pose is worked out here.
        let pose = body.zip(collider.position_wrt_parent()).map(|(body, offset)| body.position() * offset);
        let bounds = collider.shape().compute_aabb(pose.as_ref().unwrap_or(collider.position()));
        if self.networked.is_some() {
            return self.wake_within(bounds);
        }
        let leaves = rapier.query_pipeline().bvh.intersect_aabb(&bounds);
        let near = leaves.filter_map(|leaf| rapier.colliders.get_unknown_gen(leaf)?.0.parent());
        let is_asleep =
            |body: &RigidBodyHandle| rapier.bodies.get(*body).is_some_and(|it| it.is_dynamic() && it.is_sleeping());
        for body in near.filter(is_asleep).collect::<Vec<_>>() {
            self.rapier.bodies[body].wake_up(true);
        }
    }

    /// Takes the collider out of rapier, and keeps its settings.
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
        self.backlog.masses.extend(state.body);
        [entity].into_iter().chain(state.body).for_each(|owner| self.contacts.recheck_dormant(owner));
        self.retire(handle);
        self.triggers.forget(handle);
    }
}
