//! Many meshes, moved into world space and joined, so that they cost one draw call.

use glam::{Mat3, Vec2, Vec3};
use macroquad::models::{self, Vertex};

use super::shapes::Fitted;
use crate::render::{Color, Material, Pattern};
use crate::spatial::Transform;

/// The size of a draw call. macroquad cuts off what does not stay below these.
pub(super) const MAX_VERTICES: usize = 12_000;
pub(super) const MAX_INDICES: usize = 60_000;

#[derive(Default)]
pub(super) struct Batch {
    /// Each fits in a draw call. Those past `used` are kept for their memory.
    parts: Vec<models::Mesh>,
    used: usize,
}

impl Batch {
    pub fn clear(&mut self) {
        self.used = 0;
    }

    pub fn add(&mut self, fitted: &Fitted, material: &Material, transform: &Transform) {
        let Fitted { shape, size, stretch } = *fitted;
        let part = self.part_with_room(shape.corners.len(), shape.indices.len());
        let first = part.vertices.len() as u16;
        // A mirror turns each triangle inside out, unless its corners are reversed too.
        if transform.scale.element_product() < 0.0 {
            part.indices.extend(shape.indices.iter().rev().map(|index| first + index));
        } else {
            part.indices.extend(shape.indices.iter().map(|index| first + index));
        }

        let (size, stretch) = (size * transform.scale, stretch * transform.scale.y);
        let rotation = Mat3::from_quat(transform.rotation);
        let place = rotation * Mat3::from_diagonal(size);
        let turn_normal = rotation * Mat3::from_diagonal(size.recip());
        let Color { r, g, b, a } = material.color;
        let finish = finish(material);
        part.vertices.extend(shape.corners.iter().map(|corner| {
            let position = transform.position + place * corner.position + rotation.y_axis * (corner.end * stretch);
            let surface = Vec2::new(corner.across.dot(size), corner.along.dot(size) + corner.end * stretch);
            Vertex {
                position: position.to_array().into(),
                uv: cells(material.pattern, surface).to_array().into(),
                color: [r, g, b, a],
                normal: (turn_normal * corner.normal).normalize_or(Vec3::Y).extend(finish).to_array().into(),
            }
        }));
    }

    pub fn draw(&self) {
        self.parts[..self.used].iter().for_each(models::draw_mesh);
    }

    fn part_with_room(&mut self, vertices: usize, indices: usize) -> &mut models::Mesh {
        let fits = |part: &models::Mesh| {
            part.vertices.len() + vertices < MAX_VERTICES && part.indices.len() + indices < MAX_INDICES
        };
        if !self.parts[..self.used].last().is_some_and(fits) {
            if self.used == self.parts.len() {
                self.parts.push(models::Mesh { vertices: Vec::new(), indices: Vec::new(), texture: None });
            }
            self.parts[self.used].vertices.clear();
            self.parts[self.used].indices.clear();
            self.used += 1;
        }
        &mut self.parts[self.used - 1]
    }
}

/// Where a point of the surface lies on the shader's chessboard. Stripes stay inside one row of it.
fn cells(pattern: Pattern, surface: Vec2) -> Vec2 {
    match pattern {
        Pattern::Plain => Vec2::splat(0.5),
        Pattern::Checker { size, .. } => surface / size,
        Pattern::Stripes { size, .. } => Vec2::new((surface.x + surface.y) / size, 0.5),
    }
}

/// A vertex has one spare number: its whole part carries the glow, and its fraction the pattern's contrast.
fn finish(material: &Material) -> f32 {
    let contrast = match material.pattern {
        Pattern::Plain => 0.0,
        Pattern::Checker { contrast, .. } | Pattern::Stripes { contrast, .. } => contrast,
    };
    (material.glow.clamp(0.0, 1.0) * 255.0).round() + contrast.clamp(0.0, 0.99)
}

#[cfg(test)]
mod tests {
    use super::super::shapes::Shapes;
    use super::*;
    use crate::render::Mesh;

    #[test]
    fn a_crowd_is_split_into_draw_calls_that_lose_nothing() {
        let shapes = Shapes::new();
        let ball = shapes.fit(&Mesh::Ball { radius: 1.0 });
        let mut batch = Batch::default();
        for _frame in 0..2 {
            batch.clear();
            (0..500).for_each(|_| batch.add(&ball, &Material::default(), &Transform::IDENTITY));
        }
        for part in &batch.parts {
            assert!(part.vertices.len() < MAX_VERTICES && part.indices.len() < MAX_INDICES);
            assert_eq!(part.indices.iter().max().map(|&last| usize::from(last) + 1), Some(part.vertices.len()));
        }
        assert_eq!(batch.parts.iter().map(|part| part.indices.len()).sum::<usize>(), 500 * ball.shape.indices.len());
    }
}
