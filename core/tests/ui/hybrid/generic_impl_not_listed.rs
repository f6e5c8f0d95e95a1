use graftwork::prelude::*;

#[hybrid_component]
trait Placed {}

#[hybrid_component]
struct Stack<T>(Vec<T>);

#[hybrid_component]
impl<T> Placed for Stack<T> {}

fn main() {}
