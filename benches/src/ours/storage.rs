//! Plain components.

use graftwork::prelude::*;
use harness::task::{self, FEW_TABLES, SURVIVORS, Vector, checksum, count};
use harness::{Meter, declare_tags, for_each_tag};

use super::{new_app, new_world};

#[derive(Component, Clone, Copy)]
pub struct Position(pub Vector);
#[derive(Component, Clone, Copy)]
pub struct Velocity(pub Vector);
#[derive(Component)]
struct Armour(i32);
#[derive(Component)]
#[component(sparse)]
struct Stunned(i32);
declare_tags!(#[derive(Component)]);

pub fn moving(index: usize) -> (Position, Velocity) {
    (Position(task::position(index)), Velocity(task::velocity(index)))
}

pub fn give_tags(world: &mut World, entity: Entity, table: usize) {
    for_each_tag!(table, |tag| world.insert(entity, tag).unwrap());
}

fn populate(entities: usize, tables: usize) -> (World, Vec<Entity>) {
    let mut world = new_world();
    let spawn = |index| {
        let entity = world.spawn(moving(index));
        give_tags(&mut world, entity, index % tables);
        entity
    };
    let entities = (0..entities).map(spawn).collect();
    (world, entities)
}

pub fn state(world: &World) -> u64 {
    checksum(world.view::<(&Position, &Velocity)>().iter().map(|(p, v)| (p.0, v.0)))
}

fn advance(world: &mut World) {
    world.query::<(&mut Position, &Velocity)>().for_each(|(p, v)| task::advance(&mut p.0, &v.0));
}

pub fn spawn(meter: &mut Meter) -> u64 {
    let mut world = new_world();
    meter.time(|| (0..count()).for_each(|index| _ = world.spawn(moving(index))));
    state(&world)
}

pub fn spawn_batch(meter: &mut Meter) -> u64 {
    let mut world = new_world();
    meter.time(|| world.spawn_batch((0..count()).map(moving)));
    state(&world)
}

fn despawn_each(meter: &mut Meter, mut world: World, entities: &[Entity]) -> u64 {
    meter.time(|| entities[..count()].iter().for_each(|&entity| world.despawn(entity).unwrap()));
    state(&world)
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
    meter.repeat(|| advance(&mut world));
    state(&world)
}

#[system]
fn advance_in_a_loop(movers: Query<(&mut Position, &Velocity)>) {
    for (p, v) in movers {
        task::advance(&mut p.0, &v.0);
    }
}

pub fn iterate_for(meter: &mut Meter) -> u64 {
    let mut app = new_app();
    let world = app.add_system(advance_in_a_loop).world_mut();
    (0..count()).for_each(|index| _ = world.spawn(moving(index)));
    meter.repeat(|| app.tick().unwrap());
    state(app.world())
}

pub fn heavy<const IN_PARALLEL: bool>(meter: &mut Meter) -> u64 {
    let (mut world, _) = populate(task::ENTITIES, FEW_TABLES);
    let work = |(p, v): (&mut Position, &Velocity)| task::advance_heavily(&mut p.0, &v.0);
    meter.repeat(|| {
        let mut query = world.query::<(&mut Position, &Velocity)>();
        if IN_PARALLEL { query.par_for_each(work) } else { query.for_each(work) }
    });
    state(&world)
}

pub fn get_in_query<const TABLES: usize>(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate(count(), TABLES);
    let (order, mut sum) = (task::shuffled(&entities), 0);
    meter.repeat(|| {
        let query = world.query::<&Position>();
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

/// Adds a component to every entity and removes it again, through its pool.
macro_rules! toggle {
    ($meter:ident, $component:ident) => {{
        let (mut world, entities) = populate(count(), 1);
        let values = |world: &World| checksum(world.view::<(&Position, &$component)>().iter().map(|(p, c)| (p.0, c.0)));
        $meter.warmed(|meter| {
            meter.time(|| {
                let mut pool = world.pool::<$component>();
                entities.iter().zip(0..).for_each(|(&entity, n)| pool.add(entity, $component(n)).unwrap());
            });
            let added = values(&world);
            meter.time(|| {
                let mut pool = world.pool::<$component>();
                entities.iter().for_each(|&entity| pool.remove(entity).unwrap());
            });
            checksum([(added, (values(&world), state(&world)))])
        })
    }};
}

pub fn add_remove(meter: &mut Meter) -> u64 {
    toggle!(meter, Armour)
}

pub fn add_remove_sparse(meter: &mut Meter) -> u64 {
    toggle!(meter, Stunned)
}

pub fn checkpoint_restore(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate(count(), 1);
    let mut checkpoint = world.checkpoint().unwrap();
    meter.warmed(|meter| {
        meter.time(|| world.checkpoint_into(&mut checkpoint).unwrap());
        advance(&mut world);
        world.despawn(entities[0]).unwrap();
        meter.time(|| world.restore(&checkpoint).unwrap());
    });
    let by_id = checksum(entities.iter().zip(0..).map(|(&entity, n)| (world.get::<Position>(entity).unwrap().0, n)));
    checksum([(by_id, state(&world))])
}
