use graftwork::prelude::*;

#[derive(Message)]
enum Msg {
    Died,
    #[message(name = "Died")]
    Perished,
}

fn main() {}
