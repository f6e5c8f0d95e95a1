use graftwork::prelude::*;

#[derive(Component, Authoring)]
struct Door {
    #[authoring(skip)]
    last_user: Entity,
}

fn main() {}
