//! Draws a world, plays its sounds, and reads the keyboard, the mouse and the gamepad.
//!
//! Everything here but `Window` is plain data that needs no display, and is also there in a build with only the
//! `net` feature. So a server and its clients share their scenes and their systems.

mod bounds;
mod camera;
mod color;
mod devices;
#[cfg(feature = "render")]
pub(crate) mod gpu;
mod hud;
mod light;
#[cfg(mixer)]
mod listening;
mod material;
mod menu;
mod mesh;
pub(crate) mod models;
mod particles;
#[cfg(feature = "net")]
mod replication;
mod rigs;
mod sky;
mod smoothing;

pub use crate::audio::{Bus, Sound, SoundHandle, Sounds, Volumes, synthesize};
pub use crate::input::{
    ActionState, Actions, Control, Gamepad, InputAction, InputMap, Key, Keyboard, Mouse, MouseButton, Pad, TextEntry,
};
pub use crate::settings::Settings;
pub use camera::{Camera, FollowCamera, Ray};
pub use color::Color;
pub use hud::{Anchor, Hud, HudImage, HudLine, LineStyle};
pub use light::{Light, LightKind, Lighting};
#[cfg(mixer)]
pub use listening::Mixdown;
/// The version of macroquad that draws the window, for `Draw` systems that call it themselves.
#[cfg(feature = "render")]
pub use macroquad;
pub use material::{Material, Pattern};
pub use menu::Menu;
pub use mesh::Mesh;
pub use models::{HiddenNodes, Invisible, ModelAnimator, OnBone, Playback};
pub use particles::{Burst, Particles};
pub use rigs::{FirstPersonCamera, OrbitCamera, ViewAngles};
pub use sky::Sky;
#[cfg(feature = "render")]
pub use {crate::window::Window, gpu::renderer::Renderer};

use crate::app::{App, Stage, System, Time};
use crate::ecs::World;
use crate::input::Reader;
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

/// Gives `app` the resources of this module that it lacks, such as the [`Keyboard`], the [`Hud`] and the [`Settings`],
/// and keeps them up to date.
///
/// `Window::run` and `Game` do this; a test that ticks an app of its own calls it. A second call does nothing.
pub fn install(app: &mut App) {
    let world = app.world_mut();
    if world.has_resource::<Installed>() {
        return;
    }
    world.insert_resource(Installed);
    provide::<Keyboard>(world);
    provide::<Mouse>(world);
    provide::<Gamepad>(world);
    provide::<Settings>(world);
    provide::<Menu>(world);
    #[cfg(feature = "render")]
    provide::<crate::ui::Gui>(world);
    provide::<TextEntry>(world);
    provide::<Hud>(world);
    provide::<Particles>(world);
    provide::<Sounds>(world);
    #[cfg(feature = "net")]
    {
        use crate::ecs::Moment;
        world.observe_prediction(|it: &mut Particles, moment| it.is_in_replay = matches!(moment, Moment::Replay(_)));
        world.observe_prediction(Sounds::observe);
    }
    provide::<Camera>(world);
    provide::<ViewAngles>(world);
    provide::<rigs::Rigged>(world);
    provide::<crate::spatial::Sockets>(world);
    provide::<Sky>(world);
    devices::install(world);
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
    gpu::painter::paint(world)?;
    Ok(())
}

fn provide<R: Default + 'static>(world: &mut World) {
    if !world.has_resource::<R>() {
        world.insert_resource(R::default());
    }
}

fn begin_tick(world: &mut World) -> Result<()> {
    devices::begin(world, Reader::Tick)?;
    devices::read_actions(world, Reader::Tick)
}

fn begin_frame(world: &mut World) -> Result<()> {
    devices::begin(world, Reader::Frame)?;
    #[cfg(feature = "render")]
    menu::begin_frame(world)?;
    world.resource_mut::<Hud>()?.clear();
    let now = frame_time(world)?;
    world.resource_mut::<Particles>()?.age(now);
    smoothing::begin_frame(world)?;
    let _faults = models::place_sockets(world)?;
    #[cfg(feature = "render")]
    if world.has_resource::<Renderer>() {
        let renderer = world.resource_mut::<Renderer>()?;
        _faults.into_iter().for_each(|fault| renderer.report(fault));
    }
    camera::follow(world)?;
    rigs::follow(world)?;
    devices::read_actions(world, Reader::Frame)
}

/// The game's time at this frame, in seconds.
fn frame_time(world: &World) -> Result<f64> {
    world.resource::<Time>().map(|time| time.elapsed() + f64::from(time.blend() * time.dt()))
}
