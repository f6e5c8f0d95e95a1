use graftwork::behaviour::{If, Wait};
use graftwork::prelude::*;

fn main() {
    let mut world = World::new();
    let actor = world.spawn(());
    world.do_later(actor, If::new(true, Wait::seconds(1.0))).unwrap();
}
