use graftwork::prelude::*;

struct Jump;

trait Acts {
    fn update(&mut self) -> Status;
}

#[behaviour]
impl Acts for Jump {
    fn update(&mut self) -> Status {
        Status::Done
    }
}

fn main() {
    let mut world = World::new();
    let actor = world.spawn(());
    world.do_later(actor, Jump).unwrap();
}
