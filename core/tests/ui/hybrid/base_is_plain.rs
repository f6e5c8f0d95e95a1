use graftwork::prelude::*;

#[derive(Component)]
struct Node;

#[hybrid_component]
struct Body {
    #[base]
    node: Node,
}

fn main() {}
