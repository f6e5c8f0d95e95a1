//! Takes snapshots in, and keeps each entity's recent states.

use std::rc::Rc;

use super::ack::Ack;
use super::bits::BitReader;
use super::motion::{Detail, Momentum, Pose, SERIES, UpdateTier};
use super::pacing::{LAST_BAND, pace_of};
use super::track::{Sample, Shown, Track};
use super::{MAX_SLOTS, MAX_TICK, SNAPSHOT_INTERVAL, Word, backlog, list};

/// The most words that a client holds for a server (256 MiB). Snapshots that would pass it are dropped.
const MAX_HELD_WORDS: usize = 1 << 25;

/// A decoded record, held until the whole snapshot has proved sound.
struct Staged {
    slot: usize,
    base_tick: u64,
    /// How many snapshots pass from one record of the slot to the next.
    pace: u64,
    sample: Sample,
}

/// What the bits of the latest snapshot were spent on.
#[derive(Default)]
pub(in crate::net) struct BitUsage {
    pub motion: usize,
    pub extras: usize,
    /// Slot, index among its words, and bits.
    pub words: Vec<(usize, usize, usize)>,
}

#[derive(Default)]
pub(in crate::net) struct SnapshotReceiver {
    tracks: Vec<Track>,
    /// The slots with samples that interpolation has not reached.
    playing: Vec<usize>,
    /// The slots that have had a record since this was last emptied; some twice.
    pub arrivals: Vec<usize>,
    pub bit_usage: BitUsage,
    ack: Ack,
    /// Whether the latest snapshot brought all that is predicted up to its tick.
    is_complete: bool,
    /// The time that interpolation has reached.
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
        self.stage(number, from)?;
        let is_complete = from.flag()?;
        if self.held + self.staged.iter().map(|staged| staged.sample.weight()).sum::<usize>() > MAX_HELD_WORDS {
            return None;
        }
        let mut staged = std::mem::take(&mut self.staged);
        self.arrivals.extend(staged.iter().map(|staged| staged.slot));
        staged.drain(..).for_each(|staged| self.add(staged));
        self.staged = staged;
        if self.arrivals.len() > 2 * self.tracks.len() {
            self.arrivals.sort_unstable();
            self.arrivals.dedup();
        }
        self.ack.add(number);
        self.is_complete = is_complete;
        Some(self.tick())
    }

    /// Takes a whole message of the [`backlog`], or none of it: it is damaged, or more than a client holds.
    pub fn read_backlog(&mut self, message: &[u8]) -> Option<()> {
        for (slot, sample) in backlog::read(message, MAX_HELD_WORDS.saturating_sub(self.held))? {
            // A later snapshot may have overtaken it.
            if self.latest(slot).is_none_or(|latest| latest.tick < sample.tick) {
                self.add(Staged { slot, base_tick: 0, pace: 1, sample });
            }
        }
        Some(())
    }

    fn add(&mut self, Staged { slot, base_tick, pace, sample }: Staged) {
        let track = crate::ecs::at_or_default(&mut self.tracks, slot);
        self.held += sample.weight();
        self.held -= track.add(sample, base_tick, pace, self.shown);
        if !std::mem::replace(&mut track.is_playing, true) {
            self.playing.push(slot);
        }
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
        self.bit_usage.words.clear();
        (self.bit_usage.motion, self.bit_usage.extras) = (0, 0);
        let (mut next, mut ages) = (0, [0; SERIES]);
        while let gap @ 1.. = from.at_most(MAX_SLOTS as u64)? as usize {
            let slot = Some(next + gap - 1).filter(|&slot| slot < MAX_SLOTS)?;
            let detail = Detail::read(from)?;
            let band =
                if detail.level == UpdateTier::Slow { Some(from.at_most(LAST_BAND.into())? as u8) } else { None };
            let age = &mut ages[detail.series(band.unwrap_or(0))];
            (next, *age) = (slot + 1, from.near(*age, number)?);
            let staged = self.read_record(from, slot, detail, [number, *age])?;
            self.staged.push(Staged { pace: band.map_or(1, pace_of), ..staged });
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
        let Self { tracks, words: buffer, bit_usage, .. } = self;
        let base_tick = if age == 0 { 0 } else { (number - age) * SNAPSHOT_INTERVAL };
        let base = if age == 0 { None } else { Some(tracks.get(slot)?.at(base_tick)?) };
        let mut read_list =
            |from: &mut BitReader<'_>, base: Option<&Rc<[Word]>>, cost: &mut dyn FnMut(usize, usize)| {
                if !from.flag()? {
                    return Some(base.cloned().unwrap_or_default());
                }
                list::read(from, base.map_or(&[], |base| base), buffer, cost).map(|()| Rc::from(&buffer[..]))
            };
        let words =
            read_list(from, base.map(|it| &it.words), &mut |index, bits| bit_usage.words.push((slot, index, bits)))?;
        let base = base.filter(|_| !detail.outlives(age));
        let (start, base_pose) = (from.position(), base.map_or_else(Pose::default, |base| base.pose));
        let mut sample = Sample { tick: number * SNAPSHOT_INTERVAL, level: detail.level, words, ..Sample::default() };
        if detail.level == UpdateTier::Exact {
            // What is not exact has no momentum.
            let momentum = base.map_or_else(Momentum::default, |base| base.momentum);
            sample.momentum = Momentum::read(from, &momentum)?;
            sample.pose = Pose::read(from, &base_pose.carried([&momentum, &sample.momentum], age), detail)?;
            bit_usage.motion += from.position() - start;
        } else {
            sample.pose = Pose::read(from, &base_pose, detail)?;
            bit_usage.motion += from.position() - start;
        }
        let alike = base.filter(|base| (base.level == UpdateTier::Exact) == (detail.level == UpdateTier::Exact));
        sample.extras = read_list(from, alike.map(|it| &it.extras), &mut |_, bits| bit_usage.extras += bits)?;
        Some(Staged { slot, base_tick, pace: 1, sample })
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
