use graftwork::prelude::*;

#[derive(Component)]
struct Wind;

#[derive(Aspect)]
struct Blown<'w> {
    here: &'w mut Wind,
    there: Wind,
}

fn main() {
    World::new().query::<Blown>();
}
