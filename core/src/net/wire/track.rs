//! One entity's states on a client, and their interpolation.

use std::collections::VecDeque;
use std::rc::Rc;

use super::motion::{Momentum, Pose, UpdateTier};
use super::pacing::FASTEST_PACE;
use super::{KEPT_STATES, SNAPSHOT_INTERVAL, Word};

/// How much slower or faster than the rest a track plays while its lag changes.
const FALLING_BEHIND: f64 = 0.3;
const CATCHING_UP: f64 = 0.1;

/// What a track lags beyond one band too many fades within about this many ticks. A near entity skips as much.
const FADING_TICKS: f64 = 60.0;

/// The most ticks that a track waits for a lost record. In the slow bands the server sends that again by then.
const LONGEST_COVER: u64 = 30;

/// A move is a teleport if it is longer than this, faster than this, and twice as fast as the one before.
const LEAST_JUMP_METRES: f32 = 3.0;
const LEAST_JUMP_METRES_A_TICK: f32 = 0.75;

/// By how many ticks more than the rest a client delays what is in every `pace`-th snapshot. That covers one loss.
pub(in crate::net) fn lag_at(pace: u64) -> f64 {
    let gap = (pace - 1) * SNAPSHOT_INTERVAL;
    (gap + gap.min(LONGEST_COVER)) as f64
}

#[derive(Clone, Default)]
pub(in crate::net) struct Sample {
    pub tick: u64,
    pub level: UpdateTier,
    /// The words are shared between samples that have the same. They are empty if the slot is.
    pub words: Rc<[Word]>,
    pub pose: Pose,
    pub momentum: Momentum,
    /// The extras in the exact tier, and otherwise only the entity's input.
    pub extras: Rc<[Word]>,
}

impl Sample {
    /// The most words that it keeps in memory.
    pub(super) fn weight(&self) -> usize {
        self.words.len() + self.extras.len() + size_of::<Entry>() / size_of::<Word>()
    }
}

struct Entry {
    sample: Sample,
    /// The time at which interpolation from the previous entry to this one begins.
    since: f64,
    /// The speed of that move, in metres a tick.
    speed: f32,
    is_jump: bool,
}

/// What one slot looks like at the time that is shown.
pub(in crate::net) struct Shown<'a> {
    pub sample: &'a Sample,
    /// Whether interpolation has only now reached `sample`.
    pub fresh: bool,
    /// The state that it is moving to, and how far it has come, from 0 to 1.
    pub towards: Option<(&'a Sample, f32)>,
    /// How many ticks the move to `towards` takes.
    pub ticks: f32,
    /// By how many ticks this slot is shown later than the rest.
    pub lag: f64,
}

#[derive(Default)]
pub(super) struct Track {
    entries: VecDeque<Entry>,
    /// How many of the entries interpolation has reached.
    played: usize,
    /// The tick of the newest sample that the server has used as a base. It never returns to an older one.
    base_tick: u64,
    /// By how many ticks this track is behind the rest, and by how many it should be.
    lag: f64,
    wanted_lag: f64,
    pub is_playing: bool,
}

impl Track {
    pub fn at(&self, tick: u64) -> Option<&Sample> {
        self.entries.iter().map(|entry| &entry.sample).find(|sample| sample.tick == tick)
    }

    fn current(&self) -> Option<&Sample> {
        Some(&self.entries[self.played.checked_sub(1)?].sample)
    }

    pub fn latest(&self) -> Option<&Sample> {
        Some(&self.entries.back()?.sample)
    }

    /// Adds a sample. `shown` is the time that interpolation has reached. Returns the weight of the samples that it has
    /// dropped.
    pub fn add(&mut self, sample: Sample, base_tick: u64, pace: u64, shown: f64) -> usize {
        self.base_tick = self.base_tick.max(base_tick);
        let dropped = self.forget_old();
        let last = self.entries.back();
        // What is new, or has not moved, has nothing to wait for.
        let is_prompt = last.is_none_or(|Entry { sample: last, .. }| {
            last.words.first() != sample.words.first() || !self.is_playing && last.pose == sample.pose
        });
        let pace = if is_prompt { pace.min(FASTEST_PACE) } else { pace };
        let (tick, interval) = (sample.tick as f64, (pace * SNAPSHOT_INTERVAL) as f64);
        self.wanted_lag = lag_at(pace);
        let has_come_near = pace <= FASTEST_PACE && self.lag > self.wanted_lag + FADING_TICKS;
        if has_come_near || pace > FASTEST_PACE && !self.is_playing {
            self.lag = self.wanted_lag;
        }
        let mut since = last.map_or(0.0, |last| last.sample.tick as f64);
        if !self.is_playing {
            if tick - since > 4.0 * interval + self.lag {
                // The entity has been at rest, so nobody sees its time jump.
                (self.lag, since) = (self.wanted_lag, tick - interval);
            }
            // After a stall it goes on from where it stands.
            since = since.max(shown - self.lag).min(tick - 1.0);
        }
        let metres = last.map_or(0.0, |last| last.sample.pose.metres_to(&sample.pose));
        let speed = metres / last.map_or(1.0, |last| (tick - last.sample.tick as f64).min(4.0 * interval) as f32);
        let least = last.map_or(0.0, |last| 2.0 * last.speed).max(LEAST_JUMP_METRES_A_TICK);
        let is_jump = metres > LEAST_JUMP_METRES
            && (speed > least || tick - since <= interval && metres / interval as f32 > least);
        self.entries.push_back(Entry { sample, since, speed, is_jump });
        dropped
    }

    /// Drops the samples that neither interpolation nor the server will need, and makes room for one more.
    fn forget_old(&mut self) -> usize {
        let mut dropped = 0;
        while let Some(oldest) = self.entries.front() {
            let needless = self.played > 1 && oldest.sample.tick < self.base_tick;
            if !needless && self.entries.len() < KEPT_STATES {
                break;
            }
            dropped += self.entries.pop_front().map_or(0, |oldest| oldest.sample.weight());
            self.played = self.played.saturating_sub(1);
        }
        dropped
    }

    pub fn play(&mut self, tick: f64, elapsed: f64) -> Option<Shown<'_>> {
        if elapsed.is_finite() {
            let catching_up = CATCHING_UP + (self.lag - self.wanted_lag - lag_at(FASTEST_PACE)).max(0.0) / FADING_TICKS;
            self.lag += (self.wanted_lag - self.lag).max(-catching_up * elapsed).min(FALLING_BEHIND * elapsed);
        }
        let time = tick - self.lag;
        let due = self.entries.range(self.played..).take_while(|entry| entry.sample.tick as f64 <= time).count();
        self.played += due;
        let next = self.entries.get(self.played);
        self.is_playing = next.is_some();
        let towards = next.filter(|next| next.since < time && !next.is_jump);
        let ticks = towards.map_or(1.0, |it| it.sample.tick as f64 - it.since);
        let towards = towards.map(|it| (&it.sample, ((time - it.since) / ticks) as f32));
        let sample = self.current().filter(|_| due > 0 || towards.is_some())?;
        Some(Shown { sample, fresh: due > 0, towards, ticks: ticks as f32, lag: self.lag })
    }
}
