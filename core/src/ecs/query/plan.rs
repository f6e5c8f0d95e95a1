//! Which tables a query visits: worked out once, and extended as tables are made.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell, RefCell, UnsafeCell};
use std::marker::PhantomData;
use std::rc::Rc;

use anymap3::AnyMap;

use super::access::{Access, Signature};
use crate::Result;
use crate::ecs::storage::Storage;
use crate::ecs::{ActorCursor, Predicted, World};
use crate::registry::{self, PoolType};

/// A plan's number in its world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PlanId {
    world: u64,
    number: usize,
}

/// What a world caches for one query: its borrows, the tables that it visits, and when it last ran.
pub(crate) struct QueryPlan {
    pub access: Access,
    /// Whether it reaches only entities that are [`Predicted`].
    pub predicted_only: bool,
    /// The same plan for predicted entities only, once it has been needed.
    narrowed: OnceCell<PlanId>,
    /// Set if prediction tracks this query: the entity being iterated over, and the one last passed to `get_mut`.
    pub actor_cursors: OnceCell<[ActorCursor; 2]>,
    /// When it last looked for changes.
    pub last_run: Cell<u64>,
    /// The storage's version that `route` is for.
    version: Cell<Option<u64>>,
    /// The registry's generation at which `access` last passed its check.
    checked: Cell<Option<usize>>,
    route: UnsafeCell<Route>,
}

/// Where a query looks for its matches.
#[derive(Default)]
pub(super) struct Route {
    /// The tables that can hold a match.
    pub tables: Vec<u32>,
    /// Whether each entity has to be looked at, because of sparse members or change filters.
    pub by_entity: bool,
    /// The index of a pool that every match is in and that has only sparse members: cheaper to walk than the tables.
    pub driver: Option<usize>,
    seen_tables: usize,
    seen_sets: usize,
}

impl QueryPlan {
    /// The same plan, for predicted entities only.
    #[cold]
    pub(super) fn for_prediction(&self, world: &World) -> PlanId {
        *self.narrowed.get_or_init(|| world.add_plan(self.access.clone(), true))
    }

    /// Brings the route up to date; an error if the borrows could alias.
    #[inline]
    pub fn refresh(&self, world: &World) -> Result<()> {
        if self.version.get() == Some(world.storage.version()) { Ok(()) } else { self.update(&world.storage) }
    }

    #[cold]
    fn update(&self, storage: &Storage) -> Result<()> {
        let generation = Some(registry::generation());
        if self.checked.get() != generation {
            self.access.check()?;
            self.checked.set(generation);
        }
        // SAFETY: the route is lent only while the version is current and the world is borrowed, and the version
        // changes only through `&mut World`.
        let route = unsafe { &mut *self.route.get() };
        let sets = storage.sparse_types().count();
        if route.seen_sets != sets {
            *route = Route { seen_sets: sets, ..Route::default() };
        }
        let new_tables = route.seen_tables as u32..storage.tables.len() as u32;
        let can_match = |table: &u32| self.access.signatures.iter().any(|signature| fits(signature, storage, *table));
        route.tables.extend(new_tables.filter(can_match));
        route.seen_tables = storage.tables.len();

        let is_sparse = |pool: &PoolType| !storage.finder(pool.index()).sets().is_empty();
        let conditions = self
            .access
            .signatures
            .iter()
            .flat_map(|signature| signature.with.iter().chain(&signature.without))
            .copied();
        route.by_entity = !self.access.tracked.is_empty()
            || self.actor_cursors.get().is_some()
            || self.access.pools().chain(conditions).any(is_sparse);
        let is_driver = |pool: &&PoolType| !pool.is_multiple() && storage.finder(pool.index()).is_only_sparse();
        route.driver = self.access.required().find(is_driver).filter(|_| !self.predicted_only).map(PoolType::index);
        self.version.set(Some(storage.version()));
        Ok(())
    }

    /// # Safety
    ///
    /// [`Self::refresh`] has succeeded, and the world stays borrowed since then.
    #[inline(always)]
    pub(super) unsafe fn route(&self) -> &Route {
        // SAFETY: the caller's promise: nothing updates the route meanwhile.
        unsafe { &*self.route.get() }
    }

    /// The table whose rows are the matches, if there is one and it is quickly found.
    ///
    /// # Safety
    ///
    /// As for [`Self::route`].
    #[inline(always)]
    pub(super) unsafe fn sole_table(&self, storage: &Storage) -> Option<u32> {
        // SAFETY: the caller's promise.
        let route = unsafe { self.route() };
        let tables = (!route.by_entity && route.tables.len() <= 8).then_some(&route.tables)?;
        let has_rows = |table: &u32| storage.tables.get(*table as usize).is_some_and(|table| table.len() > 0);
        let mut filled = tables.iter().copied().filter(has_rows);
        filled.next().filter(|_| filled.next().is_none())
    }

    /// Whether all rows of a matching table can be visited without looking at each.
    ///
    /// # Safety
    ///
    /// As for [`Self::route`].
    #[inline(always)]
    pub unsafe fn is_by_table(&self) -> bool {
        // SAFETY: the caller's promise.
        !unsafe { self.route() }.by_entity
    }
}

/// Whether an entity of the table could fit this signature.
fn fits(signature: &Signature, storage: &Storage, table: u32) -> bool {
    let in_table = |pool: &PoolType| storage.finder(pool.index()).in_table(table).is_some();
    let possible = |pool: &&PoolType| in_table(pool) || !storage.finder(pool.index()).sets().is_empty();
    signature.with.iter().all(possible) && !signature.without.iter().any(|pool| in_table(pool))
}

/// Every plan of a world. None is removed, so each lives as long as the world.
#[derive(Default)]
pub(crate) struct QueryPlans {
    all: RefCell<Vec<Rc<QueryPlan>>>,
    /// Holds a `Cached<K>` for each type of query that was made without a state of its own.
    cached: RefCell<AnyMap>,
}

struct Cached<K>(PlanId, PhantomData<fn() -> K>);

impl QueryPlans {
    /// Whether a query that filters for changes of a `ty` has run at `clock` or later.
    #[cfg(feature = "net")]
    pub fn have_watched_since(&self, ty: &registry::ComponentType, clock: u64) -> bool {
        let watches = |plan: &QueryPlan| plan.access.tracked.iter().any(|pool| ty.is_in(pool));
        self.all.borrow().iter().any(|plan| plan.last_run.get() >= clock && watches(plan))
    }

    pub fn save_last_runs(&mut self, saved: &mut Vec<u64>) {
        saved.clear();
        saved.extend(self.all.get_mut().iter().map(|plan| plan.last_run.get()));
    }

    pub fn restore_last_runs(&mut self, saved: &[u64]) {
        for (number, plan) in self.all.get_mut().iter().enumerate() {
            plan.last_run.set(saved.get(number).copied().unwrap_or(0));
        }
    }
}

impl World {
    /// A new plan. If it filters for changes, [`Self::track_changes_for`] must follow.
    pub(crate) fn add_plan(&self, mut access: Access, predicted_only: bool) -> PlanId {
        if predicted_only {
            access.with(PoolType::of::<Predicted>());
        }
        let mut all = self.plans.all.borrow_mut();
        all.push(Rc::new(QueryPlan {
            access,
            predicted_only,
            narrowed: OnceCell::new(),
            actor_cursors: OnceCell::new(),
            last_run: Cell::new(0),
            version: Cell::new(None),
            checked: Cell::new(None),
            route: UnsafeCell::default(),
        }));
        PlanId { world: self.id, number: all.len() - 1 }
    }

    /// Makes a plan report its current entity through these cursors. Call it before the plan is first used.
    pub(crate) fn follow_plan(&mut self, id: PlanId, actor_cursors: [ActorCursor; 2]) {
        _ = self.plans.all.get_mut()[id.number].actor_cursors.set(actor_cursors);
    }

    /// Starts to keep the change ticks that the plan reads.
    #[inline]
    pub(crate) fn track_changes_for(&mut self, id: PlanId) {
        let plan = &self.plans.all.get_mut()[id.number];
        plan.access.tracked.iter().for_each(|pool| self.storage.track(pool));
    }

    /// The plan that is kept for the type `K`, whose access `describe` fills in.
    #[inline]
    pub(crate) fn cached_plan<K: 'static>(&self, describe: fn(&mut Access)) -> PlanId {
        let known = self.plans.cached.borrow().get::<Cached<K>>().map(|cached| cached.0);
        known.unwrap_or_else(|| {
            let id = self.plan_of(describe);
            self.plans.cached.borrow_mut().insert(Cached::<K>(id, PhantomData));
            id
        })
    }

    #[cold]
    fn plan_of(&self, describe: fn(&mut Access)) -> PlanId {
        let mut access = Access::default();
        describe(&mut access);
        self.add_plan(access, false)
    }

    /// The plan, brought up to date; an error if its borrows could alias or it is another world's.
    #[inline]
    pub(crate) fn plan(&self, id: PlanId) -> Result<&QueryPlan> {
        if id.world != self.id {
            return Err(other_world());
        }
        let plan = Rc::as_ptr(&self.plans.all.borrow()[id.number]);
        // SAFETY: the world keeps every plan, unmoved, for as long as it lives.
        let plan = unsafe { &*plan };
        plan.refresh(self).map(|()| plan)
    }
}

#[cold]
fn other_world() -> crate::Error {
    crate::Error::new(crate::ErrorKind::Invalid, "this query was prepared for another world")
}
