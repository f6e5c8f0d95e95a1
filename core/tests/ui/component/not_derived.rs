use graftwork::prelude::*;

struct Health(i32);

fn main() {
    World::new().spawn((Health(1),));
}
