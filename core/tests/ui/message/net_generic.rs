use graftwork::prelude::*;

#[derive(Message, Clone)]
#[message(net = to_client)]
struct Told<T>(T);

fn main() {
    World::new().send(None, To::All, Told(1));
}
