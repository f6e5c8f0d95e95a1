//! Moves actors from a finished behaviour to the next one, in batches.
//!
//! Most behaviours have no `finish` and no `start`, so between two of them there is only bookkeeping, and that is
//! all cache misses. The update loop notes which are done and carries on; here their misses overlap.

use super::run::Phase;
use super::store::{BehaviourStore, Handle};
use crate::ecs::{Entity, Side, World};

/// How many handovers are prefetched together: few enough to fit the first-level cache.
const BATCH: usize = 64;

#[derive(Default)]
pub(super) struct Handovers {
    /// Behaviours that are done and have no `finish` to call. They must be retired before any command applies.
    pub done: Vec<(Entity, Handle)>,
    /// The actors of retired behaviours whose next behaviours have yet to start.
    between: Vec<Entity>,
}

impl Handovers {
    /// Takes the behaviours that are done off their queues. It calls no method and applies no command.
    #[inline]
    pub fn retire(&mut self, world: &mut World) {
        if !self.done.is_empty() {
            self.retire_all(world);
        }
    }

    fn retire_all(&mut self, world: &mut World) {
        for batch in self.done.chunks(BATCH) {
            world.subsystem::<BehaviourStore>().prefetch(batch);
            for &(actor, handle) in batch {
                if world.subsystem_mut::<BehaviourStore>().pop_if_first(actor, handle) && !world.start_silently(actor) {
                    self.between.push(actor);
                }
            }
        }
        self.done.clear();
    }

    /// Starts the successors that have methods to call or commands to wait for.
    pub fn start_successors(&mut self, world: &mut World) {
        self.between.reverse();
        while let Some(actor) = self.between.pop() {
            world.proceed(actor);
            world.flush();
        }
    }

    /// Leaves the remaining handovers to the next flush. It is called after a panic.
    #[cold]
    pub fn postpone(&mut self, world: &mut World) {
        self.retire(world);
        self.between.drain(..).for_each(|actor| world.proceed_later(actor));
    }
}

impl World {
    /// Starts the actor's next behaviour if that takes no call. Returns false if there is more to do.
    #[inline]
    fn start_silently(&mut self, actor: Entity) -> bool {
        let store = self.subsystem::<BehaviourStore>();
        let Some(next) = store.queue(actor).and_then(|queue| queue.first()) else { return true };
        let kind = store.kind(next);
        let is_silent = kind.starts_silently
            && self.side() != Side::Client
            && !self.has_commands()
            && kind.needs.iter().all(|pool| self.types_in(actor, pool).next().is_some());
        if is_silent {
            self.subsystem_mut::<BehaviourStore>().change(actor, |queue| queue.progress.phase = Phase::Running);
        }
        is_silent
    }
}
