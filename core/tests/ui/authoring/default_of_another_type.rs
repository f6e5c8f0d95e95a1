use graftwork::prelude::*;

#[derive(Component, Authoring)]
struct Door {
    #[authoring(default = 1)]
    delay: f32,
}

fn main() {}
