use graftwork::prelude::*;

#[derive(Message, Clone)]
#[message(net = server)]
struct Wave {
    times: u8,
}

fn main() {
    World::new().send(None, To::All, Wave { times: 1 });
}
