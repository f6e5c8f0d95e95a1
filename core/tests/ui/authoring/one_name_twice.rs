use graftwork::prelude::*;

#[derive(Authoring)]
struct Door {
    delay: f32,
    #[authoring(alias = "delay")]
    pause: f32,
}

fn main() {}
