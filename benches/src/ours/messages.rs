//! Messages to listeners.

use std::hint::black_box;

use graftwork::prelude::*;
use harness::Meter;
use harness::mail::{self, Kind, Mail, Passes, TABLES};
use harness::task::{self, FULL_HEALTH, checksum, count};

use super::inheritance::{Body, Node, Shape, give_shape};
use super::new_world;
use super::storage::give_tags;

#[derive(Message, Clone)]
pub struct Damage(pub i32);
#[derive(Message, Clone)]
pub struct Quake(pub i32);
#[derive(Message, Clone)]
pub struct Heal(pub i32);
#[derive(Message, Clone)]
pub struct Push(pub i32);
#[derive(Message, Clone)]
pub struct Grow(pub i32);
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

    #[on]
    fn heal(&mut self, heal: &Heal, cx: &mut Context) {
        if mail::heal(&mut self.0, heal.0, cx.dt())
            && let Some(sender) = cx.sender()
        {
            cx.send(To::Entity(sender), Damage(1));
        }
    }
}

#[listener]
impl Node {
    #[on]
    fn push(&mut self, push: &Push) {
        mail::push(&mut self.position, push.0);
    }
}

#[listener]
impl dyn Shape {
    #[on]
    fn grown(&mut self, grow: &Grow) {
        self.grow(grow.0);
    }
}

/// Sends each of `mails` through a `World` or a `Mailbox`. The first entity sends the heals.
macro_rules! send_all {
    ($post:ident, $mails:expr, $entities:expr) => {
        for &Mail { kind, amount, receiver } in $mails {
            let (to, amount) = (To::Entity($entities[receiver as usize]), amount.into());
            match kind {
                Kind::Damage => $post.send(None, to, Damage(amount)),
                Kind::Heal => $post.send($entities[0], to, Heal(amount)),
                Kind::Push => $post.send(None, to, Push(amount)),
                Kind::Grow => $post.send(None, to, Grow(amount)),
            }
        }
    };
}

pub fn send_from_system(mailbox: &mut Mailbox, mails: &[Mail], entities: &[Entity]) {
    send_all!(mailbox, mails, entities);
}

pub fn message_mixed(meter: &mut Meter) -> u64 {
    let (mut world, mut passes) = (new_world(), Passes::new(count(), count()));
    let spawn = |index| {
        let body = Body { node: Node { position: task::position(index) }, mass: 1.0 };
        let entity = world.spawn((Health(FULL_HEALTH), body));
        give_shape(&mut world, entity, index);
        give_tags(&mut world, entity, index % TABLES);
        entity
    };
    let entities: Vec<_> = (0..count()).map(spawn).collect();
    meter.repeat(|| {
        send_all!(world, passes.take(), entities);
        world.deliver();
    });
    let all = world.view::<(&Health, &Node, &dyn Shape)>();
    checksum(all.iter().map(|(health, node, shape)| ((health.0, node.position), u64::from(shape.area()))))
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
