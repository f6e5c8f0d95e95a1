use graftwork::prelude::*;
use graftwork::render::Key;

#[derive(Actions, Default)]
#[action(wasd)]
struct Controls {
    #[action]
    bare: bool,
    #[action(keys = [Key::Space])]
    unknown: bool,
    #[action(held = [Key::A], pressed = [Key::A])]
    both: bool,
    #[action(left = [Key::A], right = [Key::D])]
    half: Vec2,
    #[action(held = Key::Space, label = Jump)]
    jump: bool,
}

#[derive(Actions, Default)]
struct Unmarked {
    jump: bool,
}

#[derive(Actions)]
enum Choice {
    Jump,
}

#[derive(Actions, Default)]
struct Generic<T> {
    value: T,
}

fn main() {}
