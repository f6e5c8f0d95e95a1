//! Entities, pools, queries and systems.

mod changes;
#[path = "../common/mod.rs"]
mod common;
mod inheritance;
mod rewind;
mod systems;
mod types;
