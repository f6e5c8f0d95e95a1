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
mod particles;
mod sky;
mod smoothing;
mod sounds;
#[cfg(feature = "render")]
mod window;

pub use camera::{Camera, FollowCamera, Ray};
pub use color::Color;
pub use hud::{Anchor, Hud, HudLine, LineStyle};
pub use input::{Key, Keyboard, Mouse, MouseButton, TextEntry};
/// The version of macroquad that draws the window, for `Draw` systems that call it themselves.
#[cfg(feature = "render")]
pub use macroquad;
pub use material::{Material, Pattern};
pub use mesh::Mesh;
pub use particles::{Burst, Particles};
pub use sky::Sky;
pub use sounds::{Sound, Sounds};
#[cfg(all(feature = "render", feature = "net"))]
pub(crate) use window::{Host, display_available, ui};
#[cfg(feature = "render")]
pub use window::{Renderer, Window};

use self::input::Reader;
use crate::app::{App, Stage, System, Time};
use crate::ecs::World;
use crate::{Resource, Result};

/// Insert this resource to close the window after the current frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Resource)]
#[resource(outside)]
pub struct CloseWindow;

/// Insert this resource, and F3 is a key like any other: it opens no tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Resource)]
#[resource(outside)]
pub struct NoTools;

#[derive(Resource)]
#[resource(outside)]
struct Installed;

/// Gives `app` the [`Keyboard`], [`Mouse`], [`TextEntry`], [`Hud`], [`Particles`], [`Sounds`], [`Camera`] and [`Sky`]
/// that it lacks, and keeps them up to date.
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
    provide::<TextEntry>(world);
    provide::<Hud>(world);
    provide::<Particles>(world);
    provide::<Sounds>(world);
    provide::<Camera>(world);
    provide::<Sky>(world);
    app.add_system(System::new(begin_tick).stage(Stage::Input).first());
    app.add_system(System::new(begin_frame).stage(Stage::Draw).first());
    app.add_system(System::new(draw_world).stage(Stage::Draw).first());
    smoothing::install(app);
}

/// The system that draws the meshes and the sky, early in the `Draw` stage. With no window it does nothing.
///
/// A system that moves the camera or a mesh for this frame says `before = draw_world`. The others run after it, so
/// what they draw with macroquad is in the picture, beneath the [`Hud`].
#[cfg_attr(not(feature = "render"), expect(unused_variables))]
pub fn draw_world(world: &mut World) -> Result<()> {
    #[cfg(feature = "render")]
    window::paint(world)?;
    Ok(())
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
    let now = frame_time(world)?;
    world.resource_mut::<Particles>()?.age(now);
    smoothing::begin_frame(world)?;
    camera::follow(world)
}

/// The game's time at this frame, in seconds.
fn frame_time(world: &World) -> Result<f64> {
    world.resource::<Time>().map(|time| time.elapsed() + f64::from(time.blend() * time.dt()))
}

fn show_input(world: &mut World, reader: Reader) -> Result<()> {
    world.resource_mut::<Keyboard>()?.begin(reader);
    world.resource_mut::<Mouse>()?.begin(reader);
    Ok(())
}
