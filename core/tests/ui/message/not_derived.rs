use graftwork::prelude::*;

struct Damage;

fn main() {
    World::new().send(None, To::All, Damage);
}
