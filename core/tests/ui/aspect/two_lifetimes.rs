use graftwork::prelude::*;

#[derive(Component)]
struct Wind;

#[derive(Aspect)]
struct Blown<'a, 'b> {
    here: &'a Wind,
    there: Option<&'b Wind>,
}

fn main() {}
