//! What goes into a snapshot when not all that is due fits.

use super::motion::Detail;
use super::{MAX_SLOTS, MAX_TICK};

/// The most slots of a backlog that are considered for one snapshot.
const MAX_CANDIDATES: usize = 320;

/// A record too large to share a snapshot with the urgent ones goes first once it has waited this many snapshots.
const PATIENCE: u64 = 6;

const SLOT_BITS: u32 = MAX_SLOTS.ilog2();
const CLASS_SHIFT: u32 = SLOT_BITS + MAX_TICK.ilog2();

/// The priority class of a slot, with the most urgent first.
#[derive(Clone, Copy)]
pub(super) enum Class {
    Own,
    /// The client predicts it, or has to stop.
    Predicted,
    Frequent,
    Player,
    /// Another slow entity in the fastest band.
    Near,
    Other,
}

/// A slot that is due.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// The sort key, lowest first. From the top bit down: the class, the snapshot since which it has been due, and the
    /// slot. A backlog is sorted several times for each client, and one number sorts fastest.
    urgency: u64,
    pub detail: Detail,
    /// Its band, if it is slow.
    pub band: u8,
    /// The length of its record.
    pub bits: u32,
}

impl Candidate {
    pub fn new(class: Class, due_since: u64, slot: usize, detail: Detail, band: u8) -> Self {
        Self { urgency: (class as u64) << CLASS_SHIFT | due_since << SLOT_BITS | slot as u64, detail, band, bits: 0 }
    }

    pub fn slot(&self) -> usize {
        self.urgency as usize % MAX_SLOTS
    }

    /// Whether it is as urgent as that class.
    pub fn is_at_least(&self, class: Class) -> bool {
        self.urgency >> CLASS_SHIFT <= class as u64
    }

    /// The urgency without the class: what has waited longest is least.
    fn turn(&self) -> u64 {
        self.urgency % (1 << CLASS_SHIFT)
    }
}

/// Keeps the most urgent, and always some of the least urgent class, so that nothing starves.
pub(super) fn shortlist(candidates: &mut Vec<Candidate>) {
    const URGENT: usize = MAX_CANDIDATES / 2;
    if candidates.len() > MAX_CANDIDATES {
        candidates.select_nth_unstable_by_key(URGENT, |it| it.urgency);
        candidates[URGENT..].select_nth_unstable_by_key(MAX_CANDIDATES - URGENT - 1, Candidate::turn);
        candidates.truncate(MAX_CANDIDATES);
        candidates.sort_unstable_by_key(Candidate::slot);
    }
}

/// Keeps what fits in `room`: the urgent in five sixths of it, and in the rest whatever has waited longest.
pub(super) fn choose(candidates: &mut Vec<Candidate>, room: usize, number: u64) {
    // Wider gaps between the slots that remain take a few bits more.
    const MARGIN: u32 = 3;
    let (room, mut chosen, mut used) = (room as u32, Vec::with_capacity(candidates.len()), 0);
    let mut take_up_to = |limit: u32, candidates: &mut Vec<Candidate>, wanted: &dyn Fn(&Candidate) -> bool| {
        let fits = |it: &mut Candidate| {
            let fits = (used + it.bits + MARGIN <= limit || used == 0) && wanted(it);
            used += if fits { it.bits + MARGIN } else { 0 };
            fits
        };
        chosen.extend(candidates.extract_if(.., fits));
    };
    let is_stuck = |it: &&Candidate| it.bits > room / 6 && (it.turn() >> SLOT_BITS) + PATIENCE <= number;
    if number.is_multiple_of(2)
        && let Some(stuck) = candidates.iter().filter(is_stuck).map(Candidate::turn).min()
    {
        take_up_to(room, candidates, &|it| it.turn() == stuck);
    }
    candidates.sort_unstable_by_key(|it| it.urgency);
    take_up_to(room * 5 / 6, candidates, &|it| it.is_at_least(Class::Player) && it.bits <= room * 5 / 6);
    take_up_to(room * 2 / 3, candidates, &|it| it.is_at_least(Class::Near) && it.bits <= room / 6);
    candidates.sort_unstable_by_key(Candidate::turn);
    take_up_to(room, candidates, &|_| true);
    chosen.sort_unstable_by_key(Candidate::slot);
    candidates.clone_from(&chosen);
}
