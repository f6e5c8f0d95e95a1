use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
enum Msg {
    Healed,
}

#[listener]
impl Health {
    #[on(Msg::Heeled)]
    fn heal(&mut self) {}
}

fn main() {}
