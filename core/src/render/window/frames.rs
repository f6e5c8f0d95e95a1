//! The loop of frames: input, ticks, the `Draw` stage, the picture.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use glam::Vec2;
use macroquad::input::{is_quit_requested, prevent_quit};
use macroquad::window::{next_frame, screen_height, screen_width};

use super::events::Events;
use super::painter::Painter;
use super::{display, screenshot};
use crate::Result;
use crate::app::{App, Time};
use crate::render::CloseWindow;

/// Without vertical sync, frames would otherwise take a whole core.
const SHORTEST_FRAME: Duration = Duration::from_millis(2);

/// What a window shows, and what moves it on.
pub(crate) trait Host {
    /// The app to draw, on which [`install`](crate::render::install) has been called.
    fn app(&mut self) -> &mut App;

    /// Runs the ticks that `elapsed` holds. `false` makes this frame the last.
    fn advance(&mut self, elapsed: Duration) -> Result<bool>;
}

/// Shows `host` until it ends or the player closes the window, then saves the last frame to `screenshot`.
///
/// If no window opens, the error's kind is `Missing`, and `host` has not been advanced.
pub(crate) fn run_window(title: &str, screenshot: Option<&Path>, host: Rc<RefCell<dyn Host>>) -> Result<()> {
    screenshot.map_or(Ok(()), screenshot::check_destination)?;
    let screenshot = screenshot.map(Path::to_owned);
    let outcome = Rc::new(Cell::new(Ok(())));
    let report = Rc::clone(&outcome);
    display::open(title, async move { report.set(run_frames(&host, screenshot.as_deref()).await) })?;
    outcome.replace(Ok(()))
}

async fn run_frames(host: &RefCell<dyn Host>, screenshot: Option<&Path>) -> Result<()> {
    // Closing goes through this loop, so that there is a last frame to save.
    prevent_quit();
    let events = Events::subscribe();
    let mut painter = Painter::new()?;
    let mut previous = Instant::now();
    loop {
        std::thread::sleep(SHORTEST_FRAME.saturating_sub(previous.elapsed()));
        let now = Instant::now();
        let goes_on = frame(&mut *host.borrow_mut(), now - previous, &events, &mut painter)?;
        if !goes_on || is_quit_requested() {
            return screenshot.map_or(Ok(()), screenshot::save);
        }
        previous = now;
        next_frame().await;
    }
}

fn frame(host: &mut dyn Host, elapsed: Duration, events: &Events, painter: &mut Painter) -> Result<bool> {
    events.deliver(host.app().world_mut());
    let goes_on = host.advance(elapsed)?;
    let app = host.app();
    let blend = app.world().resource::<Time>()?.blend();
    app.draw(blend)?;
    painter.paint(app.world(), Vec2::new(screen_width(), screen_height()).max(Vec2::ONE))?;
    Ok(goes_on && !app.world().has_resource::<CloseWindow>())
}
