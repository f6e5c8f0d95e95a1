use graftwork::prelude::*;

#[hybrid_component(multiple)]
trait Bonus {}

fn main() {
    let _ = World::new().get::<dyn Bonus>(Entity::PLACEHOLDER);
}
