//! The running game, as the window and its tools see it.

use std::time::Duration;

use crate::Result;
use crate::app::App;
use crate::input::Event;
use crate::ui::Gui;

/// What a window shows, and what moves it on.
pub(crate) trait WindowHost {
    /// The app to draw, on which [`install`](crate::render::install) has been called. It may change between frames.
    fn app(&mut self) -> &mut App;

    /// Runs the ticks that `elapsed` holds. `false` makes this frame the last.
    fn advance(&mut self, elapsed: Duration) -> Result<bool>;

    /// The app of a server that runs in this process.
    fn server_app(&mut self) -> Option<&mut App> {
        None
    }

    /// Why the tools must not change its world, or with `on_server` its server's.
    fn why_read_only(&mut self, _on_server: bool) -> Option<&'static str> {
        None
    }

    /// Sends the player's datagrams through `link` as well as the real network.
    #[cfg(feature = "net")]
    fn add_lag(&mut self, _link: crate::net::Link) {}

    /// Whether one of its own screens is open, which takes the place of the HUD and has every key.
    fn has_screen(&self) -> bool {
        false
    }

    /// Opens its menu if `event` asks for that, and says whether it has.
    fn open_menu(&mut self, _event: &Event) -> bool {
        false
    }

    /// Draws over everything else.
    fn draw(&mut self, _gui: &Gui) {}
}

impl WindowHost for App {
    fn app(&mut self) -> &mut App {
        self
    }

    fn advance(&mut self, elapsed: Duration) -> Result<bool> {
        App::advance(self, elapsed).map(|_ticks| true)
    }
}
