//! Shapes as data, and as rapier's at a scale.

use std::sync::Arc;

use glam::Vec3;
use rapier3d::geometry::{SharedShape, TriMeshFlags};
use rapier3d::parry::shape::{Ball, Capsule, Cylinder};

use super::limits::{self, LARGEST, SMALLEST, invalid};
use crate::Result;
use crate::asset::{AssetPath, Assets};
use crate::scene::Authoring;

/// The form of a [`Collider`](super::Collider) or a cast, centred on its origin. Sizes are in metres.
#[derive(Authoring, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A box.
    Cuboid {
        /// Half its size along each axis.
        half_extents: Vec3,
    },
    /// A sphere.
    Ball {
        /// Half its width.
        radius: f32,
    },
    /// An upright cylinder with round ends.
    Capsule {
        /// From tip to tip, so at least twice the radius.
        height: f32,
        /// Half its width.
        radius: f32,
    },
    /// An upright cylinder.
    Cylinder {
        /// From end to end.
        height: f32,
        /// Half its width.
        radius: f32,
    },
    /// The smallest convex solid around some points.
    ConvexHull {
        /// Four or more, not all in one plane.
        points: Arc<Vec<Vec3>>,
    },
    /// A hollow surface, for levels. A body that moves is better made of the other shapes.
    Mesh {
        /// The corners.
        vertices: Arc<Vec<Vec3>>,
        /// Three indices into `vertices` each.
        triangles: Arc<Vec<[u32; 3]>>,
    },
    /// A glTF file's triangles. A collider whose file cannot be used reports that, and is a cube of 1 m.
    Model {
        /// Where it is among the game's [`Assets`].
        path: AssetPath,
        /// Makes it a [`ConvexHull`](Self::ConvexHull), which suits a body that moves, and not a [`Mesh`](Self::Mesh).
        #[authoring(default)]
        convex: bool,
    },
}

/// Sides of the hull that stands in for a round shape which its scale has squashed.
const SIDES: u32 = 24;

impl Shape {
    /// The same shape, with a [`Model`](Self::Model)'s file read in. A cast needs this; a collider does it itself.
    ///
    /// # Errors
    /// If the file cannot be loaded, or its triangles make no shape. The error names the file.
    pub fn loaded(&self, assets: &Assets) -> Result<Self> {
        let Self::Model { path, convex } = self else { return Ok(self.clone()) };
        let model = assets.model(path)?;
        let (vertices, triangles) = (model.vertices().clone(), model.triangles().clone());
        let shape = if *convex { Self::ConvexHull { points: vertices } } else { Self::Mesh { vertices, triangles } };
        shape.check().map_err(|error| error.context(format_args!("the model `{path}`")))?;
        Ok(shape)
    }

    /// [`loaded`](Self::loaded), or else the cube that is drawn in a model's place.
    pub(crate) fn loaded_or_placeholder(&self, assets: &Assets, report: impl FnOnce(crate::Error)) -> Self {
        self.loaded(assets).map_err(report).unwrap_or(Self::Cuboid { half_extents: Vec3::splat(0.5) })
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Cuboid { half_extents } => limits::each_within("half_extents", *half_extents, SMALLEST, LARGEST),
            Self::Ball { radius } => limits::positive("radius", *radius),
            Self::Capsule { height, radius } => {
                limits::positive("radius", *radius)?;
                limits::within("height", *height, 2.0 * radius, LARGEST)
                    .map_err(|error| invalid(format_args!("{error}, since a capsule's height includes both ends")))
            }
            Self::Cylinder { height, radius } => {
                limits::positive("radius", *radius)?;
                limits::positive("height", *height)
            }
            Self::ConvexHull { points } => check_hull(points),
            Self::Mesh { vertices, triangles } => check_mesh(vertices, triangles),
            Self::Model { .. } => Ok(()),
        }
    }

    /// Rapier's form of a shape that has passed [`check`](Self::check).
    pub(super) fn build(&self, scale: Vec3) -> Result<SharedShape> {
        let size = scale.abs();
        let round = nearly_equal(size.x, size.z);
        let uniform = round && nearly_equal(size.x, size.y);
        let shape = match *self {
            Self::Cuboid { half_extents } => {
                let half = half_extents * size;
                SharedShape::cuboid(half.x, half.y, half.z)
            }
            Self::Ball { radius } if uniform => SharedShape::ball(radius * size.x),
            Self::Ball { radius } => hull(&Ball::new(radius).to_trimesh(SIDES, SIDES / 2).0, size)?,
            Self::Capsule { height, radius } if uniform => {
                SharedShape::capsule_y((height / 2.0 - radius) * size.x, radius * size.x)
            }
            Self::Capsule { height, radius } => {
                hull(&Capsule::new_y(height / 2.0 - radius, radius).to_trimesh(SIDES, SIDES / 2).0, size)?
            }
            Self::Cylinder { height, radius } if round => SharedShape::cylinder(height / 2.0 * size.y, radius * size.x),
            Self::Cylinder { height, radius } => hull(&Cylinder::new(height / 2.0, radius).to_trimesh(SIDES).0, size)?,
            Self::ConvexHull { ref points } => hull(points, scale)?,
            Self::Mesh { ref vertices, ref triangles } => mesh(vertices, triangles, scale)?,
            Self::Model { ref path, .. } => {
                return Err(invalid(format_args!("the model `{path}` is not loaded; call `Shape::loaded` first")));
            }
        };
        limits::vector("half_extents", shape.compute_local_aabb().half_extents())
            .map_err(|error| error.context("once scaled"))?;
        Ok(shape)
    }
}

fn nearly_equal(a: f32, b: f32) -> bool {
    (a - b).abs() <= 1e-5 * a.max(b)
}

fn check_hull(points: &[Vec3]) -> Result<()> {
    points.iter().try_for_each(|point| limits::vector("points", *point))?;
    // The farthest from a point, then from that line, then from that plane: a solid has all three.
    let origin = points.first().copied().unwrap_or_default();
    let farthest = |distance: &dyn Fn(Vec3) -> f32| {
        let offsets = points.iter().map(|point| *point - origin);
        offsets.max_by(|a, b| distance(*a).total_cmp(&distance(*b))).filter(|offset| distance(*offset) >= SMALLEST)
    };
    let line = farthest(&Vec3::length).map(Vec3::normalize);
    let normal = line.and_then(|line| Some(farthest(&|offset| offset.cross(line).length())?.cross(line).normalize()));
    normal.and_then(|normal| farthest(&|offset| offset.dot(normal).abs())).map(drop).ok_or_else(flat_hull)
}

fn flat_hull() -> crate::Error {
    invalid("`points` enclose no volume; a convex hull needs four or more that are not in one plane")
}

fn check_mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<()> {
    vertices.iter().try_for_each(|vertex| limits::vector("vertices", *vertex))?;
    let count = vertices.len();
    if let Some(index) = triangles.as_flattened().iter().find(|index| **index as usize >= count) {
        return Err(invalid(format_args!("`triangles` name vertex {index}, but there are {count}, counted from 0")));
    }
    if !triangles.iter().any(|triangle| has_area(vertices, triangle)) {
        return Err(invalid("`triangles` has none with an area; a mesh needs at least one"));
    }
    Ok(())
}

fn has_area(vertices: &[Vec3], triangle: &[u32; 3]) -> bool {
    let [a, b, c] = triangle.map(|index| vertices[index as usize]);
    (b - a).cross(c - a).length_squared() > 0.0
}

fn scaled(points: &[Vec3], scale: Vec3) -> Result<Vec<Vec3>> {
    let checked =
        |point| limits::vector("vertices", point).map(|()| point).map_err(|error| error.context("once scaled"));
    points.iter().map(|point| checked(*point * scale)).collect()
}

fn hull(points: &[Vec3], scale: Vec3) -> Result<SharedShape> {
    let points = scaled(points, scale)?;
    check_hull(&points).and_then(|()| SharedShape::convex_hull(&points).ok_or_else(flat_hull)).map_err(|_| {
        invalid(format_args!("at the scale {scale} its shape is too flat for a convex hull; make it thicker"))
    })
}

fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]], scale: Vec3) -> Result<SharedShape> {
    let vertices = scaled(vertices, scale)?;
    let triangles = triangles.iter().filter(|triangle| has_area(&vertices, triangle)).copied().collect();
    // Without this flag, a body that slides over a flat floor catches on the seams between its triangles.
    SharedShape::trimesh_with_flags(vertices, triangles, TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED).map_err(invalid)
}
