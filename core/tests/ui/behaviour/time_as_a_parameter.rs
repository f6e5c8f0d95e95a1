use graftwork::prelude::*;

struct Jump;

#[behaviour]
impl Jump {
    fn update(&mut self, _dt: f32) -> Status {
        Status::Done
    }
}

fn main() {
    let mut world = World::new();
    let actor = world.spawn(());
    world.do_later(actor, Jump).unwrap();
}
