use graftwork::prelude::*;

#[system]
fn count() -> usize {
    0
}

fn main() {}
