//! Graftwork's side of the workloads that have other libraries as peers.

mod behaviours;
mod game;
mod inheritance;
mod messages;
#[cfg(feature = "physics")]
mod rollback;
mod storage;

use graftwork::prelude::{App, World};
use harness::task::{ENTITIES, FEW_TABLES, MANY_TABLES};
use harness::{Race, Run, Size, Unit, Workload};

fn new_world() -> World {
    let mut world = World::new();
    fillers::register(&mut world);
    world
}

fn new_app() -> App {
    let mut app = App::new();
    fillers::register(app.world_mut());
    app
}

const fn race(workload: Workload, ours: Run) -> Race {
    Race { workload, ours }
}

const BOTH_CORES: Workload = Workload {
    name: "both_cores",
    unit: Unit::Nanoseconds,
    operations: ENTITIES,
    size: Size::Fixed,
    target: 1.7,
    peers: &[("one thread", storage::heavy::<false>)],
};

pub const RACES: &[Race] = &[
    race(peers::SPAWN, storage::spawn),
    race(peers::SPAWN_BATCH, storage::spawn_batch),
    race(peers::DESPAWN, storage::despawn),
    race(peers::DESPAWN_RANDOM, storage::despawn_random),
    race(peers::ITERATE, storage::iterate::<1>),
    race(peers::ITERATE_FRAGMENTED, storage::iterate::<FEW_TABLES>),
    race(peers::ITERATE_MANY_TABLES, storage::iterate::<MANY_TABLES>),
    race(peers::ITERATE_FOR, storage::iterate_for),
    race(peers::GET_IN_QUERY, storage::get_in_query::<1>),
    race(peers::GET_IN_WORLD, storage::get_in_world),
    race(peers::ADD_REMOVE, storage::add_remove),
    race(peers::ADD_REMOVE_SPARSE, storage::add_remove_sparse),
    race(peers::ITERATE_BASE, inheritance::iterate_base),
    race(peers::ITERATE_TRAIT, inheritance::iterate_trait),
    race(peers::GET_TRAIT, inheritance::get_trait),
    race(peers::MESSAGE_MIXED, messages::message_mixed),
    race(peers::MESSAGE_MIXED_ORDERED, messages::message_mixed),
    race(peers::MESSAGE_DIRECTED, messages::message_directed),
    race(peers::MESSAGE_BROADCAST, messages::message_broadcast),
    race(peers::BEHAVIOUR_TICK, behaviours::behaviour_tick),
    race(peers::CHECKPOINT_RESTORE, storage::checkpoint_restore),
    #[cfg(feature = "physics")]
    race(peers::ROLLBACK, rollback::rollback),
    crate::memory::RACE,
    race(peers::GAME_TICK, game::game_tick),
    race(peers::GET_FRAGMENTED, storage::get_in_query::<FEW_TABLES>),
    race(peers::MESSAGE_BYSTANDERS, messages::message_bystanders),
    race(BOTH_CORES, storage::heavy::<true>),
];
