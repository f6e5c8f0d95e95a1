//! Graftwork's side of the workloads that have other libraries as peers.

mod behaviours;
mod game;
mod inheritance;
mod messages;
mod storage;

use harness::task::{FEW_TABLES, MANY_TABLES};
use harness::{Race, Run, Workload};

const fn race(workload: Workload, ours: Run) -> Race {
    Race { workload, ours }
}

pub const RACES: &[Race] = &[
    race(peers::SPAWN, storage::spawn),
    race(peers::SPAWN_BATCH, storage::spawn_batch),
    race(peers::DESPAWN, storage::despawn),
    race(peers::DESPAWN_RANDOM, storage::despawn_random),
    race(peers::ITERATE, storage::iterate::<1>),
    race(peers::ITERATE_FRAGMENTED, storage::iterate::<FEW_TABLES>),
    race(peers::ITERATE_MANY_TABLES, storage::iterate::<MANY_TABLES>),
    race(peers::GET_IN_QUERY, storage::get_in_query),
    race(peers::GET_IN_WORLD, storage::get_in_world),
    race(peers::ADD_REMOVE, storage::add_remove),
    race(peers::ADD_REMOVE_SPARSE, storage::add_remove_sparse),
    race(peers::ITERATE_BASE, inheritance::iterate_base),
    race(peers::ITERATE_TRAIT, inheritance::iterate_trait),
    race(peers::GET_TRAIT, inheritance::get_trait),
    race(peers::MESSAGE_DIRECTED, messages::message_directed),
    race(peers::MESSAGE_BROADCAST, messages::message_broadcast),
    race(peers::BEHAVIOUR_TICK, behaviours::behaviour_tick),
    race(peers::CHECKPOINT_RESTORE, storage::checkpoint_restore),
    crate::memory::RACE,
    race(peers::GAME_TICK, game::game_tick),
];
