use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[system]
fn race(mut entities: Query<Entity>, healths: Query<&Health, Changed<Health>>) {
    entities.par_for_each(|entity| drop(healths.get(entity)));
}

fn main() {}
