use graftwork::prelude::*;

#[derive(Component)]
#[component(spares)]
struct Stunned;

fn main() {
    World::new().spawn(Stunned);
}
