use graftwork::prelude::*;

#[system(stage = Physics, side = "server", first)]
fn fall() {}

fn main() {}
