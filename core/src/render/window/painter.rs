//! Draws a world: sorts its meshes into batches, and runs the passes over them.

use glam::{Mat3, Vec2, Vec3, Vec4};
use macroquad::camera::set_default_camera;
use macroquad::material::gl_use_default_material;

use super::batch::Batch;
use super::lens::Lens;
use super::overlay::Overlay;
use super::passes::{Passes, View};
use super::shapes::Shapes;
use crate::Result;
use crate::animation::{AmbientClip, Tint};
use crate::app::Time;
use crate::ecs::{Entity, World};
use crate::render::smoothing::drawn_transform;
use crate::render::{Camera, Color, Hud, Material, Mesh, Sky};
use crate::spatial::Transform;

/// The gap between a mesh and its name tag, in metres.
const TAG_GAP: f32 = 0.3;

pub(super) struct Painter {
    shapes: Shapes,
    passes: Passes,
    overlay: Overlay,
    /// In view, with a shadow and without one.
    casting: Batch,
    not_casting: Batch,
    /// Out of view, but their shadows may not be.
    shadow_only: Batch,
    translucent: Batch,
    unsorted: Vec<(Mesh, Material, Transform)>,
}

impl Painter {
    pub fn new() -> Result<Self> {
        Ok(Self {
            shapes: Shapes::new(),
            passes: Passes::new()?,
            overlay: Overlay::new()?,
            casting: Batch::default(),
            not_casting: Batch::default(),
            shadow_only: Batch::default(),
            translucent: Batch::default(),
            unsorted: Vec::new(),
        })
    }

    pub fn paint(&mut self, world: &World, window: Vec2) -> Result<()> {
        let view = view(world, window)?;
        self.gather_solid(world, &view);
        self.gather_translucent(view.eye);

        self.passes.cast_shadows(&view, [&self.casting, &self.shadow_only]);
        self.passes.begin_picture(&view);
        self.passes.draw_lit(&self.casting);
        self.passes.draw_lit(&self.not_casting);
        self.passes.draw_sky();
        self.passes.draw_lit(&self.translucent);

        gl_use_default_material();
        set_default_camera();
        self.overlay.draw(world.resource::<Hud>()?, window, |entity| view.lens.project(top_of(world, entity)?, window));
        Ok(())
    }

    /// Sets the translucent meshes aside.
    fn gather_solid(&mut self, world: &World, view: &View) {
        [&mut self.casting, &mut self.not_casting, &mut self.shadow_only].into_iter().for_each(Batch::clear);
        for (entity, mesh, material, tint) in world.view::<(Entity, &Mesh, Option<&Material>, Option<&Tint>)>().iter() {
            let Some(transform) = drawn_transform(world, entity) else { continue };
            let mut material = material.cloned().unwrap_or_default();
            material.color = tint.map_or(material.color, |tint| tinted(material.color, tint));
            let transform = play_ambient_clip(world, entity, transform, &mut material.color);
            let radius = (mesh.half_extents() * transform.scale).length();
            let seen = view.lens.sees(transform.position, radius);
            let batch = match (material.color.a, seen, material.casts_shadow) {
                (u8::MAX, true, true) => &mut self.casting,
                (u8::MAX, true, false) => &mut self.not_casting,
                (u8::MAX, false, true) if view.sun_lens.sees(transform.position, radius) => &mut self.shadow_only,
                (1.., true, _) => {
                    self.unsorted.push((mesh.clone(), material, transform));
                    continue;
                }
                _ => continue,
            };
            batch.add(&self.shapes.fit(mesh), &material, &transform);
        }
    }

    /// From far to near, so that each blends over those behind it.
    fn gather_translucent(&mut self, eye: Vec3) {
        let range = |transform: &Transform| transform.position.distance_squared(eye);
        self.unsorted.sort_by(|(.., a), (.., b)| range(b).total_cmp(&range(a)));
        self.translucent.clear();
        for (mesh, material, transform) in self.unsorted.drain(..) {
            self.translucent.add(&self.shapes.fit(&mesh), &material, &transform);
        }
    }
}

fn view(world: &World, window: Vec2) -> Result<View> {
    let (camera, sky) = (world.resource::<Camera>()?, world.resource::<Sky>()?);
    let towards_sun = sky.sun.normalize_or(Vec3::Y);
    Ok(View {
        eye: camera.position,
        target: camera.target,
        lens: Lens::of_camera(camera, window.x / window.y, sky.fog_distance),
        towards_sun,
        sun_lens: Lens::of_sun(towards_sun, camera),
        sky: sky.clone(),
    })
}

fn play_ambient_clip(world: &World, entity: Entity, transform: Transform, color: &mut Color) -> Transform {
    let clip = world.has::<AmbientClip>(entity).then(|| world.get::<AmbientClip>(entity).ok()).flatten();
    let Some((clip, time)) = clip.zip(world.resource::<Time>().ok()) else { return transform };
    let (offset, tint) = clip.sample(time.elapsed() + f64::from(time.blend() * time.dt()));
    *color = tinted(*color, &tint);
    transform * offset
}

fn tinted(Color { r, g, b, a }: Color, tint: &Tint) -> Color {
    let channels = Vec4::from([r, g, b, a].map(f32::from)) * tint.0;
    let [r, g, b, a] = channels.round().to_array().map(|channel| channel as u8);
    Color { r, g, b, a }
}

fn top_of(world: &World, entity: Entity) -> Option<Vec3> {
    let transform = drawn_transform(world, entity)?;
    let half_extents = world.get::<Mesh>(entity).map_or(Vec3::ZERO, Mesh::half_extents) * transform.scale;
    let height = (Mat3::from_quat(transform.rotation).row(1) * half_extents).length();
    Some(transform.position + Vec3::Y * (height + TAG_GAP))
}
