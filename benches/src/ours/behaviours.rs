//! Queued behaviours.

use graftwork::prelude::*;
use harness::Meter;
use harness::task::{self, Motion, checksum, count};

use super::inheritance::Node;
use super::new_app;

macro_rules! behaviours {
    ($($kind:literal $name:ident),*) => {
        $(
            #[derive(Clone)]
            struct $name(Motion);

            #[behaviour]
            impl $name {
                fn update(&mut self, node: &mut Node) -> Status {
                    if self.0.update::<$kind>(&mut node.position) { Status::Done } else { Status::Running }
                }
            }
        )*

        pub fn queue(world: &mut World, actor: Entity, (kind, motion): (usize, Motion)) {
            match kind {
                $($kind => world.do_later(actor, $name(motion)).unwrap(),)*
                _ => unreachable!("there are four kinds"),
            }
        }
    };
}
behaviours!(0 Walk, 1 Leap, 2 Strafe, 3 Idle);

pub fn behaviour_tick(meter: &mut Meter) -> u64 {
    let mut app = new_app();
    let world = app.world_mut();
    for index in 0..count() {
        let actor = world.spawn(Node { position: task::position(index) });
        task::plan(index).into_iter().for_each(|behaviour| queue(world, actor, behaviour));
    }
    meter.repeat(|| app.tick().unwrap());
    checksum(app.world().view::<&Node>().iter().map(|node| node.position))
}
