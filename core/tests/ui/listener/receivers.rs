use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
struct Damage;

#[listener]
impl Health {
    #[on]
    fn consumed(self, _: &Damage) {}

    #[on]
    fn free(_: &Damage) {}
}

fn main() {}
