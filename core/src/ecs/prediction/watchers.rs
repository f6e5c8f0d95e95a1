//! Rewinds what the `Added` and `Changed` filters of predicted code have yet to see.
//!
//! Change ticks cannot go back: to all other code, such as a binding, a rewind is a write like any other. So a rollback
//! snapshot lists what each predicted query had not seen, and after a rewind that query's answers are overridden.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::RollbackSnapshot;
use crate::ecs::World;
use crate::ecs::query::{Overrides, PlanId, Question, TickKind};

#[derive(Default)]
pub(super) struct Watchers {
    /// The plans with change filters that predicted code has run, each with when it had last run before that.
    plans: RefCell<Vec<(PlanId, u64)>>,
    /// By when the query last ran, so they lapse with its next run. No two systems run at one time.
    overrides: BTreeMap<u64, Overrides>,
}

/// When one query last ran, and the changes that it has yet to see.
pub(super) struct Unseen {
    since: u64,
    unseen: BTreeSet<Question>,
}

impl World {
    /// Call it before a query with a change filter runs, if rollbacks are to rewind it.
    #[inline]
    pub(crate) fn note_watcher(&self, id: PlanId) {
        if self.is_undoable() {
            let plans = &mut *self.prediction.watchers.plans.borrow_mut();
            if let Some(last_run) = self.last_run(id).filter(|_| plans.iter().all(|(known, _)| *known != id)) {
                plans.push((id, last_run.get()));
            }
        }
    }

    #[inline]
    pub(in crate::ecs) fn overrides(&self, since: u64) -> Option<&Overrides> {
        self.prediction.watchers.overrides.get(&since)
    }

    /// One for each watcher, in order.
    pub(super) fn unseen_changes(&self) -> Vec<Unseen> {
        let (plans, plain) = (self.prediction.watchers.plans.borrow(), Overrides::default());
        let unseen_by = |&(id, _): &(PlanId, u64)| {
            let since = self.last_run(id).map_or(0, |last_run| last_run.get());
            let overrides = self.overrides(since).unwrap_or(&plain);
            let ticks = self.watched_ticks(id, since, overrides.0.keys()).into_iter();
            let unseen = ticks.filter(|&(question, tick)| overrides.answer(question, tick, since));
            Unseen { since, unseen: unseen.map(|(question, _)| question).collect() }
        };
        plans.iter().map(unseen_by).collect()
    }

    /// Call it once the snapshot has been restored. What other code has written since then stays, and must be seen
    /// again, as the rewind has undone whatever came of seeing it.
    pub(super) fn rewind_watchers(&mut self, snapshot: &RollbackSnapshot) {
        self.restore_unseen(&snapshot.unseen_changes, |world, tick| {
            tick > snapshot.clock && !world.prediction.authorship.was_predicting_at(tick)
        });
    }

    /// Makes each watcher see what it had yet to, and of the other writes so far only those whose tick `is_new`.
    pub(super) fn restore_unseen(&mut self, unseen_changes: &[Unseen], is_new: impl Fn(&World, u64) -> bool) {
        let mut all = BTreeMap::<_, Overrides>::new();
        for (number, &(id, first_since)) in self.prediction.watchers.plans.borrow().iter().enumerate() {
            let saved = unseen_changes.get(number);
            let since = saved.map_or(first_since, |saved| saved.since);
            self.last_run(id).into_iter().for_each(|last_run| last_run.set(since));
            let Some(Unseen { unseen, .. }) = saved else { continue };
            for (question, tick) in self.watched_ticks(id, since, unseen.iter()) {
                let answer = unseen.contains(&question) || is_new(self, tick);
                if answer != (tick > since) {
                    all.entry(since).or_default().0.insert(question, (tick, answer));
                }
            }
        }
        self.prediction.watchers.overrides = all;
        // The next write must have another tick than those that are overridden.
        self.advance_clock();
    }

    /// The change ticks that the plan reads, of what was written after `since` and of the entities that `also` names.
    /// There are none if it has never run, as everything is then new to it.
    fn watched_ticks<'a>(
        &self,
        id: PlanId,
        since: u64,
        also: impl Iterator<Item = &'a Question> + Clone,
    ) -> Vec<(Question, u64)> {
        let mut watched = Vec::new();
        for pool in self.plan(id).ok().filter(|_| since > 0).map_or(&[][..], |plan| plan.access.tracked_pools()) {
            let finder = self.storage.finder(pool.index());
            for index in finder.written_after(since).chain(also.clone().map(|question| question.0)) {
                let instances =
                    self.storage.entities.locate_index(index).into_iter().flat_map(|at| finder.instances(at));
                let ticks = instances.filter_map(|instance| instance.column.change_ticks(instance.row));
                let ticks = ticks.map(|ticks| (ticks.added.get(), ticks.changed.get()));
                if let Some((added, changed)) = ticks.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1))) {
                    watched.push(((index, pool.index(), TickKind::Added), added));
                    watched.push(((index, pool.index(), TickKind::Changed), changed));
                }
            }
        }
        watched
    }
}
