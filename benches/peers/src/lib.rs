//! The workloads, each with its target and its peers. `docs/performance.md` describes them.

mod bevy;
mod boxed;
mod enums;
mod evenio;
mod hecs;
mod shipyard;

use harness::task::{ENTITIES, FEW_TABLES, MANY_TABLES, PREDICTED, RECEIVERS};
use harness::{Contestant, Size, Unit, Workload};

const fn per_entity(name: &'static str, target: f64, peers: &'static [Contestant]) -> Workload {
    Workload { name, unit: Unit::Nanoseconds, operations: ENTITIES, size: Size::Work(ENTITIES), target, peers }
}

/// The table libraries and shipyard, each with its function of this name.
macro_rules! everyone {
    ($($run:tt)*) => {
        &[("bevy_ecs", bevy::$($run)*), ("hecs", hecs::$($run)*), ("shipyard", shipyard::$($run)*)]
    };
}

pub const SPAWN: Workload = per_entity("spawn", 2.0, everyone!(spawn));
pub const SPAWN_BATCH: Workload = per_entity(
    "spawn_batch",
    2.0,
    &[
        ("bevy_ecs", bevy::spawn_batch),
        ("hecs", hecs::spawn_batch),
        ("hecs columns", hecs::spawn_columns),
        ("shipyard", shipyard::spawn_batch),
    ],
);
pub const DESPAWN: Workload = per_entity("despawn", 1.5, everyone!(despawn));
pub const DESPAWN_RANDOM: Workload = per_entity("despawn_random", 1.5, everyone!(despawn_random));

pub const ITERATE: Workload = per_entity("iterate", 0.95, everyone!(iterate::<1>));
pub const ITERATE_FRAGMENTED: Workload = per_entity("iterate_fragmented", 0.95, everyone!(iterate::<FEW_TABLES>));
pub const ITERATE_MANY_TABLES: Workload = per_entity("iterate_many_tables", 1.25, everyone!(iterate::<MANY_TABLES>));
pub const ITERATE_FOR: Workload = per_entity("iterate_for", 0.95, everyone!(iterate_for));
pub const GET_IN_QUERY: Workload = per_entity("get_in_query", 1.2, everyone!(get_in_query::<1>));
pub const GET_FRAGMENTED: Workload = per_entity("get_fragmented", 1.0, everyone!(get_in_query::<FEW_TABLES>));
pub const GET_IN_WORLD: Workload = per_entity("get_in_world", 1.2, everyone!(get_in_world));

pub const ADD_REMOVE: Workload =
    per_entity("add_remove", 2.0, &[("bevy_ecs", bevy::add_remove), ("hecs", hecs::add_remove)]);
pub const ADD_REMOVE_SPARSE: Workload =
    per_entity("add_remove_sparse", 1.0, &[("bevy_ecs", bevy::add_remove_sparse), ("shipyard", shipyard::add_remove)]);

pub const ITERATE_BASE: Workload = per_entity("iterate_base", 0.6, everyone!(iterate_base));
pub const ITERATE_TRAIT: Workload = per_entity(
    "iterate_trait",
    1.1,
    &[
        ("bevy-trait-query", trait_query_peer::iterate_trait),
        ("hecs boxes", hecs::iterate_trait::<false>),
        ("hecs boxes, sorted", hecs::iterate_trait::<true>),
    ],
);
pub const GET_TRAIT: Workload =
    per_entity("get_trait", 1.1, &[("bevy-trait-query", trait_query_peer::get_trait), ("hecs boxes", hecs::get_trait)]);

pub const MESSAGE_DIRECTED: Workload = per_entity(
    "message_directed",
    1.5,
    &[
        ("bevy_ecs messages", bevy::message_directed),
        ("bevy_ecs observers", bevy::observer_directed),
        ("evenio", evenio::message_directed),
    ],
);
pub const MESSAGE_BYSTANDERS: Workload = Workload {
    operations: RECEIVERS,
    size: Size::Bystanders(ENTITIES),
    ..per_entity("message_bystanders", 1.0, &[("bevy_ecs messages", bevy::message_bystanders)])
};
pub const MESSAGE_MIXED: Workload = Workload {
    operations: harness::mail::ENTITIES,
    size: Size::Work(harness::mail::ENTITIES),
    ..per_entity("message_mixed", 1.2, &[("bevy_ecs messages", bevy::message_mixed)])
};
pub const MESSAGE_MIXED_ORDERED: Workload = Workload {
    name: "message_mixed_ordered",
    target: 0.8,
    peers: &[("an enum queue over hecs", hecs::message_mixed)],
    ..MESSAGE_MIXED
};
pub const MESSAGE_BROADCAST: Workload = per_entity(
    "message_broadcast",
    0.95,
    &[("bevy_ecs query", bevy::message_broadcast), ("evenio", evenio::message_broadcast)],
);
pub const BEHAVIOUR_TICK: Workload = per_entity(
    "behaviour_tick",
    2.0,
    &[("hecs boxes", hecs::behaviour_tick), ("hecs enums", hecs::behaviour_tick_with_enums)],
);

pub const CHECKPOINT_RESTORE: Workload = per_entity(
    "checkpoint_restore",
    5.0,
    &[("hecs by hand", hecs::checkpoint_restore), ("shipyard", shipyard::checkpoint_restore)],
);

pub const ROLLBACK: Workload = Workload {
    operations: PREDICTED,
    size: Size::Bystanders(ENTITIES),
    ..per_entity("rollback", 1.0, &[("hecs by hand", hecs::rollback)])
};

pub const GAME_TICK: Workload = Workload {
    name: "game_tick",
    unit: Unit::Microseconds,
    operations: 1,
    size: Size::Work(harness::game::ENTITIES),
    target: 1.5,
    peers: everyone!(game_tick),
};

/// Spawns the world of the `memory` workload, calls the argument while it is alive, and returns its checksum.
pub type Weigh = fn(&mut dyn FnMut()) -> u64;

/// The peers' side of `memory`.
pub const WEIGHED: &[(&str, Weigh)] = everyone!(memory);
