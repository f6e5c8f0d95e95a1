use graftwork::prelude::*;

#[derive(Clone)]
struct Spark;

#[derive(Message, Clone)]
struct Fired(Spark);

#[derive(Component, Clone)]
struct Gun;

#[listener]
impl Gun {
    #[on(effect)]
    fn flash(&self, _fired: &Fired) {}
}

fn main() {}
