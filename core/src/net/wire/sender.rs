//! Fills one client's snapshots: what it lacks and is due, as deltas against what it acknowledged.
//!
//! | bits | meaning |
//! |---|---|
//! | number | of the snapshot |
//! | gap, detail, band, age | for each record: how far on its slot is, its form, its band if it is slow, and how many snapshots old its base is |
//! | words, momentum, pose, extras | each against the base; the second only if it is exact, and else the last is the input |
//! | 0, complete | the end, and whether all that the client predicts is now as of this tick |

use std::collections::VecDeque;

use super::ack::Ack;
use super::bits::BitWriter;
use super::changes::{BodyKey, encode_empty};
use super::history::{History, PredictionTarget, Summary};
use super::interest::Interest;
use super::motion::{Detail, SERIES, UpdateTier};
use super::pacing::{FASTEST_PACE, Spot};
use super::priority::{Candidate, Class, choose, shortlist};
use super::{KEPT_STATES, SNAPSHOT_BYTES, SNAPSHOT_INTERVAL, backlog};

/// Outlasts any round trip on which a game can be played.
const MAX_IN_FLIGHT: usize = 64;

/// How many snapshots pass before an unchanged slow entity is sent again. Its acknowledgement usually comes first.
const RESEND_AFTER: u64 = 5;

/// Within this many metres, a frequent entity at rest is sent again without that wait, as a loss would show.
const QUICK_RESEND_METRES: f32 = 16.0;

/// From this band on, a lost record is sent again, as the next turn is too long in coming.
const FIRST_RESENT_BAND: u8 = 2;

/// If more resting entities than this are due after a snapshot, they go by the reliable channel.
const LEAST_BACKLOG: usize = 64;

/// What so many more snapshots can carry waits for them, as their deltas are smaller than the backlog's whole states.
const SNAPSHOTS_WORTH_A_WAIT: usize = 4;

/// More records than this do not fit in one message of the backlog.
const MOST_IN_A_MESSAGE: usize = 2000;

/// How many turns are sifted at once.
const SIFTED: usize = 256;

const CLOSING_BITS: usize = 2;

/// What one client is known to have of one slot. It fills one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct ClientSlot {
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
    /// The version and detail of its latest record, and the first snapshot since which every record has had those.
    news_version: u64,
    news_detail: Detail,
    news_since: u64,
    /// Whether its latest record, or else the scene, has an entity.
    is_filled: bool,
    is_pending: bool,
}

/// One slot in a snapshot that awaits its acknowledgement.
struct SentRecord {
    version: u64,
    slot: u32,
    sends: u32,
    detail: Detail,
    band: u8,
}

#[derive(Default)]
pub(in crate::net) struct SnapshotSender {
    known: Vec<ClientSlot>,
    /// The slots to look at for the next snapshot. The client has any other as it is, or its turn will come.
    pending: Vec<usize>,
    /// The history's count of rounds at the last snapshot.
    round: Option<u64>,
    /// How many due slots that snapshot left to the backlog.
    left_out: usize,
    in_flight: VecDeque<(u64, Vec<SentRecord>)>,
    spare: Vec<Vec<SentRecord>>,
    acknowledged: Ack,
    candidates: Vec<Candidate>,
}

impl SnapshotSender {
    /// A sender to a client that has only the scene.
    pub fn new(history: &History) -> Self {
        let known = history.summaries.iter().enumerate().map(|(slot, summary)| {
            let came_and_went = slot >= history.scene.len() && history.current(slot).words.is_empty();
            let is_predicted = history.scene.get(slot) == Some(&PredictionTarget::Everybody);
            let detail = if is_predicted { Detail::EXACT } else { Detail::default() };
            ClientSlot {
                version: if came_and_went { summary.version } else { 0 },
                detail,
                is_filled: slot < history.scene.len(),
                ..ClientSlot::default()
            }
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
            let has_arrived = ack.contains(number);
            for record in records.drain(..) {
                let known = &mut self.known[record.slot as usize];
                if has_arrived {
                    (known.snapshot, known.version, known.detail) = (number, record.version, record.detail);
                    known.sends_at_snapshot = record.sends;
                } else if record.band >= FIRST_RESENT_BAND && known.last_sent == number {
                    self.make_due(record.slot as usize, number);
                }
            }
            self.spare.push(records);
        }
    }

    /// Appends the snapshot of `tick`, up to the byte budget, which includes what `out` already holds.
    pub fn write(&mut self, tick: u64, history: &History, interest: &Interest, out: &mut BitWriter) {
        let number = tick / SNAPSHOT_INTERVAL;
        out.unsigned(number);
        let predicted = |it: &&Candidate| it.is_at_least(Class::Predicted);
        let mut candidates = self.find_due(number, history, interest);
        let (wanted, start) = (candidates.iter().filter(predicted).count(), out.position());
        let due = candidates.len();
        shortlist(&mut candidates);
        let room = (SNAPSHOT_BYTES * 8).saturating_sub(start + CLOSING_BITS);
        let mut draft =
            Draft { number, history, viewer: interest.viewer, known: &self.known, out, next: 0, ages: [0; SERIES] };
        candidates.iter_mut().for_each(|candidate| candidate.bits = draft.add(candidate) as u32);
        if draft.out.position() - start > room {
            choose(&mut candidates, room, number);
            draft.out.rewind(start);
            (draft.next, draft.ages) = (0, [0; SERIES]);
            candidates.retain(|candidate| draft.add_within(candidate, start + room));
        }
        out.unsigned(0);
        out.flag(candidates.iter().filter(predicted).count() == wanted);
        self.note_sent(number, history, &candidates);
        let left_out = due - candidates.len();
        self.left_out = if left_out > SNAPSHOTS_WORTH_A_WAIT * candidates.len() { left_out } else { 0 };
        self.candidates = candidates;
    }

    /// The next message of the [`backlog`], nearest first. Call it after [`write`](Self::write), in the same round.
    pub fn write_backlog(&mut self, tick: u64, history: &History, interest: &Interest) -> Option<Vec<u8>> {
        if self.left_out < LEAST_BACKLOG {
            return None;
        }
        let distance = |&slot: &usize| {
            let (known, summary) = (&self.known[slot], &history.summaries[slot]);
            let tiers = [interest.tier(slot, summary), known.detail.level, known.news_detail.level];
            // A record that is still on its way would arrive after a newer state.
            let is_free = known.due_since > 0 && known.last_sent <= self.acknowledged.newest && !summary.has_changed;
            let is_plain = tiers[0] != UpdateTier::Hidden && !tiers.contains(&UpdateTier::Exact);
            let metres = || Spot::of(&summary.placement).distance(interest.pacing.focus).unwrap_or(0.0);
            // Distances are never negative, so their bits are in the same order.
            (is_free && is_plain).then(|| (metres().to_bits(), slot))
        };
        let mut slots: Vec<_> = self.pending.iter().filter_map(distance).collect();
        self.left_out = slots.len();
        if slots.len() < LEAST_BACKLOG {
            return None;
        } else if slots.len() > MOST_IN_A_MESSAGE {
            slots.select_nth_unstable(MOST_IN_A_MESSAGE);
            slots.truncate(MOST_IN_A_MESSAGE);
        }
        slots.sort_unstable();
        let (number, states) = (tick / SNAPSHOT_INTERVAL, slots.iter().map(|&(_, slot)| (slot, history.current(slot))));
        let (message, count) = backlog::write(number, interest.viewer, states);
        for &(_, slot) in &slots[..count] {
            // The message is sure to arrive, but perhaps after later snapshots, so it is no base for them.
            let (known, Summary { version, is_filled, .. }) = (&mut self.known[slot], history.summaries[slot]);
            let sends = known.sends.wrapping_add(1);
            *known =
                ClientSlot { version, is_filled, last_sent: number, sends, is_pending: true, ..ClientSlot::default() };
        }
        self.left_out -= count;
        Some(message)
    }

    #[inline]
    fn look_at(&mut self, slot: usize) -> &mut ClientSlot {
        let known = &mut self.known[slot];
        if !std::mem::replace(&mut known.is_pending, true) {
            self.pending.push(slot);
        }
        known
    }

    #[inline]
    fn make_due(&mut self, slot: usize, number: u64) {
        let known = self.look_at(slot);
        known.due_since = if known.due_since == 0 { number } else { known.due_since };
    }

    /// The slots that are due, in slot order.
    fn find_due(&mut self, number: u64, history: &History, interest: &Interest) -> Vec<Candidate> {
        self.known.resize(history.summaries.len(), ClientSlot::default());
        if self.round.replace(history.rounds).is_none_or(|last| last + 1 < history.rounds) {
            (0..self.known.len()).for_each(|slot| _ = self.look_at(slot));
        }
        let listed = interest.exact.iter().chain(&interest.frequent).copied().chain(interest.hidden());
        listed.filter(|&slot| slot < history.summaries.len()).for_each(|slot| _ = self.look_at(slot));
        history.renewed.iter().for_each(|&slot| self.make_due(slot, number));
        // The turns are sifted with no jump, so that the cache misses of their slots then overlap.
        for turns in history.index.turns.chunks(SIFTED) {
            let (mut slots, mut count) = ([0; SIFTED], 0);
            for turn in turns {
                slots[count % SIFTED] = turn.slot;
                count += usize::from(interest.pacing.band(&turn.spot) <= turn.band);
            }
            slots[..count].iter().for_each(|&slot| self.make_due(slot, number));
        }
        let mut due = std::mem::take(&mut self.candidates);
        due.clear();
        self.pending.retain(|&slot| {
            let (known, summary) = (&mut self.known[slot], &history.summaries[slot]);
            let level = interest.tier(slot, summary);
            let band = if level == UpdateTier::Slow { interest.pacing.band(&Spot::of(&summary.placement)) } else { 0 };
            let class = known.class_if_due(number, summary, (level, band), interest);
            known.due_since = class.map_or(0, |_| if known.due_since == 0 { number } else { known.due_since });
            let is_listed = matches!(level, UpdateTier::Exact | UpdateTier::Hidden);
            let detail = Detail { level, is_whole: is_listed || !summary.has_moved };
            due.extend(class.map(|class| Candidate::new(class, known.due_since, slot, detail, band)));
            let awaits_turn = level == UpdateTier::Slow && summary.has_changed;
            known.is_pending = class.is_some() || is_listed || !awaits_turn && known.may_lack(summary);
            known.is_pending
        });
        due.sort_unstable_by_key(Candidate::slot);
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
            let news = match detail.level {
                UpdateTier::Exact => (summary.version, detail),
                UpdateTier::Hidden => (0, detail),
                UpdateTier::Slow | UpdateTier::Frequent => (summary.plain_version, detail),
            };
            known.is_filled = detail.level != UpdateTier::Hidden && summary.is_filled;
            if (known.news_version, known.news_detail) != news || known.news_since == 0 {
                ((known.news_version, known.news_detail), known.news_since) = (news, number);
            }
            SentRecord {
                version: history.summaries[slot].version,
                slot: slot as u32,
                sends: known.sends,
                detail,
                band: candidate.band,
            }
        }));
        self.in_flight.push_back((number, records));
    }
}

impl ClientSlot {
    /// Whether the client is not yet known to have the state, as one that does not predict it gets it.
    #[inline]
    fn may_lack(&self, summary: &Summary) -> bool {
        self.news_since > self.snapshot || !self.detail.is_whole || self.version < summary.plain_version
    }

    #[inline]
    fn class_if_due(
        &self,
        number: u64,
        summary: &Summary,
        (level, band): (UpdateTier, u8),
        interest: &Interest,
    ) -> Option<Class> {
        let (is_unsure, has_exact) = (self.news_since > self.snapshot, self.detail.level == UpdateTier::Exact);
        if level == UpdateTier::Hidden {
            return (self.is_filled || is_unsure).then_some(Class::Predicted);
        } else if level == UpdateTier::Exact {
            let class = if summary.placement.owner == Some(interest.viewer) { Class::Own } else { Class::Predicted };
            return (is_unsure || !has_exact || self.version != summary.version).then_some(class);
        } else if self.news_detail.level == UpdateTier::Exact || has_exact {
            // Until a client acknowledges that it no longer predicts something, it may believe that to be at rest.
            return Some(Class::Predicted);
        } else if self.news_detail.level == UpdateTier::Hidden {
            // An entity that has just become visible must not wait for its turn.
            return Some(Class::Frequent);
        } else if !self.may_lack(summary) {
            return None;
        }
        let is_repeat = self.news_version == summary.plain_version && self.news_detail.is_whole;
        let is_far = || Spot::of(&summary.placement).distance(interest.pacing.focus) > Some(QUICK_RESEND_METRES);
        let (class, pace) = match level {
            UpdateTier::Frequent if summary.has_changed => (Class::Frequent, 1),
            UpdateTier::Frequent => (Class::Other, if is_repeat && is_far() { RESEND_AFTER } else { 2 }),
            _ if summary.placement.is_steered => (Class::Player, if band == 0 { FASTEST_PACE } else { RESEND_AFTER }),
            _ => (if band == 0 && summary.has_changed { Class::Near } else { Class::Other }, RESEND_AFTER),
        };
        // What is slow and goes on changing is made due by its turns.
        let has_waited = number >= self.last_sent + pace && !(level == UpdateTier::Slow && summary.has_changed);
        let has_turn = self.due_since > 0 && !is_repeat;
        (has_waited || has_turn || self.last_sent == 0 || self.is_filled != summary.is_filled).then_some(class)
    }
}

/// A snapshot that is being filled.
struct Draft<'a> {
    number: u64,
    history: &'a History,
    viewer: u64,
    known: &'a [ClientSlot],
    out: &'a mut BitWriter,
    /// The slot after the last record's, and by series the age of the last base.
    next: usize,
    ages: [u64; SERIES],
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
        let client_keeps_base = known.snapshot > 0
            && known.detail.level != UpdateTier::Hidden
            && known.sends.wrapping_sub(known.sends_at_snapshot) < KEPT_STATES as u32;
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
        let (known, is_hidden) = (&self.known[slot], detail.level == UpdateTier::Hidden);
        let (detail, with_base) = if is_hidden { (Detail::default(), false) } else { (detail, with_base) };
        let age = self.number - known.snapshot;
        let base = match with_base {
            true if detail.outlives(age) && self.history.back(slot, 0).words_since <= known.version => {
                Some((0, Detail::default()))
            }
            true => self.history.distance_to(slot, known.version).map(|back| (back, known.detail)),
            false => None,
        };
        let age = base.map_or(0, |_| age);
        out.unsigned((slot + 1 - self.next) as u64);
        detail.write(out);
        if detail.level == UpdateTier::Slow {
            out.unsigned(candidate.band.into());
        }
        out.near(std::mem::replace(&mut self.ages[detail.series(candidate.band)], age), age);
        if is_hidden {
            return encode_empty(out);
        }
        // Far below 255, a base is too old for its age to change the guess that is made from it.
        let change = BodyKey { slot: slot as u32, base, detail, age: age.try_into().unwrap_or(u8::MAX) };
        self.history.changes.borrow_mut().write(change, self.viewer, self.history, out);
    }
}
