//! Mixed messages in bevy_ecs: a queue and a system for each type, and so no order across types.

use std::hint::black_box;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;
use harness::mail::{self, DT, Kind, Mail, Passes, TABLES};
use harness::task::{self, FULL_HEALTH, checksum, count};
use harness::{Meter, for_each_tag};

use super::messages::Damage;
use super::{Health, Position, Tag0, Tag1, Tag2, Tag3, Tag4, Tag5, Tag6, Tag7, Tag8, Tag9, Tag10, Tag11, new_world};
use crate::enums::Shape;

#[derive(Message, Clone)]
pub struct Heal {
    receiver: Entity,
    sender: Entity,
    amount: i32,
}
#[derive(Message, Clone)]
pub struct Push(Entity, i32);
#[derive(Message, Clone)]
pub struct Grow(Entity, i32);

#[derive(Resource)]
pub struct Post(Vec<Entity>, Passes);

pub fn install(world: &mut World, entities: Vec<Entity>, passes: Passes) {
    world.insert_resource(Post(entities, passes));
    world.init_resource::<Messages<Damage>>();
    world.init_resource::<Messages<Heal>>();
    world.init_resource::<Messages<Push>>();
    world.init_resource::<Messages<Grow>>();
}

pub fn send(
    mut post: ResMut<Post>,
    mut damages: ResMut<Messages<Damage>>,
    mut heals: ResMut<Messages<Heal>>,
    mut pushes: ResMut<Messages<Push>>,
    mut grows: ResMut<Messages<Grow>>,
) {
    let Post(entities, passes) = &mut *post;
    let (damages, heals, pushes, grows) = (&mut *damages, &mut *heals, &mut *pushes, &mut *grows);
    for &Mail { kind, amount, receiver } in passes.take() {
        let (receiver, amount) = (entities[receiver as usize], amount.into());
        match kind {
            Kind::Damage => _ = damages.write(Damage { entity: receiver, amount }),
            Kind::Heal => _ = heals.write(Heal { receiver, sender: entities[0], amount }),
            Kind::Push => _ = pushes.write(Push(receiver, amount)),
            Kind::Grow => _ = grows.write(Grow(receiver, amount)),
        }
    }
}

/// Handles each message of one type, and empties the queue.
#[inline]
fn consume<M: Message>(messages: &mut Messages<M>, handle: impl FnMut(&M)) {
    messages.iter_current_update_messages().for_each(handle);
    messages.clear();
}

fn damage(mut damages: ResMut<Messages<Damage>>, mut healths: Query<&mut Health>) {
    consume(&mut damages, |&Damage { entity, amount }| {
        healths.get_mut(entity).into_iter().for_each(|mut it| it.bypass_change_detection().0 -= amount);
    });
}

fn heal(mut heals: ResMut<Messages<Heal>>, mut damages: ResMut<Messages<Damage>>, mut healths: Query<&mut Health>) {
    let dt = black_box(DT);
    consume(&mut heals, |&Heal { receiver, sender, amount }| {
        if healths.get_mut(receiver).is_ok_and(|mut it| mail::heal(&mut it.bypass_change_detection().0, amount, dt)) {
            damages.write(Damage { entity: sender, amount: 1 });
        }
    });
}

fn push(mut pushes: ResMut<Messages<Push>>, mut positions: Query<&mut Position>) {
    consume(&mut pushes, |&Push(to, amount)| {
        positions.get_mut(to).into_iter().for_each(|mut it| mail::push(&mut it.bypass_change_detection().0, amount));
    });
}

fn grow(mut grows: ResMut<Messages<Grow>>, mut shapes: Query<&mut Shape>) {
    consume(&mut grows, |&Grow(to, amount)| {
        shapes.get_mut(to).into_iter().for_each(|mut it| it.bypass_change_detection().grow(amount));
    });
}

pub fn deliver() -> ScheduleConfigs<ScheduleSystem> {
    (damage, heal, push, grow).chain()
}

pub fn message_mixed(meter: &mut Meter) -> u64 {
    let mut world = new_world();
    let spawn = |index| {
        let mut entity = world.spawn((Health(FULL_HEALTH), Position(task::position(index)), Shape::of(index)));
        for_each_tag!(index % TABLES, |tag| entity.insert(tag));
        entity.id()
    };
    let entities = (0..count()).map(spawn).collect();
    install(&mut world, entities, Passes::new(count(), count()));
    let mut schedule = Schedule::default();
    schedule.add_systems((send, deliver()).chain());
    meter.repeat(|| schedule.run(&mut world));
    let mut all = world.query::<(&Health, &Position, &Shape)>();
    checksum(all.iter(&world).map(|(health, position, shape)| ((health.0, position.0), u64::from(shape.area()))))
}
