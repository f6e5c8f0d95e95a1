use graftwork::prelude::*;

#[derive(Message, Clone)]
enum Order {
    #[message(net = to_server)]
    Halt,
}

fn main() {}
