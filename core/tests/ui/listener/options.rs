use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
struct Damage;

#[listener(priority = 1, side = Host)]
impl Health {
    #[on(manually)]
    fn damage(&mut self, _: &Damage) {}
}

fn main() {}
