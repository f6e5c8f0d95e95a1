//! The components that describe a collider.

use std::sync::Arc;

use glam::Vec3;

use super::{Shape, limits};
use crate::scene::Authoring;
use crate::{Component, Result, hybrid_component};

/// Gives an entity a shape. It needs a `Transform`, whose scale counts, as do those of its ancestors.
///
/// It is part of the nearest [`RigidBody`](super::RigidBody) on the entity or above it, and is fixed if there is none.
#[hybrid_component]
#[derive(Authoring, Clone, Debug, PartialEq)]
#[authoring(check = Self::check)]
#[non_exhaustive]
pub struct Collider {
    /// Its shape before scaling.
    pub shape: Shape,
    /// 0 is ice. Where two colliders touch, the lower counts.
    #[authoring(default = DEFAULT_FRICTION)]
    pub friction: f32,
    /// From 0, no bounce, to 1. Where two colliders touch, the higher counts.
    #[authoring(default)]
    pub restitution: f32,
    /// In kilograms a cubic metre.
    #[authoring(default = DEFAULT_DENSITY)]
    pub density: f32,
    /// The layers that it is on, a bit each.
    #[authoring(default = DEFAULT_LAYERS)]
    pub layers: u32,
    /// The layers that it meets. Two colliders meet if each is on a layer that the other meets.
    #[authoring(default = u32::MAX)]
    pub collides_with: u32,
}

const DEFAULT_FRICTION: f32 = 0.5;
const DEFAULT_DENSITY: f32 = 1.0;
const DEFAULT_LAYERS: u32 = 1;

impl Collider {
    /// A collider of any shape.
    pub const fn new(shape: Shape) -> Self {
        Self {
            shape,
            friction: DEFAULT_FRICTION,
            restitution: 0.0,
            density: DEFAULT_DENSITY,
            layers: DEFAULT_LAYERS,
            collides_with: u32::MAX,
        }
    }

    /// A [`Shape::Cuboid`].
    pub const fn cuboid(half_extents: Vec3) -> Self {
        Self::new(Shape::Cuboid { half_extents })
    }

    /// A [`Shape::Ball`].
    pub const fn ball(radius: f32) -> Self {
        Self::new(Shape::Ball { radius })
    }

    /// A [`Shape::Capsule`], `height` from tip to tip.
    pub const fn capsule(height: f32, radius: f32) -> Self {
        Self::new(Shape::Capsule { height, radius })
    }

    /// A [`Shape::Cylinder`], `height` from end to end.
    pub const fn cylinder(height: f32, radius: f32) -> Self {
        Self::new(Shape::Cylinder { height, radius })
    }

    /// A [`Shape::ConvexHull`].
    pub fn convex_hull(points: impl Into<Vec<Vec3>>) -> Self {
        Self::new(Shape::ConvexHull { points: Arc::new(points.into()) })
    }

    /// A [`Shape::Mesh`].
    pub fn mesh(vertices: impl Into<Vec<Vec3>>, triangles: impl Into<Vec<[u32; 3]>>) -> Self {
        Self::new(Shape::Mesh { vertices: Arc::new(vertices.into()), triangles: Arc::new(triangles.into()) })
    }

    /// Sets [`friction`](Self::friction).
    #[must_use]
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets [`restitution`](Self::restitution).
    #[must_use]
    pub fn with_restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    /// Sets [`density`](Self::density).
    #[must_use]
    pub fn with_density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// Sets [`layers`](Self::layers) and [`collides_with`](Self::collides_with).
    #[must_use]
    pub fn with_layers(self, layers: u32, collides_with: u32) -> Self {
        Self { layers, collides_with, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.shape.check()?;
        limits::not_negative("friction", self.friction)?;
        limits::within("restitution", self.restitution, 0.0, 1.0)?;
        limits::positive("density", self.density)
    }
}

/// Beside a [`Collider`]: it has no mass, stops nothing, and raises a [`Trigger`](super::Trigger) for what overlaps it.
#[derive(Component, Authoring, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sensor;
