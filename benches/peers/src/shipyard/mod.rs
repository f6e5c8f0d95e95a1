//! shipyard. Views are borrowed once for a whole loop, and no component is tracked.

mod game;

use harness::task::{self, FEW_TABLES, SURVIVORS, Vector, checksum, count};
use harness::{Meter, declare_tags, for_each_tag};
use shipyard::sparse_set::SparseSet;
use shipyard::{AddComponent, Component, EntitiesViewMut, EntityId, Get, IntoIter, Remove, View, ViewMut, World};

pub use game::game_tick;

#[derive(Component, Clone, Copy)]
struct Position(Vector);
#[derive(Component, Clone, Copy)]
struct Velocity(Vector);
#[derive(Component, Clone, Copy)]
struct Health(i32);
declare_tags!(#[derive(Component)]);

fn new_world() -> World {
    let mut world = World::new();
    peer_fillers::shipyard(&mut world);
    world
}

fn moving(index: usize) -> (Position, Velocity) {
    (Position(task::position(index)), Velocity(task::velocity(index)))
}

fn populate(entities: usize, tables: usize) -> (World, Vec<EntityId>) {
    let mut world = new_world();
    let spawn = |index| {
        let entity = world.add_entity(moving(index));
        for_each_tag!(index % tables, |tag| world.add_component(entity, (tag,)));
        entity
    };
    let entities = (0..entities).map(spawn).collect();
    (world, entities)
}

fn state(world: &World) -> u64 {
    world.run(|p: View<Position>, v: View<Velocity>| checksum((&p, &v).iter().map(|(p, v)| (p.0, v.0))))
}

fn spawn_each(mut entities: EntitiesViewMut, mut positions: ViewMut<Position>, mut velocities: ViewMut<Velocity>) {
    (0..count()).for_each(|index| _ = entities.add_entity((&mut positions, &mut velocities), moving(index)));
}

pub fn spawn(meter: &mut Meter) -> u64 {
    let world = new_world();
    meter.time(|| world.run(spawn_each));
    state(&world)
}

pub fn spawn_batch(meter: &mut Meter) -> u64 {
    let mut world = new_world();
    meter.time(|| _ = world.bulk_add_entity((0..count()).map(moving)));
    state(&world)
}

fn despawn_each(meter: &mut Meter, mut world: World, entities: &[EntityId]) -> u64 {
    meter.time(|| entities[..count()].iter().for_each(|&entity| assert!(world.delete_entity(entity))));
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

fn advance(mut positions: ViewMut<Position>, velocities: View<Velocity>) {
    (&mut positions, &velocities).iter().for_each(|(p, v)| task::advance(&mut p.0, &v.0));
}

pub fn iterate<const TABLES: usize>(meter: &mut Meter) -> u64 {
    let (world, _) = populate(count(), TABLES);
    meter.repeat(|| world.run(advance));
    state(&world)
}

pub fn iterate_for(meter: &mut Meter) -> u64 {
    let (world, _) = populate(count(), 1);
    let advance = |mut positions: ViewMut<Position>, velocities: View<Velocity>| {
        for (p, v) in (&mut positions, &velocities).iter() {
            task::advance(&mut p.0, &v.0);
        }
    };
    meter.repeat(|| world.run(advance));
    state(&world)
}

pub fn iterate_base(meter: &mut Meter) -> u64 {
    let (world, _) = populate(count(), 1);
    let nudge = |mut positions: ViewMut<Position>| {
        (&mut positions).iter().for_each(|p| task::advance(&mut p.0, &task::NUDGE));
    };
    meter.repeat(|| world.run(nudge));
    state(&world)
}

pub fn get_in_query<const TABLES: usize>(meter: &mut Meter) -> u64 {
    let (world, entities) = populate(count(), TABLES);
    let (order, mut sum) = (task::shuffled(&entities), 0);
    meter.repeat(|| {
        let positions = world.borrow::<View<Position>>().unwrap();
        sum += order.iter().map(|&entity| task::probe(&positions.get(entity).unwrap().0)).sum::<u64>();
    });
    sum
}

pub fn get_in_world(meter: &mut Meter) -> u64 {
    let (world, entities) = populate(count(), 1);
    let (order, mut sum) = (task::shuffled(&entities), 0);
    meter.repeat(|| sum += order.iter().map(|&e| task::probe(&world.get::<&Position>(e).unwrap().0)).sum::<u64>());
    sum
}

pub fn add_remove(meter: &mut Meter) -> u64 {
    let (world, entities) = populate(count(), 1);
    let healths = |p: View<Position>, h: View<Health>| checksum((&p, &h).iter().map(|(p, h)| (p.0, h.0)));
    let add = |mut healths: ViewMut<Health>| {
        entities.iter().zip(0..).for_each(|(&entity, n)| healths.add_component_unchecked(entity, Health(n)));
    };
    let remove = |mut healths: ViewMut<Health>| entities.iter().for_each(|&entity| _ = healths.remove(entity).unwrap());
    meter.warmed(|meter| {
        meter.time(|| world.run(add));
        let added = world.run(healths);
        meter.time(|| world.run(remove));
        checksum([(added, (world.run(healths), state(&world)))])
    })
}

/// A checkpoint is a clone of the world. Restoring clones it again, since a rollback may return to it twice.
pub fn checkpoint_restore(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate(count(), 1);
    let cloneable = |mut world: World| {
        world.register_clone::<(SparseSet<Position>, SparseSet<Velocity>)>();
        world
    };
    world = cloneable(world);
    let mut checkpoint = World::new();
    meter.warmed(|meter| {
        meter.time(|| checkpoint = cloneable(world.clone()));
        world.run(advance);
        world.delete_entity(entities[0]);
        meter.time(|| world = cloneable(checkpoint.clone()));
    });
    let by_id = checksum(entities.iter().zip(0..).map(|(&entity, n)| (world.get::<&Position>(entity).unwrap().0, n)));
    checksum([(by_id, state(&world))])
}

pub fn memory(weigh: &mut dyn FnMut()) -> u64 {
    let world = new_world();
    world.run(spawn_each);
    weigh();
    state(&world)
}
