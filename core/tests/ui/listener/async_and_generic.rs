use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
struct Damage;

#[listener]
impl Health {
    #[on]
    async fn later(&mut self, _: &Damage) {}

    #[on]
    fn any<M: Message>(&mut self, _: &M) {}
}

fn main() {}
