//! Component types that no workload uses, to see whether their number matters. hecs has no registry to fill.

use harness::for_each_type;

#[derive(bevy_ecs::component::Component, evenio::component::Component, shipyard::Component)]
struct Filler<const N: usize>(#[expect(dead_code)] u32);

pub fn bevy(world: &mut bevy_ecs::world::World) {
    fn register<const N: usize>(world: &mut bevy_ecs::world::World) {
        world.register_component::<Filler<N>>();
    }
    for_each_type!(register, world);
}

pub fn evenio(world: &mut evenio::world::World) {
    fn register<const N: usize>(world: &mut evenio::world::World) {
        world.add_component::<Filler<N>>();
    }
    for_each_type!(register, world);
}

/// It makes a type's storage when that is first borrowed.
pub fn shipyard(world: &mut shipyard::World) {
    fn register<const N: usize>(world: &mut shipyard::World) {
        world.borrow::<shipyard::View<Filler<N>>>().unwrap();
    }
    for_each_type!(register, world);
}
