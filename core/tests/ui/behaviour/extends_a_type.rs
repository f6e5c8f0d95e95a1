use graftwork::prelude::*;

struct Jump;

#[behaviour]
impl Jump {
    fn update(&mut self) -> Status {
        Status::Done
    }
}

struct SoftJump {
    jump: Jump,
}

#[behaviour(extends = Jump)]
impl SoftJump {}

fn main() {
    let mut world = World::new();
    let actor = world.spawn(());
    world.do_later(actor, SoftJump { jump: Jump }).unwrap();
}
