//! All that the simulation asks of the system, be that an operating system or a browser's page.

#[cfg(browser)]
mod browser;
#[cfg(not(browser))]
mod native;

use std::io::{self, Read};

#[cfg(browser)]
pub use browser::*;
#[cfg(not(browser))]
pub use native::*;

/// Measures wall time, for tools. Nothing in a game may depend on it.
#[derive(Clone, Copy)]
pub struct Timer(Instant);

impl Timer {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn elapsed(self) -> std::time::Duration {
        self.0.elapsed()
    }
}

/// How many threads can work at once.
pub fn thread_count() -> usize {
    rayon_core::current_num_threads()
}

/// Runs `work` `count` times, side by side where threads are free.
pub fn on_threads(count: usize, work: &(dyn Fn() + Sync)) {
    if count <= 1 {
        work();
    } else {
        rayon_core::join(|| on_threads(count / 2, work), || on_threads(count - count / 2, work));
    }
}

/// Reads `source` into `bytes`, which must be empty. `None` if it has more than `limit` bytes.
#[cfg_attr(browser, allow(dead_code, reason = "only keys are read so"))]
pub fn read_at_most(source: impl Read, limit: usize, mut bytes: Vec<u8>) -> io::Result<Option<Vec<u8>>> {
    Ok((source.take(limit as u64 + 1).read_to_end(&mut bytes)? <= limit).then_some(bytes))
}
