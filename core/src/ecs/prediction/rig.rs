//! Prediction and rollback with no client around them, for the model test and the benchmark.

use super::RollbackSnapshot;
use crate::ecs::World;

/// Runs `work` as the prediction of a tick.
pub fn predict<R>(world: &mut World, work: impl FnOnce(&mut World) -> R) -> R {
    world.enable_prediction([]);
    world.begin_predicting(1);
    let outcome = work(world);
    world.set_predicting(false);
    outcome
}

/// Predicts `work`, rolls it back, and replays it.
pub fn predict_twice(world: &mut World, work: impl Fn(&mut World)) {
    let mut snapshot = RollbackSnapshot::default();
    world.enable_prediction([]);
    _ = world.rollback_snapshot(0, None, &mut snapshot);
    predict(world, &work);
    _ = world.rewind_to(&snapshot);
    predict(world, &work);
    world.end_replay();
}

/// Takes a client's rollback snapshots, and goes back to the latest.
#[derive(Default)]
pub struct Rewinder([RollbackSnapshot; 2]);

impl Rewinder {
    /// Takes a snapshot, which shares what has not changed with the one before.
    pub fn snapshot(&mut self, world: &mut World) {
        world.enable_prediction([]);
        self.0.swap(0, 1);
        let [latest, previous] = &mut self.0;
        _ = world.rollback_snapshot(0, Some(previous), latest);
        world.forget_before(latest, |_| false);
    }

    /// Undoes what has been predicted since.
    pub fn rewind(&self, world: &mut World) {
        _ = world.rewind_to(&self.0[0]);
        world.end_replay();
    }
}
