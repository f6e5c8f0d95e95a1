//! Lets the network layer take letters out of the message queue, to deliver them in another world.

use std::any::{Any, TypeId};

use super::Letter;
use super::mail::Mail;
use crate::ecs::{Entity, World};

/// A letter that has been taken out, with its type erased.
pub(crate) struct Departure {
    pub sender: Option<Entity>,
    /// `None` for a broadcast.
    pub receiver: Option<Entity>,
    pub message: Box<dyn Any>,
}

impl<M: Any> From<Letter<M>> for Departure {
    fn from(Letter { sender, receiver, message }: Letter<M>) -> Self {
        Self { sender, receiver, message: Box::new(message) }
    }
}

impl World {
    /// Registers `prepare` to run at the start of each delivery. What it sends is part of that delivery.
    pub(crate) fn before_each_delivery(&mut self, prepare: fn(&mut World)) {
        self.subsystem_mut::<Mail>().before_delivery = Some(prepare);
    }

    /// Whether a letter of the `wanted` types waits for the next delivery.
    pub(crate) fn has_waiting(&self, wanted: impl Fn(TypeId) -> bool) -> bool {
        let waiting = self.subsystem::<Mail>().waiting.borrow();
        waiting.runs().any(|(typed_queue, positions)| !positions.is_empty() && wanted(typed_queue.kind().type_id))
    }

    /// Takes the letters of the `wanted` types that wait for the next delivery, in the order sent.
    pub(crate) fn take_waiting(&mut self, wanted: impl Fn(TypeId) -> bool) -> Vec<Departure> {
        self.subsystem_mut::<Mail>().waiting.get_mut().take_ready(wanted)
    }
}
