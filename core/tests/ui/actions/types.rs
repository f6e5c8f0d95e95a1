use graftwork::prelude::*;
use graftwork::render::Key;

#[derive(Actions, Default)]
struct Controls {
    #[action(wasd)]
    walk: Vec3,
    #[action(pressed = [Key::G])]
    throw: f32,
    #[action(held = ["Space", Key::Spase])]
    jump: bool,
    #[action(yaw)]
    yaw: i8,
}

#[derive(Actions)]
struct NoDefault {
    #[action(held = Key::Space)]
    jump: bool,
}

fn main() {}
