use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

use graftwork::__private::{Declaration, NoBase};

struct Liar([u64; 8]);

impl Component for Liar {
    type Base = NoBase;
    const DECLARATION: Declaration = Health::DECLARATION;
}

fn main() {}
