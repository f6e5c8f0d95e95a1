//! Messages, which wait for the next delivery, and notifications, which are called at once.

mod call;
mod cursor;
#[cfg(feature = "net")]
mod departures;
mod dispatcher;
#[cfg(feature = "net")]
mod effects;
mod guard;
mod kind;
mod letter;
mod listener;
mod mail;
mod message_queue;
mod notify;
#[cfg(feature = "render")]
mod peek;
#[cfg(feature = "net")]
mod rollback;
mod routes;
mod saving;
mod subscriptions;
mod typed_queues;

#[cfg(feature = "net")]
pub(crate) use departures::Departure;
#[cfg(feature = "net")]
pub(crate) use effects::EffectCall;
#[cfg(feature = "net")]
pub(crate) use guard::Guard;
pub use kind::{Message, MessageId, MessageType};
pub use letter::{Envelope, Letter, To};
pub use mail::Mailbox;
#[cfg(feature = "net")]
pub(crate) use rollback::OutsideMail;
pub(crate) use subscriptions::Subscriptions;

/// What generated code needs of this floor.
pub(crate) mod generated {
    pub use super::call::Call;
    pub use super::kind::{MessageDescription, MessageEntry, MessageSlot};
    pub use super::listener::{GenericListener, Handler, Handlers, Hears, NoPool, setup_listener};
}
