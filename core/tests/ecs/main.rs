//! Entities, pools, queries and systems.

mod allocation;
mod changes;
#[path = "../common/mod.rs"]
mod common;
mod cycles;
mod inheritance;
#[path = "../common/memory.rs"]
mod memory;
mod rewind;
mod short_paths;
mod systems;
mod types;
