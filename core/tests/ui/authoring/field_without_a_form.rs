use graftwork::prelude::*;

struct Handle;

#[derive(Component, Authoring)]
struct Speaker {
    sounds: Vec<Handle>,
}

fn main() {}
