//! The queues of predicted actors, for a client's rollback.

use super::erased::AnyBehaviour;
use super::run::Progress;
use super::store::Store;
use crate::ecs::{Entity, Predicted, World};
use crate::{Error, ErrorKind, Result};

#[derive(Default)]
pub(crate) struct SavedQueues(Vec<SavedQueue>);

struct SavedQueue {
    actor: Entity,
    behaviours: Vec<Box<dyn AnyBehaviour>>,
    progress: Progress,
    paused: bool,
}

impl World {
    pub(crate) fn save_queues(&self, into: &mut SavedQueues) -> Result<()> {
        let (store, mut faults) = (self.part::<Store>(), Vec::new());
        into.0.clear();
        for queue in store.actors().filter(|&it| self.has::<Predicted>(it)).filter_map(|it| store.queue(it)) {
            let mut behaviours = Vec::new();
            self.visit_behaviours(queue.actor, |behaviour, _| match behaviour.duplicate() {
                Some(copy) => behaviours.push(copy),
                None => faults.push(not_clone(behaviour.name())),
            });
            into.0.push(SavedQueue { actor: queue.actor, behaviours, progress: queue.progress, paused: queue.paused });
        }
        Error::all(faults)
    }

    /// The entities have rewound already. No behaviour's method runs.
    pub(crate) fn restore_queues(&mut self, saved: &SavedQueues) -> Result<()> {
        let is_rewound = |&actor: &Entity| self.has::<Predicted>(actor) || !self.contains(actor);
        for actor in self.part::<Store>().actors().filter(is_rewound).collect::<Vec<_>>() {
            self.drop_behaviours(actor);
            self.part_mut::<Store>().close_queue(actor);
        }
        for &SavedQueue { actor, ref behaviours, progress, paused } in &saved.0 {
            if self.has::<Predicted>(actor) {
                self.part_mut::<Store>().open_queue(actor);
                for behaviour in behaviours.iter().filter_map(|behaviour| behaviour.duplicate()) {
                    let handle = behaviour.store(self, actor)?;
                    self.part_mut::<Store>().push_back(actor, handle);
                }
                self.part_mut::<Store>().change(actor, |queue| (queue.progress, queue.paused) = (progress, paused));
            }
        }
        Ok(())
    }

    /// Empties the actor's queue, with no `cancel`.
    pub(crate) fn drop_behaviours(&mut self, actor: Entity) {
        while self.part_mut::<Store>().pop_front(actor) {}
    }
}

fn not_clone(name: &str) -> Error {
    Error::new(ErrorKind::NotRewindable, format!("the predicted behaviour `{name}` is not `Clone`; derive that"))
}
