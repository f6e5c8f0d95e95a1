//! The message of a behaviour that failed, and the behaviour that sends one.

use std::any::Any;
use std::fmt;
use std::hash::Hasher;
use std::sync::Arc;

use graftwork_macros::{Message, behaviour};

use super::Status;
use crate::Error;
use crate::ecs::{Context, Entity, World};
use crate::message::{Message, To};
use crate::registry::Digest;

/// Sent to an actor, from itself, when a behaviour's `start` or `update` has failed. By then the behaviour is
/// cancelled and the queue is empty.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BehaviourFailed {
    /// The entity whose behaviour failed.
    pub actor: Entity,
    /// The name of its type. In a combination, that of the part that failed.
    pub behaviour: &'static str,
    /// What went wrong.
    pub error: Error,
}

/// Sends a message from the actor, and is done in that tick.
#[derive(Clone, Debug)]
pub struct SendMessage {
    pub(crate) to: To,
    pub(crate) message: AnyMessage,
}

#[behaviour]
impl SendMessage {
    /// Sends `message` to `to`, where [`To::Me`] is the actor.
    pub fn new(to: To, message: impl Message + Clone) -> Self {
        Self { to, message: AnyMessage::new(message) }
    }

    fn update(&self, cx: &Context<'_>) -> Status {
        self.message.0.send(self.to, cx);
        Status::Done
    }
}

/// A message of any type. It never changes, so clones share it.
#[derive(Clone)]
pub struct AnyMessage(pub(crate) Arc<dyn Sendable>);

impl AnyMessage {
    pub(crate) fn new(message: impl Message + Clone) -> Self {
        Self(Arc::new(message))
    }

    pub(crate) fn name(&self) -> &'static str {
        self.0.name()
    }
}

pub(crate) trait Sendable: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn digest(&self) -> u64;
    fn send(&self, to: To, cx: &Context<'_>);
    fn repost(&self, world: &mut World, ticks: u32, sender: Option<Entity>, to: To);
}

impl<M: Message + Clone> Sendable for M {
    fn name(&self) -> &'static str {
        std::any::type_name::<M>()
    }

    fn digest(&self) -> u64 {
        let mut digest = Digest::default();
        M::REWIND.digest(self, &mut digest);
        digest.finish()
    }

    fn send(&self, to: To, cx: &Context<'_>) {
        cx.send(to, self.clone());
    }

    fn repost(&self, world: &mut World, ticks: u32, sender: Option<Entity>, to: To) {
        world.repost(ticks, sender, to, self.clone());
    }
}

/// Prints the message's digest, because the state hash reads this text and a message need not be `Debug`.
impl fmt::Debug for AnyMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{:016x}", self.0.name(), self.0.digest())
    }
}
