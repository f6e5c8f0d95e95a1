//! Remembers what has happened, so that a replay does not make it happen again.

use std::collections::BTreeMap;

/// A replay may move an event by this many ticks, and it is still the same event.
const LEEWAY: u64 = 6;

#[derive(Default)]
pub(super) struct Occurrences {
    /// The tick and key of each event, in order of tick.
    happened: Vec<(u64, u64)>,
    /// For each key and tick, the number of rewound events that the replay has not repeated yet.
    expected: BTreeMap<(u64, u64), u32>,
}

impl Occurrences {
    pub fn is_new(&mut self, tick: u64, key: u64) -> bool {
        self.happened.push((tick, key));
        let near = self.expected.range_mut((key, tick.saturating_sub(LEEWAY))..=(key, tick + LEEWAY));
        let Some((&nearest, count)) = near.min_by_key(|((_, other), _)| other.abs_diff(tick)) else { return true };
        *count -= 1;
        if *count == 0 {
            self.expected.remove(&nearest);
        }
        false
    }

    pub fn rewind(&mut self, to: u64) {
        for (tick, key) in self.happened.extract_if(.., |(tick, _)| *tick > to) {
            *self.expected.entry((key, tick)).or_default() += 1;
        }
    }

    pub fn forget_before(&mut self, oldest: u64) {
        self.happened.retain(|(tick, _)| *tick > oldest);
        self.expected.retain(|(_, tick), _| tick + LEEWAY > oldest);
    }
}
