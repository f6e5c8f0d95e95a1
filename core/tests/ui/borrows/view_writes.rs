use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

fn main() {
    World::new().view::<&mut Health>();
}
