//! Entities, components and their pools, queries, commands and resources.

/// Calls a macro for tuples of 0 to 15 elements.
macro_rules! for_tuples {
    ($macro:ident) => {
        for_tuples!($macro [] A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11, M 12, N 13, O 14);
    };
    ($macro:ident [$($done:ident $d:tt),*]) => {
        $macro!($($done $d),*);
    };
    ($macro:ident [$($done:ident $d:tt),*] $next:ident $n:tt $(, $rest:ident $r:tt)*) => {
        $macro!($($done $d),*);
        for_tuples!($macro [$($done $d,)* $next $n] $($rest $r),*);
    };
}

pub(crate) use for_tuples;

/// The methods of a [`Param`] whose items are those of its fetch.
macro_rules! pass_through {
    () => {
        #[inline(always)]
        fn __assemble<'w>(raw: RawItem<'w, Self>) -> Self::Item<'w> {
            raw
        }

        #[inline(always)]
        fn __assemble_shared<'w>(raw: RawSharedItem<'w, Self>) -> Self::SharedItem<'w> {
            raw
        }
    };
}

mod bundle;
mod checkpoint;
mod commands;
mod context;
mod cycles;
mod entity;
pub(crate) mod entity_map;
mod erased;
mod hooks;
mod insert;
mod lend;
mod lookup;
#[cfg(any(feature = "render", feature = "net"))]
mod moment;
mod parameter;
mod pool;
#[cfg_attr(not(feature = "net"), path = "prediction/absent.rs")]
mod prediction;
mod prepared;
mod query;
mod queue;
mod random;
mod remove;
mod resources;
mod saving;
mod side;
mod storage;
mod subsystem;
mod world;

pub use bundle::{AnyComponent, Bundle};
pub use checkpoint::Checkpoint;
pub(crate) use checkpoint::Digests;
pub use commands::Commands;
pub use context::Context;
pub use entity::Entity;
pub(crate) use erased::Erased;
pub(crate) use hooks::When;
#[cfg(any(feature = "render", feature = "net"))]
pub(crate) use moment::Moment;
pub use pool::Pool;
pub(crate) use prediction::ActorCursor;
#[cfg(feature = "net")]
pub(crate) use prediction::{
    Actors, EntitySnapshot, Key, Keys, PredictedSpawn, RollbackSnapshot, Sent, Stowed, TakeSent,
};
pub(crate) use prepared::{CallCache, Pause, PreparedCall, PreparedCalls, Request};
pub(crate) use query::{Access, Fetch, PlanId, Target, Term};
pub use query::{
    Added, All, Changed, Filter, Iter, Or, Param, Query, QueryData, QueryState, ReadOnly, ShapeFilter, With, Without,
};
pub use random::Random;
pub(crate) use resources::{Held, ResourceId, SnapshotStrategy, missing_resource};
pub use resources::{Res, ResMut, Resource};
pub(crate) use saving::Boxed;
pub use side::{Predicted, Side};
#[cfg(feature = "net")]
pub(crate) use storage::ChangeWatch;
pub(crate) use storage::{at_or_default, place_of};
pub(crate) use subsystem::Subsystem;
pub use world::World;

pub use crate::registry::{Component, Hybrid, Pooled, Unique};

/// The items of this module that macro-generated code names.
pub(crate) mod generated {
    pub use super::hooks::{Setup, SetupWorld};
    pub use super::lend::{IsParam, NotPooled, Outcome, ParamFetch, Params, param};
    pub use super::parameter::NotAParam;
    #[cfg(feature = "net")]
    pub use super::prediction::rig as prediction;
    pub use super::query::by_value::{NotQueryData, Repaired, check_query_data};
    pub use super::query::{RawItem, RawSharedItem};
    pub use super::resources::declare_resource;
}
