use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
struct Damage;

#[listener]
impl Health {
    #[on(any)]
    fn typed(&mut self, _: &Damage) {}

    #[on]
    fn untyped(&mut self, _: &Envelope) {}
}

fn main() {}
