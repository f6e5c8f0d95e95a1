use graftwork::prelude::*;

#[derive(Component)]
#[component(on_add = greet)]
struct Guest;

fn greet(_: &mut World) {}

fn main() {}
