use graftwork::prelude::*;

#[derive(Aspect)]
enum Either {
    Left,
}

fn main() {}
