//! Lets a higher floor take letters out of the post, to deliver them in another world.

use std::any::{Any, TypeId};

use super::Letter;
use super::mail::Mail;
use crate::ecs::{Entity, World};

/// A letter that has been taken out, with its type erased.
pub(crate) struct Departure {
    pub sender: Option<Entity>,
    /// `None` for everyone.
    pub receiver: Option<Entity>,
    pub message: Box<dyn Any>,
}

impl<M: Any> From<Letter<M>> for Departure {
    fn from(Letter { sender, receiver, message }: Letter<M>) -> Self {
        Self { sender, receiver, message: Box::new(message) }
    }
}

impl World {
    /// Has `prepare` called at the start of each delivery. What it sends is part of that delivery.
    pub(crate) fn before_each_delivery(&mut self, prepare: fn(&mut World)) {
        self.part_mut::<Mail>().before_delivery = Some(prepare);
    }

    /// Takes the letters of the `wanted` types that wait for the next delivery, in the order sent.
    pub(crate) fn take_waiting(&mut self, wanted: impl Fn(TypeId) -> bool) -> Vec<Departure> {
        self.part_mut::<Mail>().waiting.get_mut().take_ready(wanted)
    }
}
