use graftwork::prelude::*;

#[hybrid_component]
struct Node;

#[hybrid_component]
enum Shape {
    Point(#[base] Node),
}

fn main() {}
