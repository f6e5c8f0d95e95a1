use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

fn main() {
    let mut world = World::new();
    let health = world.query::<&mut Health>().into_iter().next().unwrap();
    world.spawn(Health(0));
    health.0 = 1;
}
