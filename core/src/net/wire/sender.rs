//! Fills one client's snapshots: what it lacks and is due, as deltas against what it acknowledged.
//!
//! | bits | meaning |
//! |---|---|
//! | number, pace | of the snapshot, and of what is slow in it |
//! | gap, detail, age | for each record: how far on its slot is, its form, and how many snapshots old its base is |
//! | words, momentum, pose, extras | each against the base; the second and the last only if it is exact |
//! | 0, complete | the end, and whether all that the client predicts is now as of this tick |

use std::collections::VecDeque;

use super::ack::Ack;
use super::bits::BitWriter;
use super::changes::Change;
use super::history::{History, Standing, Summary};
use super::interest::{Interest, PLAYERS_PACE};
use super::motion::{Detail, Level};
use super::priority::{Candidate, Class, choose, shortlist};
use super::{KEPT_STATES, SNAPSHOT_BYTES, SNAPSHOT_INTERVAL};

/// Outlasts any round trip on which a game can be played.
const MAX_IN_FLIGHT: usize = 64;

/// Snapshots before something unchanged is sent again, if it is not brisk. Its acknowledgement usually comes first.
const RESEND_AFTER: u64 = 5;

const CLOSING_BITS: usize = 2;

/// What one client is known to have of one slot.
#[derive(Clone, Copy, Default)]
struct Known {
    version: u64,
    /// The snapshot that brought `version`; 0 if none did, and then it is no base for deltas.
    snapshot: u64,
    /// The latest snapshot that it was in.
    last_sent: u64,
    /// Since which snapshot it has been due, or 0.
    due_since: u64,
    /// How often it has been sent, in all and up to `snapshot`.
    sends: u32,
    sends_at_snapshot: u32,
    detail: Detail,
    /// What its latest record said, and the first snapshot since which every record has said that.
    news: (u64, Detail),
    news_since: u64,
}

/// One slot in a snapshot that awaits its acknowledgement.
struct Record {
    version: u64,
    slot: u32,
    sends: u32,
    detail: Detail,
}

#[derive(Default)]
pub(in crate::net) struct SnapshotSender {
    known: Vec<Known>,
    in_flight: VecDeque<(u64, Vec<Record>)>,
    spare: Vec<Vec<Record>>,
    acknowledged: Ack,
    candidates: Vec<Candidate>,
}

impl SnapshotSender {
    /// A sender to a client that has only the scene.
    pub fn new(history: &History) -> Self {
        let known = history.summaries.iter().enumerate().map(|(slot, summary)| {
            let came_and_went = slot >= history.scene.len() && history.current(slot).words.is_empty();
            let is_predicted = history.scene.get(slot) == Some(&Standing::Everybody);
            let detail = if is_predicted { Detail::EXACT } else { Detail::default() };
            Known { version: if came_and_went { summary.version } else { 0 }, detail, ..Known::default() }
        });
        Self { known: known.collect(), ..Self::default() }
    }

    /// In how many snapshots the slot has been.
    pub fn sends(&self, slot: usize) -> u64 {
        self.known.get(slot).map_or(0, |known| known.sends.into())
    }

    pub fn acknowledge(&mut self, ack: Ack) {
        if std::mem::replace(&mut self.acknowledged, ack) == ack {
            return;
        }
        // A client drops a snapshot that was overtaken, so none up to the newest will be acknowledged later.
        while let Some((number, mut records)) = self.in_flight.pop_front_if(|(number, _)| *number <= ack.newest) {
            for record in records.drain(..).filter(|_| ack.contains(number)) {
                let known = &mut self.known[record.slot as usize];
                (known.snapshot, known.version, known.detail) = (number, record.version, record.detail);
                known.sends_at_snapshot = record.sends;
            }
            self.spare.push(records);
        }
    }

    /// Appends the snapshot of `tick`, up to the byte budget, which includes what `out` already holds.
    pub fn write(&mut self, tick: u64, history: &History, interest: &Interest, out: &mut BitWriter) {
        let number = tick / SNAPSHOT_INTERVAL;
        out.unsigned(number);
        out.unsigned(interest.pace - PLAYERS_PACE);
        let predicted = |it: &&Candidate| it.is_at_least(Class::Predicted);
        let mut candidates = self.find_due(number, history, interest);
        let (wanted, start) = (candidates.iter().filter(predicted).count(), out.position());
        shortlist(&mut candidates);
        let room = (SNAPSHOT_BYTES * 8).saturating_sub(start + CLOSING_BITS);
        let mut draft =
            Draft { number, history, viewer: interest.viewer, known: &self.known, out, next: 0, ages: [0; 3] };
        candidates.iter_mut().for_each(|candidate| candidate.bits = draft.add(candidate) as u32);
        if draft.out.position() - start > room {
            choose(&mut candidates, room, number);
            draft.out.rewind(start);
            (draft.next, draft.ages) = (0, [0; 3]);
            candidates.retain(|candidate| draft.add_within(candidate, start + room));
        }
        out.unsigned(0);
        out.flag(candidates.iter().filter(predicted).count() == wanted);
        self.note_sent(number, history, &candidates);
        self.candidates = candidates;
    }

    /// In the order of their slots.
    fn find_due(&mut self, number: u64, history: &History, interest: &Interest) -> Vec<Candidate> {
        let mut due = std::mem::take(&mut self.candidates);
        due.clear();
        self.known.resize(history.summaries.len(), Known::default());
        let slots = history.summaries.iter().zip(&mut self.known).zip(&interest.levels).enumerate();
        for (slot, ((summary, known), &level)) in slots {
            if let Some(class) = known.class_if_due(number, summary, level, interest) {
                known.due_since = if known.due_since == 0 { number } else { known.due_since };
                let detail = Detail { level, is_whole: level == Level::Exact || !summary.has_moved };
                due.push(Candidate::new(class, known.due_since, slot, detail));
            }
        }
        due
    }

    fn note_sent(&mut self, number: u64, history: &History, sent: &[Candidate]) {
        if self.in_flight.len() == MAX_IN_FLIGHT {
            self.in_flight.pop_front();
        }
        let mut records = self.spare.pop().unwrap_or_default();
        records.extend(sent.iter().map(|candidate| {
            let (slot, detail) = (candidate.slot(), candidate.detail);
            let known = &mut self.known[slot];
            (known.last_sent, known.due_since, known.sends) = (number, 0, known.sends.wrapping_add(1));
            let summary = &history.summaries[slot];
            let news = (if detail.level == Level::Exact { summary.version } else { summary.plain_version }, detail);
            if std::mem::replace(&mut known.news, news) != news || known.news_since == 0 {
                known.news_since = number;
            }
            Record { version: history.summaries[slot].version, slot: slot as u32, sends: known.sends, detail }
        }));
        self.in_flight.push_back((number, records));
    }
}

impl Known {
    #[inline]
    fn class_if_due(&self, number: u64, summary: &Summary, level: Level, interest: &Interest) -> Option<Class> {
        let (is_unsure, has_exact) = (self.news_since > self.snapshot, self.detail.level == Level::Exact);
        if level == Level::Exact {
            let class = if summary.place.owner == Some(interest.viewer) { Class::Own } else { Class::Predicted };
            return (is_unsure || !has_exact || self.version != summary.version).then_some(class);
        } else if self.news.1.level == Level::Exact || has_exact {
            // Until a client acknowledges that it no longer predicts something, it may believe that to be at rest.
            return Some(Class::Predicted);
        } else if !(is_unsure || !self.detail.is_whole || self.version < summary.plain_version) {
            return None;
        }
        let (class, pace) = match level {
            Level::Brisk if summary.has_changed => (Class::Brisk, 1),
            Level::Brisk => (Class::Other, 2),
            _ if summary.place.is_steered => (Class::Player, PLAYERS_PACE),
            _ if summary.has_changed => (Class::Other, interest.pace),
            _ => (Class::Other, RESEND_AFTER),
        };
        (self.last_sent == 0 || number >= self.last_sent + pace).then_some(class)
    }
}

/// A snapshot that is being filled.
struct Draft<'a> {
    number: u64,
    history: &'a History,
    viewer: u64,
    known: &'a [Known],
    out: &'a mut BitWriter,
    /// The slot after the last record's, and by level the age of the last base.
    next: usize,
    ages: [u64; 3],
}

impl Draft<'_> {
    fn add_within(&mut self, candidate: &Candidate, end: usize) -> bool {
        let before = (self.out.position(), self.next, self.ages);
        self.add(candidate);
        let fits = self.out.position() <= end;
        if !fits {
            self.out.rewind(before.0);
            (self.next, self.ages) = (before.1, before.2);
        }
        fits
    }

    /// Returns how many bits it took.
    #[inline]
    fn add(&mut self, candidate: &Candidate) -> usize {
        let (start, ages, known) = (self.out.position(), self.ages, &self.known[candidate.slot()]);
        let client_keeps_base =
            known.snapshot > 0 && known.sends.wrapping_sub(known.sends_at_snapshot) < KEPT_STATES as u32;
        self.record(candidate, client_keeps_base);
        // A delta can be longer than the whole state, which always fits in an empty snapshot.
        if self.out.position() - start > super::MAX_STATE_BYTES * 8 {
            self.out.rewind(start);
            self.ages = ages;
            self.record(candidate, false);
        }
        self.next = candidate.slot() + 1;
        self.out.position() - start
    }

    #[inline]
    fn record(&mut self, candidate: &Candidate, with_base: bool) {
        let (slot, detail, out) = (candidate.slot(), candidate.detail, &mut *self.out);
        let known = &self.known[slot];
        let base = self.history.distance_to(slot, known.version).filter(|_| with_base).map(|back| (back, known.detail));
        let age = base.map_or(0, |_| self.number - known.snapshot);
        out.unsigned((slot + 1 - self.next) as u64);
        detail.write(out);
        out.near(std::mem::replace(&mut self.ages[detail.level as usize], age), age);
        // Far below 255, a base is too old for its age to change the guess that is made from it.
        let change = Change { slot: slot as u32, base, detail, age: age.try_into().unwrap_or(u8::MAX) };
        self.history.changes.borrow_mut().write(change, self.viewer, self.history, out);
    }
}
