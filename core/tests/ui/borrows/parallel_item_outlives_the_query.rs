use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

fn main() {
    let (mut world, kept) = (World::new(), std::sync::Mutex::new(Vec::new()));
    let mut query = world.query::<&mut Health>();
    query.par_for_each(|health| kept.lock().unwrap().push(health));
    query.par_for_each(|health| health.0 = kept.lock().unwrap()[0].0);
}
