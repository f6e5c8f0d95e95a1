//! The body of a record: what takes a client from the state that it has of a slot to the current one.
//!
//! A crowd's clients mostly need the same bodies, so each is encoded once in a round and then copied.

use super::bits::BitWriter;
use super::history::{History, Version, Viewer};
use super::list;
use super::motion::{Detail, Momentum, Pose, UpdateTier};
use crate::ecs::at_or_default;

/// The cache is direct-mapped, so that finding a body is one load. Slots that are this far apart share its entries.
const SLOTS: usize = 1024;
const BASES: usize = 16;

/// The most bits in the cache. Clients choose their bases by what they acknowledge, so it needs a limit.
const MOST_BITS: usize = 8 << 20;

/// All that a body depends on, apart from who sees it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct BodyKey {
    pub slot: u32,
    /// How many versions back the base is, which the history must still have; and the form in which the client got it.
    pub base: Option<(u8, Detail)>,
    pub detail: Detail,
    /// The age of the base, in snapshots. Outside the exact tier it matters only if the record outlives the base.
    pub age: u8,
}

impl BodyKey {
    fn place(&self) -> usize {
        let base = self.base.map_or(0, |(back, _)| usize::from(back) + 1) % BASES;
        (self.slot as usize % SLOTS * 3 + self.detail.level as usize) * BASES + base
    }
}

#[derive(Clone, Copy)]
struct CachedBody {
    change: BodyKey,
    /// The one client that sees other words.
    owner: Option<Viewer>,
    bits: (u32, u32),
}

/// The bodies that have been encoded in this round.
#[derive(Default)]
pub(super) struct BodyCache {
    /// For each cache entry: one more than the index of its body in `kept`, or 0 if it is empty.
    places: Vec<u16>,
    kept: Vec<CachedBody>,
    bits: BitWriter,
}

impl BodyCache {
    pub fn clear(&mut self) {
        self.kept.drain(..).for_each(|kept| self.places[kept.change.place()] = 0);
        self.bits.rewind(0);
    }

    #[inline]
    pub fn write(&mut self, mut change: BodyKey, viewer: Viewer, history: &History, out: &mut BitWriter) {
        if change.detail.level != UpdateTier::Exact {
            change.age = if change.detail.outlives(change.age.into()) { u8::MAX } else { 0 };
        }
        let place = at_or_default(&mut self.places, change.place());
        if let Some(kept) = self.kept.get(usize::from(*place).wrapping_sub(1))
            && kept.change == change
            && kept.owner != Some(viewer)
        {
            return out.append(&self.bits, kept.bits.0 as usize..kept.bits.1 as usize);
        }
        let version = |back: u8| history.back(change.slot as usize, back.into());
        let (base, now) = (change.base.map(|(back, detail)| (version(back), detail)), version(0));
        let (start, owner) = (out.position(), now.state.owner);
        encode(base, now, change, viewer, out);
        let is_common = owner != Some(viewer) && base.is_none_or(|(base, _)| base.state.owner == owner);
        if is_common && *place == 0 && self.bits.position() < MOST_BITS {
            let first = self.bits.position() as u32;
            self.bits.append(out, start..out.position());
            self.kept.push(CachedBody { change, owner, bits: (first, self.bits.position() as u32) });
            *place = self.kept.len() as u16;
        }
    }
}

/// The body that empties a slot, whatever the client has there.
pub(super) fn encode_empty(out: &mut BitWriter) {
    encode(None, &Version::default(), BodyKey { slot: 0, base: None, detail: Detail::default(), age: 0 }, 0, out);
}

const _: () = assert!(SLOTS * 3 * BASES <= u16::MAX as usize, "a place must be able to name all that is kept");

fn encode(base: Option<(&Version, Detail)>, now: &Version, change: BodyKey, viewer: Viewer, out: &mut BitWriter) {
    let same_words = base.is_some_and(|(base, _)| base.words_since == now.words_since);
    out.flag(!same_words);
    if !same_words {
        list::write(out, base.map_or(&[], |(base, _)| base.state.seen_by(viewer)), now.state.seen_by(viewer));
    }
    let base = base.filter(|_| !change.detail.outlives(change.age.into()));
    let base_pose = base.map_or_else(Pose::default, |(base, detail)| base.state.pose.as_sent(detail));
    if change.detail.level != UpdateTier::Exact {
        now.state.pose.write(out, &base_pose, change.detail);
        let old =
            base.filter(|(_, detail)| detail.level != UpdateTier::Exact).map_or(&[][..], |(base, _)| &base.state.input);
        let is_new = !super::are_equal(old, &now.state.input);
        out.flag(is_new);
        if is_new {
            list::write(out, old, &now.state.input);
        }
        return;
    }
    let base = base.filter(|(_, detail)| detail.level == UpdateTier::Exact).map(|(base, _)| base);
    let momentum = base.map_or_else(Momentum::default, |base| base.state.momentum);
    now.state.momentum.write(out, &momentum);
    now.state.pose.write(out, &base_pose.carried([&momentum, &now.state.momentum], change.age.into()), change.detail);
    let same_extras = base.map_or(now.state.extras.is_empty(), |base| base.extras_since == now.extras_since);
    out.flag(!same_extras);
    if !same_extras {
        list::write(out, base.map_or(&[], |base| &base.state.extras), &now.state.extras);
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::net::wire::Word;
    use crate::net::wire::history::{Placement, State};

    fn detail() -> impl Strategy<Value = Detail> {
        let level = prop_oneof![Just(UpdateTier::Slow), Just(UpdateTier::Frequent)];
        prop_oneof![
            Just(Detail::EXACT),
            (level, any::<bool>()).prop_map(|(level, is_whole)| Detail { level, is_whole })
        ]
    }

    /// Of two slots with three versions each, of which the second changes owners.
    fn history() -> History {
        let mut history = History::default();
        for (version, slot) in (1..=3).flat_map(|version| [(version, 0), (version, 1)]) {
            let value: Word = 1000 * version + 77 * slot;
            let mut state = State {
                words: vec![value],
                owner: Some((version * slot) as Viewer),
                owner_words: vec![value, -value],
                pose: Pose { position: [value; 3], ..Pose::default() },
                momentum: Momentum { linear: [value; 3], ..Momentum::default() },
                extras: vec![value; 9],
                ..State::default()
            };
            history.publish(slot as usize, &mut state, Placement::default()).unwrap();
        }
        history
    }

    proptest! {
        #[test]
        fn a_client_gets_the_bits_that_it_would_get_alone(
            asked in vec((0..2_u32, proptest::option::of((0..3_u8, detail())), detail(), 1..3_u8, 0..5_u64), 0..200),
        ) {
            let (history, mut shared) = (history(), BodyCache::default());
            let (mut together, mut alone) = (BitWriter::default(), BitWriter::default());
            for (slot, base, detail, age, viewer) in asked {
                shared.write(BodyKey { slot, base, detail, age }, viewer, &history, &mut together);
                BodyCache::default().write(BodyKey { slot, base, detail, age }, viewer, &history, &mut alone);
            }
            prop_assert_eq!(together.bytes(), alone.bytes());
        }
    }
}
