use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
struct Damage;

#[derive(Component)]
struct Thief(Option<&'static Health>);

#[listener]
impl Thief {
    #[on]
    fn steal(&mut self, _: &Damage, health: &'static Health) {
        self.0 = Some(health);
    }
}

fn main() {}
