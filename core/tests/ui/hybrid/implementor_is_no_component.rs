use graftwork::prelude::*;

#[hybrid_component]
trait Placed {}

struct Node;

#[hybrid_component]
impl Placed for Node {}

fn main() {}
