use graftwork::prelude::*;

struct Say<'a>(&'a str);

#[behaviour]
impl<'a> Say<'a> {
    fn update(&mut self) -> Status {
        Status::Done
    }
}

fn main() {
    let mut world = World::new();
    let actor = world.spawn(());
    world.do_later(actor, Say("hello")).unwrap();
}
