use graftwork::prelude::*;

#[derive(Component)]
struct Height(f32);

struct Jump;

#[behaviour]
impl Jump {
    fn update(&mut self, _height: Height) -> Status {
        Status::Done
    }
}

fn main() {
    let mut world = World::new();
    let actor = world.spawn(());
    world.do_later(actor, Jump).unwrap();
}
