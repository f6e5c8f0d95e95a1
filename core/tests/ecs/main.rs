//! Entities, pools, queries and systems.

#[path = "../common/mod.rs"]
mod common;
mod inheritance;
mod systems;
mod types;
