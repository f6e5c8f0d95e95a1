use graftwork::prelude::*;

#[derive(Message, Clone)]
struct Bang;

#[derive(Component)]
struct Gun;

#[listener]
impl Gun {
    #[on(effect, side = Server)]
    fn flash(&mut self, _: &Bang) {}
}

fn main() {}
