use graftwork::prelude::*;

struct Gravity(f32);

#[system]
fn fall(_: Res<Time>, _: &Gravity) {}

fn main() {}
