use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
struct Damage;

#[listener]
impl Health {
    fn damage(&mut self, _: &Damage) {}
}

fn main() {}
