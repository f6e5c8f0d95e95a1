use graftwork::prelude::*;

struct Jump;

#[behaviour]
impl Jump {
    fn udpate(&mut self) -> Status {
        Status::Done
    }

    fn on_finish(&mut self) {}
}

fn main() {
    let mut world = World::new();
    let actor = world.spawn(());
    world.do_later(actor, Jump).unwrap();
}
