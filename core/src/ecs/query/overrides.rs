//! Answers of `Added` and `Changed` that differ from what the change ticks say.

use std::collections::BTreeMap;

/// One of a component's two change ticks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TickKind {
    Added,
    Changed,
}

/// What a change filter asks: the indices of an entity and of a pool, and which tick.
pub(crate) type Question = (u32, usize, TickKind);

/// Each answer with the tick that it is for. It lapses with the next write.
#[derive(Default)]
pub struct Overrides(pub(crate) BTreeMap<Question, (u64, bool)>);

impl Overrides {
    /// Whether a query that last ran at `since` sees what has this `tick`.
    #[cold]
    pub(crate) fn answer(&self, question: Question, tick: u64, since: u64) -> bool {
        self.0.get(&question).filter(|(own, _)| *own == tick).map_or(tick > since, |(_, answer)| *answer)
    }
}
