use graftwork::prelude::*;

#[derive(Message, Clone)]
struct Wave {
    #[message(range = 1..=3)]
    times: u8,
}

fn main() {}
