//! Behaviours, their library and clips.

#[path = "../common/mod.rs"]
mod common;

mod allocation;
mod clips;
mod combinations;
mod ending;
mod extending;
mod motion;
mod queues;
mod rewinding;
mod scenes;
mod sides;
mod stage;
