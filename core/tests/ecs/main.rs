//! Entities, pools, queries and systems.

mod allocation;
mod changes;
#[path = "../common/mod.rs"]
mod common;
mod inheritance;
mod rewind;
mod short_paths;
mod systems;
mod types;
