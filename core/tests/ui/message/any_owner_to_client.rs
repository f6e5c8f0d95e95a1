use graftwork::prelude::*;

#[derive(Message, Clone)]
#[message(net = to_client, any_owner)]
struct Wave;

fn main() {
    World::new().send(None, To::All, Wave);
}
