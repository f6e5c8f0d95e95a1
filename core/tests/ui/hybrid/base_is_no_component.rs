use graftwork::prelude::*;

struct Node;

#[hybrid_component]
struct Body(#[base] Node);

fn main() {}
