//! Many meshes, moved into world space and joined, so that they cost one draw call for each texture.

use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3};
use macroquad::math::{Mat3A, Vec3A};
use macroquad::models::{self, Vertex};

use super::figure::Piece;
use super::shapes::Fitted;
use crate::asset::Image;
use crate::render::{Color, Material, Pattern};
use crate::spatial::Transform;

/// The size of a draw call. macroquad cuts off what does not stay below these.
pub(super) const MAX_VERTICES: usize = 12_000;
pub(super) const MAX_INDICES: usize = 60_000;
/// What does not fit is left out, so that no scene can exhaust memory.
pub(super) const MAX_PARTS: usize = 128;

const CURVED: f32 = 256.0;

#[derive(Default)]
pub(super) struct Batch {
    /// Those past `used` are kept for their memory.
    parts: Vec<Part>,
    used: usize,
    pub shading: Shading,
    pub has_overflowed: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Shading {
    #[default]
    Solid,
    /// Its meshes must be drawn in the order added, whatever their textures.
    Translucent,
    /// Solid, with no shadow on it, and just behind where it is. See `floor`.
    Sunlit,
}

/// One draw call.
pub(super) struct Part {
    pub mesh: models::Mesh,
    pub image: Option<Arc<Image>>,
}

/// A material, as the vertices of one frame carry it.
#[derive(Clone, Copy)]
pub(super) struct Paint {
    pub color: Color,
    /// From a point of the surface, in metres, to the shader's chessboard or the texture: x, y, and a constant.
    cells: [Vec2; 3],
    /// A vertex has one spare number: its whole part carries the glow, and its fraction the pattern's contrast.
    /// [`CURVED`] may be added.
    finish: f32,
}

impl Paint {
    pub fn new(material: &Material, color: Color, seconds: f64) -> Self {
        // Stripes stay inside one row of the chessboard.
        let (x, y, size, contrast) = match material.pattern {
            Pattern::Plain => (Vec2::X, Vec2::Y, 1.0, 0.0),
            Pattern::Checker { size, contrast } => (Vec2::X, Vec2::Y, size, contrast),
            Pattern::Stripes { size, contrast } => (Vec2::X, Vec2::X, size, contrast),
            Pattern::Texture { size, .. } => (Vec2::X, Vec2::Y, size, 0.0),
        };
        // Every pattern repeats after two cells, so the drift never grows beyond a float's precision.
        let drift = (seconds * f64::from(material.flow / size) % 2.0) as f32;
        let constant = (Vec2::ONE - x.max(y)) / 2.0 - y * drift;
        let finish = (material.glow.clamp(0.0, 1.0) * 255.0).round() + contrast.clamp(0.0, 0.99);
        Self { color, cells: [x / size, y / size, constant], finish }
    }

    /// The shader gives the normal its length.
    #[inline]
    fn vertex(&self, position: Vec3A, normal: Vec3A, surface: Vec2, color: [u8; 4]) -> Vertex {
        let [x, y, constant] = self.cells;
        let uv = (x * surface.x + y * surface.y + constant).to_array().into();
        Vertex { position: position.into(), uv, color, normal: normal.extend(self.finish) }
    }
}

impl Batch {
    pub fn new(shading: Shading) -> Self {
        Self { shading, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.parts_mut().iter_mut().for_each(|part| part.image = None);
        (self.used, self.has_overflowed) = (0, false);
    }

    pub fn add_shape(&mut self, fitted: &Fitted, image: Option<&Arc<Image>>, paint: &Paint, transform: &Transform) {
        let Fitted { shape, size, stretch } = *fitted;
        let Some(vertices) = self.add_indices(&shape.indices, shape.corners.len(), image, transform) else { return };
        let (size, stretch) = (size * transform.scale, stretch * transform.scale.y);
        let (place, turn_normal) = matrices(transform, size);
        let (Color { r, g, b, a }, along) = (paint.color, wide(transform.rotation * Vec3::Y * stretch));
        let origin = wide(transform.position);
        let mut paint = Paint { finish: paint.finish + if shape.is_curved { CURVED } else { 0.0 }, ..*paint };
        // An image's rows run downwards, and a shape's surface is measured upwards.
        if image.is_some() {
            paint.cells = paint.cells.map(|cell| cell.with_y(-cell.y));
        }
        vertices.extend(shape.corners.iter().map(|corner| {
            let position = origin + place * wide(corner.position) + along * corner.end;
            let surface = Vec2::new(corner.across.dot(size), corner.along.dot(size) + corner.end * stretch);
            paint.vertex(position, turn_normal * wide(corner.normal), surface, [r, g, b, a])
        }));
    }

    pub fn add_piece(&mut self, piece: &Piece, image: Option<&Arc<Image>>, paint: &Paint, transform: &Transform) {
        let Some(vertices) = self.add_indices(&piece.indices, piece.corners.len(), image, transform) else { return };
        let (place, turn_normal) = matrices(transform, transform.scale);
        let Color { r, g, b, a } = paint.color;
        vertices.extend(piece.corners.iter().map(|corner| {
            let color = std::array::from_fn(|n| (u16::from([r, g, b, a][n]) * u16::from(corner.color[n]) / 255) as u8);
            let position = wide(transform.position) + place * wide(corner.position);
            paint.vertex(position, turn_normal * wide(corner.normal), corner.coordinates, color)
        }));
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts[..self.used]
    }

    pub fn parts_mut(&mut self) -> &mut [Part] {
        &mut self.parts[..self.used]
    }

    /// Returns the list to which the mesh's `vertices` must now be added.
    fn add_indices(
        &mut self,
        indices: &[u16],
        vertices: usize,
        image: Option<&Arc<Image>>,
        transform: &Transform,
    ) -> Option<&mut Vec<Vertex>> {
        let mesh = self.mesh_with_room(vertices, indices.len(), image)?;
        let first = mesh.vertices.len() as u16;
        // A mirror turns each triangle inside out, unless its corners are reversed too.
        if transform.scale.element_product() < 0.0 {
            mesh.indices.extend(indices.iter().rev().map(|index| first + index));
        } else {
            mesh.indices.extend(indices.iter().map(|index| first + index));
        }
        Some(&mut mesh.vertices)
    }

    fn mesh_with_room(
        &mut self,
        vertices: usize,
        indices: usize,
        image: Option<&Arc<Image>>,
    ) -> Option<&mut models::Mesh> {
        let latest =
            self.parts().iter().rposition(|part| part.image.as_ref().map(Arc::as_ptr) == image.map(Arc::as_ptr));
        let fits = |&number: &usize| {
            let mesh = &self.parts[number].mesh;
            (self.shading != Shading::Translucent || number + 1 == self.used)
                && mesh.vertices.len() + vertices < MAX_VERTICES
                && mesh.indices.len() + indices < MAX_INDICES
        };
        if let Some(number) = latest.filter(fits) {
            return Some(&mut self.parts[number].mesh);
        } else if self.used == MAX_PARTS {
            self.has_overflowed = true;
            return None;
        } else if self.used == self.parts.len() {
            let mesh = models::Mesh { vertices: Vec::new(), indices: Vec::new(), texture: None };
            self.parts.push(Part { mesh, image: None });
        }
        let part = &mut self.parts[self.used];
        self.used += 1;
        part.image = image.cloned();
        part.mesh.vertices.clear();
        part.mesh.indices.clear();
        Some(&mut part.mesh)
    }
}

/// For positions and for normals.
fn matrices(transform: &Transform, size: Vec3) -> (Mat3A, Mat3A) {
    let rotation = Mat3::from_quat(transform.rotation);
    let scaled = |by| Mat3A::from_cols_array(&(rotation * Mat3::from_diagonal(by)).to_cols_array());
    // What is squashed flat keeps a finite normal.
    (scaled(size), scaled(size.recip().clamp(Vec3::splat(-1e6), Vec3::splat(1e6))))
}

/// macroquad's vectors use SIMD. The game's do not where there is physics, which must round alike everywhere.
#[inline]
fn wide(vector: Vec3) -> Vec3A {
    Vec3A::from_array(vector.to_array())
}

#[cfg(test)]
mod tests {
    use super::super::figure::placeholder;
    use super::super::shapes::Shapes;
    use super::*;
    use crate::render::Mesh;

    fn add_balls(batch: &mut Batch, count: usize, image: impl Fn(usize) -> Option<Arc<Image>>) -> usize {
        let (shapes, paint) = (Shapes::new(), Paint::new(&Material::default(), Color::WHITE, 0.0));
        let ball = shapes.fit(&Mesh::Ball { radius: 1.0 }, 30.0);
        batch.clear();
        (0..count).for_each(|number| batch.add_shape(&ball, image(number).as_ref(), &paint, &Transform::IDENTITY));
        batch.parts().iter().map(|part| part.mesh.indices.len()).sum::<usize>() / ball.shape.indices.len()
    }

    #[test]
    fn a_crowd_is_split_into_draw_calls_that_lose_nothing() {
        let mut batch = Batch::default();
        (0..2).for_each(|_frame| assert_eq!(add_balls(&mut batch, 500, |_| None), 500));
        for Part { mesh, .. } in batch.parts() {
            assert!(mesh.vertices.len() < MAX_VERTICES && mesh.indices.len() < MAX_INDICES);
            assert_eq!(mesh.indices.iter().max().map(|&last| usize::from(last) + 1), Some(mesh.vertices.len()));
        }
    }

    #[test]
    fn textures_share_draw_calls_unless_the_order_counts_and_then_up_to_the_limit() {
        let every_other = |number: usize| (number % 2 == 1).then(placeholder);
        let (mut solid, mut translucent) = (Batch::default(), Batch::new(Shading::Translucent));
        add_balls(&mut solid, 10, every_other);
        assert_eq!((solid.parts().len(), solid.has_overflowed), (2, false));
        assert_eq!(add_balls(&mut translucent, MAX_PARTS + 1, every_other), MAX_PARTS);
        assert!(translucent.has_overflowed);
    }
}
