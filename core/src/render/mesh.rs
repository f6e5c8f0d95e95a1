//! The shape that an entity is drawn with.

use glam::Vec3;

use super::bounds::{at_least, positive};
use crate::asset::AssetPath;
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
    /// A glTF file's scene, or with `file.glb#name` one of its meshes. One that cannot be loaded shows as a magenta cube of 1 m.
    Model {
        /// Where it is among the game's [`Assets`](crate::asset::Assets).
        path: AssetPath,
    },
}

impl Mesh {
    /// A [`Model`](Self::Model).
    ///
    /// # Errors
    /// If `path` is not an [`AssetPath`]. The file is not looked at yet.
    pub fn model(path: &str) -> Result<Self> {
        Ok(Self::Model { path: path.parse()? })
    }

    /// Half the size of the box around it. A model's size is in its file, so this gives that of its placeholder.
    pub fn half_extents(&self) -> Vec3 {
        match *self {
            Self::Cuboid { half_extents } => half_extents,
            Self::Ball { radius } => Vec3::splat(radius),
            Self::Capsule { height, radius } => Vec3::new(radius, radius.max(height / 2.0), radius),
            Self::Cylinder { height, radius } => Vec3::new(radius, height / 2.0, radius),
            Self::Model { .. } => Vec3::splat(0.5),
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
            Self::Model { .. } => Ok(()),
        }
    }
}
