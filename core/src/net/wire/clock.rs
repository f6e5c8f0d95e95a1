//! A client's two clocks: inputs run just ahead of the server, and interpolation just behind the snapshots.
//!
//! All times are in ticks. `now` is the client's own steady time, which is never steered.

use std::collections::VecDeque;

use super::SNAPSHOT_INTERVAL;
use super::inputs::Timestamp;

/// A clock that is further than this from where it should be jumps there.
const JUMP: f64 = 30.0;

/// The second worst of a noisy delay's recent values, which allows for a link's usual jitter but not for one outlier.
#[derive(Default)]
struct Peak {
    recent: VecDeque<f64>,
    value: Option<f64>,
}

impl Peak {
    /// About six seconds of snapshots.
    const WINDOW: usize = 128;
    /// The most by which the peak exceeds the latest value, so that an outage does not add its length to the delay
    /// afterwards.
    const MAX_EXCESS: f64 = 10.0;

    fn observe(&mut self, sample: f64) {
        self.recent.truncate(Self::WINDOW - 1);
        self.recent.push_front(sample);
        let two_worst = |(worst, second): (f64, f64), &next: &f64| (worst.max(next), second.max(worst.min(next)));
        let (_, second) = self.recent.iter().fold((f64::MIN, f64::MIN), two_worst);
        self.value = Some(if self.recent.len() == 1 { sample } else { second.min(sample + Self::MAX_EXCESS) });
    }
}

/// Moves `position` on by about `elapsed`: up to a tenth more or less, to approach `target`.
fn steer(position: f64, elapsed: f64, target: f64) -> f64 {
    const DEAD_ZONE: f64 = 0.25;
    let error = target - (position + elapsed);
    let rate = if error.abs() < DEAD_ZONE { 0.0 } else { (error * 0.05).clamp(-0.1, 0.1) };
    position + elapsed * (1.0 + rate)
}

/// Says which tick the client should be giving input for.
///
/// The server echoes when a packet was sent and when it arrived. That does not depend on how the clock was steered
/// meanwhile, so a long round trip cannot make it overshoot.
#[derive(Default)]
pub(in crate::net) struct InputClock {
    offset: Peak,
    position: Option<f64>,
    tick: u64,
    /// The usual length of a frame, and so the time from one packet to the next.
    frame: f64,
}

impl InputClock {
    /// An input still arrives in time if this many packets in a row are lost.
    const MARGIN: f64 = 2.0;
    /// A longer frame is a hitch, for which it is not worth being early all the time.
    const LONGEST_FRAME: f64 = 4.0;
    const STAMPS_A_TICK: f64 = 16.0;

    pub fn stamp(now: f64) -> Timestamp {
        (now * Self::STAMPS_A_TICK) as u64 as Timestamp
    }

    /// Notes that a packet with this `stamp` arrived just in time for `tick`. Returns how long ago it was sent.
    pub fn observe(&mut self, now: f64, (stamp, tick): (Timestamp, u64)) -> f64 {
        let age = f64::from(Self::stamp(now).wrapping_sub(stamp)) / Self::STAMPS_A_TICK;
        self.offset.observe(tick as f64 - (now - age));
        age
    }

    /// How far the clock is from the last tick that was due to the next, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.position.map_or(0.0, |position| (position - self.tick as f64).clamp(0.0, 1.0) as f32)
    }

    /// The ticks that have become due. There are none until the server has been heard.
    pub fn advance(&mut self, now: f64, elapsed: f64) -> std::ops::Range<u64> {
        let Some(offset) = self.offset.value else { return 0..0 };
        self.frame += (elapsed.min(Self::LONGEST_FRAME) - self.frame) * 0.05;
        // The half keeps a client that ticks in step with the server away from the edge between two ticks.
        let target = now + offset + Self::MARGIN * self.frame.max(1.0) + 0.5;
        let position = match self.position {
            Some(position) if (target - position - elapsed).abs() <= JUMP => steer(position, elapsed, target),
            _ => {
                self.tick = (target as u64).saturating_sub(1);
                target
            }
        };
        self.position = Some(position);
        let first = self.tick + 1;
        self.tick = self.tick.max(position as u64);
        first..self.tick + 1
    }
}

/// Says which time in the server's past is shown: as recent as the link allows without running out of snapshots.
#[derive(Default)]
pub(in crate::net) struct PlaybackClock {
    delay: Peak,
    newest: Option<f64>,
    position: f64,
}

impl PlaybackClock {
    const MARGIN: f64 = 1.0;

    /// Notes that the snapshot of `tick` has arrived. Until now, interpolation could only reach the one before.
    pub fn observe(&mut self, now: f64, tick: u64) {
        let before = self.newest.replace(tick as f64).unwrap_or_else(|| {
            self.position = tick.saturating_sub(SNAPSHOT_INTERVAL) as f64;
            self.position
        });
        self.delay.observe(now - before);
    }

    /// Returns the time to show. It never goes back, and never passes the newest snapshot.
    pub fn advance(&mut self, now: f64, elapsed: f64) -> Option<f64> {
        let target = now - self.delay.value? - Self::MARGIN;
        let next = if target - self.position > JUMP { target } else { steer(self.position, elapsed, target) };
        self.position = next.min(self.newest?);
        Some(self.position)
    }
}
