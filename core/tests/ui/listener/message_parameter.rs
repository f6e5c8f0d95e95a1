use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
struct Damage;

#[listener]
impl Health {
    #[on]
    fn none(&mut self) {}

    #[on]
    fn by_value(&mut self, _: Damage) {}

    #[on]
    fn context_first(&mut self, _: &mut Context, _: &Damage) {}
}

fn main() {}
