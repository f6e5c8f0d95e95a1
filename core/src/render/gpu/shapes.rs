//! The triangles of each kind of [`Mesh`], at unit size.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec3, Vec4};

use super::drawing::Part;
use crate::render::Mesh;

/// Each level of detail: the segments around a round shape, and the greatest ratio of radius to distance that it
/// serves. A sphere has half as many bands.
const DETAILS: [(u16, f32); 6] = [(8, 0.006), (12, 0.018), (16, 0.025), (24, 0.09), (48, 0.3), (72, f32::INFINITY)];

const FACES: [Vec3; 6] = [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// Triangles run anticlockwise, seen from outside.
#[derive(Debug, Default)]
pub(super) struct Shape {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    /// Dotted with the shape's size, these give a vertex's place on the unrolled surface, in metres. The fourth number is
    /// -1 or 1 for the way in which a capsule's straight part moves it along Y.
    pub across: Vec<[f32; 4]>,
    pub along: Vec<[f32; 3]>,
    pub indices: Vec<u32>,
}

/// A unit shape, and the size and stretch that turn it into a given mesh.
pub(super) struct Fitted<'a> {
    pub part: &'a Part,
    pub size: Vec3,
    /// Half the length of a capsule's straight part.
    pub stretch: f32,
}

pub(super) struct Shapes {
    pub cube: Part,
    /// A cube's top, and its other faces.
    pub top: Part,
    pub tub: Part,
    /// A sphere and a cylinder for each of the [`DETAILS`].
    round: [[Part; 2]; DETAILS.len()],
}

impl Shapes {
    pub fn new() -> Self {
        let round = DETAILS.map(|(segments, _)| [sphere(segments), cylinder(segments)].map(Part::of_shape));
        let [cube, top, tub] = [&FACES[..], &FACES[..1], &FACES[1..]].map(|faces| Part::of_shape(Shape::faces(faces)));
        Self { cube, top, tub, round }
    }

    /// `distance` is from the eye, in units of the mesh's own size.
    pub fn fit(&self, mesh: &Mesh, distance: f32) -> Fitted<'_> {
        let half_extents = mesh.half_extents();
        let detail = DETAILS.iter().position(|&(_, most)| half_extents.x <= most * distance);
        let [sphere, cylinder] = &self.round[detail.unwrap_or(DETAILS.len() - 1)];
        let (part, size, stretch) = match *mesh {
            Mesh::Cuboid { .. } | Mesh::Model { .. } => (&self.cube, half_extents, 0.0),
            Mesh::Cylinder { .. } => (cylinder, half_extents, 0.0),
            Mesh::Ball { radius } => (sphere, Vec3::splat(radius), 0.0),
            Mesh::Capsule { radius, .. } => (sphere, Vec3::splat(radius), half_extents.y - radius),
        };
        Fitted { part, size, stretch }
    }
}

impl Shape {
    #[cfg(test)]
    pub fn cube() -> Self {
        Self::faces(&FACES)
    }

    /// Those faces of a cube that have these normals.
    fn faces(normals: &[Vec3]) -> Self {
        let mut shape = Self::default();
        for &normal in normals {
            let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z };
            let (right, first) = (up.cross(normal), shape.positions.len() as u32);
            for [x, y] in [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]] {
                shape.add(
                    normal + right * x + up * y,
                    normal,
                    (right.abs() * (x + 1.0)).extend(0.0),
                    up.abs() * (y + 1.0),
                );
            }
            shape.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        }
        shape
    }

    fn add(&mut self, position: Vec3, normal: Vec3, across: Vec4, along: Vec3) {
        self.positions.push(position.into());
        self.normals.push(normal.into());
        self.across.push(across.into());
        self.along.push(along.into());
    }
}

/// Two halves, each with an equator of its own, so that pulling them apart makes a capsule.
fn sphere(segments: u16) -> Shape {
    let bands = segments / 4;
    let ring = |end: f32, band: u16| {
        let latitude = end * FRAC_PI_2 * f32::from(band) / f32::from(bands);
        let (height, radius) = latitude.sin_cos();
        Ring { radius, height, outwards: radius, upwards: height, end, along: Vec3::Y * latitude }
    };
    let lower = (0..=bands).rev().map(|band| ring(-1.0, band));
    let upper = (0..=bands).map(|band| ring(1.0, band));
    let mut shape = Shape::default();
    revolve(&mut shape, segments, lower.chain(upper));
    shape
}

fn cylinder(segments: u16) -> Shape {
    let side = |height| Ring { radius: 1.0, height, outwards: 1.0, upwards: 0.0, end: 0.0, along: Vec3::Y * height };
    let cap = |height, radius| Ring { radius, outwards: 0.0, upwards: height, along: Vec3::X * radius, ..side(height) };
    let mut shape = Shape::default();
    revolve(&mut shape, segments, [cap(-1.0, 0.0), cap(-1.0, 1.0)]);
    revolve(&mut shape, segments, [side(-1.0), side(1.0)]);
    revolve(&mut shape, segments, [cap(1.0, 1.0), cap(1.0, 0.0)]);
    shape
}

/// A circle of vertices around Y.
struct Ring {
    radius: f32,
    height: f32,
    /// The radial and the vertical part of the normal.
    outwards: f32,
    upwards: f32,
    end: f32,
    along: Vec3,
}

/// Adds the surface that joins `rings`, given from the bottom up.
fn revolve(shape: &mut Shape, segments: u16, rings: impl IntoIterator<Item = Ring>) {
    let mut radius_below = 0.0;
    for (number, ring) in rings.into_iter().enumerate() {
        let first = shape.positions.len() as u32;
        for angle in (0..=segments).map(|segment| TAU * f32::from(segment) / f32::from(segments)) {
            let out = Vec3::new(angle.sin(), 0.0, angle.cos());
            let normal = out * ring.outwards + Vec3::Y * ring.upwards;
            shape.add(
                out * ring.radius + Vec3::Y * ring.height,
                normal,
                Vec4::new(angle, 0.0, 0.0, ring.end),
                ring.along,
            );
        }
        if number > 0 {
            for above in first..first + u32::from(segments) {
                let below = above - u32::from(segments + 1);
                // Where a ring shrinks to a point, one of the two triangles has no area and is left out.
                let triangles =
                    [([below, below + 1, above + 1], radius_below), ([below, above + 1, above], ring.radius)];
                shape.indices.extend(triangles.iter().filter(|(_, radius)| *radius > 1e-4).flat_map(|(it, _)| it));
            }
        }
        radius_below = ring.radius;
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use super::super::drawing::Geometry;
    use super::*;

    /// Positive, and near the true volume, only if the surface is closed and every triangle faces outwards.
    fn volume(mesh: &Mesh) -> f32 {
        let shapes = Shapes::new();
        let Fitted { part, size, stretch } = shapes.fit(mesh, 30.0);
        let Geometry::Shape(shape) = &part.geometry else { panic!("it is a shape") };
        let point = |index: u32| {
            Vec3::from(shape.positions[index as usize]) * size + Vec3::Y * shape.across[index as usize][3] * stretch
        };
        shape.indices.chunks(3).map(|abc| point(abc[0]).dot(point(abc[1]).cross(point(abc[2]))) / 6.0).sum()
    }

    #[test]
    fn each_shape_encloses_its_volume() {
        for (mesh, exact) in [
            (Mesh::Cuboid { half_extents: Vec3::new(1.0, 2.0, 3.0) }, 48.0),
            (Mesh::Ball { radius: 2.0 }, PI * 32.0 / 3.0),
            (Mesh::Cylinder { height: 6.0, radius: 2.0 }, PI * 24.0),
            (Mesh::Capsule { height: 10.0, radius: 2.0 }, PI * (24.0 + 32.0 / 3.0)),
        ] {
            let share = volume(&mesh) / exact;
            assert!((0.97..1.001).contains(&share), "{mesh:?} has {share} of its volume");
        }
    }

    #[test]
    fn normals_have_unit_length_and_point_outwards() {
        for (&position, &normal) in
            [Shape::cube(), sphere(12), cylinder(12)].iter().flat_map(|it| it.positions.iter().zip(&it.normals))
        {
            assert!(Vec3::from(normal).is_normalized() && Vec3::from(normal).dot(position.into()) > 0.99);
        }
    }
}
