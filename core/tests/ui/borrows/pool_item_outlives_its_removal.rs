use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

fn main() {
    let mut world = World::new();
    let mut pool = world.pool::<Health>();
    let health = pool.get(Entity::PLACEHOLDER).unwrap();
    pool.clear();
    assert_eq!(health.0, 1);
}
