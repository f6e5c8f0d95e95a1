//! The graphics driver: whether it has a card, and how much time it takes.

use std::cell::Cell;
use std::env;
use std::sync::LazyLock;
use std::time::Duration;

use crate::platform::ThreadTime;

thread_local! {
    /// The time spent in [`in_driver`] during this frame; `None` unless frames are measured.
    pub(crate) static DRIVER: Cell<Option<Duration>> = const { Cell::new(None) };
}

/// Runs a call that reaches OpenGL. With no graphics card, that is where the picture is computed.
pub(crate) fn in_driver<T>(call: impl FnOnce() -> T) -> T {
    let Some(so_far) = DRIVER.get() else { return call() };
    let start = ThreadTime::now();
    let outcome = call();
    DRIVER.set(Some(so_far + start.elapsed()));
    outcome
}

/// Guesses, since the window's settings must be chosen before OpenGL can be asked. `GRAFTWORK_QUALITY` overrides it.
pub(crate) fn has_graphics_card() -> bool {
    static GUESS: LazyLock<bool> = LazyLock::new(|| match env::var("GRAFTWORK_QUALITY").as_deref() {
        Ok("high") => true,
        Ok("low") => false,
        #[cfg(browser)]
        _ => crate::platform::page::is("accelerated"),
        #[cfg(not(browser))]
        _ => !cfg!(target_os = "linux") || std::path::Path::new("/dev/dri").exists(),
    });
    *GUESS
}
