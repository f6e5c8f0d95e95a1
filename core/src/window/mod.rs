//! The window: its loop of frames, its events and the files that it writes.

#[cfg(browser)]
mod browser;
mod desktop;
mod display;
mod events;
mod faults;
mod frame_times;
mod frames;
mod outputs;
mod pacing;
mod pads;
mod routing;
mod screenshot;
mod sound;
#[cfg(target_os = "linux")]
mod x11;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

#[cfg(browser)]
use browser::{Gamepads, HAS_SPEAKER, Speaker};
#[cfg(feature = "net")]
pub(crate) use display::display_available;
#[cfg(not(browser))]
use graftwork_devices::pads::Pads as Gamepads;
#[cfg(all(mixer, not(browser)))]
use graftwork_devices::speaker::{IS_BUILT as HAS_SPEAKER, Speaker};
#[cfg(all(test, feature = "net"))]
pub(crate) use routing::Router;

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
    /// [`CloseWindow`](crate::render::CloseWindow). Call it on the main thread, once in a process. In a browser it
    /// returns at once, and the game goes on.
    ///
    /// # Errors
    /// If there is no display or a file cannot be written; and the first tick or frame that fails ends it.
    pub fn run(self, mut app: App) -> Result<()> {
        crate::render::install(&mut app);
        self.show(Rc::new(RefCell::new(app)))
    }
}
