use graftwork::prelude::*;

#[derive(Component, Authoring)]
struct Door {
    #[authoring(defualt = 1.0)]
    delay: f32,
}

fn main() {}
