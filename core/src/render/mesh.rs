//! The shape that an entity is drawn with.

use glam::Vec3;

use super::bounds::{at_least, positive};
use crate::scene::Authoring;
use crate::{Component, Result};

/// A shape, drawn around the entity's world transform with its [`Material`](super::Material), or in grey without one.
///
/// Sizes are in metres, and mean what they do for a collider.
#[derive(Clone, Debug, PartialEq, Component, Authoring)]
#[authoring(check = Self::check)]
#[non_exhaustive]
pub enum Mesh {
    /// A box.
    Cuboid {
        /// Half its size along each axis.
        half_extents: Vec3,
    },
    /// A sphere.
    Ball {
        /// Its radius.
        radius: f32,
    },
    /// A cylinder along Y with round ends.
    Capsule {
        /// From tip to tip, so at least twice the radius.
        height: f32,
        /// Its radius.
        radius: f32,
    },
    /// A cylinder along Y with flat ends.
    Cylinder {
        /// From end to end.
        height: f32,
        /// Its radius.
        radius: f32,
    },
}

impl Mesh {
    /// Half the size of the box around it.
    pub fn half_extents(&self) -> Vec3 {
        match *self {
            Self::Cuboid { half_extents } => half_extents,
            Self::Ball { radius } => Vec3::splat(radius),
            Self::Capsule { height, radius } => Vec3::new(radius, radius.max(height / 2.0), radius),
            Self::Cylinder { height, radius } => Vec3::new(radius, height / 2.0, radius),
        }
    }

    fn check(&self) -> Result<()> {
        match *self {
            Self::Cuboid { half_extents } => positive("half_extents", half_extents.min_element()),
            Self::Ball { radius } => positive("radius", radius),
            Self::Capsule { height, radius } => {
                positive("radius", radius).and(at_least("height", height, radius * 2.0))
            }
            Self::Cylinder { height, radius } => positive("radius", radius).and(positive("height", height)),
        }
    }
}
