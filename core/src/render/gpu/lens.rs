//! The camera's point of view as a matrix.

use glam::camera::rh::proj::opengl::perspective;
use glam::camera::rh::view::look_to_mat4;
use glam::{Mat4, Vec2, Vec3, Vec4};

use crate::render::Camera;
use crate::render::camera::facing;

pub(crate) const NEAR: f32 = 0.2;
/// The far plane ignores the fog, so that what a game draws itself with the [`Camera`] has the right depth.
const FAR: f32 = 20_000.0;

pub(crate) struct Lens {
    /// From the world to clip space.
    pub matrix: Mat4,
    pub eye: Vec3,
    /// The planes of the view frustum, facing inwards.
    planes: [Vec4; 6],
}

impl Lens {
    /// The camera's lens, which culls what is further than `reach`.
    pub fn of_camera(camera: &Camera, aspect: f32, reach: f32) -> Self {
        let view = look(camera.position, camera.target - camera.position);
        let matrix = |far: f32| perspective(camera.fov_radians(), aspect, NEAR, far.max(NEAR * 2.0)) * view;
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| matrix(reach).row(row));
        let planes = [w + x, w - x, w + y, w - y, w + z, w - z].map(|plane| plane / plane.truncate().length());
        Self { matrix: matrix(FAR), eye: camera.position, planes }
    }

    /// Whether a sphere may be in view. One that is not finite never is.
    #[inline]
    pub fn sees(&self, centre: Vec3, radius: f32) -> bool {
        let centre = centre.extend(1.0);
        (centre * radius).is_finite() && self.planes.iter().all(|plane| plane.dot(centre) >= -radius)
    }

    /// The pixel that shows `point` in a window of `size`, if it is in view.
    pub fn project(&self, point: Vec3, size: Vec2) -> Option<Vec2> {
        self.sees(point, 0.0).then(|| {
            let clip = self.matrix.project_point3(point);
            Vec2::new(1.0 + clip.x, 1.0 - clip.y) * size / 2.0
        })
    }
}

pub(super) fn look(from: Vec3, direction: Vec3) -> Mat4 {
    let (direction, up) = facing(direction);
    look_to_mat4(from, direction, up)
}

/// Lets a `Draw` system draw among the meshes: `set_camera(&*camera)`.
impl macroquad::camera::Camera for Camera {
    fn matrix(&self) -> macroquad::math::Mat4 {
        let (width, height) = macroquad::miniquad::window::screen_size();
        let lens = Lens::of_camera(self, width.max(1.0) / height.max(1.0), FAR);
        macroquad::math::Mat4::from_cols_array(&lens.matrix.to_cols_array())
    }

    fn depth_enabled(&self) -> bool {
        true
    }

    fn render_pass(&self) -> Option<macroquad::texture::RenderPass> {
        None
    }

    fn viewport(&self) -> Option<(i32, i32, i32, i32)> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: Vec2 = Vec2::new(200.0, 100.0);

    fn lens_at(position: Vec3) -> Lens {
        Lens::of_camera(&Camera { position, target: Vec3::ZERO, fov_degrees: 90.0 }, 2.0, 100.0)
    }

    #[test]
    fn a_point_lands_on_its_pixel_unless_it_is_behind() {
        let lens = lens_at(Vec3::Z * 10.0);
        assert_eq!(lens.project(Vec3::new(10.0, 5.0, 0.0), WINDOW).map(Vec2::round), Some(Vec2::new(150.0, 25.0)));
        assert_eq!(lens.project(Vec3::Z * 11.0, WINDOW), None);
    }

    #[test]
    fn the_ray_through_a_pixel_shows_at_that_pixel() {
        let camera = Camera { position: Vec3::new(3.0, 9.0, -4.0), target: Vec3::X, fov_degrees: 50.0 };
        let ray = camera.ray(Vec2::new(31.0, 88.0), WINDOW);
        let pixel = Lens::of_camera(&camera, 2.0, 100.0).project(ray.origin + ray.direction * 7.0, WINDOW);
        assert_eq!(pixel.map(Vec2::round), Some(Vec2::new(31.0, 88.0)));
    }

    #[test]
    fn a_camera_may_look_straight_down() {
        let pixel = lens_at(Vec3::Y * 10.0).project(Vec3::NEG_Z * 5.0, WINDOW);
        assert_eq!(pixel.map(Vec2::round), Some(Vec2::new(100.0, 25.0)));
    }

    #[test]
    fn only_what_reaches_into_view_is_seen() {
        let lens = lens_at(Vec3::Z * 10.0);
        assert!(lens.sees(Vec3::X * 22.0, 1.0));
        assert!(!lens.sees(Vec3::X * 23.0, 1.0));
        assert!(!lens.sees(Vec3::NAN, 1.0) && !lens.sees(Vec3::ZERO, f32::INFINITY));
    }
}
