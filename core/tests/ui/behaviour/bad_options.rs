use graftwork::prelude::*;

struct Jump;

#[behaviour(side = Host, animation = wave, extend = jump)]
impl Jump {
    fn update(&mut self) -> Status {
        Status::Done
    }
}

fn main() {
    let mut world = World::new();
    let actor = world.spawn(());
    world.do_later(actor, Jump).unwrap();
}
