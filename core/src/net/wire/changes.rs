//! The body of a record: what takes a client from the state that it has of a slot to the current one.
//!
//! A crowd's clients mostly need the same bodies, so each is encoded once in a round and then copied.

use std::ops::Range;

use super::bits::BitWriter;
use super::delta;
use super::history::{History, Version, Viewer};
use super::motion::{Detail, Level, Momentum, Pose};
use crate::ecs::at_or_default;

/// Clients choose their bases by what they acknowledge, so only so many bodies are kept: of one slot, and in all.
const MOST_OF_A_SLOT: usize = 16;
const MOST_BITS: usize = 8 << 20;

/// All that a body depends on, apart from who sees it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Change {
    pub slot: usize,
    /// A version that the history still has, and the form in which the client got it.
    pub base: Option<(u64, Detail)>,
    pub detail: Detail,
    /// Of the base, in snapshots. It counts only for what is exact.
    pub age: u64,
}

struct Encoded {
    change: Change,
    /// Of the base and of the current state. These see other words.
    owners: [Option<Viewer>; 2],
    bits: Range<usize>,
    /// The slot's body before this one.
    earlier: Option<usize>,
}

/// The bodies of one round.
#[derive(Default)]
pub(super) struct Changes {
    /// By slot.
    latest: Vec<Option<usize>>,
    encoded: Vec<Encoded>,
    bits: BitWriter,
}

impl Changes {
    pub fn clear(&mut self) {
        self.encoded.drain(..).for_each(|encoded| self.latest[encoded.change.slot] = None);
        self.bits.rewind(0);
    }

    #[inline]
    pub fn write(&mut self, mut change: Change, viewer: Viewer, history: &History, out: &mut BitWriter) {
        change.age = if change.detail.level == Level::Exact { change.age } else { 0 };
        let latest = *at_or_default(&mut self.latest, change.slot);
        let mut kept = 0;
        for encoded in std::iter::successors(latest, |&it| self.encoded[it].earlier).map(|it| &self.encoded[it]) {
            if encoded.change == change && !encoded.owners.contains(&Some(viewer)) {
                return out.append(&self.bits, encoded.bits.clone());
            }
            kept += 1;
        }
        let base = change.base.and_then(|(version, detail)| Some((history.at(change.slot, version)?, detail)));
        let (now, start) = (history.newest(change.slot), out.position());
        encode(base, now, change, viewer, out);
        let owners = [base.and_then(|(base, _)| base.state.owner), now.state.owner];
        if kept < MOST_OF_A_SLOT && self.bits.position() < MOST_BITS && !owners.contains(&Some(viewer)) {
            let first = self.bits.position();
            self.bits.append(out, start..out.position());
            self.latest[change.slot] = Some(self.encoded.len());
            self.encoded.push(Encoded { change, owners, bits: first..self.bits.position(), earlier: latest });
        }
    }
}

fn encode(base: Option<(&Version, Detail)>, now: &Version, change: Change, viewer: Viewer, out: &mut BitWriter) {
    let same_words = base.is_some_and(|(base, _)| base.words_since == now.words_since);
    out.flag(!same_words);
    if !same_words {
        delta::write(out, base.map_or(&[], |(base, _)| base.state.seen_by(viewer)), now.state.seen_by(viewer));
    }
    let base_pose = base.map_or_else(Pose::default, |(base, detail)| base.state.pose.as_sent(detail));
    if change.detail.level != Level::Exact {
        return now.state.pose.write(out, &base_pose, change.detail);
    }
    let base = base.filter(|(_, detail)| detail.level == Level::Exact).map(|(base, _)| base);
    let momentum = base.map_or_else(Momentum::default, |base| base.state.momentum);
    now.state.momentum.write(out, &momentum);
    now.state.pose.write(out, &base_pose.carried([&momentum, &now.state.momentum], change.age), change.detail);
    let same_extras = base.map_or(now.state.extras.is_empty(), |base| base.extras_since == now.extras_since);
    out.flag(!same_extras);
    if !same_extras {
        delta::write(out, base.map_or(&[], |base| &base.state.extras), &now.state.extras);
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::net::wire::Word;
    use crate::net::wire::history::{Place, State};

    fn detail() -> impl Strategy<Value = Detail> {
        let level = prop_oneof![Just(Level::Slow), Just(Level::Brisk)];
        prop_oneof![
            Just(Detail::EXACT),
            (level, any::<bool>()).prop_map(|(level, is_whole)| Detail { level, is_whole })
        ]
    }

    /// Of two slots with three versions each, which change owners.
    fn history() -> History {
        let mut history = History::default();
        for (version, slot) in (1..=3).flat_map(|version| [(version, 0), (version, 1)]) {
            let value: Word = 1000 * version + 77 * slot;
            let mut state = State {
                words: vec![value],
                owner: Some((version + slot) as Viewer),
                owner_words: vec![value, -value],
                pose: Pose { position: [value; 3], ..Pose::default() },
                momentum: Momentum { linear: [value; 3], ..Momentum::default() },
                extras: vec![value; 9],
                ..State::default()
            };
            history.publish(slot as usize, &mut state, Place::default()).unwrap();
        }
        history
    }

    proptest! {
        #[test]
        fn a_client_gets_the_bits_that_it_would_get_alone(
            asked in vec((0..2_usize, proptest::option::of((1..=3_u64, detail())), detail(), 1..3_u64, 0..5_u64), 0..200),
        ) {
            let (history, mut shared) = (history(), Changes::default());
            let (mut together, mut alone) = (BitWriter::default(), BitWriter::default());
            for (slot, base, detail, age, viewer) in asked {
                shared.write(Change { slot, base, detail, age }, viewer, &history, &mut together);
                Changes::default().write(Change { slot, base, detail, age }, viewer, &history, &mut alone);
            }
            prop_assert_eq!(together.bytes(), alone.bytes());
            prop_assert!(shared.encoded.len() <= 2 * MOST_OF_A_SLOT);
        }
    }
}
