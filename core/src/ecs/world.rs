//! The world, and what it holds besides components.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};

use super::commands::PendingCommands;
use super::hooks::Hooks;
#[cfg(feature = "net")]
use super::prediction::PredictionState;
use super::query::QueryPlans;
use super::resources::Resources;
use super::storage::{At, Storage};
use super::subsystem::Subsystems;
use super::{Entity, Random, Side};
use crate::registry::{Component, ComponentType, PoolType};
use crate::{Error, ErrorKind, Result};

/// How many reported errors are kept until they are taken; the rest are counted.
const KEPT_ERRORS: usize = 64;

/// Entities with their components, and resources.
pub struct World {
    pub(super) storage: Storage,
    pub(super) resources: Resources,
    pub(super) plans: QueryPlans,
    pub(super) pending: PendingCommands,
    pub(super) hooks: Hooks,
    pub(super) subsystems: Subsystems,
    #[cfg(feature = "net")]
    pub(super) prediction: PredictionState,
    pub(super) random: Random,
    /// Scratch space for the addresses that the insertion in progress writes to.
    pub(super) places: Vec<*mut u8>,
    /// Tells this world from every other.
    pub(super) id: u64,
    /// Unique like `id`, but replaced by each restore, which invalidates reserved entity ids.
    pub(super) epoch: u64,
    pub(super) restores: u64,
    /// The first errors, and how many there were in all.
    errors: RefCell<(Vec<Error>, usize)>,
    side: Side,
    dt: f32,
}

pub(super) fn unique_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World").field("entities", &self.len()).field("side", &self.side).finish_non_exhaustive()
    }
}

impl World {
    /// An empty world that stands alone.
    pub fn new() -> Self {
        Self::on(Side::Both)
    }

    pub(crate) fn on(side: Side) -> Self {
        let id = unique_number();
        Self {
            storage: Storage::default(),
            resources: Resources::new(id),
            plans: QueryPlans::default(),
            pending: PendingCommands::default(),
            hooks: Hooks::default(),
            subsystems: Subsystems::default(),
            #[cfg(feature = "net")]
            prediction: PredictionState::default(),
            random: Random::default(),
            places: Vec::new(),
            id,
            epoch: id,
            restores: 0,
            errors: RefCell::default(),
            side,
            dt: 1.0 / 60.0,
        }
    }

    /// The number of entities.
    pub fn len(&self) -> usize {
        self.storage.entities.len()
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.storage.entities.locate(entity).is_some()
    }

    /// Every entity, by index.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.storage.entities.iter()
    }

    /// Registers one instantiation of a generic component, which is otherwise done when it is first used.
    pub fn register<T: Component>(&mut self) {
        self.set_up_pools(ComponentType::of::<T>());
        self.storage.bump_version();
    }

    /// Whether this world is a server's, a client's, or stands alone.
    #[inline]
    pub fn side(&self) -> Side {
        self.side
    }

    /// The length of a tick in seconds.
    #[inline]
    pub fn dt(&self) -> f32 {
        self.dt
    }

    pub(crate) fn set_dt(&mut self, dt: f32) {
        self.dt = dt;
    }

    /// The world's random numbers. The seed is 0 unless [set](Self::set_seed).
    #[inline]
    pub fn random(&self) -> &Random {
        &self.random
    }

    /// Starts the world's random numbers again.
    pub fn set_seed(&mut self, seed: u64) {
        self.set_random(Random::new(seed));
    }

    pub(crate) fn set_random(&mut self, random: Random) {
        self.random.own = random.own;
    }

    /// Keeps an error that has no caller to go to, for [`take_errors`](Self::take_errors).
    #[cold]
    pub fn report(&self, error: Error) {
        let (kept, count) = &mut *self.errors.borrow_mut();
        *count += 1;
        if kept.len() < KEPT_ERRORS {
            kept.push(error);
        }
    }

    /// The errors of commands, handlers and systems since the last call, a line each: the first 64, and a count
    /// of the rest. `App::tick` returns this.
    pub fn take_errors(&mut self) -> Result<()> {
        let (kept, count) = std::mem::take(self.errors.get_mut());
        let more = (count > kept.len()).then(|| Error::other(format!("and {} more errors", count - kept.len())));
        Error::all(kept.into_iter().chain(more))
    }

    /// Returns the current change tick, and advances the clock so that later changes are newer.
    #[inline]
    pub(crate) fn advance_clock(&self) -> u64 {
        self.storage.advance_clock()
    }

    #[inline(always)]
    pub(super) fn locate(&self, entity: Entity) -> Result<At> {
        self.storage.entities.locate(entity).ok_or_else(|| no_entity(entity))
    }

    /// The error that explains why the entity's instance of `pool` was not found.
    #[cold]
    pub(crate) fn missing(&self, entity: Entity, pool: &PoolType) -> Error {
        if self.contains(entity) {
            Error::new(ErrorKind::Missing, format!("entity {entity} has no `{pool}`"))
        } else {
            no_entity(entity).context(format_args!("no `{pool}`"))
        }
    }
}

#[cold]
pub(super) fn no_entity(entity: Entity) -> Error {
    Error::new(ErrorKind::NoEntity, format!("entity {entity} does not exist"))
}
