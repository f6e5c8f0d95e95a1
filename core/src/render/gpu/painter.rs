//! Draws a world.

use std::cell::RefCell;
use std::rc::Weak;

use glam::{Mat3, Vec2, Vec3};
use macroquad::camera::set_default_camera;
use macroquad::material::gl_use_default_material;

use super::device;
use super::draw_list::{DrawList, MAX_INSTANCES, MAX_TEXELS, Storage};
use super::driver::in_driver;
use super::gather::{Gatherer, Stage};
use super::lamps::Lamps;
use super::lens::Lens;
use super::passes::{Frame, Passes};
use super::renderer::Renderer;
use super::shadows::Shadows;
use super::shapes::Shapes;
use crate::ecs::{Entity, World};
use crate::render::models::posing::Poser;
use crate::render::{Lighting, Mesh, Mouse, Sky, frame_time};
use crate::{Error, ErrorKind, Resource, Result, binding};

/// The gap between a mesh and its name tag, in metres.
const TAG_GAP: f32 = 0.3;

/// A resource of the world that a window shows. It is weak, because GPU objects must not outlive the window.
#[derive(Resource)]
#[resource(outside)]
pub(crate) struct PainterHandle(pub Weak<RefCell<Painter>>);

pub(crate) struct Painter {
    shapes: Shapes,
    passes: Passes,
    storage: Storage,
    poser: Poser,
}

pub(crate) fn paint(world: &mut World) -> Result<()> {
    let Some(painter) = world.optional_resource::<PainterHandle>().and_then(|handle| handle.0.upgrade()) else {
        return Ok(());
    };
    // A tick runs the bindings too, but before its `Update`; and a frame may have no tick.
    binding::step_module::<Renderer>(world);
    if !painter.borrow_mut().paint(world)? {
        let limit = format!("{MAX_INSTANCES} meshes and {} joints", MAX_TEXELS / 3);
        let fault =
            Error::new(ErrorKind::Limit, format!("too much is in view, so some is left out; the limit is {limit}"));
        world.resource_mut::<Renderer>()?.report(fault);
    }
    Ok(())
}

impl Painter {
    pub fn new() -> Self {
        Self { shapes: Shapes::new(), passes: Passes::default(), storage: Storage::default(), poser: Poser::default() }
    }

    /// Returns whether everything fitted.
    fn paint(&mut self, world: &World) -> Result<bool> {
        let (lens, sky, daylight) = (&lens(world)?, world.resource::<Sky>()?, Lighting::default());
        let stage = &Stage::new(world, world.resource()?, &self.shapes, lens, frame_time(world)?);
        let mut lamps = Lamps::new(sky.sun, world.optional_resource().unwrap_or(&daylight));
        stage.gather_lamps(&mut lamps, &mut self.poser);
        let sun = (lamps.sunlight.max_element() > 0.0).then_some(lamps.towards_sun);
        let (lamps, shadows) = (&lamps, &Shadows::new(sun, world.resource()?, aspect(world)?, sky.fog_distance));

        let mut list = DrawList::new(&mut self.storage);
        lamps.write_tiles(lens, &mut list);
        let mut gatherer = Gatherer { stage, shadows, lamps, list: &mut list, casters: Vec::new() };
        gatherer.gather_meshes(&mut self.poser);
        gatherer.gather_sparks(world.resource()?);
        let (calls, has_fitted) = (&list.calls(shadows.cascades.len()), !list.has_overflowed);

        let frame = Frame { lens, sky, lamps, shadows, calls, storage: &self.storage, cube: &self.shapes.cube };
        in_driver(|| device::submit(device::Work::Meshes(&mut self.passes, &frame)))?;
        gl_use_default_material();
        in_driver(set_default_camera);
        Ok(has_fitted)
    }
}

fn aspect(world: &World) -> Result<f32> {
    let window: Vec2 = world.resource::<Mouse>()?.window_size();
    Ok(window.x / window.y)
}

pub(crate) fn lens(world: &World) -> Result<Lens> {
    Ok(Lens::of_camera(world.resource()?, aspect(world)?, world.resource::<Sky>()?.fog_distance))
}

/// Where the entity's name tag stands.
pub(crate) fn top_of(world: &World, entity: Entity) -> Option<Vec3> {
    // A character's model is often its child.
    let entity =
        crate::render::models::model_of(world, entity).filter(|_| !world.has::<Mesh>(entity)).map_or(entity, |it| it.0);
    let transform = world.drawn_transform(entity)?;
    let (centre, half_extents) = world.resource::<Renderer>().ok()?.bounds(entity).unwrap_or_default();
    let height = (Mat3::from_quat(transform.rotation).row(1) * half_extents * transform.scale).length();
    Some(transform.transform_point(centre) + Vec3::Y * (height + TAG_GAP))
}
