use graftwork::prelude::*;

#[derive(Message)]
struct Damage;

#[derive(Component)]
struct Stack<T>(Vec<T>);

#[listener]
impl<T> Stack<T> {
    #[on]
    fn damage(&mut self, _: &Damage) {}
}

fn main() {}
