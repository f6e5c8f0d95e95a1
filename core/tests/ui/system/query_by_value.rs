use graftwork::prelude::*;

#[derive(Component)]
struct Height(f32);

#[system]
fn fall(heights: Query<(Entity, Height)>) {
    for (_, height) in heights {
        height.0 -= 1.0;
    }
}

fn main() {}
