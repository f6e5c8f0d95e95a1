//! The queues of predicted actors, for a client's rollback.

use super::erased::AnyBehaviour;
use super::run::Progress;
use super::store::BehaviourStore;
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
    pub(super) fn save_queues(&self, into: &mut SavedQueues) -> Result<()> {
        let (store, mut faults) = (self.subsystem::<BehaviourStore>(), Vec::new());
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

    /// Restores the predicted actors' queues, after the entities have been rolled back. No behaviour's method runs.
    pub(super) fn restore_queues(&mut self, saved: &SavedQueues) -> Result<()> {
        let is_rewound = |&actor: &Entity| self.has::<Predicted>(actor) || !self.contains(actor);
        for actor in self.subsystem::<BehaviourStore>().actors().filter(is_rewound).collect::<Vec<_>>() {
            self.drop_behaviours(actor);
            self.subsystem_mut::<BehaviourStore>().close_queue(actor);
        }
        for &SavedQueue { actor, ref behaviours, progress, paused } in &saved.0 {
            if self.has::<Predicted>(actor) {
                self.subsystem_mut::<BehaviourStore>().open_queue(actor);
                for behaviour in behaviours.iter().filter_map(|behaviour| behaviour.duplicate()) {
                    let handle = behaviour.store(self, actor)?;
                    self.subsystem_mut::<BehaviourStore>().push_back(actor, handle);
                }
                self.subsystem_mut::<BehaviourStore>()
                    .change(actor, |queue| (queue.progress, queue.paused) = (progress, paused));
            }
        }
        Ok(())
    }
}

fn not_clone(name: &str) -> Error {
    Error::new(ErrorKind::NotRewindable, format!("the predicted behaviour `{name}` is not `Clone`; derive that"))
}
