//! Traits and behaviours in hecs, which holds them as boxed components.

use std::collections::VecDeque;

use harness::Meter;
use harness::task::{self, ENTITIES, Motion, Size, checksum};
use hecs::{Entity, World};

use super::Position;

trait Shape: Send + Sync {
    fn area(&self) -> u32;
}

struct Kind<const KIND: usize, T>(T);

impl<const KIND: usize> Shape for Kind<KIND, Size> {
    fn area(&self) -> u32 {
        task::area::<KIND>(&self.0)
    }
}

fn shape(index: usize) -> Box<dyn Shape> {
    match (task::kind(index), task::size(index)) {
        (0, size) => Box::new(Kind::<0, _>(size)),
        (1, size) => Box::new(Kind::<1, _>(size)),
        (2, size) => Box::new(Kind::<2, _>(size)),
        (_, size) => Box::new(Kind::<3, _>(size)),
    }
}

/// `SORTED` spawns one type after another, so that the calls are predicted: the best case for boxes.
pub fn iterate_trait<const SORTED: bool>(meter: &mut Meter) -> u64 {
    let mut indices: Vec<_> = (0..ENTITIES).collect();
    if SORTED {
        indices.sort_by_key(|&index| task::kind(index));
    }
    let (mut world, mut sum) = (World::new(), 0);
    world.extend(indices.into_iter().map(|index| (shape(index),)));
    meter.repeat(|| sum += world.query_mut::<&Box<dyn Shape>>().into_iter().map(|s| u64::from(s.area())).sum::<u64>());
    sum
}

pub fn get_trait(meter: &mut Meter) -> u64 {
    let (mut world, mut sum) = (World::new(), 0);
    let entities: Vec<Entity> = world.spawn_batch((0..ENTITIES).map(|index| (shape(index),))).collect();
    let order = task::shuffled(&entities);
    meter.repeat(|| {
        let view = world.view_mut::<&Box<dyn Shape>>();
        sum += order.iter().map(|&entity| u64::from(view.get(entity).unwrap().area())).sum::<u64>();
    });
    sum
}

trait Action: Send + Sync {
    fn update(&mut self, position: &mut Position) -> bool;
}

impl<const KIND: usize> Action for Kind<KIND, Motion> {
    fn update(&mut self, position: &mut Position) -> bool {
        self.0.update::<KIND>(&mut position.0)
    }
}

fn action((kind, motion): (usize, Motion)) -> Box<dyn Action> {
    match kind {
        0 => Box::new(Kind::<0, _>(motion)),
        1 => Box::new(Kind::<1, _>(motion)),
        2 => Box::new(Kind::<2, _>(motion)),
        _ => Box::new(Kind::<3, _>(motion)),
    }
}

/// Apart from the queue, so that a tick follows one pointer an actor.
struct Running(Option<Box<dyn Action>>);
struct Waiting(VecDeque<Box<dyn Action>>);

pub fn behaviour_tick(meter: &mut Meter) -> u64 {
    let mut world = World::new();
    world.extend((0..ENTITIES).map(|index| {
        let [first, second] = task::plan(index).map(action);
        (Position(task::position(index)), Running(Some(first)), Waiting([second].into()))
    }));
    meter.repeat(|| {
        let actors = world.query_mut::<(&mut Position, &mut Running, &mut Waiting)>();
        actors.into_iter().for_each(|(position, running, waiting)| {
            if running.0.as_mut().is_some_and(|action| action.update(position)) {
                running.0 = waiting.0.pop_front();
            }
        });
    });
    checksum(world.query_mut::<&Position>().into_iter().map(|position| position.0))
}
