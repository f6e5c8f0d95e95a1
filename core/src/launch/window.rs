//! Plays in a window, where the build and the machine have one.

use super::address::Host;
use super::cli::SeatArgs;
use super::invalid;
use super::party::Party;
use crate::Result;

/// Why there is no window.
pub(super) const ABSENT: &str =
    if cfg!(feature = "render") { "there is no display" } else { "this build has no window" };

/// Whether to try to open a window.
pub(super) fn is_wanted(seat: &SeatArgs) -> Result<bool> {
    #[cfg(feature = "render")]
    let available = crate::render::display_available();
    #[cfg(not(feature = "render"))]
    let available = false;
    if let Some(flag) = flag_that_needs_it(seat).filter(|_| !available) {
        return Err(invalid(format!("{flag} needs a window, and {ABSENT}")));
    }
    Ok(available && !seat.headless)
}

/// What the party is doing as the window opens.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "render"), expect(dead_code))]
pub(super) enum Opening<'a> {
    /// Its own game; or none, and then the menu is open.
    Playing,
    Joining(&'a Host),
    /// A replay, with which the window closes.
    Watching,
}

/// Plays until the player quits or the time is up, and says whether a window opened at all.
#[cfg(feature = "render")]
pub(super) fn show(seat: &SeatArgs, party: Party, opening: Opening) -> Result<(Party, bool)> {
    use std::cell::RefCell;
    use std::rc::Rc;

    use super::menu::Session;
    use crate::render::Window;

    let window = seat.screenshot.iter().fold(Window::new(&party.game.name), Window::screenshot);
    let window = seat.frame_times.iter().fold(window, Window::frame_times);
    let empty = Party::new(party.game.clone());
    let session = Rc::new(RefCell::new(Session::new(party, seat, opening)));
    let shown = window.show(Rc::<RefCell<Session>>::clone(&session));
    // The window's library may keep its handle for ever, so the party is taken out rather than unwrapped.
    let mut session = session.borrow_mut();
    let party = std::mem::replace(&mut session.party, empty);
    match shown {
        Err(_) if !session.has_run && flag_that_needs_it(seat).is_none() => Ok((party, false)),
        shown => shown.and(session.outcome()).map(|()| (party, true)),
    }
}

#[cfg(not(feature = "render"))]
pub(super) fn show(_seat: &SeatArgs, party: Party, _opening: Opening) -> Result<(Party, bool)> {
    Ok((party, false))
}

fn flag_that_needs_it(seat: &SeatArgs) -> Option<&'static str> {
    seat.screenshot.as_ref().map(|_| "--screenshot").or(seat.frame_times.as_ref().map(|_| "--frame-times"))
}
