use graftwork::prelude::*;

trait Placed {
    fn height(&self) -> f32;
}

#[hybrid_component]
struct Node;

#[hybrid_component]
impl Placed for Node {
    fn height(&self) -> f32 {
        0.0
    }
}

fn main() {}
