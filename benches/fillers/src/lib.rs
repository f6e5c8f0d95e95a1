//! Component types that no workload uses, to see whether their number matters.

use graftwork::prelude::{Component, World};

#[derive(Component)]
struct Filler<const N: usize>(u32);

pub fn register(world: &mut World) {
    fn register<const N: usize>(world: &mut World) {
        world.register::<Filler<N>>();
    }
    harness::for_each_type!(register, world);
}
