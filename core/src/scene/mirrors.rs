//! The file forms of types from lower floors, which cannot name the derive themselves.

use glam::{Quat, Vec3};

#[cfg(any(feature = "net", feature = "physics", feature = "render"))]
use crate::asset::AssetPath;
use crate::ecs::Predicted;
use crate::spatial::Transform;

graftwork_macros::authoring_for! {
    /// The entity's place, relative to its parent.
    #[authoring(default)]
    struct Transform {
        /// In metres; Y is up.
        position: Vec3,
        /// Degrees about X, Y and Z, or a quaternion.
        rotation: Quat,
        /// Along the entity's own axes.
        scale: Vec3,
    }
}

graftwork_macros::authoring_for! {
    /// Has every client simulate the entity itself, at any distance.
    struct Predicted;
}

#[cfg(any(feature = "net", feature = "physics", feature = "render"))]
graftwork_macros::authoring_for! {
    /// A file's place among the game's assets, such as `models/ship.glb`.
    #[authoring(via = String)]
    struct AssetPath(String);
}
