use graftwork::prelude::*;

#[hybrid_component]
struct Node;

#[hybrid_component]
impl Node {
    fn height(&self) {}
}

fn main() {
    Node.height();
}
