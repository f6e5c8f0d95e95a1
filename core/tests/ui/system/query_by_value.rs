use graftwork::prelude::*;

#[derive(Component)]
struct Height(f32);

#[system]
fn fall(_: Query<Height>) {}

fn main() {}
