//! Waiting, and the count of ticks that every timed behaviour keeps.

use graftwork_macros::behaviour;

use super::Status;
use crate::ecs::Context;

/// How many ticks of `dt` cover `seconds`: at least one.
#[inline]
pub(crate) fn ticks_in(seconds: f32, dt: f32) -> u32 {
    // Neither 0.1 nor 1/60 is exact in binary, and their quotient must still be 6, not 7.
    const SLACK: f64 = 1.0 - 1e-6;
    ((f64::from(seconds) / f64::from(dt) * SLACK).ceil() as u32).max(1)
}

/// Does nothing for a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wait {
    pub(crate) seconds: f32,
    pub(crate) elapsed_ticks: u32,
}

#[behaviour]
impl Wait {
    /// Waits for `seconds`, rounded up to whole ticks.
    pub const fn seconds(seconds: f32) -> Self {
        Self { seconds, elapsed_ticks: 0 }
    }

    fn update(&mut self, cx: &Context<'_>) -> Status {
        self.elapsed_ticks = self.elapsed_ticks.saturating_add(1);
        Status::done_if(self.elapsed_ticks >= ticks_in(self.seconds, cx.dt()))
    }
}
