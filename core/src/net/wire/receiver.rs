//! Takes snapshots in, and plays each entity's states back in time.

use std::collections::VecDeque;
use std::ops::Range;

use super::bits::BitReader;
use super::sender::Ack;
use super::{KEPT_STATES, MAX_SLOTS, MAX_STATE_WORDS, MAX_TICK, SNAPSHOT_INTERVAL, Word, delta};

/// The most words that a client holds for a server (256 MiB). Snapshots that would pass it are dropped.
const MAX_HELD_WORDS: usize = 1 << 25;

/// A blend takes at most this many ticks, however long the entity went unmentioned.
const LONGEST_BLEND: u64 = 30;

struct Sample {
    tick: u64,
    /// The last tick at which the sample before this one was known to hold.
    since: u64,
    words: Vec<Word>,
}

#[derive(Default)]
struct Track {
    samples: VecDeque<Sample>,
    /// How many of them playback has reached.
    played: usize,
    /// The tick of the newest sample that the server has used as a base. It never returns to an older one.
    base_tick: u64,
    /// Whether the slot is in `SnapshotReceiver::playing`.
    playing: bool,
}

/// A decoded record, held until the whole snapshot has proved sound.
struct Staged {
    slot: usize,
    base_tick: u64,
    words: Range<usize>,
}

/// What one slot looks like at the moment of playback.
pub(in crate::net) struct Shown<'a> {
    pub slot: usize,
    pub words: &'a [Word],
    /// Whether playback has only now reached `words`.
    pub fresh: bool,
    /// The state that it is moving to, and how far it has come, from 0 to 1.
    pub towards: Option<(&'a [Word], f32)>,
}

#[derive(Default)]
pub(in crate::net) struct SnapshotReceiver {
    tracks: Vec<Track>,
    /// The slots with samples that playback has not reached.
    playing: Vec<usize>,
    ack: Ack,
    /// The newest snapshot that left nothing out: whatever it did not mention was at rest.
    complete_tick: u64,
    staged: Vec<Staged>,
    staged_words: Vec<Word>,
    pool: Pool,
}

impl SnapshotReceiver {
    pub fn ack(&self) -> Ack {
        self.ack
    }

    /// Takes a whole snapshot and returns its tick, or takes none of it: it is damaged, or was overtaken.
    pub fn read(&mut self, from: &mut BitReader<'_>) -> Option<u64> {
        let number = from.at_most(MAX_TICK / SNAPSHOT_INTERVAL).filter(|&number| number > self.ack.newest)?;
        self.stage(number, from)?;
        let complete = from.flag()?;
        if self.pool.lent + self.staged_words.len() > MAX_HELD_WORDS {
            return None;
        }
        let tick = number * SNAPSHOT_INTERVAL;
        self.commit(tick);
        self.ack.add(number);
        if complete {
            self.complete_tick = tick;
        }
        Some(tick)
    }

    fn stage(&mut self, number: u64, from: &mut BitReader<'_>) -> Option<()> {
        self.staged.clear();
        self.staged_words.clear();
        let (mut slot, mut age) = (0, 0);
        while from.flag()? {
            slot = from.near(slot, MAX_SLOTS as u64 - 1)?;
            age = from.near(age, number)?;
            let (base_tick, base) = if age == 0 {
                (0, &[][..])
            } else {
                let tick = (number - age) * SNAPSHOT_INTERVAL;
                let sample = self.tracks.get(slot as usize)?.samples.iter().find(|sample| sample.tick == tick)?;
                (tick, &sample.words[..])
            };
            let start = self.staged_words.len();
            delta::read(from, base, MAX_STATE_WORDS, &mut self.staged_words)?;
            self.staged.push(Staged { slot: slot as usize, base_tick, words: start..self.staged_words.len() });
        }
        Some(())
    }

    fn commit(&mut self, tick: u64) {
        let at_rest_until = self.complete_tick.max(tick.saturating_sub(LONGEST_BLEND));
        for record in self.staged.drain(..) {
            if record.slot >= self.tracks.len() {
                self.tracks.resize_with(record.slot + 1, Track::default);
            }
            let track = &mut self.tracks[record.slot];
            track.base_tick = track.base_tick.max(record.base_tick);
            track.forget_old(&mut self.pool);
            let since = track.samples.back().map_or(0, |last| last.tick).max(at_rest_until);
            track.samples.push_back(Sample { tick, since, words: self.pool.lend(&self.staged_words[record.words]) });
            if !std::mem::replace(&mut track.playing, true) {
                self.playing.push(record.slot);
            }
        }
    }

    /// Shows every slot that is changing at `tick`, which never decreases from call to call.
    pub fn play(&mut self, tick: f64, mut show: impl FnMut(Shown<'_>)) {
        self.playing.retain(|&slot| {
            let track = &mut self.tracks[slot];
            let due = track.samples.range(track.played..).take_while(|sample| sample.tick as f64 <= tick).count();
            track.played += due;
            let next = track.samples.get(track.played);
            let towards = next.filter(|next| (next.since as f64) < tick).map(|next| {
                let progress = (tick - next.since as f64) / (next.tick - next.since) as f64;
                (&next.words[..], progress as f32)
            });
            if track.played > 0 && (due > 0 || towards.is_some()) {
                show(Shown { slot, words: &track.samples[track.played - 1].words, fresh: due > 0, towards });
            }
            track.playing = next.is_some();
            track.playing
        });
    }

    /// The state of `slot` that playback last reached.
    pub fn current(&self, slot: usize) -> Option<&[Word]> {
        let track = self.tracks.get(slot)?;
        Some(&track.samples[track.played.checked_sub(1)?].words)
    }
}

impl Track {
    /// Drops the samples that neither playback nor the server will need, and makes room for one more.
    fn forget_old(&mut self, pool: &mut Pool) {
        while let Some(oldest) = self.samples.front() {
            let needless = self.played > 1 && oldest.tick < self.base_tick;
            if !needless && self.samples.len() < KEPT_STATES {
                break;
            }
            if let Some(oldest) = self.samples.pop_front() {
                pool.take_back(oldest.words);
            }
            self.played = self.played.saturating_sub(1);
        }
    }
}

/// Recycles the samples' buffers, and knows how much they hold.
#[derive(Default)]
struct Pool {
    spare: Vec<Vec<Word>>,
    lent: usize,
}

impl Pool {
    /// What a sample costs beside its words, in words, so that empty ones are bounded too.
    const OVERHEAD: usize = size_of::<Sample>() / size_of::<Word>();
    const MAX_SPARE: usize = 1024;

    fn lend(&mut self, words: &[Word]) -> Vec<Word> {
        let mut buffer = self.spare.pop().unwrap_or_default();
        buffer.extend_from_slice(words);
        self.lent += buffer.capacity() + Self::OVERHEAD;
        buffer
    }

    fn take_back(&mut self, mut buffer: Vec<Word>) {
        self.lent -= buffer.capacity() + Self::OVERHEAD;
        if self.spare.len() < Self::MAX_SPARE {
            buffer.clear();
            self.spare.push(buffer);
        }
    }
}
