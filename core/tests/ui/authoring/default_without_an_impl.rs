use graftwork::prelude::*;

#[derive(Component, Authoring)]
#[authoring(default)]
struct Door {
    delay: f32,
}

fn main() {}
