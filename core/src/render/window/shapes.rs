//! The triangles of each kind of [`Mesh`], at unit size.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3};

use crate::render::Mesh;

/// Corners around a round shape, for one whose radius is up to this share of its distance. A sphere has half as many
/// bands.
const DETAILS: [(u16, f32); 6] = [(8, 0.006), (12, 0.018), (16, 0.025), (24, 0.09), (48, 0.3), (72, f32::INFINITY)];

pub(super) struct Corner {
    pub position: Vec3,
    pub normal: Vec3,
    /// -1 or 1: the way in which a capsule's straight part moves it along Y.
    pub end: f32,
    /// Dotted with the shape's size, these give the corner's place on the unrolled surface, in metres.
    pub across: Vec3,
    pub along: Vec3,
}

/// Triangles run anticlockwise, seen from outside.
#[derive(Default)]
pub(super) struct Shape {
    pub corners: Vec<Corner>,
    pub indices: Vec<u16>,
    /// Everywhere, as a sphere is.
    pub is_curved: bool,
}

/// A unit shape, and what makes a given mesh of it.
pub(super) struct Fitted<'a> {
    pub shape: &'a Shape,
    pub size: Vec3,
    /// Half the length of a capsule's straight part.
    pub stretch: f32,
}

pub(super) struct Shapes {
    cube: Shape,
    /// A sphere and a cylinder for each of the [`DETAILS`].
    round: [(Shape, Shape); DETAILS.len()],
}

impl Shapes {
    pub fn new() -> Self {
        Self { cube: cube(), round: DETAILS.map(|(segments, _)| (sphere(segments), cylinder(segments))) }
    }

    /// `distance` is from the eye, in units of the mesh's own size.
    pub fn fit(&self, mesh: &Mesh, distance: f32) -> Fitted<'_> {
        let half_extents = mesh.half_extents();
        let detail = DETAILS.iter().position(|&(_, most)| half_extents.x <= most * distance);
        let (sphere, cylinder) = &self.round[detail.unwrap_or(DETAILS.len() - 1)];
        let (shape, size, stretch) = match *mesh {
            Mesh::Cuboid { .. } | Mesh::Model { .. } => (&self.cube, half_extents, 0.0),
            Mesh::Cylinder { .. } => (cylinder, half_extents, 0.0),
            Mesh::Ball { radius } => (sphere, Vec3::splat(radius), 0.0),
            Mesh::Capsule { radius, .. } => (sphere, Vec3::splat(radius), half_extents.y - radius),
        };
        Fitted { shape, size, stretch }
    }
}

impl Shape {
    /// A cube whose top is only these rectangles, each given by its lowest and highest X and Z.
    pub fn cube_with_top(rectangles: Vec<(Vec2, Vec2)>) -> Self {
        let mut shape = Self::default();
        for normal in [Vec3::X, Vec3::NEG_X, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            shape.add_face(normal, Vec2::NEG_ONE, Vec2::ONE);
        }
        // Seen from above, up is -Z.
        rectangles
            .into_iter()
            .for_each(|(low, high)| shape.add_face(Vec3::Y, low.with_y(-high.y), high.with_y(-low.y)));
        shape
    }

    /// Adds a rectangle of a cube's face, from its lower left corner to its upper right.
    fn add_face(&mut self, normal: Vec3, low: Vec2, high: Vec2) {
        let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z };
        let right = up.cross(normal);
        let first = self.corners.len() as u16;
        self.corners.extend([low, low.with_x(high.x), high, low.with_y(high.y)].map(|Vec2 { x, y }| Corner {
            position: normal + right * x + up * y,
            normal,
            end: 0.0,
            across: right.abs() * (x + 1.0),
            along: up.abs() * (y + 1.0),
        }));
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }
}

fn cube() -> Shape {
    Shape::cube_with_top(vec![(Vec2::NEG_ONE, Vec2::ONE)])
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
    let mut shape = Shape { is_curved: true, ..Shape::default() };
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

/// A circle of corners around Y.
struct Ring {
    radius: f32,
    height: f32,
    /// The two parts of the normal.
    outwards: f32,
    upwards: f32,
    end: f32,
    along: Vec3,
}

/// Adds the surface that joins `rings`, given from the bottom up.
fn revolve(shape: &mut Shape, segments: u16, rings: impl IntoIterator<Item = Ring>) {
    let mut radius_below = 0.0;
    for (number, ring) in rings.into_iter().enumerate() {
        let first = shape.corners.len() as u16;
        shape.corners.extend((0..=segments).map(|segment| {
            let angle = TAU * f32::from(segment) / f32::from(segments);
            let out = Vec3::new(angle.sin(), 0.0, angle.cos());
            Corner {
                position: out * ring.radius + Vec3::Y * ring.height,
                normal: out * ring.outwards + Vec3::Y * ring.upwards,
                end: ring.end,
                across: Vec3::X * angle,
                along: ring.along,
            }
        }));
        if number > 0 {
            for above in first..first + segments {
                let below = above - (segments + 1);
                // A ring that is a point makes one of the two a line.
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

    use super::*;

    /// Positive, and near the true volume, only if the surface is closed and every triangle faces outwards.
    fn volume(mesh: &Mesh) -> f32 {
        let shapes = Shapes::new();
        let Fitted { shape, size, stretch } = shapes.fit(mesh, 30.0);
        let point = |index: u16| {
            let corner = &shape.corners[usize::from(index)];
            corner.position * size + Vec3::Y * corner.end * stretch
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
        for corner in [cube(), sphere(12), cylinder(12)].iter().flat_map(|shape| &shape.corners) {
            assert!(corner.normal.is_normalized() && corner.normal.dot(corner.position) > 0.99);
        }
    }
}
