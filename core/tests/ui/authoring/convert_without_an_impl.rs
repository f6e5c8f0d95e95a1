use graftwork::prelude::*;

#[derive(Authoring)]
#[authoring(convert)]
struct Revolving {
    speed: f32,
}

fn main() {}
