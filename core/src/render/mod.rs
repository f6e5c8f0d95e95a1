//! Draws a world, and reads the keyboard and the mouse.
//!
//! Everything here but `Window` is plain data that needs no display, and is also there in a build with only the
//! `net` feature. So a server and its clients share their scenes and their systems.

mod bounds;
mod camera;
mod color;
mod hud;
mod input;
mod material;
mod mesh;
mod sky;
mod smoothing;
#[cfg(feature = "render")]
mod window;

pub use camera::{Camera, FollowCamera};
pub use color::Color;
pub use hud::{Anchor, Hud, HudLine};
pub use input::{Key, Keyboard, Mouse, MouseButton};
pub use material::{Material, Pattern};
pub use mesh::Mesh;
pub use sky::Sky;
#[cfg(feature = "render")]
pub use window::Window;
#[cfg(all(feature = "render", feature = "net"))]
pub(crate) use window::{Host, display_available, run_window};

use self::input::Reader;
use crate::app::{App, Stage, System};
use crate::ecs::World;
use crate::{Resource, Result};

/// Insert this resource to close the window after the current frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Resource)]
#[resource(outside)]
pub struct CloseWindow;

#[derive(Resource)]
#[resource(outside)]
struct Installed;

/// Gives `app` the [`Keyboard`], [`Mouse`], [`Hud`], [`Camera`] and [`Sky`] that it lacks, and keeps them up to date.
///
/// `Window::run` and `Game` do this; a test that ticks an app of its own calls it. Twice is once.
pub fn install(app: &mut App) {
    let world = app.world_mut();
    if world.has_resource::<Installed>() {
        return;
    }
    world.insert_resource(Installed);
    provide::<Keyboard>(world);
    provide::<Mouse>(world);
    provide::<Hud>(world);
    provide::<Camera>(world);
    provide::<Sky>(world);
    app.add_system(System::new(begin_tick).stage(Stage::Input).first());
    app.add_system(System::new(begin_frame).stage(Stage::Draw).first());
    smoothing::install(app);
}

fn provide<R: Default + 'static>(world: &mut World) {
    if !world.has_resource::<R>() {
        world.insert_resource(R::default());
    }
}

fn begin_tick(world: &mut World) -> Result<()> {
    show_input(world, Reader::Tick)
}

fn begin_frame(world: &mut World) -> Result<()> {
    show_input(world, Reader::Frame)?;
    world.resource_mut::<Hud>()?.clear();
    smoothing::begin_frame(world)?;
    camera::follow(world)
}

fn show_input(world: &mut World, reader: Reader) -> Result<()> {
    world.resource_mut::<Keyboard>()?.begin(reader);
    world.resource_mut::<Mouse>()?.begin(reader);
    Ok(())
}
