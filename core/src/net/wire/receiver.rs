//! Takes snapshots in, and keeps each entity's recent states.

use std::rc::Rc;

use super::ack::Ack;
use super::bits::BitReader;
use super::interest::{PLAYERS_PACE, SLOWEST_PACE};
use super::motion::{Detail, Level, Momentum, Pose};
use super::track::{Sample, Shown, Track};
use super::{MAX_SLOTS, MAX_STATE_WORDS, MAX_TICK, SNAPSHOT_INTERVAL, Word, delta};

/// The most words that a client holds for a server (256 MiB). Snapshots that would pass it are dropped.
const MAX_HELD_WORDS: usize = 1 << 25;

/// A decoded record, held until the whole snapshot has proved sound.
struct Staged {
    slot: usize,
    base_tick: u64,
    sample: Sample,
}

/// What the bits of the latest snapshot went on.
#[derive(Default)]
pub(in crate::net) struct Spending {
    pub motion: usize,
    pub extras: usize,
    /// Slot, index among its words, and bits.
    pub words: Vec<(usize, usize, usize)>,
}

#[derive(Default)]
pub(in crate::net) struct SnapshotReceiver {
    tracks: Vec<Track>,
    /// The slots with samples that playback has not reached.
    playing: Vec<usize>,
    /// The slots that have had a record since this was last emptied; some twice.
    pub arrivals: Vec<usize>,
    pub spending: Spending,
    ack: Ack,
    /// Whether the latest snapshot brought all that is predicted up to its tick.
    is_complete: bool,
    /// The moment that playback has reached.
    shown: f64,
    staged: Vec<Staged>,
    words: Vec<Word>,
    held: usize,
}

impl SnapshotReceiver {
    pub fn ack(&self) -> Ack {
        self.ack
    }

    /// The tick of the latest snapshot; 0 before the first.
    pub fn tick(&self) -> u64 {
        self.ack.newest * SNAPSHOT_INTERVAL
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Takes a whole snapshot and returns its tick, or takes none of it: it is damaged, or was overtaken.
    pub fn read(&mut self, from: &mut BitReader<'_>) -> Option<u64> {
        let number = self.read_number(from)?;
        let pace = PLAYERS_PACE + from.at_most(SLOWEST_PACE - PLAYERS_PACE)?;
        self.stage(number, from)?;
        let is_complete = from.flag()?;
        if self.held + self.staged.iter().map(|staged| staged.sample.weight()).sum::<usize>() > MAX_HELD_WORDS {
            return None;
        }
        for Staged { slot, base_tick, sample } in self.staged.drain(..) {
            self.tracks.resize_with(self.tracks.len().max(slot + 1), Track::default);
            self.held += sample.weight();
            self.held -= self.tracks[slot].add(sample, base_tick, pace, self.shown);
            if !std::mem::replace(&mut self.tracks[slot].is_playing, true) {
                self.playing.push(slot);
            }
            self.arrivals.push(slot);
        }
        if self.arrivals.len() > 2 * self.tracks.len() {
            self.arrivals.sort_unstable();
            self.arrivals.dedup();
        }
        self.ack.add(number);
        self.is_complete = is_complete;
        Some(self.tick())
    }

    /// Acknowledges a snapshot unread. Later ones build on it, so none can be read after that.
    pub fn skip(&mut self, from: &mut BitReader<'_>) -> Option<()> {
        self.read_number(from).map(|number| self.ack.add(number))
    }

    fn read_number(&self, from: &mut BitReader<'_>) -> Option<u64> {
        from.at_most(MAX_TICK / SNAPSHOT_INTERVAL).filter(|&number| number > self.ack.newest)
    }

    fn stage(&mut self, number: u64, from: &mut BitReader<'_>) -> Option<()> {
        self.staged.clear();
        self.spending.words.clear();
        (self.spending.motion, self.spending.extras) = (0, 0);
        let (mut next, mut ages) = (0, [0; 3]);
        while let gap @ 1.. = from.at_most(MAX_SLOTS as u64)? as usize {
            let slot = Some(next + gap - 1).filter(|&slot| slot < MAX_SLOTS)?;
            let detail = Detail::read(from)?;
            let age = from.near(ages[detail.level as usize], number)?;
            (next, ages[detail.level as usize]) = (slot + 1, age);
            let staged = self.read_record(from, slot, detail, [number, age])?;
            self.staged.push(staged);
        }
        Some(())
    }

    fn read_record(
        &mut self,
        from: &mut BitReader<'_>,
        slot: usize,
        detail: Detail,
        [number, age]: [u64; 2],
    ) -> Option<Staged> {
        let Self { tracks, words: buffer, spending, .. } = self;
        let base_tick = if age == 0 { 0 } else { (number - age) * SNAPSHOT_INTERVAL };
        let base = if age == 0 { None } else { Some(tracks.get(slot)?.at(base_tick)?) };
        let mut read_list =
            |from: &mut BitReader<'_>, base: Option<&Rc<[Word]>>, cost: &mut dyn FnMut(usize, usize)| {
                if !from.flag()? {
                    return Some(base.cloned().unwrap_or_default());
                }
                buffer.clear();
                buffer.extend_from_slice(base.map_or(&[], |base| base));
                delta::apply(from, buffer, MAX_STATE_WORDS, cost).map(|()| Rc::from(&buffer[..]))
            };
        let words =
            read_list(from, base.map(|it| &it.words), &mut |index, bits| spending.words.push((slot, index, bits)))?;
        let (start, base_pose) = (from.position(), base.map_or_else(Pose::default, |base| base.pose));
        let mut sample = Sample { tick: number * SNAPSHOT_INTERVAL, level: detail.level, words, ..Sample::default() };
        if detail.level == Level::Exact {
            // What is not exact has no momentum and no extras.
            let momentum = base.map_or_else(Momentum::default, |base| base.momentum);
            sample.momentum = Momentum::read(from, &momentum)?;
            sample.pose = Pose::read(from, &base_pose.carried([&momentum, &sample.momentum], age), detail)?;
            spending.motion += from.position() - start;
            sample.extras = read_list(from, base.map(|it| &it.extras), &mut |_, bits| spending.extras += bits)?;
        } else {
            sample.pose = Pose::read(from, &base_pose, detail)?;
            spending.motion += from.position() - start;
        }
        Some(Staged { slot, base_tick, sample })
    }

    /// Shows every slot that is changing at `tick`, which never decreases from call to call.
    pub fn play(&mut self, tick: f64, mut show: impl FnMut(usize, Shown<'_>)) {
        let elapsed = tick - std::mem::replace(&mut self.shown, tick);
        self.playing.retain(|&slot| {
            let track = &mut self.tracks[slot];
            track.play(tick, elapsed).into_iter().for_each(|shown| show(slot, shown));
            track.is_playing
        });
    }

    pub fn latest(&self, slot: usize) -> Option<&Sample> {
        self.tracks.get(slot)?.latest()
    }
}
