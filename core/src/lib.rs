//! Graftwork.

// Lets the macros, which write `::graftwork::…`, be used in this crate.
extern crate self as graftwork;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod animation;
pub mod app;
pub mod behaviour;
pub mod binding;
pub mod ecs;
mod error;
#[cfg(feature = "net")]
mod launch;
pub mod message;
#[cfg(feature = "net")]
pub mod net;
#[cfg(feature = "physics")]
pub mod physics;
pub mod prelude;
pub mod registry;
#[cfg(any(feature = "render", feature = "net"))]
pub mod render;
pub mod scene;
pub mod spatial;

pub use error::{Error, ErrorKind, Result};
pub use glam;
pub use graftwork_macros::behaviour;
pub use graftwork_macros::{
    Aspect, Authoring, Component, Message, Resource, binding, hybrid_component, listener, messages, notification,
    system,
};

#[cfg(all(doctest, feature = "net"))]
#[doc = include_str!("../../docs/netcode.md")]
mod netcode_manual {}
