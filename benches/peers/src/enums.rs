//! Shapes and behaviours as enums, which is the peers' fastest way when a game knows all its kinds.

use std::collections::VecDeque;

use harness::mail;
use harness::task::{self, Motion, Size, Vector};

#[derive(Clone, Copy, bevy_ecs::component::Component, shipyard::Component)]
pub enum Shape {
    Square(Size),
    Rectangle(Size),
    Triangle(Size),
    Trapezium(Size),
}

impl Shape {
    pub fn of(index: usize) -> Self {
        [Self::Square, Self::Rectangle, Self::Triangle, Self::Trapezium][task::kind(index)](task::size(index))
    }

    #[inline]
    pub fn area(&self) -> u32 {
        match self {
            Self::Square(size) => task::area::<0>(size),
            Self::Rectangle(size) => task::area::<1>(size),
            Self::Triangle(size) => task::area::<2>(size),
            Self::Trapezium(size) => task::area::<3>(size),
        }
    }

    #[inline]
    pub fn grow(&mut self, amount: i32) {
        match self {
            Self::Square(size) => mail::grow::<0>(size, amount),
            Self::Rectangle(size) => mail::grow::<1>(size, amount),
            Self::Triangle(size) => mail::grow::<2>(size, amount),
            Self::Trapezium(size) => mail::grow::<3>(size, amount),
        }
    }
}

/// An actor's running behaviour.
#[derive(Clone, Copy, bevy_ecs::component::Component, shipyard::Component)]
pub enum Action {
    Walk(Motion),
    Leap(Motion),
    Strafe(Motion),
    Idle(Motion),
    None,
}

/// It is a component apart from the running one, so that a tick need not read it.
#[derive(Clone, Default, bevy_ecs::component::Component, shipyard::Component)]
pub struct Waiting(pub VecDeque<Action>);

impl Action {
    pub fn of((kind, motion): (usize, Motion)) -> Self {
        [Self::Walk, Self::Leap, Self::Strafe, Self::Idle][kind](motion)
    }

    #[inline]
    pub fn tick(&mut self, waiting: &mut Waiting, position: &mut Vector) {
        let is_done = match self {
            Self::Walk(motion) => motion.update::<0>(position),
            Self::Leap(motion) => motion.update::<1>(position),
            Self::Strafe(motion) => motion.update::<2>(position),
            Self::Idle(motion) => motion.update::<3>(position),
            Self::None => false,
        };
        if is_done {
            *self = waiting.0.pop_front().unwrap_or(Self::None);
        }
    }
}

/// A message in one ordered queue, for the libraries that have no messages.
#[derive(Clone, Copy)]
pub enum Message<Entity> {
    Damage(Entity, i32),
    Heal { receiver: Entity, sender: Entity, amount: i32 },
    Push(Entity, i32),
    Grow(Entity, i32),
    Quake(i32),
}

impl<Entity: Copy> Message<Entity> {
    /// Queues each message from a branch of its own, as a game's separate rules do. The first entity sends the heals.
    #[inline]
    pub fn send_all(mails: &[mail::Mail], entities: &[Entity], queue: &mut Vec<Self>) {
        for &mail::Mail { kind, amount, receiver } in mails {
            let (receiver, amount) = (entities[receiver as usize], amount.into());
            match kind {
                mail::Kind::Damage => queue.push(Self::Damage(receiver, amount)),
                mail::Kind::Heal => queue.push(Self::Heal { receiver, sender: entities[0], amount }),
                mail::Kind::Push => queue.push(Self::Push(receiver, amount)),
                mail::Kind::Grow => queue.push(Self::Grow(receiver, amount)),
            }
        }
    }
}
