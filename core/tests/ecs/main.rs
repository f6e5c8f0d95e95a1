//! Entities, pools, queries and systems.

mod inheritance;
mod systems;
mod types;
