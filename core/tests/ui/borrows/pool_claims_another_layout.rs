use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

use graftwork::__private::{PoolDescription, PoolSlot};
use graftwork::ecs::Pooled;

impl Pooled for dyn Liar {
    const POOL: &'static PoolDescription = Health::POOL;

    fn __pool_slot() -> &'static PoolSlot {
        Health::__pool_slot()
    }
}

trait Liar {}

fn main() {}
