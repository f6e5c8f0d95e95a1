//! One tick of every actor.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::declaration::{Method, Status};
use super::handover::Handovers;
use super::messages::BehaviourFailed;
use super::pool::Stop;
use super::run::{Halt, Phase, Progress, Run};
use super::store::BehaviourStore;
use crate::Error;
use crate::ecs::{Entity, Side, World};
use crate::message::To;

/// How many slots of one type are updated before the next type has its turn. Actors that were given their orders
/// together have near slots, so the next type finds their neighbours in the cache.
const STRIDE: usize = 1024;

impl World {
    /// Registers `step` to run in each tick, before the behaviours.
    pub(crate) fn before_behaviours(&mut self, step: fn(&mut World)) {
        self.subsystem_mut::<BehaviourStore>().steps.push(step);
    }

    /// Updates, once, each behaviour that is running now.
    pub(crate) fn update_behaviours(&mut self) {
        self.update_actors();
        // Behaviours on entities that a client does not predict are not rolled back, so they run outside prediction and
        // not in replays.
        if self.is_predicting() && !self.is_replaying() {
            self.set_predicting(false);
            self.update_actors();
            self.set_predicting(true);
        }
    }

    fn update_actors(&mut self) {
        for number in 0.. {
            let Some(&step) = self.subsystem::<BehaviourStore>().steps.get(number) else { break };
            step(self);
        }
        self.flush();

        let BehaviourStore { kinds, by_name, scratch, .. } = self.subsystem_mut();
        let (mut due_kinds, mut handovers) = std::mem::take(scratch);
        due_kinds.extend(by_name.iter().filter(|&&kind| kinds[kind].begin_tick()));
        if self.has_prediction() && !due_kinds.is_empty() {
            let others: Vec<_> =
                self.subsystem::<BehaviourStore>().actors().filter(|&actor| !self.is_turn_of(actor)).collect();
            others.into_iter().for_each(|actor| self.subsystem_mut::<BehaviourStore>().skip_update(actor));
        }
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| self.update_kinds(&mut due_kinds, &mut handovers))) {
            handovers.postpone(self);
            resume_unwind(payload);
        }
        self.subsystem_mut::<BehaviourStore>().scratch = (due_kinds, handovers);
    }

    fn update_kinds(&mut self, due_kinds: &mut Vec<usize>, handovers: &mut Handovers) {
        let mut start = 0;
        while !due_kinds.is_empty() {
            due_kinds.retain(|&kind| self.update_kind(kind, start..start + STRIDE, handovers));
            handovers.retire(self);
            start += STRIDE;
        }
        handovers.start_successors(self);
    }

    /// Updates one kind's due behaviours in `slots`, and returns whether the kind has further slots.
    fn update_kind(&mut self, number: usize, mut slots: Range<usize>, handovers: &mut Handovers) -> bool {
        let Some(kind) = self.subsystem::<BehaviourStore>().kinds.get(number) else { return false };
        let (pool, name, end) = (kind.pool.clone(), kind.name.short(), kind.due.end());
        slots.end = slots.end.min(end);
        while let Some(stop) = pool.update(self, number, slots.clone(), &mut handovers.done) {
            slots.start = stop.slot + 1;
            handovers.retire(self);
            self.handle_stop(name, stop);
            self.flush();
        }
        slots.end < end
    }

    /// Deals with the behaviour at which the update loop stopped.
    fn handle_stop(&mut self, name: &'static str, Stop { actor, called, .. }: Stop) {
        match Run::new(self, actor).answer(name, Method::Update, called) {
            Ok(Some(Status::Running)) | Err(Halt::Commands) => return,
            Ok(Some(Status::Done)) => {
                self.subsystem_mut::<BehaviourStore>().change(actor, |queue| queue.progress.phase = Phase::Ending)
            }
            Ok(None) => self.subsystem_mut::<BehaviourStore>().change(actor, |queue| queue.progress.make_due()),
            Err(Halt::Failed(name, error)) => return self.fail(actor, name, error),
        }
        self.proceed(actor);
    }

    /// Makes every call that is due in the actor's queue. The commands of the last one are left queued.
    pub(super) fn proceed(&mut self, actor: Entity) {
        loop {
            let store = self.subsystem::<BehaviourStore>();
            let Some((queue, handle)) = store.queue(actor).and_then(|queue| Some((queue, queue.first()?))) else {
                return;
            };
            let (pool, mut progress) = (store.kind(handle).pool.clone(), queue.progress);
            if progress.phase == Phase::Waiting {
                if queue.paused {
                    return;
                } else if self.side() == Side::Client
                    && !self.with_behaviour(handle, |world, it| world.runs_here(actor, it))
                {
                    progress.phase = Phase::Over;
                }
            }
            let outcome = self.advancing(actor, &mut progress, |run, it| pool.drive(handle.slot(), run, it));
            if progress.phase == Phase::Over {
                self.subsystem_mut::<BehaviourStore>().pop_front(actor);
                continue;
            }
            self.subsystem_mut::<BehaviourStore>().change(actor, |queue| queue.progress = progress);
            match outcome {
                Ok(()) => return,
                Err(Halt::Commands) => self.flush(),
                Err(Halt::Failed(name, error)) => return self.fail(actor, name, error),
            }
        }
    }

    /// Runs `work` on a copy of the queue's progress. If a method panics, the queue still learns which calls have
    /// been made, and goes on from there at the next flush.
    #[inline]
    pub(super) fn advancing<T>(
        &mut self,
        actor: Entity,
        progress: &mut Progress,
        work: impl FnOnce(&mut Run<'_>, &mut Progress) -> T,
    ) -> T {
        catch_unwind(AssertUnwindSafe(|| work(&mut Run::new(self, actor), progress))).unwrap_or_else(|payload| {
            self.subsystem_mut::<BehaviourStore>().change(actor, |queue| queue.progress = *progress);
            self.proceed_later(actor);
            resume_unwind(payload)
        })
    }

    pub(super) fn proceed_later(&self, actor: Entity) {
        self.commands().run(move |world| {
            world.proceed(actor);
            Ok(())
        });
    }

    #[cold]
    fn fail(&mut self, actor: Entity, behaviour: &'static str, error: Error) {
        self.flush();
        self.abandon_all(actor);
        self.send(actor, To::Entity(actor), BehaviourFailed { actor, behaviour, error });
    }
}
