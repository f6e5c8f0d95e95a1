use graftwork::prelude::*;

#[hybrid_component]
struct Node;

#[hybrid_component]
#[derive(Authoring)]
struct Body {
    #[base]
    node: Node,
}

fn main() {}
