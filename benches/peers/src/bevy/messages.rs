//! bevy_ecs's messages and observers.

use std::hint::black_box;

use bevy_ecs::prelude::*;
use harness::Meter;
use harness::task::{self, FULL_HEALTH, checksum, count};

use super::{Health, new_world};

#[derive(Message, EntityEvent, Clone)]
pub struct Damage {
    pub entity: Entity,
    pub amount: i32,
}

#[derive(Message, Clone)]
pub struct Quake(pub i32);

fn populate() -> (World, Vec<Entity>) {
    let mut world = new_world();
    world.init_resource::<Messages<Damage>>();
    world.init_resource::<Messages<Quake>>();
    let entities = world.spawn_batch((0..count()).map(|_| Health(FULL_HEALTH))).collect();
    (world, entities)
}

fn healths(world: &World, entities: &[Entity]) -> u64 {
    checksum(entities.iter().zip(0..).map(|(&entity, n)| (world.get::<Health>(entity).unwrap().0, n)))
}

fn damages(entities: &[Entity]) -> impl Iterator<Item = Damage> {
    entities.iter().enumerate().map(|(index, &entity)| Damage { entity, amount: task::damage(index) })
}

fn hurt(healths: &mut Query<&mut Health>, damage: &Damage) {
    if let Ok(mut health) = healths.get_mut(damage.entity) {
        health.bypass_change_detection().0 -= damage.amount;
    }
}

fn take_damage(mut damages: MessageReader<Damage>, mut healths: Query<&mut Health>) {
    damages.read().for_each(|damage| hurt(&mut healths, damage));
}

pub(super) fn feel_quakes(mut quakes: MessageReader<Quake>, mut healths: Query<&mut Health>) {
    for &Quake(amount) in quakes.read() {
        for mut column in healths.contiguous_iter_mut().unwrap() {
            column.bypass_change_detection().iter_mut().for_each(|health| health.0 -= amount);
        }
    }
}

pub fn message_directed(meter: &mut Meter) -> u64 {
    message_first(meter, count())
}

pub fn message_bystanders(meter: &mut Meter) -> u64 {
    message_first(meter, task::RECEIVERS)
}

fn message_first(meter: &mut Meter, receivers: usize) -> u64 {
    let (mut world, entities) = populate();
    let system = world.register_system(take_damage);
    meter.repeat(|| {
        world.write_message_batch(damages(&entities[..receivers]));
        world.run_system(system).unwrap();
        world.resource_mut::<Messages<Damage>>().clear();
    });
    healths(&world, &entities)
}

pub fn observer_directed(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate();
    world.add_observer(|damage: On<Damage>, mut healths: Query<&mut Health>| hurt(&mut healths, &damage));
    meter.repeat(|| damages(&entities).for_each(|damage| world.trigger(damage)));
    healths(&world, &entities)
}

pub fn message_broadcast(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate();
    let system = world.register_system(feel_quakes);
    meter.repeat(|| {
        world.write_message(Quake(black_box(3)));
        world.run_system(system).unwrap();
        world.resource_mut::<Messages<Quake>>().clear();
    });
    healths(&world, &entities)
}
