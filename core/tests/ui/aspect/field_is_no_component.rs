use graftwork::prelude::*;

struct Wind;

#[derive(Aspect)]
struct Blown<'w> {
    wind: &'w Wind,
}

fn main() {}
