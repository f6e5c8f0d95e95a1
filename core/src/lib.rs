//! A macro-driven framework for multiplayer physics games, on an ECS whose components inherit.
//!
//! Start with `use graftwork::prelude::*;`. The macros below list their options, and each module is one concept.
//!
//! | feature | what it adds |
//! |---|---|
//! | `physics` | rigid bodies, colliders and triggers, on rapier |
//! | `net` | client and server on renet, and `Game::run` |
//! | `agones` | a server's `--agones` |
//! | `render` | a window, on macroquad |
//! | `audio` | sound for that window, on cpal |
//! | `tracing` | a span for each stage and system; `net` includes it |

// Lets the macros, which write `::graftwork::…`, be used in this crate.
extern crate self as graftwork;

#[macro_use]
mod opaque;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod animation;
pub mod app;
#[cfg(any(feature = "net", feature = "physics", feature = "render"))]
pub mod asset;
pub mod behaviour;
pub mod binding;
pub mod ecs;
mod error;
#[cfg(feature = "net")]
mod launch;
#[cfg(test)]
#[path = "../tests/common/memory.rs"]
mod memory;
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
pub use graftwork_macros::{
    Aspect, Authoring, Component, Message, Resource, behaviour, binding, hybrid_component, listener, messages,
    notification, system,
};

/// Compiles and runs the code in the manual.
#[cfg(all(doctest, feature = "net", feature = "physics", feature = "render"))]
mod manual {
    macro_rules! pages {
        ($($page:ident),*) => {$(
            #[doc = include_str!(concat!("../../docs/", stringify!($page), ".md"))]
            mod $page {}
        )*};
    }

    pages!(
        assets, behaviours, bindings, components, game, limits, messages, netcode, physics, prediction, remote,
        rendering, rewinding, scenes, systems, tools
    );

    #[doc = include_str!("../../README.md")]
    mod readme {}
}
