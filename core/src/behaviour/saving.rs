//! Reading a queue, and rebuilding one that was under way.

use std::cmp::Reverse;

use super::action::Action;
use super::declaration::Animation;
use super::erased::AnyBehaviour;
use super::run::{Progress, Run};
use super::store::Store;
use crate::Result;
use crate::ecs::{Entity, World};

impl World {
    /// Calls `visit` on each behaviour in the actor's queue, in order.
    pub(crate) fn visit_behaviours(&self, actor: Entity, mut visit: impl FnMut(&dyn AnyBehaviour, Progress)) {
        let store = self.part::<Store>();
        let mut progress = store.queue(actor).map(|queue| queue.progress);
        for handle in store.handles(actor) {
            let progress = progress.take().unwrap_or_default();
            store.kind(handle).pool.visit(handle.slot(), &mut |behaviour| visit(behaviour, progress));
        }
    }

    /// Like [`do_now`](Self::do_now), for an action that started in another world: it goes on with no `start`.
    pub(crate) fn take_up(&mut self, actor: Entity, action: Action) -> Result<()> {
        self.make_actor(actor)?;
        if !self.runs_here(actor, &*action.behaviour) {
            return Ok(());
        }
        Run::new(self, actor).check(&*action.behaviour)?;
        self.cancel_current(actor);
        let mut clips = Vec::new();
        playing_clips(&*action.behaviour, action.progress, &mut clips);
        // The clip that began last is the one that shows.
        clips.sort_by_key(|&(_, ticks)| Reverse(ticks));
        clips.into_iter().try_for_each(|(Animation { clip, player }, _)| player.begin(self, actor, clip))?;

        let handle = action.behaviour.store(self, actor)?;
        let store = self.part_mut::<Store>();
        store.push_front(actor, handle);
        store.change(actor, |queue| queue.progress = action.progress);
        self.settle();
        Ok(())
    }
}

fn playing_clips<'a>(behaviour: &'a dyn AnyBehaviour, progress: Progress, clips: &mut Vec<(Animation<'a>, u32)>) {
    if progress.is_active() {
        let facts = behaviour.facts();
        clips.extend(facts.animation.map(|animation| (animation, progress.clip_ticks)));
        facts.parts().for_each(|part| playing_clips(&*part.behaviour, part.progress, clips));
    }
}
