use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
struct Damage;

trait Hurt {
    fn damage(&mut self, damage: &Damage);
}

#[listener]
impl Hurt for Health {
    #[on]
    fn damage(&mut self, _: &Damage) {}
}

fn main() {}
