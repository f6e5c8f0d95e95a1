use graftwork::prelude::*;

#[hybrid_component]
struct Node;

#[derive(Component)]
struct Body {
    #[base]
    node: Node,
}

fn main() {}
