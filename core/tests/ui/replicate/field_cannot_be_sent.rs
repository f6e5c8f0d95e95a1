use graftwork::prelude::*;

struct Sword;

#[derive(Component, Replicate)]
struct Knight {
    sword: Sword,
}

fn main() {}
