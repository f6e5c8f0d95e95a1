use graftwork::prelude::*;

#[hybrid_component]
struct Node;

#[hybrid_component]
struct Sprite;

#[hybrid_component]
struct Body {
    #[base]
    node: Node,
    #[base]
    sprite: Sprite,
}

fn main() {}
