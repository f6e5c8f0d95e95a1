//! Prints the bytes that the named contestant's world holds in the `memory` workload, and its checksum.

use std::alloc::System;

use graftwork::prelude::{Component, World};
use harness::task::{self, Vector, checksum, count};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[derive(Component)]
struct Position(Vector);
#[derive(Component)]
struct Velocity(Vector);

fn ours(weigh: &mut dyn FnMut()) -> u64 {
    let mut world = World::new();
    fillers::register(&mut world);
    for index in 0..count() {
        world.spawn((Position(task::position(index)), Velocity(task::velocity(index))));
    }
    weigh();
    checksum(world.view::<(&Position, &Velocity)>().iter().map(|(p, v)| (p.0, v.0)))
}

fn main() {
    let [_, wanted, entities, types] = &std::env::args().collect::<Vec<_>>()[..] else {
        panic!("usage: weigh CONTESTANT ENTITIES TYPES")
    };
    harness::Scale { entities: entities.parse().unwrap(), types: types.parse().unwrap() }.set();
    let everyone = [&[(harness::OURS, ours as peers::Weigh)], peers::WEIGHED].concat();
    let (_, build) = everyone.into_iter().find(|(name, _)| name == wanted).expect("a contestant of `memory`");
    let (region, mut bytes) = (Region::new(ALLOCATOR), 0);
    let checksum = build(&mut || bytes = region.change().bytes_allocated - region.change().bytes_deallocated);
    println!("{bytes} {checksum}");
}
