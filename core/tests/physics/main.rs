//! Rapier, through its bindings.

#![cfg(feature = "physics")]

mod bad_input;
mod bodies;
mod casts;
mod characters;
mod clients;
mod contacts;
mod hierarchy;
mod joints;
#[cfg(feature = "net")]
mod networked;
mod rewinding;
mod scenes;
mod sweeps;
mod triggers;
mod yard;
