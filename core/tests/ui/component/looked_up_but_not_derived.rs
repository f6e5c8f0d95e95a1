use graftwork::prelude::*;

struct Health(i32);

fn main() {
    let _ = World::new().get::<Health>(Entity::PLACEHOLDER);
}
