use graftwork::prelude::*;

#[derive(Component)]
struct Counter(std::cell::Cell<u32>);

fn main() {
    World::new().spawn(Counter(0.into()));
}
