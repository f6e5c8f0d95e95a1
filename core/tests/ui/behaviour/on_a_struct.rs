use graftwork::prelude::*;

#[behaviour]
struct Jump;

fn main() {
    let _ = Jump;
}
