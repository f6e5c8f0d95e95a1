//! Netcode, tested in the Lab.
#![cfg(feature = "net")]

mod bases;
mod inputs;
mod interpolation;
mod joining;
mod replication;
mod rpc;
mod scenes;
mod send_tag;
mod traffic;
mod values;
mod walkers;
