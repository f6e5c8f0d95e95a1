//! Messages in hecs, which has none: one queue of an enum, in the order sent.

use std::hint::black_box;

use harness::mail::{self, DT, Passes, TABLES};
use harness::task::{self, FULL_HEALTH, checksum, count};
use harness::{Meter, for_each_tag};
use hecs::{Entity, World};

use super::{Health, Position, Tag0, Tag1, Tag2, Tag3, Tag4, Tag5, Tag6, Tag7, Tag8, Tag9, Tag10, Tag11};
use crate::enums::{Message, Shape};

#[derive(Default)]
pub struct Queues {
    pub waiting: Vec<Message<Entity>>,
    delivering: Vec<Message<Entity>>,
}

impl Queues {
    pub fn deliver(&mut self, world: &World) {
        std::mem::swap(&mut self.waiting, &mut self.delivering);
        let (mut healths, mut positions, mut shapes) =
            (world.view::<&mut Health>(), world.view::<&mut Position>(), world.view::<&mut Shape>());
        let dt = black_box(DT);
        for message in self.delivering.drain(..) {
            match message {
                Message::Damage(to, amount) => healths.get_mut(to).into_iter().for_each(|it| it.0 -= amount),
                Message::Heal { receiver, sender, amount } => {
                    if healths.get_mut(receiver).is_some_and(|it| mail::heal(&mut it.0, amount, dt)) {
                        self.waiting.push(Message::Damage(sender, 1));
                    }
                }
                Message::Push(to, amount) => {
                    positions.get_mut(to).into_iter().for_each(|it| mail::push(&mut it.0, amount));
                }
                Message::Grow(to, amount) => shapes.get_mut(to).into_iter().for_each(|it| it.grow(amount)),
                Message::Quake(amount) => {
                    // Whole columns are faster than the view's iterator, and it has to let go of them.
                    drop(healths);
                    for mut column in world.archetypes().filter_map(|table| table.get::<&mut Health>()) {
                        column.iter_mut().for_each(|health| health.0 -= amount);
                    }
                    healths = world.view();
                }
            }
        }
    }
}

pub fn message_mixed(meter: &mut Meter) -> u64 {
    let (mut world, mut queues, mut passes) = (World::new(), Queues::default(), Passes::new(count(), count()));
    let spawn = |index| {
        let entity = world.spawn((Health(FULL_HEALTH), Position(task::position(index)), Shape::of(index)));
        for_each_tag!(index % TABLES, |tag| world.insert_one(entity, tag).unwrap());
        entity
    };
    let entities: Vec<_> = (0..count()).map(spawn).collect();
    meter.repeat(|| {
        Message::send_all(passes.take(), &entities, &mut queues.waiting);
        queues.deliver(&world);
    });
    let all = world.query_mut::<(&Health, &Position, &Shape)>().into_iter();
    checksum(all.map(|(health, position, shape)| ((health.0, position.0), u64::from(shape.area()))))
}
