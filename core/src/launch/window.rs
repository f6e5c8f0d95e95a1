//! Plays in a window, where the build and the machine have one.

use super::invalid;
use super::local_session::LocalSession;
use super::native::address::Host;
use super::native::cli::{Command, SeatArgs};
use crate::Result;
use crate::net::Game;

/// Why there is no window.
pub(super) const ABSENT: &str =
    if cfg!(feature = "render") { "there is no display" } else { "this build has no window" };

/// Whether to try to open a window.
pub(super) fn is_wanted(seat: &SeatArgs) -> Result<bool> {
    #[cfg(feature = "render")]
    let available = crate::window::display_available();
    #[cfg(not(feature = "render"))]
    let available = false;
    if let Some(flag) = flag_that_needs_it(seat).filter(|_| !available) {
        return Err(invalid(format!("{flag} needs a window, and {ABSENT}")));
    }
    Ok(available && !seat.headless)
}

/// Gives a player who has named nobody, and will get a window, the name in their settings.
#[cfg(feature = "render")]
pub(super) fn with_saved_name(mut command: Command, game: &Game) -> Command {
    use super::native::cli::{HostArgs, JoinArgs, LocalArgs};

    if let Command::Local(LocalArgs { seat, .. })
    | Command::Host(HostArgs { seat, .. })
    | Command::Join(JoinArgs { seat, .. }) = &mut command
        && seat.name.is_none()
        && is_wanted(seat) == Ok(true)
    {
        // The window reports a file that is damaged.
        let saved = crate::settings::SettingsFile::of_game(&game.name).load().ok();
        seat.name = saved.map(|it| it.name.trim().to_owned()).filter(|name| crate::net::check_name(name).is_ok());
    }
    command
}

#[cfg(not(feature = "render"))]
pub(super) fn with_saved_name(command: Command, _: &Game) -> Command {
    command
}

/// What the local session is doing as the window opens.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "render"), expect(dead_code))]
pub(super) enum Opening<'a> {
    /// It plays its own game. If it has none, the menu is open.
    Playing,
    Joining(&'a Host),
    /// It shows a replay, and the window closes when that ends.
    Watching,
}

/// Plays until the player quits or the time is up, and says whether a window opened at all.
#[cfg(feature = "render")]
pub(super) fn show(seat: &SeatArgs, local_session: LocalSession, opening: Opening) -> Result<(LocalSession, bool)> {
    use std::cell::RefCell;
    use std::rc::Rc;

    use super::menu::WindowSession;
    use crate::render::Window;

    let window = seat.screenshot.iter().fold(Window::new(&local_session.game.name), Window::screenshot);
    let window = seat.frame_times.iter().fold(window, Window::frame_times);
    let empty = LocalSession::new(local_session.game.clone());
    let session = Rc::new(RefCell::new(WindowSession::new(local_session, seat, opening)));
    session.borrow_mut().searches = true;
    let shown = window.show(Rc::<RefCell<WindowSession>>::clone(&session));
    // macroquad may keep its `Rc` for ever, so the local session is swapped out rather than unwrapped.
    let mut session = session.borrow_mut();
    let local_session = std::mem::replace(&mut session.local_session, empty);
    match shown {
        Err(_) if !session.has_run && flag_that_needs_it(seat).is_none() => Ok((local_session, false)),
        shown => shown.and(session.outcome()).map(|()| (local_session, true)),
    }
}

#[cfg(not(feature = "render"))]
pub(super) fn show(_seat: &SeatArgs, local_session: LocalSession, _opening: Opening) -> Result<(LocalSession, bool)> {
    Ok((local_session, false))
}

fn flag_that_needs_it(seat: &SeatArgs) -> Option<&'static str> {
    seat.screenshot.as_ref().map(|_| "--screenshot").or(seat.frame_times.as_ref().map(|_| "--frame-times"))
}
