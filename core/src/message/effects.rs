//! The hooks with which the network layer runs a server's effects on its clients, once each.

use std::any::TypeId;

use super::dispatcher::Dispatcher;
use super::listener::handlers_of;
use super::mail::Mail;
use super::message_queue::MessageQueue;
use super::{Envelope, Letter, Message};
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;

/// One effect handler that is about to hear one message.
#[derive(Clone, Copy)]
pub(crate) struct EffectCall<'a> {
    /// The handler's address, which identifies it.
    pub handler: usize,
    pub listener: Entity,
    pub envelope: Envelope<'a>,
    /// Identifies this call to [`World::is_first_time`].
    pub key: u64,
    /// Whether the message was sent on the server.
    pub is_from_server: bool,
}

impl World {
    /// Registers `is_due`, which decides before each effect whether it runs.
    pub(crate) fn before_each_effect(&mut self, is_due: fn(&mut World, EffectCall<'_>) -> bool) {
        self.subsystem_mut::<Mail>().is_effect_due = Some(is_due);
    }

    /// Visits the letters of the `wanted` types that wait for the next delivery, in the order sent.
    pub(crate) fn peek_waiting(&self, wanted: impl Fn(TypeId) -> bool, visit: impl FnMut(Envelope<'_>)) {
        let waiting = self.subsystem::<Mail>().waiting.borrow();
        let runs = waiting.runs().filter(|(typed_queue, _)| wanted(typed_queue.kind().type_id));
        runs.flat_map(|(typed_queue, positions)| positions.map(|position| typed_queue.envelope(position)))
            .for_each(visit);
    }

    /// Delivers a message from the server at once, to effects only. The world must be predicting.
    pub(crate) fn deliver_to_effects<M: Message>(
        &mut self,
        sender: Option<Entity>,
        receiver: Option<Entity>,
        message: M,
    ) {
        let (mut queue, mut scratch) =
            (MessageQueue::default(), std::mem::take(&mut self.subsystem_mut::<Mail>().scratch));
        queue.push(Letter { sender, receiver, message });
        Dispatcher::new(self, &mut scratch).deliver_to_effects(&queue);
        self.subsystem_mut::<Mail>().scratch = scratch;
    }
}

impl Envelope<'_> {
    /// Whether a component of this type has an effect for a message like this.
    pub(crate) fn is_effect_of(&self, ty: &'static ComponentType) -> bool {
        let kind = self.message_type().kind();
        let variant = kind.types.iter().position(|it| it.id() == self.id()).unwrap_or(0);
        handlers_of(ty, kind, variant).iter().any(|(_, handler)| handler.is_effect)
    }
}
