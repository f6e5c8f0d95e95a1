//! Who wrote a component last: prediction, whose writes a rollback undoes, or other code, whose writes stay.
//!
//! The component's change tick answers that, since each value of the change clock belongs to one of the two.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use crate::ecs::{Entity, World, at_or_default};
use crate::registry::ComponentType;

#[derive(Default)]
pub(super) struct Authorship {
    /// The values of the change clock during which the world was predicting, oldest first.
    spans: VecDeque<Range<u64>>,
    /// Single values of the clock that outlast their spans, each with the time from which it may be forgotten.
    kept: BTreeMap<u64, u64>,
    /// Indexed by type index.
    is_replicated: Vec<bool>,
}

impl Authorship {
    pub fn set_replicated(&mut self, types: impl IntoIterator<Item = &'static ComponentType>) {
        types.into_iter().for_each(|ty| *at_or_default(&mut self.is_replicated, ty.index()) = true);
    }

    pub fn switch_at(&mut self, clock: u64, is_predicting: bool) {
        match self.spans.back_mut() {
            Some(span) if !is_predicting => span.end = clock,
            _ => self.spans.push_back(clock..u64::MAX),
        }
    }

    /// Remembers that the world was predicting at `clock`, for as long as any rollback can go back before `now`.
    pub fn keep(&mut self, clock: u64, now: u64) {
        self.kept.insert(clock, now);
    }

    pub fn forget_before(&mut self, clock: u64) {
        self.kept.retain(|_, until| *until > clock);
        while self.spans.pop_front_if(|span| span.end <= clock).is_some() {}
    }

    pub fn was_predicting_at(&self, clock: u64) -> bool {
        let later = self.spans.partition_point(|span| span.end <= clock);
        self.spans.get(later).is_some_and(|span| span.contains(&clock)) || self.kept.contains_key(&clock)
    }

    /// Whether a rollback undoes a write to a `ty` at `clock`. It undoes every write to a replicated type.
    pub fn rolls_back(&self, ty: &ComponentType, clock: u64) -> bool {
        self.is_replicated.get(ty.index()) == Some(&true) || self.was_predicting_at(clock)
    }
}

impl World {
    pub(crate) fn was_written_by_prediction(&self, entity: Entity, ty: &'static ComponentType) -> bool {
        let ticks = self.storage.change_ticks(entity, ty);
        ticks.is_some_and(|ticks| self.prediction.authorship.was_predicting_at(ticks.changed.get()))
    }

    /// Stops predicting for one handler, until [`resume_prediction`](Self::resume_prediction). A handler borrows its
    /// `listener` mutably even if it does not write, so resuming restores prediction as that component's last writer.
    pub(crate) fn pause_prediction(&mut self, listener: Option<(Entity, &'static ComponentType)>) -> Paused {
        let paused = Paused(listener.filter(|&(entity, ty)| self.was_written_by_prediction(entity, ty)));
        self.set_predicting(false);
        paused
    }

    pub(crate) fn resume_prediction(&mut self, Paused(listener): Paused) {
        self.set_predicting(true);
        if let Some(ticks) = listener.and_then(|(entity, ty)| self.storage.change_ticks(entity, ty)) {
            ticks.changed.set(self.storage.now());
        }
    }
}

/// The paused handler's listener, if prediction was the last to write it.
pub(crate) struct Paused(Option<(Entity, &'static ComponentType)>);
