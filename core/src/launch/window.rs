//! Plays in a window, where the build and the machine have one.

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
    if seat.screenshot.is_some() && !available {
        return Err(invalid(format!("--screenshot needs a window, and {ABSENT}")));
    }
    Ok(available && !seat.headless)
}

/// Plays until the game ends or the window is closed, and says whether a window opened at all.
#[cfg(feature = "render")]
pub(super) fn show(title: &str, seat: &SeatArgs, party: Party) -> Result<(Party, bool)> {
    use std::cell::RefCell;
    use std::rc::Rc;
    use std::time::Duration;

    use crate::app::App;
    use crate::render::{Host, Window};

    struct Shown {
        party: Party,
        opened: bool,
    }

    impl Host for Shown {
        fn app(&mut self) -> &mut App {
            self.party.player_app().expect("a window opens once the player has a client")
        }

        fn advance(&mut self, elapsed: Duration) -> Result<bool> {
            self.opened = true;
            self.party.advance(elapsed)
        }
    }

    let host = Rc::new(RefCell::new(Shown { party, opened: false }));
    let result =
        seat.screenshot.iter().fold(Window::new(title), Window::screenshot).show(Rc::<RefCell<Shown>>::clone(&host));
    // The window's library may keep its handle for ever, so the party is taken out rather than unwrapped.
    let Shown { party, opened } =
        host.replace(Shown { party: Party::new(crate::net::Game::new(title, |_| {})), opened: false });
    match result {
        Err(_) if !opened && seat.screenshot.is_none() => Ok((party, false)),
        result => result.map(|()| (party, true)),
    }
}

#[cfg(not(feature = "render"))]
pub(super) fn show(_title: &str, _seat: &SeatArgs, party: Party) -> Result<(Party, bool)> {
    Ok((party, false))
}
