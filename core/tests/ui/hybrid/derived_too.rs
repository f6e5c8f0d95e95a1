use graftwork::prelude::*;

#[hybrid_component]
#[derive(Clone, Component)]
struct Node;

#[derive(Component)]
#[hybrid_component]
struct Lens;

fn main() {
    World::new().spawn((Node.clone(), Lens));
}
