//! The window, and all that names macroquad.

mod batch;
mod canvas;
mod display;
mod events;
mod figure;
mod floor;
mod frame_times;
mod frames;
mod glyphs;
mod lens;
#[cfg(feature = "audio")]
mod mixer;
mod overlay;
mod painter;
mod passes;
mod renderer;
mod screenshot;
mod shapes;
#[cfg(feature = "audio")]
mod speaker;
mod textures;
mod tools;
mod widgets;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

#[cfg(feature = "net")]
pub(crate) use display::display_available;
pub(crate) use frames::Host;
pub(super) use painter::paint;
pub use renderer::Renderer;

use crate::Result;
use crate::app::App;

/// What the menu is made of.
#[cfg(feature = "net")]
pub(crate) mod ui {
    pub(crate) use super::canvas::{Canvas, Pen, Rect};
    pub(crate) use super::events::Event;
    pub(crate) use super::widgets::{ACCENT, ALARM, FAINT, MARGIN, PANEL, RAISED, ROUNDING, TEXT};
    pub(crate) use crate::render::input::Editor;
}

/// A window for a game without netcode. `Game::run` opens one itself.
///
/// ```no_run
/// use graftwork::prelude::*;
/// use graftwork::render::{Color, Material, Mesh, Window};
///
/// let mut app = App::new();
/// app.world_mut().spawn((Transform::default(), Mesh::Ball { radius: 2.0 }, Material::new(Color::rgb(230, 80, 60))));
/// Window::new("A ball").run(app)?;
/// # Ok::<(), graftwork::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Window {
    title: String,
    screenshot: Option<PathBuf>,
    frame_times: Option<PathBuf>,
}

impl Window {
    /// A window of 1280 by 720, which the player can resize.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), screenshot: None, frame_times: None }
    }

    /// Saves the last frame as a PNG file.
    #[must_use]
    pub fn screenshot(self, path: impl Into<PathBuf>) -> Self {
        Self { screenshot: Some(path.into()), ..self }
    }

    /// Measures each frame's CPU time, and saves a summary as a JSON file at the end.
    #[must_use]
    pub fn frame_times(self, path: impl Into<PathBuf>) -> Self {
        Self { frame_times: Some(path.into()), ..self }
    }

    /// Ticks and draws `app`, until the player closes the window or the game inserts
    /// [`CloseWindow`](super::CloseWindow). Call it on the main thread, once in a process.
    ///
    /// # Errors
    /// If there is no display or a file cannot be written; and the first tick or frame that fails ends it.
    pub fn run(self, mut app: App) -> Result<()> {
        super::install(&mut app);
        self.show(Rc::new(RefCell::new(app)))
    }
}

impl Host for App {
    fn app(&mut self) -> &mut App {
        self
    }

    fn advance(&mut self, elapsed: Duration) -> Result<bool> {
        App::advance(self, elapsed).map(|_ticks| true)
    }
}
