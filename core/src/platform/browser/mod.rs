//! A browser's page. There the standard library's clocks, sleep and files compile, and fail when they are used.

#![allow(dead_code, reason = "what is used depends on the features")]

pub mod files;
pub mod page;

use std::ops::{Add, AddAssign, Sub};
use std::time::Duration;

/// As much of the standard library's as the launcher and the window use.
#[derive(Clone, Copy)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Self {
        Self(Duration::from_secs_f64(page::graftwork_now() / 1000.0))
    }

    pub fn elapsed(&self) -> Duration {
        Self::now() - *self
    }

    pub fn checked_duration_since(&self, earlier: Self) -> Option<Duration> {
        self.0.checked_sub(earlier.0)
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, time: Duration) -> Self {
        Self(self.0 + time)
    }
}

impl AddAssign<Duration> for Instant {
    fn add_assign(&mut self, time: Duration) {
        self.0 += time;
    }
}

/// A page is not told its processor time.
#[cfg(feature = "render")]
pub use Instant as ThreadTime;

/// A page must not block. It waits by returning to the browser, which calls for the next frame.
pub fn sleep(_: Duration) {}

pub fn random_bytes<const N: usize>() -> [u8; N] {
    page::ask("random", [0; N]).and_then(|bytes| bytes.try_into().ok()).expect("the browser gives random numbers")
}

/// Writes a line to the browser's console.
pub fn log(line: impl std::fmt::Display) {
    page::ask("log", line.to_string());
}
