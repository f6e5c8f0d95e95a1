use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[notification]
trait Counted {}

fn main() {
    let mut kept = None;
    World::new().notify_with::<dyn Counted>(|_, cx| kept = cx.get::<Health>(Entity::PLACEHOLDER).ok());
}
