//! The cameras that the mouse and the right stick turn: one in the player's head, and one that circles the player.

use std::f32::consts::{PI, TAU};

use glam::{EulerRot, Quat, Vec2, Vec3};

use super::bounds::positive;
use super::camera::is_local;
use super::{Camera, frame_time};
use crate::ecs::{Entity, World};
use crate::input::{Gamepad, Mouse, MouseButton};
use crate::scene::Authoring;
use crate::settings::Settings;
use crate::{Component, Resource, Result};

/// Just short of straight up, where left and right would swap.
const STEEPEST: f32 = 1.55;

/// How fast the right stick turns the view at full tilt, in radians a second.
const STICK_SPEED: Vec2 = Vec2::new(3.5, 2.2);

/// How fast an orbiting camera backs off once a wall is out of its way, in metres a second.
const BACKING_SPEED: f32 = 12.0;

/// Which way a [`FirstPersonCamera`] or an [`OrbitCamera`] looks. Copy it into the player's input to walk and aim by it.
#[derive(Clone, Debug, PartialEq, Resource, Authoring)]
#[resource(outside)]
#[authoring(default)]
#[non_exhaustive]
pub struct ViewAngles {
    /// Radians to the left of -Z, from -π to π.
    pub yaw: f32,
    /// Radians above the horizon.
    pub pitch: f32,
    /// Radians for each pixel that the mouse moves. The player's [`Settings::sensitivity`] multiplies it.
    pub sensitivity: f32,
}

impl ViewAngles {
    /// The rotation that turns -Z the way that the camera looks.
    pub fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    /// The way that the camera looks.
    pub fn forward(&self) -> Vec3 {
        self.rotation() * Vec3::NEG_Z
    }
}

impl Default for ViewAngles {
    fn default() -> Self {
        Self { yaw: 0.0, pitch: 0.0, sensitivity: 0.0025 }
    }
}

/// Puts the [`Camera`] in this entity's head. Its meshes that are around the camera only cast their shadows.
///
/// A client uses only one that it owns, so this can be part of the player prefab.
#[derive(Clone, Debug, PartialEq, Component, Authoring)]
#[authoring(default)]
#[non_exhaustive]
pub struct FirstPersonCamera {
    /// From the entity to the camera; 0.7 m up by default.
    pub eye: Vec3,
    /// Whether the window takes the pointer. If not, the view turns while the right button is held.
    pub captures_pointer: bool,
}

impl Default for FirstPersonCamera {
    fn default() -> Self {
        Self { eye: Vec3::Y * 0.7, captures_pointer: true }
    }
}

/// Has the [`Camera`] circle this entity. With physics it comes nearer rather than go through a fixed collider.
///
/// A client uses only one that it owns, so this can be part of the player prefab.
#[derive(Clone, Debug, PartialEq, Component, Authoring)]
#[authoring(default, check = |it| positive("distance", it.distance))]
#[non_exhaustive]
pub struct OrbitCamera {
    /// From the entity to the point that it circles; 1 m up by default.
    pub aim: Vec3,
    /// The metres from that point, 6 by default.
    pub distance: f32,
    /// Whether the window takes the pointer. If not, the view turns while the right button is held.
    pub captures_pointer: bool,
}

impl Default for OrbitCamera {
    fn default() -> Self {
        Self { aim: Vec3::Y, distance: 6.0, captures_pointer: true }
    }
}

/// The entity that this frame's camera is with, how far from it that is, and the frame's time.
#[derive(Default, Resource)]
#[resource(outside)]
pub(super) struct Rigged {
    pub entity: Option<Entity>,
    distance: f32,
    seconds: f64,
}

pub(super) fn follow(world: &mut World) -> Result<()> {
    let (heads, orbits) = (world.view::<(Entity, &FirstPersonCamera)>(), world.view::<(Entity, &OrbitCamera)>());
    let rig = (heads.iter().map(|(entity, it)| (entity, it.eye, 0.0, it.captures_pointer)))
        .chain(orbits.iter().map(|(entity, it)| (entity, it.aim, it.distance, it.captures_pointer)))
        .filter(|rig| is_local(world, rig.0))
        .find_map(|(entity, offset, distance, captures)| {
            Some((entity, world.drawn_transform(entity)?.position + offset, distance, captures))
        });
    let mouse = world.resource_mut::<Mouse>()?;
    mouse.is_wanted_by_camera = rig.is_some_and(|(.., captures)| captures);
    let is_turning = if mouse.is_wanted() { mouse.is_captured() } else { mouse.held(MouseButton::Right) };
    let (motion, seconds) = (mouse.motion() * f32::from(is_turning), frame_time(world)?);
    let Some((entity, centre, distance, _)) = rig else {
        *world.resource_mut()? = Rigged { seconds, ..Rigged::default() };
        return Ok(());
    };
    let passed = (seconds - world.resource::<Rigged>()?.seconds).clamp(0.0, 0.25) as f32;
    let (stick, settings) = (world.resource::<Gamepad>()?.right_stick(), world.resource::<Settings>()?);
    let scale = settings.sensitivity * Vec2::new(1.0, if settings.invert_y { -1.0 } else { 1.0 });
    let angles = world.resource_mut::<ViewAngles>()?;
    // A small tilt turns less than its share, for fine aim.
    let turn = (motion * angles.sensitivity + stick * stick.length() * STICK_SPEED * passed) * scale;
    angles.yaw = (angles.yaw - turn.x + PI).rem_euclid(TAU) - PI;
    angles.pitch = (angles.pitch - turn.y).clamp(-STEEPEST, STEEPEST);
    let forward = angles.forward();
    let room = room(world, entity, centre, -forward, distance);
    let last = world.resource_mut::<Rigged>()?;
    let eased = last.distance + BACKING_SPEED * passed;
    let distance = if last.entity == Some(entity) { room.min(eased) } else { room };
    *last = Rigged { entity: Some(entity), distance, seconds };
    let camera = world.resource_mut::<Camera>()?;
    (camera.position, camera.target) = (centre - forward * distance, centre + forward * (1.0 - distance).max(0.0));
    Ok(())
}

/// How far the camera can go from `start`, up to `most`.
#[cfg(feature = "physics")]
fn room(world: &World, entity: Entity, start: Vec3, direction: Vec3, most: f32) -> f32 {
    use crate::physics::{CastFilter, Physics, Shape};
    /// A ball of this radius holds the corners of the near plane.
    const RADIUS: f32 = 0.3;
    let Some(physics) = world.optional_resource::<Physics>().filter(|_| most > 0.0) else { return most };
    let (walls, place) =
        (CastFilter::default().without(entity).fixed(), crate::spatial::Transform::from_position(start));
    match physics.cast_shape(&Shape::Ball { radius: RADIUS }, &place, direction, most, walls) {
        Ok(None) => most,
        Ok(Some(hit)) if hit.distance > 0.0 => hit.distance,
        // The ball touches a wall from the start, which need not be in its way.
        _ => physics.cast_ray(start, direction, most, walls).map_or(most, |hit| (hit.distance - RADIUS).max(0.0)),
    }
}

#[cfg(not(feature = "physics"))]
fn room(_: &World, _: Entity, _: Vec3, _: Vec3, most: f32) -> f32 {
    most
}
