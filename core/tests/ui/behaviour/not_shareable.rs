use graftwork::prelude::*;

struct Jump(std::rc::Rc<f32>);

#[behaviour]
impl Jump {
    fn update(&mut self) -> Status {
        Status::Done
    }
}

fn main() {
    let mut world = World::new();
    let actor = world.spawn(());
    world.do_later(actor, Jump(1.0.into())).unwrap();
}
