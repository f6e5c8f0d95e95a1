//! Prints every byte that loading and spawning so many entities allocates, freed or not, and the checksum.

#[path = "../scene/level.rs"]
mod level;

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn main() {
    let entities = std::env::args().nth(1).and_then(|count| count.parse().ok()).expect("usage: weigh_scene ENTITIES");
    let text = level::text(entities, false);
    let region = Region::new(ALLOCATOR);
    let (world, _instance) = level::load(&text, false);
    println!("{} {}", region.change().bytes_allocated, level::world_checksum(&world));
}
