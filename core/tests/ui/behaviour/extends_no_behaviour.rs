use graftwork::prelude::*;

struct SoftJump {
    speed: f32,
}

#[behaviour(extends = speed)]
impl SoftJump {}

fn main() {
    let mut world = World::new();
    let actor = world.spawn(());
    world.do_later(actor, SoftJump { speed: 1.0 }).unwrap();
}
