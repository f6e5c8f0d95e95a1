use graftwork::prelude::*;

#[derive(Component, Input, Clone, PartialEq)]
struct Controls {
    x: i8,
}

fn main() {}
