use graftwork::prelude::*;

#[system]
struct Gravity;

fn main() {}
