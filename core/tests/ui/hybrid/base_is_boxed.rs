use graftwork::prelude::*;

#[hybrid_component]
struct Node;

#[hybrid_component]
struct Body {
    #[base]
    node: Box<Node>,
}

fn main() {}
