use graftwork::prelude::*;

#[hybrid_component]
trait Placed {
    fn height(&self) -> f32;
}

#[hybrid_component]
struct Node;

impl Placed for Node {
    fn height(&self) -> f32 {
        0.0
    }
}

fn main() {}
