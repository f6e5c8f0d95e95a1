//! Messages, which wait for the next delivery, and notifications, which are called at once.

mod call;
mod courier;
#[cfg(feature = "net")]
mod departures;
mod kind;
mod letter;
mod listener;
mod mail;
mod notify;
#[cfg(feature = "render")]
mod peek;
mod post;
#[cfg(feature = "net")]
mod rollback;
mod routes;
mod subscriptions;

#[cfg(feature = "net")]
pub(crate) use departures::Departure;
pub use kind::{Message, MessageId, MessageType};
pub use letter::{Envelope, Letter, To};
pub use mail::Mailbox;
#[cfg(feature = "net")]
pub(crate) use rollback::{OutsideMail, SavedMail};
pub(crate) use subscriptions::Subscriptions;

/// What generated code needs of this floor.
pub(crate) mod generated {
    pub use super::call::Call;
    pub use super::kind::{MessageDescription, MessageEntry, MessageSlot};
    pub use super::listener::{GenericListener, Handler, Handlers, Hears, NoPool, setup_listener};
}
