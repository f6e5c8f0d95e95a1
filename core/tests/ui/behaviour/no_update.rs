use graftwork::prelude::*;

struct Jump;

#[behaviour]
impl Jump {
    fn start(&mut self) {}
}

fn main() {
    let mut world = World::new();
    let actor = world.spawn(());
    world.do_later(actor, Jump).unwrap();
}
