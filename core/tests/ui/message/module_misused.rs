use graftwork::prelude::*;

#[messages]
struct Opened;

#[messages]
mod door {
    #[derive(Message)]
    pub struct Closed;

    pub struct Carried<T>(pub T);
}

fn main() {}
