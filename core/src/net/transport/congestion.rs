//! Limits the reliable channel to what its link can carry, which renet does not do.
//!
//! The sign of congestion is a growing round trip. Loss is not one, since a wireless link loses packets at any rate.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::Duration;

/// How long renet waits before it resends a piece, by the channel's clock.
pub(super) const RESEND_AFTER: Duration = Duration::from_millis(200);

/// The longest real wait before a resend, so that a lost piece is sent several times before the connection times out.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// The window is the most that has been sent and is not yet acknowledged.
pub(super) const MAX_WINDOW_BYTES: usize = 64 << 10;
const FIRST_WINDOW_BYTES: usize = 8 << 10;
const MIN_WINDOW_BYTES: usize = 3 << 10;

/// So much of a round trip beyond the shortest is put down to jitter and frames, and not to a queue.
const JITTER: Duration = Duration::from_millis(40);

/// The window shrinks while a queue is longer than this, as snapshots and inputs wait in it too.
const LONGEST_QUEUE: Duration = Duration::from_millis(60);

/// The most unacknowledged packets whose round trip is being timed.
const MAX_TIMED: usize = 1024;

/// Measures the round trip and sizes the window. Renet's own round trip is of no use, since it also times
/// acknowledgements, which we answer late.
pub(super) struct Congestion {
    now: Duration,
    /// The sequence number of each packet with pieces, and when it left.
    sent: VecDeque<(u64, Duration)>,
    smoothed: Duration,
    shortest: Option<Duration>,
    window_bytes: usize,
    has_met_queue: bool,
}

impl Congestion {
    pub fn new() -> Self {
        Self {
            now: Duration::ZERO,
            sent: VecDeque::new(),
            smoothed: Duration::ZERO,
            shortest: None,
            window_bytes: FIRST_WINDOW_BYTES,
            has_met_queue: false,
        }
    }

    pub fn window_bytes(&self) -> usize {
        self.window_bytes
    }

    /// Lets `elapsed` pass, and returns how much that is by the channel's clock.
    ///
    /// Renet sends a piece again after a fixed time, and would fill a slow link with copies of what is still on its
    /// way. So while the round trip is longer than renet waits, its clock runs slow by as much.
    pub fn advance(&mut self, elapsed: Duration) -> Duration {
        self.now += elapsed;
        // A queue has grown further by the time that it is measured, so it gets a wide margin.
        let wait = (self.smoothed + (2 * self.queue()).clamp(self.smoothed / 4, self.smoothed)).min(LONGEST_WAIT);
        if wait <= RESEND_AFTER { elapsed } else { elapsed.mul_f64(RESEND_AFTER.div_duration_f64(wait)) }
    }

    fn queue(&self) -> Duration {
        self.smoothed.saturating_sub(self.shortest.unwrap_or_default() + JITTER)
    }

    pub fn note_sent(&mut self, sequence: u64) {
        if self.sent.len() < MAX_TIMED {
            self.sent.push_back((sequence, self.now));
        }
    }

    /// Takes the newest range of an acknowledgement, and the bytes that it has freed.
    pub fn note_acknowledged(&mut self, range: RangeInclusive<u64>, bytes: usize) {
        let passed = std::iter::from_fn(|| self.sent.pop_front_if(|(sequence, _)| *sequence <= *range.end()));
        if let Some((_, since)) = passed.last().filter(|(sequence, _)| range.contains(sequence)) {
            let sample = self.now - since;
            self.smoothed = if self.shortest.is_some() { (3 * self.smoothed + sample) / 4 } else { sample };
            self.shortest = Some(self.shortest.map_or(sample, |shortest| shortest.min(sample)));
        }
        self.has_met_queue |= self.queue() > LONGEST_QUEUE;
        if self.queue() <= LONGEST_QUEUE {
            // At first it doubles in each round trip. Near the link's rate it grows by no more than the wait allows for.
            let growth = if self.has_met_queue { bytes / 8 } else { bytes };
            self.window_bytes = MAX_WINDOW_BYTES.min(self.window_bytes + growth);
        } else if self.window_bytes > MIN_WINDOW_BYTES {
            self.window_bytes = MIN_WINDOW_BYTES.max(self.window_bytes.saturating_sub(bytes / 4));
        } else if bytes > 0 {
            // The smallest window cannot cause such a queue, so the route itself has become longer.
            self.shortest = self.shortest.map(|shortest| shortest + self.queue() / 4);
        }
    }
}
