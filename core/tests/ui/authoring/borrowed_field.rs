use graftwork::prelude::*;

#[derive(Authoring)]
struct Sign<'a> {
    text: &'a str,
}

fn main() {}
