//! Reading a queue, and rebuilding one that was under way.

use std::cmp::Reverse;

use super::action::Action;
use super::declaration::Animation;
use super::erased::AnyBehaviour;
use super::run::{Progress, Run};
use super::store::BehaviourStore;
use crate::Result;
use crate::ecs::{Entity, World};

impl World {
    /// Calls `visit` on each behaviour in the actor's queue, in order.
    pub(crate) fn visit_behaviours(&self, actor: Entity, mut visit: impl FnMut(&dyn AnyBehaviour, Progress)) {
        let store = self.subsystem::<BehaviourStore>();
        let mut progress = store.queue(actor).map(|queue| queue.progress);
        for handle in store.handles(actor) {
            let progress = progress.take().unwrap_or_default();
            store.kind(handle).pool.visit(handle.slot(), &mut |behaviour| visit(behaviour, progress));
        }
    }

    /// Behaviours of a type are updated in the order of their slots. This gives, for each type by its full name, the
    /// slots of the `actors`' queues in that order, and then the others in the order in which they would be taken.
    pub(crate) fn behaviour_slots(
        &self,
        actors: &[Entity],
        is_saved: impl Fn(&dyn AnyBehaviour) -> bool,
    ) -> Vec<(String, Vec<u32>)> {
        let store = self.subsystem::<BehaviourStore>();
        let mut taken = vec![Vec::new(); store.kinds.len()];
        for handle in actors.iter().flat_map(|&actor| store.handles(actor)) {
            store.kind(handle).pool.visit(handle.slot(), &mut |behaviour| {
                taken[handle.kind()].extend(is_saved(behaviour).then_some(handle.slot() as u32));
            });
        }
        let slots = store.by_name.iter().map(|&number| {
            let (kind, mut slots) = (&store.kinds[number], std::mem::take(&mut taken[number]));
            slots.extend(kind.vacancies());
            (kind.full_name.to_owned(), slots)
        });
        let unregistered =
            store.first_slots.iter().filter(|(name, _)| store.kinds.iter().all(|kind| kind.full_name != name));
        let mut all: Vec<_> = slots.chain(unregistered.cloned()).filter(|(_, slots)| !slots.is_sorted()).collect();
        all.sort_unstable();
        all
    }

    /// Makes each type hand out its slots in the order that [`behaviour_slots`](Self::behaviour_slots) gave. A type
    /// with a slot in use is left alone.
    pub(crate) fn order_behaviour_slots(&mut self, mut orders: Vec<(String, Vec<u32>)>) {
        // Slots are replaced by their ranks, so gaps and repeats in an edited save do no harm.
        for (_, slots) in &mut orders {
            let mut ranked: Vec<_> = (0..slots.len()).collect();
            ranked.sort_by_key(|&position| slots[position]);
            (0..).zip(ranked).for_each(|(rank, position)| slots[position] = rank);
        }
        let store = self.subsystem_mut::<BehaviourStore>();
        for kind in &mut store.kinds {
            kind.start_with(orders.iter().find(|(name, _)| name == kind.full_name).map_or(&[], |(_, slots)| slots));
        }
        store.first_slots = orders;
    }

    /// Empties the actor's queue, with no `cancel`.
    pub(crate) fn drop_behaviours(&mut self, actor: Entity) {
        while self.subsystem_mut::<BehaviourStore>().pop_front(actor) {}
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
        let store = self.subsystem_mut::<BehaviourStore>();
        store.push_front(actor, handle);
        store.change(actor, |queue| queue.progress = action.progress);
        self.flush_if_idle();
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
