use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

fn main() {
    let mut total = 0;
    World::new().query::<&Health>().par_for_each(|health| total += health.0);
}
