//! Traits and behaviours in hecs, which holds them as boxed components.

use harness::Meter;
use harness::task::{self, checksum, count};
use hecs::{Entity, World};

use super::Position;
use crate::boxed::{Running, Shape, Waiting, action, shape};

/// `SORTED` spawns one type after another, so that the calls are predicted: the best case for boxes.
pub fn iterate_trait<const SORTED: bool>(meter: &mut Meter) -> u64 {
    let mut indices: Vec<_> = (0..count()).collect();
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
    let entities: Vec<Entity> = world.spawn_batch((0..count()).map(|index| (shape(index),))).collect();
    let order = task::shuffled(&entities);
    meter.repeat(|| {
        let view = world.view_mut::<&Box<dyn Shape>>();
        sum += order.iter().map(|&entity| u64::from(view.get(entity).unwrap().area())).sum::<u64>();
    });
    sum
}

pub fn behaviour_tick(meter: &mut Meter) -> u64 {
    let mut world = World::new();
    world.extend((0..count()).map(|index| {
        let [first, second] = task::plan(index).map(action);
        (Position(task::position(index)), Running(Some(first)), Waiting([second].into()))
    }));
    meter.repeat(|| {
        let actors = world.query_mut::<(&mut Position, &mut Running, &mut Waiting)>();
        actors.into_iter().for_each(|(position, running, waiting)| running.tick(waiting, &mut position.0));
    });
    checksum(world.query_mut::<&Position>().into_iter().map(|position| position.0))
}
