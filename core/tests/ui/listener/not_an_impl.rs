use graftwork::prelude::*;

#[listener]
struct Health;

fn main() {}
