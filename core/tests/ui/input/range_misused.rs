use graftwork::prelude::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    #[input(range = 1)]
    x: i8,
    #[input(range = 0..=1)]
    jump: bool,
}

fn main() {}
