//! The character controller's component, and standing on the ground.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::Vec3;
use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::geometry::{self, ContactManifold};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::pipeline::QueryFilter;

use super::bodies::{Motion, valid_velocity};
use super::walking::GROUND_REACH;
use super::{Axes, Physics, Velocity, limits};
use crate::ecs::{Entity, World};
use crate::scene::Authoring;
use crate::{Result, hybrid_component};

/// Rapier's own cap on the speed of a body, in metres a second.
const FASTEST: f32 = 400.0;

/// Beside a kinematic [`RigidBody`](super::RigidBody): its [`Velocity`] walks it through the level.
///
/// It slides along walls, climbs slopes and steps, rides platforms, shoves dynamic bodies and is pushed by what moves
/// into it. Gravity adds to the velocity, and the ground or a ceiling takes the vertical part away. Its shape is the
/// body's first solid collider.
#[hybrid_component]
#[derive(Authoring, Clone, Copy, Debug, PartialEq)]
#[authoring(default, check = Self::check)]
#[non_exhaustive]
pub struct CharacterController {
    /// The steepest slope that it climbs or stands on, in radians.
    pub max_slope: f32,
    /// The highest step that it climbs, in metres.
    pub step_height: f32,
    /// The furthest that it keeps to ground which falls away, in metres.
    pub snap_distance: f32,
    /// The level speed that impulses and blows have given it, beside its [`Velocity`]. The ground slows it by 10 m/s
    /// each second.
    pub knockback: Vec3,
    /// In the air: the level speed of the ground that it left.
    pub(crate) carried: Vec3,
    /// `None` until it has moved.
    pub(crate) grounded: Option<bool>,
}

impl Default for CharacterController {
    fn default() -> Self {
        Self {
            max_slope: FRAC_PI_4,
            step_height: 0.3,
            snap_distance: 0.3,
            knockback: Vec3::ZERO,
            carried: Vec3::ZERO,
            grounded: None,
        }
    }
}

impl CharacterController {
    /// Sets [`max_slope`](Self::max_slope).
    #[must_use]
    pub const fn with_max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// Sets [`step_height`](Self::step_height).
    #[must_use]
    pub const fn with_step_height(self, step_height: f32) -> Self {
        Self { step_height, ..self }
    }

    /// Sets [`snap_distance`](Self::snap_distance).
    #[must_use]
    pub const fn with_snap_distance(self, snap_distance: f32) -> Self {
        Self { snap_distance, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        limits::within("max_slope", self.max_slope, 0.0, FRAC_PI_2)
            .map_err(|error| limits::invalid(format_args!("{error}, since it is in radians")))?;
        limits::not_negative("step_height", self.step_height)?;
        limits::not_negative("snap_distance", self.snap_distance)?;
        limits::vector("knockback", self.knockback)?;
        limits::vector("carried", self.carried)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Character {
    /// The last value of the component that was valid.
    pub controller: CharacterController,
    pub velocity: Velocity,
    /// What impulses add to the vertical part of its velocity when it next moves.
    pub kick: Vec3,
}

impl Physics {
    /// Whether a body stands on something, as the last step left it. Use it to allow a jump.
    ///
    /// Ground is no steeper than a character's `max_slope`, or 45° for any other body.
    pub fn is_grounded(&self, entity: Entity) -> bool {
        let Some(state) = self.bodies.get(entity) else { return false };
        let controller = self.characters.get(entity).copied().unwrap_or_default().controller;
        let stands = |body| self.solids_of(body).any(|collider| self.stands(collider, controller.max_slope));
        let known = controller.grounded.filter(|_| state.motion == Motion::Walking);
        known.unwrap_or_else(|| state.handle.is_some_and(stands))
    }

    pub(super) fn up(&self) -> Vec3 {
        (-self.gravity()).normalize_or(Vec3::Y)
    }

    pub(super) fn solids_of(&self, body: RigidBodyHandle) -> impl Iterator<Item = &geometry::Collider> {
        self.colliders_of(body).filter_map(|(_, state)| self.rapier.colliders.get(state.solid_density()?.0))
    }

    /// Computes contacts afresh, since rapier's are from before the last move and would allow a second jump.
    fn stands(&self, collider: &geometry::Collider, max_slope: f32) -> bool {
        let filter = QueryFilter::default().exclude_sensors().groups(collider.collision_groups());
        let scene =
            self.rapier.query_pipeline_with_filter(QueryFilter { exclude_rigid_body: collider.parent(), ..filter });
        let (dispatcher, up, pose) = (self.rapier.narrow_phase.query_dispatcher(), self.up(), collider.position());
        let is_ground = |manifold: &ContactManifold| {
            manifold.find_deepest_contact().is_some_and(|contact| contact.dist <= GROUND_REACH)
                && up.angle_between(-(pose.rotation * manifold.local_n1)) <= max_slope + 1e-3
        };
        let mut manifolds: Vec<ContactManifold> = Vec::new();
        scene.intersect_aabb_conservative(collider.compute_aabb().loosened(GROUND_REACH)).any(|(_, ground)| {
            manifolds.clear();
            let (between, shape) = (pose.inv_mul(ground.position()), collider.shape());
            dispatcher
                .contact_manifolds(&between, shape, ground.shape(), GROUND_REACH, &mut manifolds, &mut None)
                .is_ok()
                && manifolds.iter().any(is_ground)
        })
    }

    /// Returns the entity's controller if it is valid, and otherwise the last one that was.
    pub(super) fn controller(&self, world: &World, entity: Entity) -> Option<CharacterController> {
        let last = self.characters.get(entity)?.controller;
        Some(world.get_optional::<CharacterController>(entity).copied().filter(|it| it.check().is_ok()).unwrap_or(last))
    }

    /// The velocity at which the character will walk, before gravity is added.
    pub(super) fn walking_velocity(&self, world: &World, entity: Entity) -> Option<Velocity> {
        let character = self.characters.get(entity)?;
        let velocity = valid_velocity(world, entity).unwrap_or(character.velocity);
        Some(Velocity { linear: velocity.linear + character.kick, ..velocity })
    }

    /// Writes the runtime state of `controller` to the component, and leaves the game's settings there alone.
    pub(super) fn store_controller(&mut self, world: &mut World, entity: Entity, mut controller: CharacterController) {
        controller.knockback = controller.knockback.clamp_length_max(FASTEST);
        controller.carried = controller.carried.clamp_length_max(FASTEST);
        self.characters.get_mut(entity).into_iter().for_each(|character| character.controller = controller);
        let state = |it: &CharacterController| (it.knockback, it.carried, it.grounded);
        // Writing to an invalid component would have its fault reported again.
        if world.get_optional(entity).is_some_and(|old| state(old) != state(&controller) && old.check().is_ok())
            && let Ok(old) = world.get_mut::<CharacterController>(entity)
        {
            (old.knockback, old.carried, old.grounded) = state(&controller);
        }
    }

    /// Adds to a character's speed. The horizontal part becomes knockback, since a game overwrites that part of the
    /// velocity in every tick.
    pub(super) fn throw_character(&mut self, world: &mut World, entity: Entity, gain: Vec3) -> Option<()> {
        let locked = self.bodies.get(entity)?.settings?.locked;
        let free = [Axes::X, Axes::Y, Axes::Z].map(|axis| f32::from(!locked.contains(axis)));
        let gain = (gain * Vec3::from_array(free)).clamp_length_max(FASTEST);
        let (rise, mut controller) = (gain.project_onto_normalized(self.up()), self.controller(world, entity)?);
        self.characters.get_mut(entity)?.kick += rise;
        controller.knockback += gain - rise;
        self.store_controller(world, entity, controller);
        Some(())
    }

    /// Clears the knockback and carried speed of each character that was teleported, as at a respawn.
    pub(super) fn reset_teleported_characters(&mut self, world: &mut World) {
        while let Some(entity) = self.backlog.teleported.pop() {
            if let Some(old) = self.controller(world, entity) {
                let calmed = CharacterController { knockback: Vec3::ZERO, carried: Vec3::ZERO, ..old };
                self.store_controller(world, entity, calmed);
            }
        }
    }
}
