//! bevy-trait-query. `One` is its fast path, for entities with a single implementor.

use bevy_ecs::prelude::*;
use bevy_trait_query::{One, RegisterExt};
use harness::Meter;
use harness::task::{self, Size, count};

#[bevy_trait_query::queryable]
trait Shape {
    fn area(&self) -> u32;
}

#[derive(Component)]
struct Kind<const KIND: usize>(Size);

impl<const KIND: usize> Shape for Kind<KIND> {
    fn area(&self) -> u32 {
        task::area::<KIND>(&self.0)
    }
}

fn populate() -> (World, Vec<Entity>) {
    let mut world = World::new();
    world
        .register_component_as::<dyn Shape, Kind<0>>()
        .register_component_as::<dyn Shape, Kind<1>>()
        .register_component_as::<dyn Shape, Kind<2>>()
        .register_component_as::<dyn Shape, Kind<3>>();
    let spawn = |index| match (task::kind(index), task::size(index)) {
        (0, size) => world.spawn(Kind::<0>(size)).id(),
        (1, size) => world.spawn(Kind::<1>(size)).id(),
        (2, size) => world.spawn(Kind::<2>(size)).id(),
        (_, size) => world.spawn(Kind::<3>(size)).id(),
    };
    let entities = (0..count()).map(spawn).collect();
    (world, entities)
}

pub fn iterate_trait(meter: &mut Meter) -> u64 {
    let (mut world, _) = populate();
    let (mut query, mut sum) = (world.query::<One<&dyn Shape>>(), 0);
    meter.repeat(|| sum += query.iter(&world).map(|shape| u64::from(shape.area())).sum::<u64>());
    sum
}

pub fn get_trait(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate();
    let (order, mut sum) = (task::shuffled(&entities), 0);
    let mut state = world.query::<One<&dyn Shape>>();
    meter.repeat(|| {
        let query = state.query(&world);
        sum += order.iter().map(|&entity| u64::from(query.get(entity).unwrap().area())).sum::<u64>();
    });
    sum
}
