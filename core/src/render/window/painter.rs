//! Draws a world: sorts its meshes into batches, and runs the passes over them.

use std::cell::RefCell;
use std::rc::Weak;

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec4};
use macroquad::camera::set_default_camera;
use macroquad::material::gl_use_default_material;

use super::batch::{Batch, MAX_PARTS, MAX_VERTICES, Paint, Shading};
use super::display::has_graphics_card;
use super::floor::{box_of, patches};
use super::frame_times::in_driver;
use super::lens::Lens;
use super::passes::{Passes, View};
use super::renderer::{Object, Renderer};
use super::shapes::{Fitted, Shape, Shapes};
use crate::animation::AmbientClip;
use crate::ecs::{Entity, World};
use crate::render::{Camera, Color, Material, Mesh, Mouse, Particles, Pattern, Sky, frame_time};
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Resource, Result, binding};

/// The gap between a mesh and its name tag, in metres.
const TAG_GAP: f32 = 0.3;

/// What only casts a shadow needs no more detail than if it were seen from here.
const AFAR: Vec3 = Vec3::new(0.0, 40.0, 0.0);

/// In the world that a window shows. Weak, because what is on the graphics card must go before the window does.
#[derive(Resource)]
#[resource(outside)]
pub(super) struct Easel(pub Weak<RefCell<Painter>>);

pub(super) struct Painter {
    shapes: Shapes,
    passes: Passes,
    /// In view, with a shadow and without one.
    casting: Batch,
    not_casting: Batch,
    /// Out of view, but their shadows may not be.
    shadow_only: Batch,
    sunlit_floor: Batch,
    translucent: Batch,
    /// The box of each mesh in the shadow map.
    casters: Vec<Affine3A>,
    /// Translucent meshes, and solid ones with no shadow, each with the number that they are sorted by.
    waiting_translucent: Vec<Waiting>,
    waiting_grounds: Vec<Waiting>,
}

type Waiting = (f32, Entity, Paint, Transform);

pub(in crate::render) fn paint(world: &mut World) -> Result<()> {
    let easel = world.has_resource::<Easel>().then(|| world.resource::<Easel>()).transpose()?;
    let Some(painter) = easel.and_then(|easel| easel.0.upgrade()) else { return Ok(()) };
    // A tick runs the bindings too, but before its `Update`; and a frame may have no tick.
    binding::step_module::<Renderer>(world);
    if !painter.borrow_mut().paint(world)? {
        let limit = format!("{MAX_PARTS} draw calls, each of one texture and up to {MAX_VERTICES} vertices");
        let fault =
            Error::new(ErrorKind::Limit, format!("too much is in view, so some is left out; the limit is {limit}"));
        world.resource_mut::<Renderer>()?.report(fault);
    }
    Ok(())
}

impl Painter {
    pub fn new() -> Result<Self> {
        Ok(Self {
            shapes: Shapes::new(),
            passes: Passes::new()?,
            casting: Batch::default(),
            not_casting: Batch::default(),
            shadow_only: Batch::default(),
            sunlit_floor: Batch::new(Shading::Sunlit),
            translucent: Batch::new(Shading::Translucent),
            casters: Vec::new(),
            waiting_translucent: Vec::new(),
            waiting_grounds: Vec::new(),
        })
    }

    /// Returns whether everything fitted.
    fn paint(&mut self, world: &World) -> Result<bool> {
        let (view, renderer) = (view(world)?, world.resource::<Renderer>()?);
        self.batches().into_iter().for_each(Batch::clear);
        self.casters.clear();
        self.gather(world, renderer, &view, frame_time(world)?);
        self.gather_sparks(world.resource()?, &view);
        self.gather_waiting(renderer, &view);

        self.passes.clear_picture();
        self.passes.cast_shadows(&view, [&self.casting, &self.shadow_only], &self.casters);
        self.passes.begin_picture(&view);
        self.passes.draw_lit(&mut self.casting);
        self.passes.draw_lit(&mut self.not_casting);
        self.passes.draw_lit(&mut self.sunlit_floor);
        self.passes.draw_sky();
        self.passes.draw_lit(&mut self.translucent);

        gl_use_default_material();
        in_driver(set_default_camera);
        Ok(!self.batches().iter().any(|batch| batch.has_overflowed))
    }

    fn batches(&mut self) -> [&mut Batch; 5] {
        [&mut self.casting, &mut self.not_casting, &mut self.shadow_only, &mut self.sunlit_floor, &mut self.translucent]
    }

    /// Sets aside what has to be sorted.
    fn gather(&mut self, world: &World, renderer: &Renderer, view: &View, seconds: f64) {
        for (entity, object) in renderer.objects.iter() {
            let Some(transform) = pose(world, entity) else { continue };
            let clip = world.has::<AmbientClip>(entity).then(|| world.get::<AmbientClip>(entity).ok()).flatten();
            let (transform, tint) = clip
                .map(|clip| clip.sample(seconds))
                .map_or((transform, object.tint), |(offset, tint)| (transform * offset, object.tint * tint.0));
            let (middle, half_extents) = object.bounds();
            let (centre, radius) = (transform.transform_point(middle), (half_extents * transform.scale).length());
            let seen = view.lens.sees(centre, radius);
            let casts = object.material.casts_shadow && view.sun_lens.sees(centre, radius);
            if !seen && !casts {
                continue;
            }
            let paint = Paint::new(&object.material, tinted(object.material.color, tint), seconds);
            let has_glass = object.figure.as_ref().is_some_and(|it| it.pieces.iter().any(|piece| piece.is_translucent));
            if seen && paint.color.a > 0 && (paint.color.a < u8::MAX || has_glass) {
                // From far to near, so that each blends over those behind it.
                self.waiting_translucent.push((
                    -transform.position.distance_squared(view.eye),
                    entity,
                    paint,
                    transform,
                ));
            }
            let batch = match (paint.color.a, seen, casts) {
                (u8::MAX, true, true) => &mut self.casting,
                (u8::MAX, true, false) if object.material.casts_shadow => &mut self.not_casting,
                (u8::MAX, true, false) => {
                    // The largest last: a floor need not be shaded where something lies on it.
                    self.waiting_grounds.push((radius, entity, paint, transform));
                    continue;
                }
                (u8::MAX, false, true) => &mut self.shadow_only,
                _ => continue,
            };
            self.casters.extend(casts.then(|| box_of(&transform, middle, half_extents)));
            add(batch, &self.shapes, if seen { view.eye } else { centre + AFAR }, object, &paint, &transform);
        }
    }

    fn gather_sparks(&mut self, particles: &Particles, view: &View) {
        let cube = self.shapes.fit(&Mesh::Cuboid { half_extents: Vec3::splat(0.5) }, 1.0);
        let material = Material::default().with_glow(0.75);
        for (transform, color) in particles.sparks().filter(|(it, _)| view.lens.sees(it.position, it.scale.x)) {
            self.not_casting.add_shape(&cube, None, &Paint::new(&material, color.with_alpha(u8::MAX), 0.0), &transform);
        }
    }

    fn gather_waiting(&mut self, renderer: &Renderer, view: &View) {
        for waiting in [&mut self.waiting_grounds, &mut self.waiting_translucent] {
            waiting.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let floor = self.waiting_grounds.pop_if(|_| !has_graphics_card());
        for (waiting, batch) in
            [(&mut self.waiting_grounds, &mut self.not_casting), (&mut self.waiting_translucent, &mut self.translucent)]
        {
            for (_, entity, paint, transform) in waiting.drain(..) {
                if let Some(object) = renderer.objects.get(entity) {
                    add(batch, &self.shapes, view.eye, object, &paint, &transform);
                }
            }
        }
        if let Some((_, entity, paint, transform)) = floor
            && let Some(object) = renderer.objects.get(entity)
        {
            self.add_floor(object, &paint, &transform, view);
        }
    }

    fn add_floor(&mut self, object: &Object, paint: &Paint, transform: &Transform, view: &View) {
        let size = object.mesh.half_extents();
        let shaded = matches!(object.mesh, Mesh::Cuboid { .. })
            .then(|| patches(box_of(transform, Vec3::ZERO, size), &self.casters, view.towards_sun));
        let Some(shape) = shaded.flatten().map(Shape::cube_with_top) else {
            return add(&mut self.not_casting, &self.shapes, view.eye, object, paint, transform);
        };
        self.not_casting.add_shape(
            &Fitted { shape: &shape, size, stretch: 0.0 },
            object.image.as_ref(),
            paint,
            transform,
        );
        add(&mut self.sunlit_floor, &self.shapes, view.eye, object, paint, transform);
    }
}

/// Adds those of the object's pieces that suit the batch.
fn add(batch: &mut Batch, shapes: &Shapes, eye: Vec3, object: &Object, paint: &Paint, transform: &Transform) {
    let Some(figure) = &object.figure else {
        let distance = eye.distance(transform.position) / transform.scale.x.abs().max(transform.scale.z.abs());
        return batch.add_shape(&shapes.fit(&object.mesh, distance), object.image.as_ref(), paint, transform);
    };
    let translucent = batch.shading == Shading::Translucent;
    let is_plain = object.material.pattern == Pattern::Plain;
    for piece in figure.pieces.iter().filter(|piece| translucent == (piece.is_translucent || paint.color.a < u8::MAX)) {
        batch.add_piece(piece, if is_plain { piece.image.as_ref() } else { object.image.as_ref() }, paint, transform);
    }
}

/// Where the entity is drawn in this frame.
pub(super) fn pose(world: &World, entity: Entity) -> Option<Transform> {
    world.drawn_transform(entity)
}

pub(super) fn lens(world: &World) -> Result<Lens> {
    let window: Vec2 = world.resource::<Mouse>()?.window_size();
    Ok(Lens::of_camera(world.resource()?, window.x / window.y, world.resource::<Sky>()?.fog_distance))
}

fn view(world: &World) -> Result<View> {
    let (camera, sky) = (world.resource::<Camera>()?, world.resource::<Sky>()?);
    let towards_sun = sky.sun.normalize_or(Vec3::Y);
    Ok(View {
        eye: camera.position,
        target: camera.target,
        lens: lens(world)?,
        towards_sun,
        sun_lens: Lens::of_sun(towards_sun, camera),
        sky: sky.clone(),
    })
}

fn tinted(Color { r, g, b, a }: Color, tint: Vec4) -> Color {
    let channels = Vec4::from([r, g, b, a].map(f32::from)) * tint;
    let [r, g, b, a] = channels.to_array().map(|channel| (channel + 0.5) as u8);
    Color { r, g, b, a }
}

/// Where the entity's name tag stands.
pub(super) fn top_of(world: &World, entity: Entity) -> Option<Vec3> {
    let transform = pose(world, entity)?;
    let (centre, half_extents) = world.resource::<Renderer>().ok()?.bounds(entity).unwrap_or_default();
    let height = (Mat3::from_quat(transform.rotation).row(1) * half_extents * transform.scale).length();
    Some(transform.transform_point(centre) + Vec3::Y * (height + TAG_GAP))
}
