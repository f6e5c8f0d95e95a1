//! bevy_ecs. Queries are prepared once, read whole columns, and bypass change detection, which nothing here reads.

mod game;
mod messages;
mod mixed;

use bevy_ecs::prelude::*;
use harness::task::{self, FEW_TABLES, SURVIVORS, Vector, checksum, count};
use harness::{Meter, declare_tags, for_each_tag};

pub use game::game_tick;
pub use messages::{message_broadcast, message_bystanders, message_directed, observer_directed};
pub use mixed::message_mixed;

#[derive(Component, Clone, Copy)]
struct Position(Vector);
#[derive(Component, Clone, Copy)]
struct Velocity(Vector);
#[derive(Component, Clone, Copy)]
struct Health(i32);
#[derive(Component)]
#[component(storage = "SparseSet")]
struct Stunned(i32);
declare_tags!(#[derive(Component)]);

fn new_world() -> World {
    let mut world = World::new();
    peer_fillers::bevy(&mut world);
    world
}

fn moving(index: usize) -> (Position, Velocity) {
    (Position(task::position(index)), Velocity(task::velocity(index)))
}

fn populate(entities: usize, tables: usize) -> (World, Vec<Entity>) {
    let mut world = new_world();
    let spawn = |index| {
        let mut entity = world.spawn(moving(index));
        for_each_tag!(index % tables, |tag| entity.insert(tag));
        entity.id()
    };
    let entities = (0..entities).map(spawn).collect();
    (world, entities)
}

fn state(world: &mut World) -> u64 {
    checksum(world.query::<(&Position, &Velocity)>().iter(world).map(|(p, v)| (p.0, v.0)))
}

pub fn spawn(meter: &mut Meter) -> u64 {
    let mut world = new_world();
    meter.time(|| (0..count()).for_each(|index| _ = world.spawn(moving(index))));
    state(&mut world)
}

pub fn spawn_batch(meter: &mut Meter) -> u64 {
    let mut world = new_world();
    meter.time(|| drop(world.spawn_batch((0..count()).map(moving))));
    state(&mut world)
}

fn despawn_each(meter: &mut Meter, mut world: World, entities: &[Entity]) -> u64 {
    meter.time(|| entities[..count()].iter().for_each(|&entity| assert!(world.despawn(entity))));
    state(&mut world)
}

pub fn despawn(meter: &mut Meter) -> u64 {
    let (world, entities) = populate(count() + SURVIVORS, 1);
    despawn_each(meter, world, &entities)
}

pub fn despawn_random(meter: &mut Meter) -> u64 {
    let (world, entities) = populate(count() + SURVIVORS, FEW_TABLES);
    despawn_each(meter, world, &task::shuffled(&entities))
}

pub fn iterate<const TABLES: usize>(meter: &mut Meter) -> u64 {
    let (mut world, _) = populate(count(), TABLES);
    let mut query = world.query::<(&mut Position, &Velocity)>();
    meter.repeat(|| {
        for (mut positions, velocities) in query.contiguous_iter_mut(&mut world).unwrap() {
            let rows = positions.bypass_change_detection().iter_mut().zip(velocities);
            rows.for_each(|(p, v)| task::advance(&mut p.0, &v.0));
        }
    });
    state(&mut world)
}

pub fn iterate_for(meter: &mut Meter) -> u64 {
    let (mut world, _) = populate(count(), 1);
    let advance = world.register_system(|query: Query<(&mut Position, &Velocity)>| {
        for (mut p, v) in query {
            task::advance(&mut p.bypass_change_detection().0, &v.0);
        }
    });
    meter.repeat(|| world.run_system(advance).unwrap());
    state(&mut world)
}

pub fn iterate_base(meter: &mut Meter) -> u64 {
    let (mut world, _) = populate(count(), 1);
    let mut query = world.query::<&mut Position>();
    meter.repeat(|| {
        for mut positions in query.contiguous_iter_mut(&mut world).unwrap() {
            positions.bypass_change_detection().iter_mut().for_each(|p| task::advance(&mut p.0, &task::NUDGE));
        }
    });
    state(&mut world)
}

pub fn get_in_query<const TABLES: usize>(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate(count(), TABLES);
    let (order, mut sum) = (task::shuffled(&entities), 0);
    let mut state = world.query::<&Position>();
    meter.repeat(|| {
        let query = state.query(&world);
        sum += order.iter().map(|&entity| task::probe(&query.get(entity).unwrap().0)).sum::<u64>();
    });
    sum
}

pub fn get_in_world(meter: &mut Meter) -> u64 {
    let (world, entities) = populate(count(), 1);
    let (order, mut sum) = (task::shuffled(&entities), 0);
    meter.repeat(|| sum += order.iter().map(|&e| task::probe(&world.get::<Position>(e).unwrap().0)).sum::<u64>());
    sum
}

fn toggle<C: Component>(meter: &mut Meter, make: impl Fn(i32) -> C, read: impl Fn(&C) -> i32) -> u64 {
    let (mut world, entities) = populate(count(), 1);
    let values =
        |world: &mut World| checksum(world.query::<(&Position, &C)>().iter(world).map(|(p, c)| (p.0, read(c))));
    meter.warmed(|meter| {
        meter.time(|| world.insert_batch(entities.iter().zip(0..).map(|(&entity, n)| (entity, make(n)))));
        let added = values(&mut world);
        meter.time(|| entities.iter().for_each(|&entity| _ = world.entity_mut(entity).remove::<C>()));
        world.clear_trackers();
        checksum([(added, (values(&mut world), state(&mut world)))])
    })
}

pub fn add_remove(meter: &mut Meter) -> u64 {
    toggle(meter, Health, |health| health.0)
}

pub fn add_remove_sparse(meter: &mut Meter) -> u64 {
    toggle(meter, Stunned, |stunned| stunned.0)
}

pub fn memory(weigh: &mut dyn FnMut()) -> u64 {
    let mut world = new_world();
    (0..count()).for_each(|index| _ = world.spawn(moving(index)));
    weigh();
    state(&mut world)
}
