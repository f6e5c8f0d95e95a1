//! Prediction and rollback with no client around them, for the model test and the benchmark.

use std::rc::Rc;

use super::{RollbackSnapshot, Sent};
use crate::ecs::{Entity, World};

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

/// A client's history, with a rollback snapshot for every third tick.
pub struct Timeline(Vec<RollbackSnapshot>);

impl Timeline {
    /// Starts at tick 0. `is_sent` says which entities are the server's.
    pub fn new(world: &mut World, is_sent: fn(&World, Entity) -> bool) -> Self {
        world.enable_prediction([]);
        world.set_sent(Sent { types: Rc::default(), has_entity: is_sent });
        let mut timeline = Self(Vec::new());
        timeline.predict(world, 0, |_| ());
        timeline
    }

    /// Runs `work` as the prediction of `tick`.
    pub fn predict(&mut self, world: &mut World, tick: u64, work: impl FnOnce(&mut World)) {
        world.begin_predicting(tick);
        work(world);
        world.set_predicting(false);
        if tick.is_multiple_of(3) {
            let mut snapshot = RollbackSnapshot::default();
            world.rollback_snapshot(tick, self.0.last(), &mut snapshot).unwrap_or_else(|error| world.report(error));
            self.0.push(snapshot);
            world.forget_before(&self.0[0], |_| false);
        }
    }

    /// Goes back to the snapshot of `tick`, drops those before it, and replays up to `present`.
    pub fn roll_back(&mut self, world: &mut World, [tick, present]: [u64; 2], work: impl Fn(&mut World, u64)) {
        self.0.retain(|snapshot| snapshot.tick() == tick);
        world.forget_before(&self.0[0], |_| false);
        _ = world.rewind_to(&self.0.remove(0)).inspect_err(|error| world.report(error.clone()));
        self.predict(world, tick, |_| ());
        (tick + 1..=present).for_each(|tick| self.predict(world, tick, |world| work(world, tick)));
        world.end_replay();
    }
}
