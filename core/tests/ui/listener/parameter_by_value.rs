use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
struct Damage;

#[derive(Component)]
struct Armour;

#[listener]
impl Health {
    #[on]
    fn damage(&mut self, _: &Damage, _: Armour) {}
}

fn main() {}
