//! Graftwork's way to sound devices and gamepads. Games use it through `graftwork`.
//!
//! It is a crate of its own because a Cargo feature cannot be on by default on only some systems.

pub mod pads;
pub mod speaker;

#[cfg(any(feature = "mixer", not(target_os = "linux")))]
pub use {kira, symphonia};
