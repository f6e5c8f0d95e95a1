//! Netcode, tested in the Lab.
#![cfg(feature = "net")]

mod bases;
mod inputs;
mod interpolation;
mod joining;
mod replication;
mod traffic;
mod values;
mod walkers;
