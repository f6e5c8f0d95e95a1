use graftwork::prelude::*;

struct Height(f32);

struct Jump;

#[behaviour]
impl Jump {
    fn update(&mut self, _height: &mut Height) -> Status {
        Status::Done
    }
}

fn main() {
    let mut world = World::new();
    let actor = world.spawn(());
    world.do_later(actor, Jump).unwrap();
}
