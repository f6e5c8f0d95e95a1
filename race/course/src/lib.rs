//! What all contestants share: the link, the scenes, the scripts and the measurements.

pub mod link;
pub mod physics;
pub mod swarm;

use std::time::Duration;

pub use cpu_time::ThreadTime;
pub use glam::Vec3;
use rand_core::Rng;
use rand_pcg::Pcg64Mcg;

/// Ticks in a second.
pub const SECOND: u32 = 60;
pub const TICK: Duration = Duration::from_nanos(16_666_667);

/// Ticks between two of the server's updates, at the full rate of 20 a second.
pub const SEND_INTERVAL: u32 = 3;

/// From 0 up to, but not including, 1.
fn fraction(random: &mut Pcg64Mcg) -> f64 {
    f64::from(random.next_u32()) / (f64::from(u32::MAX) + 1.0)
}

/// From -1 up to, but not including, 1.
fn signed_fraction(random: &mut Pcg64Mcg) -> f64 {
    2.0 * fraction(random) - 1.0
}
