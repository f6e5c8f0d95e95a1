use graftwork::prelude::*;

#[derive(Component)]
struct Label<'a>(&'a str);

fn main() {}
