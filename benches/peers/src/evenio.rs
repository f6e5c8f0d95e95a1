//! evenio, whose handlers run as an event is sent.

use std::hint::black_box;

use evenio::prelude::*;
use harness::Meter;
use harness::task::{self, FULL_HEALTH, checksum, count};

#[derive(Component)]
struct Health(i32);
#[derive(TargetedEvent)]
struct Damage(i32);
#[derive(GlobalEvent)]
struct Quake(i32);

fn populate() -> (World, Vec<EntityId>) {
    let mut world = World::new();
    peer_fillers::evenio(&mut world);
    let spawn = |_| {
        let entity = world.spawn();
        world.insert(entity, Health(FULL_HEALTH));
        entity
    };
    let entities = (0..count()).map(spawn).collect();
    (world, entities)
}

fn healths(world: &World, entities: &[EntityId]) -> u64 {
    checksum(entities.iter().zip(0..).map(|(&entity, n)| (world.get::<Health>(entity).unwrap().0, n)))
}

pub fn message_directed(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate();
    world.add_handler(|damage: Receiver<Damage, &mut Health>| damage.query.0 -= damage.event.0);
    meter.repeat(|| {
        entities.iter().enumerate().for_each(|(index, &entity)| world.send_to(entity, Damage(task::damage(index))));
    });
    healths(&world, &entities)
}

pub fn message_broadcast(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate();
    world.add_handler(|quake: Receiver<Quake>, healths: Fetcher<&mut Health>| {
        let amount = quake.event.0;
        healths.into_iter().for_each(|health| health.0 -= amount);
    });
    meter.repeat(|| world.send(Quake(black_box(3))));
    healths(&world, &entities)
}
