//! Messages to listeners.

use std::hint::black_box;

use graftwork::prelude::*;
use harness::Meter;
use harness::task::{self, FULL_HEALTH, checksum, count};

use super::new_world;

#[derive(Message, Clone)]
pub struct Damage(pub i32);
#[derive(Message, Clone)]
pub struct Quake(pub i32);
#[derive(Component, Clone)]
pub struct Health(pub i32);

#[listener]
impl Health {
    #[on]
    fn damage(&mut self, damage: &Damage) {
        self.0 -= damage.0;
    }

    #[on]
    fn quake(&mut self, quake: &Quake) {
        self.0 -= quake.0;
    }
}

fn deliver_each_pass(meter: &mut Meter, send: impl Fn(&mut World, &[Entity])) -> u64 {
    let mut world = new_world();
    let entities: Vec<_> = (0..count()).map(|_| world.spawn(Health(FULL_HEALTH))).collect();
    meter.repeat(|| {
        send(&mut world, &entities);
        world.deliver();
    });
    checksum(entities.iter().zip(0..).map(|(&entity, n)| (world.get::<Health>(entity).unwrap().0, n)))
}

fn hurt_each(world: &mut World, entities: &[Entity]) {
    for (index, &entity) in entities.iter().enumerate() {
        world.send(None, To::Entity(entity), Damage(task::damage(index)));
    }
}

pub fn message_directed(meter: &mut Meter) -> u64 {
    deliver_each_pass(meter, hurt_each)
}

pub fn message_bystanders(meter: &mut Meter) -> u64 {
    deliver_each_pass(meter, |world, entities| hurt_each(world, &entities[..task::RECEIVERS]))
}

pub fn message_broadcast(meter: &mut Meter) -> u64 {
    deliver_each_pass(meter, |world, _| world.send(None, To::All, Quake(black_box(3))))
}
