use graftwork::prelude::*;

#[derive(Clone)]
struct Gesture;

#[derive(Message, Clone)]
#[message(net = to_server)]
struct Wave {
    gesture: Gesture,
}

fn main() {}
