//! Netcode, tested in the Lab.
#![cfg(feature = "net")]

mod bases;
#[cfg(feature = "physics")]
mod bodies;
mod inputs;
mod interpolation;
mod joining;
#[path = "../common/memory.rs"]
mod memory;
mod model;
mod prediction;
mod replication;
mod rollback;
mod rpc;
mod scenes;
mod send_tag;
mod traffic;
mod values;
mod walkers;
