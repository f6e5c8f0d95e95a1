use graftwork::prelude::*;

struct Jump;

#[behaviour]
impl Jump {
    async fn update(&mut self) -> Status {
        Status::Done
    }
}

fn main() {
    let mut world = World::new();
    let actor = world.spawn(());
    world.do_later(actor, Jump).unwrap();
}
