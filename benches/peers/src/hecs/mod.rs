//! hecs. `query_mut` and `view_mut` skip its run-time borrow checks, and `for_each` takes its loop over a column.

mod boxes;
mod game;
mod messages;
mod rollback;

use harness::task::{self, FEW_TABLES, SURVIVORS, Vector, checksum, count};
use harness::{Meter, declare_tags, for_each_tag};
use hecs::{Bundle, ColumnBatchType, Entity, PreparedQuery, World};

pub use boxes::{behaviour_tick, get_trait, iterate_trait};
pub use game::{behaviour_tick_with_enums, game_tick};
pub use messages::message_mixed;
pub use rollback::rollback;

#[derive(Clone, Copy)]
struct Position(Vector);
#[derive(Clone, Copy)]
struct Velocity(Vector);
#[derive(Clone, Copy)]
struct Health(i32);
declare_tags!(#[derive(Clone)]);

fn moving(index: usize) -> (Position, Velocity) {
    (Position(task::position(index)), Velocity(task::velocity(index)))
}

fn populate(entities: usize, tables: usize) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let spawn = |index| {
        let entity = world.spawn(moving(index));
        for_each_tag!(index % tables, |tag| world.insert_one(entity, tag).unwrap());
        entity
    };
    let entities = (0..entities).map(spawn).collect();
    (world, entities)
}

fn state(world: &mut World) -> u64 {
    checksum(world.query_mut::<(&Position, &Velocity)>().into_iter().map(|(p, v)| (p.0, v.0)))
}

fn column_types<B: Bundle>() -> ColumnBatchType {
    let mut types = ColumnBatchType::new();
    types.add_bundle::<B>();
    types
}

/// Fills the column of `T` in a batch.
fn fill<T: hecs::Component>(batch: &hecs::ColumnBatchBuilder, values: impl Iterator<Item = T>) {
    let mut column = batch.writer::<T>().unwrap();
    values.for_each(|value| _ = column.push(value));
}

pub fn spawn(meter: &mut Meter) -> u64 {
    let mut world = World::new();
    meter.time(|| (0..count()).for_each(|index| _ = world.spawn(moving(index))));
    state(&mut world)
}

pub fn spawn_batch(meter: &mut Meter) -> u64 {
    let mut world = World::new();
    meter.time(|| drop(world.spawn_batch((0..count()).map(moving))));
    state(&mut world)
}

pub fn spawn_columns(meter: &mut Meter) -> u64 {
    let mut world = World::new();
    meter.time(|| {
        let batch = column_types::<(Position, Velocity)>().into_batch(count() as u32);
        fill(&batch, (0..count()).map(|index| moving(index).0));
        fill(&batch, (0..count()).map(|index| moving(index).1));
        world.spawn_column_batch(batch.build().unwrap());
    });
    state(&mut world)
}

fn despawn_each(meter: &mut Meter, mut world: World, entities: &[Entity]) -> u64 {
    meter.time(|| entities[..count()].iter().for_each(|&entity| world.despawn(entity).unwrap()));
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
    let mut query = PreparedQuery::<(&mut Position, &Velocity)>::new();
    meter.repeat(|| query.query_mut(&mut world).for_each(|(p, v)| task::advance(&mut p.0, &v.0)));
    state(&mut world)
}

pub fn iterate_for(meter: &mut Meter) -> u64 {
    let (mut world, _) = populate(count(), 1);
    meter.repeat(|| {
        for (p, v) in world.query_mut::<(&mut Position, &Velocity)>() {
            task::advance(&mut p.0, &v.0);
        }
    });
    state(&mut world)
}

pub fn iterate_base(meter: &mut Meter) -> u64 {
    let (mut world, _) = populate(count(), 1);
    meter.repeat(|| world.query_mut::<&mut Position>().into_iter().for_each(|p| task::advance(&mut p.0, &task::NUDGE)));
    state(&mut world)
}

pub fn get_in_query<const TABLES: usize>(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate(count(), TABLES);
    let (order, mut sum) = (task::shuffled(&entities), 0);
    meter.repeat(|| {
        let view = world.view_mut::<&Position>();
        sum += order.iter().map(|&entity| task::probe(&view.get(entity).unwrap().0)).sum::<u64>();
    });
    sum
}

pub fn get_in_world(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate(count(), 1);
    let (order, mut sum) = (task::shuffled(&entities), 0);
    meter.repeat(|| {
        sum +=
            order.iter().map(|&entity| task::probe(&world.query_one_mut::<&Position>(entity).unwrap().0)).sum::<u64>();
    });
    sum
}

pub fn add_remove(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate(count(), 1);
    let healths =
        |world: &mut World| checksum(world.query_mut::<(&Position, &Health)>().into_iter().map(|(p, h)| (p.0, h.0)));
    meter.warmed(|meter| {
        meter.time(|| entities.iter().zip(0..).for_each(|(&entity, n)| world.insert_one(entity, Health(n)).unwrap()));
        let added = healths(&mut world);
        meter.time(|| entities.iter().for_each(|&entity| _ = world.remove_one::<Health>(entity).unwrap()));
        checksum([(added, (healths(&mut world), state(&mut world)))])
    })
}

/// hecs has no checkpoints. This one knows the world's only table, and reuses its buffers.
#[derive(Default)]
struct Checkpoint {
    entities: Vec<Entity>,
    free: Vec<Entity>,
    positions: Vec<Position>,
    velocities: Vec<Velocity>,
}

/// Copies every `T` of the world into `buffer`, a column at a time.
fn copy_columns<T: hecs::Component + Clone>(world: &World, buffer: &mut Vec<T>) {
    buffer.clear();
    world.archetypes().filter_map(|table| table.get::<&T>()).for_each(|column| buffer.extend_from_slice(&column));
}

/// Copies the ids in row order, and those that later spawns will get.
fn copy_ids(world: &mut World, entities: &mut Vec<Entity>, free: &mut Vec<Entity>) {
    entities.clear();
    world.query_mut::<Entity>().into_iter().for_each(|entity| entities.push(entity));
    free.clear();
    free.extend(world.freelist());
}

impl Checkpoint {
    fn take(&mut self, world: &mut World) {
        copy_ids(world, &mut self.entities, &mut self.free);
        copy_columns(world, &mut self.positions);
        copy_columns(world, &mut self.velocities);
    }

    fn restore(&self, world: &mut World) {
        let batch = column_types::<(Position, Velocity)>().into_batch(self.entities.len() as u32);
        fill(&batch, self.positions.iter().copied());
        fill(&batch, self.velocities.iter().copied());
        *world = World::new();
        world.spawn_column_batch_at(&self.entities, batch.build().unwrap());
        world.set_freelist(&self.free);
    }
}

pub fn checkpoint_restore(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate(count(), 1);
    let mut checkpoint = Checkpoint::default();
    meter.warmed(|meter| {
        meter.time(|| checkpoint.take(&mut world));
        world.query_mut::<(&mut Position, &Velocity)>().into_iter().for_each(|(p, v)| task::advance(&mut p.0, &v.0));
        world.despawn(entities[0]).unwrap();
        meter.time(|| checkpoint.restore(&mut world));
    });
    let by_id = checksum(entities.iter().zip(0..).map(|(&entity, n)| (world.get::<&Position>(entity).unwrap().0, n)));
    checksum([(by_id, state(&mut world))])
}

pub fn memory(weigh: &mut dyn FnMut()) -> u64 {
    let mut world = World::new();
    (0..count()).for_each(|index| _ = world.spawn(moving(index)));
    weigh();
    state(&mut world)
}
