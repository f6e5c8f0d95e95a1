//! The sun's shadow maps: *cascades* that each cover one slice of the view, the nearest most finely.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::driver::has_graphics_card;
use super::lens::look;
use crate::render::Camera;
use crate::render::camera::facing;

/// Shadows end here, in metres, even if the fog is further.
const FARTHEST: f32 = 500.0;

/// How far a caster may be from the camera along the sun's rays, in metres.
const DEPTH: f32 = 1500.0;

/// The cascades lie side by side in one texture, in rows of this many.
const COLUMNS: u32 = 2;

/// How many cascades there are, the side of each in texels, and the metres at which the first ends. A software renderer
/// pays for each texel, and for each caster in each cascade.
fn quality() -> (u32, u32, f32) {
    if has_graphics_card() { (4, 2048, 12.0) } else { (2, 1024, 40.0) }
}

/// The width and the height of the texture.
pub(super) fn map_size() -> [u32; 2] {
    let (count, side, _) = quality();
    [COLUMNS * side, count / COLUMNS * side]
}

pub(super) struct Shadows {
    /// From the world to the sun's view, in which the rays run along -Z and the camera is at a depth of 0.
    view: Affine3A,
    pub cascades: Vec<Cascade>,
}

pub(super) struct Cascade {
    /// The square that it covers in the sun's view.
    centre: Vec2,
    radius: f32,
    /// The distance along the camera's axis up to which it is used.
    pub end: f32,
    /// Its left, bottom and side in the texture.
    pub viewport: [u32; 3],
}

impl Shadows {
    /// Covers all that the camera sees within `reach` metres, if there is a sun.
    pub fn new(towards_sun: Option<Vec3>, camera: &Camera, aspect: f32, reach: f32) -> Self {
        let mut view = Affine3A::from_mat4(look(Vec3::ZERO, -towards_sun.unwrap_or(Vec3::Y)));
        view.translation.z = -view.transform_point3(camera.position).z;
        let ((count, side, first), reach) = (quality(), reach.clamp(1.0, FARTHEST));
        let (first, forward) = (first.min(reach / 2.0), facing(camera.target - camera.position).0);
        // How far from its axis a corner of the view is, a metre from the camera.
        let spread = (camera.fov_radians() / 2.0).tan() * aspect.hypot(1.0);
        let mut start = 0.0;
        let cascade = |number: u32| {
            let end = first * (reach / first).powf(number as f32 / (count - 1) as f32);
            // A sphere around the slice keeps its size as the camera turns. With moves of whole texels, that keeps the
            // shadows' edges from crawling.
            let middle = ((std::mem::replace(&mut start, end) + end) / 2.0 * (1.0 + spread * spread)).min(end);
            let radius = (end - middle).hypot(end * spread) * 1.01;
            let (texel, centre) =
                (2.0 * radius / side as f32, view.transform_point3(camera.position + forward * middle));
            let viewport = [number % COLUMNS * side, number / COLUMNS * side, side];
            Cascade { centre: (centre.xy() / texel).round() * texel, radius, end, viewport }
        };
        Self { cascades: (0..towards_sun.map_or(0, |_| count)).map(cascade).collect(), view }
    }

    /// A bit for each cascade in which a sphere may cast a shadow of a texel or more.
    #[inline]
    pub fn covering(&self, centre: Vec3, radius: f32) -> u8 {
        let centre = self.view.transform_point3(centre).xy();
        self.cascades.iter().rev().fold(0, |bits, it| {
            let is_inside = (centre - it.centre).abs().max_element() <= it.radius + radius;
            bits << 1 | u8::from(is_inside && radius * it.viewport[2] as f32 >= it.radius)
        })
    }

    /// How far a shadow's soft edge may reach beyond it, in metres, at a depth of up to `distance`.
    pub fn blur(&self, distance: f32) -> f32 {
        let cascade = self.cascades.iter().find(|it| distance < it.end).or(self.cascades.last());
        cascade.map_or(0.0, |it| 2.5 * it.lookup().w)
    }

    /// From the world to the clip space of one cascade.
    pub fn matrix(&self, &Cascade { centre, radius, .. }: &Cascade) -> Mat4 {
        let scale = Vec3::new(radius.recip(), radius.recip(), -DEPTH.recip());
        Mat4::from_scale(scale) * Mat4::from_translation(-centre.extend(0.0)) * self.view
    }

    /// The rows that take a point of the world to metres across the sun's view, and to its depth in the map.
    pub fn rows(&self) -> [Vec4; 3] {
        let matrix = Mat4::from(self.view);
        [matrix.row(0), matrix.row(1), matrix.row(2) * (-0.5 / DEPTH) + Vec4::W / 2.0]
    }
}

impl Cascade {
    /// For the shader: where the sun view's origin is in the texture and how many metres a texel spans, all in texels of
    /// the map; and the texels to a metre.
    pub fn lookup(&self) -> Vec4 {
        let [left, bottom, side] = self.viewport.map(|texels| texels as f32);
        let density = side / (2.0 * self.radius);
        (Vec2::new(left, bottom) + side / 2.0 - self.centre * density).extend(density).extend(density.recip())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ecs::Random;

    #[test]
    fn every_point_in_view_is_inside_the_cascade_that_is_used_for_it() {
        let (random, window) = (Random::new(5), Vec2::new(1920.0, 1080.0));
        let vector = |size: f32| Vec3::from_array([(); 3].map(|()| random.range(-size..size)));
        for _ in 0..2000 {
            let (position, sun, luck) = (vector(900.0), vector(1.0).normalize(), vector(1.0).abs());
            let camera = Camera { position, target: position + vector(9.0), fov_degrees: 30.0 + vector(80.0).x.abs() };
            let shadows = Shadows::new(Some(sun), &camera, window.x / window.y, 200.0);
            let (ray, depth) = (camera.ray(luck.xy().round() * window, window), luck.z * 199.0);
            let point = position + ray.direction * depth / ray.direction.dot((camera.target - position).normalize());
            let number = shadows.cascades.iter().position(|it| depth < it.end).unwrap();
            assert!(shadows.matrix(&shadows.cascades[number]).project_point3(point).abs().max_element() < 1.0);
            assert!(shadows.covering(point + sun * 300.0, 2.0) & 1 << number != 0);
        }
    }
}
