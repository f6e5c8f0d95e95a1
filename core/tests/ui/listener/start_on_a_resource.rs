use graftwork::prelude::*;

struct Manager;

#[listener]
impl Manager {
    #[start]
    fn start(&mut self) {}
}

fn main() {}
