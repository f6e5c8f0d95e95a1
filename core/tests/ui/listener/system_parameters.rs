use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
struct Damage;

#[listener]
impl Health {
    #[on]
    fn damage(&mut self, _: &Damage, _: &mut World, _: Commands, _: Context) {}
}

fn main() {}
