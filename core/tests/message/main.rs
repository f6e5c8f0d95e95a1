//! Messages, listeners and notifications.

#[path = "../common/mod.rs"]
mod common;
mod context;
mod delivery;
mod dispatch;
mod ids;
mod notifications;
mod subscriptions;
