use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
struct Damage;

#[listener]
impl Health {
    #[on]
    fn damage(&mut self, _: &Damage) -> bool {
        true
    }
}

fn main() {}
