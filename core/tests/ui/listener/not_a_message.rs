use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

struct Heal;

#[listener]
impl Health {
    #[on]
    fn heal(&mut self, _: &Heal) {}
}

fn main() {}
