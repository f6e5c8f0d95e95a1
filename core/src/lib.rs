//! A macro-driven framework for multiplayer physics games, on an ECS whose components inherit.
//!
//! Start with `use graftwork::prelude::*;`. The macros below list their options, and each module is one concept.
//!
//! | feature | what it adds |
//! |---|---|
//! | `physics` | rigid bodies, colliders and triggers, on rapier |
//! | `net` | client and server on renet, and `Game::run` |
//! | `agones` | a server's `--agones` |
//! | `web` | a server's `--web`, through which browsers join |
//! | `render` | a window, on macroquad |
//! | `audio`, `gamepad` | on Linux, sound and gamepads for that window; elsewhere `render` includes them |
//! | `mixer` | on Linux, sound for a test to check, with no device |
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
#[cfg(any(feature = "render", feature = "net"))]
mod audio;
pub mod behaviour;
pub mod binding;
pub mod ecs;
mod error;
#[cfg(any(feature = "render", feature = "net"))]
mod input;
#[cfg(feature = "net")]
#[cfg_attr(browser, allow(dead_code, clippy::drop_non_drop, reason = "a page has no command line, and no `File`"))]
mod launch;
#[cfg(test)]
#[path = "../tests/common/memory.rs"]
mod memory;
pub mod message;
#[cfg(feature = "net")]
pub mod net;
#[cfg(feature = "physics")]
pub mod physics;
mod platform;
pub mod prelude;
pub mod registry;
#[cfg(any(feature = "render", feature = "net"))]
pub mod render;
pub mod scene;
#[cfg(any(feature = "render", feature = "net"))]
mod settings;
pub mod spatial;
mod suggest;
#[cfg(feature = "render")]
mod tools;
#[cfg(feature = "render")]
pub mod ui;
#[cfg(feature = "render")]
mod window;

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
        animation, assets, behaviours, bindings, components, game, input, limits, messages, netcode, physics,
        prediction, remote, rendering, rewinding, saves, scenes, screens, systems, tools, visibility
    );

    #[doc = include_str!("../../README.md")]
    mod readme {}
}
