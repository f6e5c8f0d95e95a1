//! Shapes and behaviours as trait objects, which is how the peers hold kinds that are not all known.

use std::collections::VecDeque;

use harness::task::{self, Motion, Size, Vector};

struct Kind<const KIND: usize, T>(T);

pub trait Shape: Send + Sync {
    fn area(&self) -> u32;
}

impl<const KIND: usize> Shape for Kind<KIND, Size> {
    fn area(&self) -> u32 {
        task::area::<KIND>(&self.0)
    }
}

pub fn shape(index: usize) -> Box<dyn Shape> {
    match (task::kind(index), task::size(index)) {
        (0, size) => Box::new(Kind::<0, _>(size)),
        (1, size) => Box::new(Kind::<1, _>(size)),
        (2, size) => Box::new(Kind::<2, _>(size)),
        (_, size) => Box::new(Kind::<3, _>(size)),
    }
}

pub trait Action: Send + Sync {
    fn update(&mut self, position: &mut Vector) -> bool;
}

impl<const KIND: usize> Action for Kind<KIND, Motion> {
    fn update(&mut self, position: &mut Vector) -> bool {
        self.0.update::<KIND>(position)
    }
}

pub fn action((kind, motion): (usize, Motion)) -> Box<dyn Action> {
    match kind {
        0 => Box::new(Kind::<0, _>(motion)),
        1 => Box::new(Kind::<1, _>(motion)),
        2 => Box::new(Kind::<2, _>(motion)),
        _ => Box::new(Kind::<3, _>(motion)),
    }
}

/// An actor's behaviour. It is a component apart from the queue, so that a tick follows one pointer an actor.
pub struct Running(pub Option<Box<dyn Action>>);

pub struct Waiting(pub VecDeque<Box<dyn Action>>);

impl Running {
    #[inline]
    pub fn tick(&mut self, waiting: &mut Waiting, position: &mut Vector) {
        if self.0.as_mut().is_some_and(|action| action.update(position)) {
            self.0 = waiting.0.pop_front();
        }
    }
}
