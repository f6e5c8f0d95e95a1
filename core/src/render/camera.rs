//! The point of view, and the component that makes it follow an entity.

use glam::{Vec2, Vec3};

use crate::ecs::{Entity, World};
use crate::input::Mouse;
use crate::scene::Authoring;
use crate::{Component, Resource, Result};

/// The point of view, with Y up. A scene sets it under `resources`. A [`FollowCamera`] moves it, or a `Draw` system
/// that runs before [`draw_world`](super::draw_world).
#[derive(Clone, Debug, PartialEq, Resource, Authoring)]
#[resource(outside)]
#[authoring(default)]
#[non_exhaustive]
pub struct Camera {
    /// Where it is.
    pub position: Vec3,
    /// The point in the middle of the picture.
    pub target: Vec3,
    /// The angle from the picture's bottom to its top; kept between 1 and 170 when drawing.
    pub fov_degrees: f32,
}

impl Camera {
    /// The ray that shows at `pixel`, counted from the top left corner of a window of `size`.
    pub fn ray(&self, pixel: Vec2, size: Vec2) -> Ray {
        let (forward, up) = facing(self.target - self.position);
        let right = forward.cross(up).normalize();
        let off_centre = (pixel * 2.0 - size) / size.y * (self.fov_radians() / 2.0).tan();
        let direction = forward + right * off_centre.x - right.cross(forward) * off_centre.y;
        Ray { origin: self.position, direction: direction.normalize_or(forward) }
    }

    pub(super) fn fov_radians(&self) -> f32 {
        self.fov_degrees.clamp(1.0, 170.0).to_radians()
    }
}

/// Returns `direction` normalised, and an up vector for a camera that looks that way.
pub(super) fn facing(direction: Vec3) -> (Vec3, Vec3) {
    let direction = direction.normalize_or(Vec3::NEG_Z);
    (direction, if direction.y.abs() > 0.9999 { Vec3::NEG_Z } else { Vec3::Y })
}

#[cfg(mixer)]
impl Camera {
    /// The audio listener, which stands at the camera's target.
    pub(crate) fn ears(&self) -> crate::audio::Ears {
        let (forward, up) = facing(self.target - self.position);
        crate::audio::Ears { position: self.target, right: forward.cross(up).normalize() }
    }
}

impl Mouse {
    /// From `camera` through the pointer, into the world; `None` as for [`position`](Self::position).
    pub fn ray(&self, camera: &Camera) -> Option<Ray> {
        Some(camera.ray(self.position()?, self.window_size()))
    }
}

/// A half line in the world, to aim with or to give to a physics cast.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Of length 1.
    pub direction: Vec3,
}

impl Ray {
    /// Where it crosses the level plane at height `y`, if it does.
    pub fn at_height(&self, y: f32) -> Option<Vec3> {
        let distance = (y - self.origin.y) / self.direction.y;
        (distance >= 0.0 && distance.is_finite()).then(|| (self.origin + self.direction * distance).with_y(y))
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: FollowCamera::default().offset, target: Vec3::ZERO, fov_degrees: 55.0 }
    }
}

/// Makes the [`Camera`] follow this entity, without turning with it.
///
/// A client follows only an entity that it owns, so this can be part of the player prefab.
#[derive(Clone, Debug, PartialEq, Component, Authoring)]
#[authoring(default)]
#[non_exhaustive]
pub struct FollowCamera {
    /// From the entity to the camera; (0, 10, 15) by default, which is above and behind.
    pub offset: Vec3,
    /// From the entity to the point that the camera looks at.
    pub aim: Vec3,
    /// Leaves the camera where it is.
    pub fixed: bool,
}

impl FollowCamera {
    /// Follows at `offset`, looking straight at the entity.
    pub const fn new(offset: Vec3) -> Self {
        Self { offset, aim: Vec3::ZERO, fixed: false }
    }
}

impl Default for FollowCamera {
    fn default() -> Self {
        Self::new(Vec3::new(0.0, 10.0, 15.0))
    }
}

pub(super) fn follow(world: &mut World) -> Result<()> {
    let followed = world
        .view::<(Entity, &FollowCamera)>()
        .iter()
        .find(|&(entity, follow)| !follow.fixed && is_local(world, entity))
        .and_then(|(entity, follow)| Some((world.drawn_transform(entity)?.position, follow.clone())));
    if let Some((position, follow)) = followed {
        let camera = world.resource_mut::<Camera>()?;
        camera.position = position + follow.offset;
        camera.target = position + follow.aim;
    }
    Ok(())
}

#[cfg(feature = "net")]
pub(super) fn is_local(world: &World, entity: Entity) -> bool {
    world.side() != crate::ecs::Side::Client || world.has::<crate::net::Mine>(entity)
}

#[cfg(not(feature = "net"))]
pub(super) fn is_local(_: &World, _: Entity) -> bool {
    true
}
