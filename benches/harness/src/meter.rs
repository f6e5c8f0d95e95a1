//! The stopwatch that a contestant is handed.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::task;

/// Adds up the cost of one contestant's round. What happens outside its methods is free.
#[derive(Default)]
pub struct Meter {
    total: f64,
}

impl Meter {
    /// Adds the time that `work` takes.
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (nanoseconds, result) = timed(work);
        self.total += nanoseconds;
        result
    }

    /// Runs `pass` 31 times, or 7 in a huge world, and adds the median pass: for work too short to time once.
    pub fn repeat(&mut self, mut pass: impl FnMut()) {
        let passes = passes();
        let mut times: Vec<f64> = (0..passes).map(|_| timed(&mut pass).0).collect();
        times.sort_by(f64::total_cmp);
        self.total += times[passes / 2];
    }

    /// Runs `cycle` twice and counts only the second run, when buffers have grown.
    pub fn warmed<T>(&mut self, mut cycle: impl FnMut(&mut Self) -> T) -> T {
        cycle(&mut Self::default());
        cycle(self)
    }

    /// Adds the time that a [`BUDGET`](crate::BUDGET) allows.
    pub fn allow(&mut self, time: Duration) {
        self.total += time.as_nanos() as f64;
    }

    /// Adds bytes, for a workload that measures memory.
    pub fn add_bytes(&mut self, bytes: usize) {
        self.total += bytes as f64;
    }

    pub(crate) fn total(&self) -> f64 {
        self.total
    }
}

pub(crate) fn passes() -> usize {
    if task::count() > task::ENTITIES { 7 } else { 31 }
}

// Never inlined, so that a profiler can tell the measured work from the set-up.
#[inline(never)]
fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64() * 1e9, result)
}

/// Freeing one large block makes glibc keep freed memory up to twice that size. Otherwise a contestant
/// would pay for page faults or not depending on what the one before it happened to free.
pub(crate) fn keep_freed_memory() {
    drop(black_box(Vec::<u8>::with_capacity(31 << 20)));
}
