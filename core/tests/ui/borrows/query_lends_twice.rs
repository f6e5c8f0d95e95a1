use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[system]
fn twice(mut healths: Query<&mut Health>) {
    let first = healths.get_mut(Entity::PLACEHOLDER).unwrap();
    for second in healths.iter() {
        first.0 = second.0;
    }
}

fn main() {}
