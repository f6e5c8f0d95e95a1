//! Netcode, tested in the Lab.
#![cfg(feature = "net")]

mod bases;
#[cfg(feature = "physics")]
mod bodies;
#[cfg(feature = "physics")]
mod collider_models;
mod inputs;
mod interpolation;
mod joining;
#[path = "../common/memory.rs"]
mod memory;
mod model;
mod ownership;
mod parting;
mod prediction;
mod replication;
mod rollback;
mod rpc;
#[cfg(feature = "physics")]
mod saved_game;
mod scenes;
mod send_tag;
mod traffic;
mod values;
mod walkers;
