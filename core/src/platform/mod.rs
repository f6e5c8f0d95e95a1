//! All that the simulation asks of the operating system. A port replaces this module and leaves its callers alone.

pub mod files;

use std::time::{Duration, Instant};

/// Measures wall time, for tools. Nothing in a game may depend on it.
#[derive(Clone, Copy)]
pub struct Timer(Instant);

impl Timer {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn elapsed(self) -> Duration {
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

/// Cryptographically secure random bytes, for keys and secrets.
#[cfg(feature = "net")]
pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system gives random numbers");
    bytes
}
