//! The point of view, and the component that makes it follow an entity.

use glam::Vec3;

use super::smoothing::drawn_transform;
use crate::ecs::{Entity, World};
use crate::scene::Authoring;
use crate::{Component, Resource, Result};

/// The point of view, with Y up. A scene sets it under `resources`; a [`FollowCamera`] or a `Draw` system moves it.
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
        .and_then(|(entity, follow)| Some((drawn_transform(world, entity)?.position, follow.clone())));
    if let Some((position, follow)) = followed {
        let camera = world.resource_mut::<Camera>()?;
        camera.position = position + follow.offset;
        camera.target = position + follow.aim;
    }
    Ok(())
}

#[cfg(feature = "net")]
fn is_local(world: &World, entity: Entity) -> bool {
    world.side() != crate::ecs::Side::Client || world.has::<crate::net::Mine>(entity)
}

#[cfg(not(feature = "net"))]
fn is_local(_: &World, _: Entity) -> bool {
    true
}
