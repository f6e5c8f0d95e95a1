//! The window, and all that names macroquad.

mod batch;
mod display;
mod events;
mod frames;
mod lens;
mod overlay;
mod painter;
mod passes;
mod screenshot;
mod shapes;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

#[cfg(feature = "net")]
pub(crate) use display::display_available;
pub(crate) use frames::{Host, run_window};

use crate::Result;
use crate::app::App;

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
}

impl Window {
    /// A window of 1280 by 720, which the player can resize.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), screenshot: None }
    }

    /// Saves the last frame as a PNG file.
    #[must_use]
    pub fn screenshot(self, path: impl Into<PathBuf>) -> Self {
        Self { screenshot: Some(path.into()), ..self }
    }

    /// Ticks and draws `app`, until the player closes the window or the game inserts
    /// [`CloseWindow`](super::CloseWindow). Call it on the main thread, once in a process.
    ///
    /// # Errors
    /// If there is no display or the screenshot cannot be written; and the first tick or frame that fails ends it.
    pub fn run(self, mut app: App) -> Result<()> {
        super::install(&mut app);
        run_window(&self.title, self.screenshot.as_deref(), Rc::new(RefCell::new(app)))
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
