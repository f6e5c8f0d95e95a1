use graftwork::prelude::*;

#[hybrid_component]
trait Placed {
    fn height(&self) -> f32;
    fn lift(&mut self);
    fn describe(&self) {}
}

#[hybrid_component]
struct Node;

#[hybrid_component]
struct Lens(#[base] Node);

#[hybrid_component]
impl Placed for Lens {}

fn main() {}
