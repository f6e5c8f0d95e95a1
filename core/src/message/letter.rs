//! A message with its sender and its receiver.

use std::any::Any;

use super::{Message, MessageId, MessageType};
use crate::ecs::Entity;

/// Who a message is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum To {
    /// The listeners on the sender.
    Me,
    /// The listeners on one entity.
    Entity(Entity),
    /// Every subscriber: the sender's listeners too, and resources.
    All,
}

/// A message of a known type, as a system reads it. It dereferences to the message.
#[derive(Clone, Debug)]
pub struct Letter<M> {
    pub(super) sender: Option<Entity>,
    /// `None` for a broadcast.
    pub(super) receiver: Option<Entity>,
    pub(super) message: M,
}

impl<M: Message> Letter<M> {
    /// The message.
    #[inline]
    pub fn message(&self) -> &M {
        &self.message
    }

    /// The entity that sent it, if one did.
    #[inline]
    pub fn sender(&self) -> Option<Entity> {
        self.sender
    }

    /// Who it is for. [`To::Me`] has become the sender's [`To::Entity`].
    #[inline]
    pub fn receiver(&self) -> To {
        self.receiver.map_or(To::All, To::Entity)
    }

    pub(super) fn envelope(&self) -> Envelope<'_> {
        let message_type = &MessageType::of::<M>()[self.message.__variant()];
        Envelope { message_type, sender: self.sender, receiver: self.receiver(), message: &self.message }
    }
}

impl<M> std::ops::Deref for Letter<M> {
    type Target = M;

    #[inline]
    fn deref(&self) -> &M {
        &self.message
    }
}

/// A message of any type, as an `#[on(any)]` handler gets it.
#[derive(Clone, Copy, Debug)]
pub struct Envelope<'a> {
    message_type: &'static MessageType,
    sender: Option<Entity>,
    receiver: To,
    message: &'a dyn Any,
}

impl<'a> Envelope<'a> {
    /// The id of the struct or variant. To `match` on it, turn it into a generated enum: `MsgId::from_id`.
    pub fn id(&self) -> MessageId {
        self.message_type.id()
    }

    /// The struct or variant, with its name.
    pub fn message_type(&self) -> &'static MessageType {
        self.message_type
    }

    /// [`Letter::sender`].
    pub fn sender(&self) -> Option<Entity> {
        self.sender
    }

    /// [`Letter::receiver`].
    pub fn receiver(&self) -> To {
        self.receiver
    }

    pub(crate) fn content(&self) -> &'a dyn Any {
        self.message
    }

    /// The message, if it is an `M`.
    pub fn downcast<M: Message>(&self) -> Option<&'a M> {
        self.message.downcast_ref()
    }
}
