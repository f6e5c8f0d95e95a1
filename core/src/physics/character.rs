//! Walking: a kinematic body that slides along walls and climbs slopes and steps.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Quat, Vec3};
use rapier3d::control::{CharacterAutostep, CharacterCollision, CharacterLength, KinematicCharacterController};
use rapier3d::dynamics::{RigidBodyHandle, RigidBodyType};
use rapier3d::geometry::{self, ColliderHandle, ContactManifold};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::pipeline::QueryFilter;

use super::bodies::{Motion, valid_velocity};
use super::{Physics, Velocity, limits};
use crate::ecs::{Entity, World};
use crate::scene::Authoring;
use crate::{Result, hybrid_component};

/// The gap that a character keeps around itself, in metres. With none it would catch on the floor.
const SKIN: f32 = 0.01;
/// Ground that is this close is stood on.
const GROUND_REACH: f32 = 0.04;

/// Beside a kinematic [`RigidBody`](super::RigidBody): its [`Velocity`] walks it through the level.
///
/// It slides along walls, climbs slopes and steps, rides platforms and shoves dynamic bodies. Gravity adds to the
/// velocity, and the ground or a ceiling takes the vertical part away. Its shape is the body's first solid collider.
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
}

impl Default for CharacterController {
    fn default() -> Self {
        Self { max_slope: FRAC_PI_4, step_height: 0.3, snap_distance: 0.3 }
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
        limits::not_negative("snap_distance", self.snap_distance)
    }

    fn build(&self, up: Vec3) -> KinematicCharacterController {
        let length = |metres: f32| (metres > 0.0).then_some(CharacterLength::Absolute(metres));
        let step = |max_height| CharacterAutostep {
            max_height,
            min_width: CharacterLength::Relative(0.25),
            include_dynamic_bodies: false,
        };
        KinematicCharacterController {
            up,
            offset: CharacterLength::Absolute(SKIN),
            autostep: length(self.step_height).map(step),
            max_slope_climb_angle: self.max_slope,
            min_slope_slide_angle: self.max_slope,
            snap_to_ground: length(self.snap_distance.max(GROUND_REACH)),
            ..KinematicCharacterController::default()
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Character {
    pub settings: CharacterController,
    pub velocity: Velocity,
}

#[derive(Clone, Copy)]
struct Ground {
    handle: ColliderHandle,
    gap: f32,
}

impl Physics {
    /// Whether a body stands on something, as the last step left it. Use it to allow a jump.
    ///
    /// Ground is no steeper than a character's `max_slope`, or 45° for any other body.
    pub fn is_grounded(&self, entity: Entity) -> bool {
        let max_slope = self.characters.get(entity).copied().unwrap_or_default().settings.max_slope;
        self.body_handle(entity).is_some_and(|body| {
            self.solids_of(body).any(|collider| self.ground(collider, collider.position(), max_slope).is_some())
        })
    }

    fn up(&self) -> Vec3 {
        (-self.gravity()).normalize_or(Vec3::Y)
    }

    pub(super) fn solids_of(&self, body: RigidBodyHandle) -> impl Iterator<Item = &geometry::Collider> {
        self.colliders_of(body).filter_map(|(_, state)| self.rapier.colliders.get(state.solid_density()?.0))
    }

    /// What a collider stands on at `pose`. It looks afresh: rapier's contacts are from before the last move, and would allow a second jump.
    fn ground(&self, collider: &geometry::Collider, pose: &Pose, max_slope: f32) -> Option<Ground> {
        let scene = self.rapier.query_pipeline_with_filter(obstacles(collider));
        let (dispatcher, up) = (self.rapier.narrow_phase.query_dispatcher(), self.up());
        let mut manifolds: Vec<ContactManifold> = Vec::new();
        let gap = |manifold: &ContactManifold| {
            let normal = -(pose.rotation * manifold.local_n1);
            let distance = manifold.find_deepest_contact()?.dist;
            (distance <= GROUND_REACH && up.angle_between(normal) <= max_slope + 1e-3).then_some(distance)
        };
        let nearby = collider.shape().compute_aabb(pose).loosened(GROUND_REACH);
        let grounds = scene.intersect_aabb_conservative(nearby).filter_map(|(handle, ground)| {
            manifolds.clear();
            let (between, shape) = (pose.inv_mul(ground.position()), collider.shape());
            dispatcher
                .contact_manifolds(&between, shape, ground.shape(), GROUND_REACH, &mut manifolds, &mut None)
                .ok()?;
            Some(Ground { handle, gap: manifolds.iter().filter_map(gap).min_by(f32::total_cmp)? })
        });
        grounds.min_by(|a, b| a.gap.total_cmp(&b.gap))
    }

    pub(super) fn move_characters(&mut self, world: &World) {
        if self.characters.is_empty() {
            return;
        }
        self.file_changed_colliders();
        let walks = |entity: &Entity| self.bodies.get(*entity).is_some_and(|body| body.motion == Motion::Walking);
        let mut walkers: Vec<_> = self.characters.iter().map(|(entity, _)| entity).filter(walks).collect();
        walkers.sort_unstable();
        for entity in walkers {
            self.move_character(world, entity);
        }
    }

    /// Characters move before the step, and must see what is new. `detect_collisions` would do that too, but it
    /// freezes a dynamic body that has not had a step yet.
    fn file_changed_colliders(&mut self) {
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

    fn move_character(&mut self, world: &World, entity: Entity) -> Option<()> {
        let (handle, character, dt) = (self.body_handle(entity)?, *self.characters.get(entity)?, world.dt());
        let body = self.rapier.bodies.get(handle)?;
        let mut velocity = valid_velocity(world, entity).unwrap_or(character.velocity);
        velocity.linear += self.gravity() * body.gravity_scale() * dt;
        let rotation = if velocity.angular == Vec3::ZERO {
            *body.rotation()
        } else {
            (Quat::from_scaled_axis(velocity.angular * dt) * *body.rotation()).normalize()
        };
        let position = body.translation() + self.walk(handle, &character.settings, &mut velocity.linear, dt);
        self.rapier.bodies.get_mut(handle)?.set_next_kinematic_position(Pose::from_parts(position, rotation));
        self.characters.get_mut(entity)?.velocity = velocity;
        Some(())
    }

    /// How far the body gets in one tick. Takes the vertical part out of `velocity` if that is blocked.
    fn walk(&mut self, body: RigidBodyHandle, settings: &CharacterController, velocity: &mut Vec3, dt: f32) -> Vec3 {
        let Some(collider) = self.solids_of(body).next() else { return *velocity * dt };
        let (up, filter, start) = (self.up(), obstacles(collider), *collider.position());
        let (controller, shape) = (settings.build(up), collider.shared_shape().clone());
        let rises = velocity.dot(up) > 0.0;
        let ground_at = |pose: &Pose| if rises { None } else { self.ground(collider, pose, settings.max_slope) };
        let mut pose = start;
        // Where it grazes level ground, rapier takes rounding errors for slopes, and stalls or hops. So it is not
        // pressed down but lifted clear, and put back on the ground afterwards.
        if ground_at(&pose).is_some() {
            *velocity = velocity.reject_from_normalized(up);
            pose.translation += up * SKIN;
        }
        let (scene, mut bumps) = (self.rapier.query_pipeline_with_filter(filter), Vec::<CharacterCollision>::new());
        // With no time given, rapier leaves platforms to `ride`: it would carry only in ticks that hit them.
        pose.translation +=
            controller.move_shape(0.0, &scene, &*shape, &pose, *velocity * dt, |bump| bumps.push(bump)).translation;
        let ground = ground_at(&pose);
        if ground.is_some() || (rises && bumps.iter().any(|bump| bump.hit.normal1.dot(up) < -0.7)) {
            *velocity = velocity.reject_from_normalized(up);
        }
        if let Some(Ground { handle, gap }) = ground {
            pose.translation += up * (SKIN - gap);
            pose.translation += self.ride(&controller, collider, &pose, handle).unwrap_or_default();
        }

        let rapier = &mut *self.rapier;
        let (mass, dispatcher) = (rapier.bodies[body].mass(), rapier.narrow_phase.query_dispatcher());
        let mut scene =
            rapier.broad_phase.as_query_pipeline_mut(dispatcher, &mut rapier.bodies, &mut rapier.colliders, filter);
        controller.solve_character_collision_impulses(dt, &mut scene, &*shape, mass, &bumps);
        pose.translation - start.translation
    }

    /// How far `ground` carries a collider in the coming step, if it is part of a kinematic body.
    fn ride(
        &self,
        controller: &KinematicCharacterController,
        collider: &geometry::Collider,
        pose: &Pose,
        ground: ColliderHandle,
    ) -> Option<Vec3> {
        let handle = self.rapier.colliders.get(ground)?.parent()?;
        let platform = self.rapier.bodies.get(handle)?;
        let next = match platform.body_type() {
            RigidBodyType::KinematicPositionBased => *platform.next_position(),
            RigidBodyType::KinematicVelocityBased => {
                platform.predict_position_using_velocity(self.rapier.integration_parameters.dt)
            }
            _ => return None,
        };
        if next == *platform.position() {
            return None;
        }
        let wanted = next * platform.position().inverse_transform_point(pose.translation) - pose.translation;
        let off_platform = |_, other: &geometry::Collider| other.parent() != Some(handle);
        let scene = self.rapier.query_pipeline_with_filter(obstacles(collider).predicate(&off_platform));
        let controller = KinematicCharacterController { snap_to_ground: None, ..*controller };
        Some(controller.move_shape(0.0, &scene, collider.shape(), pose, wanted, |_| ()).translation)
    }
}

/// What stops `collider`.
fn obstacles<'a>(collider: &geometry::Collider) -> QueryFilter<'a> {
    let filter = QueryFilter::default().exclude_sensors().groups(collider.collision_groups());
    QueryFilter { exclude_rigid_body: collider.parent(), ..filter }
}
