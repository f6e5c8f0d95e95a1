//! Fills one client's snapshots: what it lacks, as deltas against what it acknowledged, longest waiting first.

use std::cmp::Reverse;

use super::bits::{BitReader, BitWriter};
use super::history::{History, Viewer};
use super::{KEPT_STATES, MAX_TICK, SNAPSHOT_BYTES, SNAPSHOT_INTERVAL, Word, delta};

/// How many snapshots before the newest an [`Ack`] speaks of.
const ACK_SPAN: u64 = u32::BITS as u64;

/// How much faster than the rest an entity gains priority if the client owns it, and if another player does.
const OWN_WEIGHT: u32 = 16;
const PLAYER_WEIGHT: u32 = 4;

/// What players own goes first, up to this many bytes, so that no backlog of other things holds them up.
const PLAYERS_SHARE: usize = SNAPSHOT_BYTES * 2 / 3;

/// A snapshot counts as full once this many entities have not fitted.
const MAX_MISFITS: usize = 4;

/// Which snapshots have arrived, by their numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::net) struct Ack {
    /// 0 before the first.
    pub(super) newest: u64,
    /// Bit `n` is set if snapshot `newest - 1 - n` is missing, so that a good link takes one bit.
    missing: u32,
}

impl Ack {
    pub(super) fn add(&mut self, number: u64) {
        let gap = number - self.newest;
        let known = self.newest > 0 && gap <= ACK_SPAN;
        self.missing = if known { (u64::from(self.missing) << gap | ((1 << (gap - 1)) - 1)) as u32 } else { u32::MAX };
        self.newest = number;
    }

    fn contains(self, number: u64) -> bool {
        match self.newest.checked_sub(number) {
            Some(0) => true,
            Some(age @ ..=ACK_SPAN) => self.missing >> (age - 1) & 1 == 0,
            _ => false,
        }
    }

    pub(super) fn write(self, out: &mut BitWriter) {
        out.unsigned(self.newest);
        out.unsigned(self.missing.into());
    }

    pub(super) fn read(from: &mut BitReader<'_>) -> Option<Self> {
        Some(Self { newest: from.at_most(MAX_TICK)?, missing: from.unsigned()?.try_into().ok()? })
    }
}

/// What one client is known to have of one slot.
#[derive(Clone, Copy, Default)]
struct Known {
    version: u64,
    /// The snapshot that brought `version`; 0 if none did, and then it is no base for deltas.
    snapshot: u64,
    /// How often the slot has been sent, in all and up to that snapshot.
    sends: u64,
    sends_at_snapshot: u64,
    /// Above 0 while it waits to be sent.
    priority: u32,
}

/// One slot in a snapshot that awaits its acknowledgement.
struct Record {
    slot: usize,
    version: u64,
    sends: u64,
}

#[derive(Default)]
struct InFlight {
    number: u64,
    records: Vec<Record>,
}

pub(in crate::net) struct SnapshotSender {
    viewer: Viewer,
    known: Vec<Known>,
    /// A ring, by snapshot number, that outlasts any round trip on which a game can be played.
    in_flight: [InFlight; 64],
    lacking: Vec<usize>,
    /// What had waited longest, if the players left no room for it in the last snapshot.
    blocked: Option<usize>,
}

impl SnapshotSender {
    /// A sender to a client that has only the scene.
    pub fn new(viewer: Viewer, history: &History) -> Self {
        let known = history.slots.iter().enumerate().map(|(index, slot)| {
            let came_and_went = index >= history.scene_slots && slot.current().words.is_empty();
            Known { version: if came_and_went { slot.version } else { 0 }, ..Known::default() }
        });
        let in_flight = std::array::from_fn(|_| InFlight::default());
        Self { viewer, known: known.collect(), in_flight, lacking: Vec::new(), blocked: None }
    }

    pub fn acknowledge(&mut self, ack: Ack) {
        for snapshot in self.in_flight.iter_mut().filter(|sent| !sent.records.is_empty() && ack.contains(sent.number)) {
            for record in snapshot.records.drain(..) {
                let known = &mut self.known[record.slot];
                if snapshot.number > known.snapshot {
                    known.snapshot = snapshot.number;
                    known.version = record.version;
                    known.sends_at_snapshot = record.sends;
                }
            }
        }
    }

    /// Appends the snapshot of `tick`, up to the byte budget, which includes what `out` already holds.
    pub fn write(&mut self, tick: u64, history: &History, out: &mut BitWriter) {
        let number = tick / SNAPSHOT_INTERVAL;
        out.unsigned(number);
        self.rank(history);
        let sent = &mut self.in_flight[(number % self.in_flight.len() as u64) as usize];
        sent.number = number;
        sent.records.clear();
        let mut draft = Draft { viewer: self.viewer, history, known: &mut self.known, sent, out, previous: (0, 0) };

        // Something too large to share a snapshot with the players gets every other one.
        let blocked = self.blocked.take().filter(|&slot| draft.add(slot));
        for &slot in self.lacking.iter().filter(|&&slot| history.slots[slot].current().owner.is_some()) {
            if draft.out.bytes().len() >= PLAYERS_SHARE {
                break;
            }
            draft.add(slot);
        }
        let before_the_rest = draft.sent.records.len();
        let mut misfits = 0;
        for &slot in &self.lacking {
            if draft.known[slot].priority == 0 || draft.add(slot) {
                continue;
            }
            if misfits == 0 && blocked.is_none() && draft.sent.records.len() == before_the_rest {
                self.blocked = Some(slot);
            }
            misfits += 1;
            if misfits == MAX_MISFITS {
                break;
            }
        }
        out.flag(false);
        let complete = misfits == 0;
        out.flag(complete);
    }

    /// Lists what the client lacks. Priority grows until a slot is sent, so each comes first in the end.
    fn rank(&mut self, history: &History) {
        self.known.resize(history.slots.len(), Known::default());
        self.lacking.clear();
        for (index, (slot, known)) in history.slots.iter().zip(&mut self.known).enumerate() {
            if known.version != slot.version {
                let weight = match slot.current().owner {
                    Some(owner) if owner == self.viewer => OWN_WEIGHT,
                    Some(_) => PLAYER_WEIGHT,
                    None => 1,
                };
                known.priority = known.priority.saturating_add(weight);
                self.lacking.push(index);
            } else {
                known.priority = 0;
            }
        }
        self.lacking.sort_unstable_by_key(|&index| (Reverse(self.known[index].priority), index));
    }
}

/// A snapshot that is being filled.
struct Draft<'a> {
    viewer: Viewer,
    history: &'a History,
    known: &'a mut [Known],
    sent: &'a mut InFlight,
    out: &'a mut BitWriter,
    /// The last record's slot, and the age of its base.
    previous: (u64, u64),
}

impl Draft<'_> {
    /// Adds the slot if it still waits and fits, and says whether it did.
    fn add(&mut self, index: usize) -> bool {
        let (slot, known) = (&self.history.slots[index], self.known[index]);
        let words = slot.current().seen_by(self.viewer);
        let client_keeps_base = known.snapshot > 0 && known.sends - known.sends_at_snapshot < KEPT_STATES as u64;
        let base = slot.at(known.version).filter(|_| client_keeps_base);
        let delta = base.map(|base| (self.sent.number - known.snapshot, base.seen_by(self.viewer)));
        // A delta can be longer than the whole state, which always fits in an empty snapshot.
        let mut forms = delta.into_iter().chain([(0, &[][..])]);
        if known.priority == 0 || !forms.any(|(age, base)| self.try_record(index as u64, age, base, words)) {
            return false;
        }
        self.known[index] = Known { priority: 0, sends: known.sends + 1, ..known };
        self.sent.records.push(Record { slot: index, version: slot.version, sends: known.sends + 1 });
        true
    }

    /// `age` is how many snapshots ago `base` was sent, or 0 for none.
    fn try_record(&mut self, slot: u64, age: u64, base: &[Word], words: &[Word]) -> bool {
        const CLOSING_BITS: usize = 2;
        let start = self.out.position();
        self.out.flag(true);
        self.out.near(self.previous.0, slot);
        self.out.near(self.previous.1, age);
        delta::write(self.out, base, words);
        let fits = self.out.position() + CLOSING_BITS <= SNAPSHOT_BYTES * 8;
        if fits {
            self.previous = (slot, age);
        } else {
            self.out.rewind(start);
        }
        fits
    }
}
