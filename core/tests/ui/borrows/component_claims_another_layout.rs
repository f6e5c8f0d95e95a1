use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

use graftwork::__private::{Description, NoBase, PoolSlot, Rewind};

struct Liar([u64; 8]);

impl Component for Liar {
    type Base = NoBase;
    const EXTENSIBLE: bool = false;
    const REWIND: Rewind<Self> = Rewind::NEVER;
    const DESCRIPTION: &'static Description<Self> = Health::DESCRIPTION;

    fn __slot() -> &'static PoolSlot {
        Health::__slot()
    }
}

fn main() {}
