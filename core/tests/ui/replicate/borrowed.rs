use graftwork::prelude::*;

#[derive(Replicate)]
struct Label<'a>(&'a str);

fn main() {}
