use graftwork::prelude::*;

#[notification]
trait Paused {
    fn paused(&mut self);
}

struct Menu;

impl Paused for Menu {
    fn paused(&mut self) {}
}

fn main() {}
