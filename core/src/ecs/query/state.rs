//! The ways to start a query outside a system.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::{Access, Fetch, Filter, PlanId, Query, QueryData, ReadOnly, ShapeFilter};
use crate::Result;
use crate::ecs::insert::or_panic;
use crate::ecs::{Entity, World};

impl Access {
    pub(crate) fn add_query<Q: QueryData, F: Filter>(&mut self) {
        Q::Raw::access(self);
        F::access(self);
    }
}

impl World {
    /// The entities that have all of `Q`. In a tick that a client predicts, a query that writes, or that reads the
    /// input, reaches only predicted entities.
    ///
    /// # Panics
    ///
    /// If two parts of `Q` could borrow one instance, as `(&mut Node, &Body)` could where `Node` is `Body`'s base.
    #[inline]
    #[track_caller]
    pub fn query<Q: QueryData + 'static>(&mut self) -> Query<'_, Q> {
        self.query_filtered()
    }

    /// Like [`query`](Self::query), with a filter. `Added` and `Changed` count from the last time that this world
    /// made a query of the same type; a [`QueryState`] counts for itself.
    #[inline]
    #[track_caller]
    pub fn query_filtered<Q: QueryData + 'static, F: Filter + 'static>(&mut self) -> Query<'_, Q, F> {
        or_panic(self.try_query())
    }

    /// A query that only reads.
    #[inline]
    pub fn view<Q: QueryData + ReadOnly + 'static>(&self) -> Query<'_, Q> {
        self.view_filtered()
    }

    /// Like [`view`](Self::view), with a filter of `With`, `Without` and `Or`.
    #[inline]
    pub fn view_filtered<Q: QueryData + ReadOnly + 'static, F: ShapeFilter + 'static>(&self) -> Query<'_, Q, F> {
        let plan = self.plan(self.cached_plan::<(Q, F)>(Access::add_query::<Q, F>));
        // SAFETY: the plan of `Q`, which only reads. Whoever lends instances mutably keeps the world to itself.
        unsafe { Query::new(self, plan.expect("shared borrows cannot alias"), 0, 0) }
    }

    /// Several components of one entity at once.
    #[inline]
    pub fn query_one<Q: QueryData + 'static>(&mut self, entity: Entity) -> Result<Q::Item<'_>> {
        let plan = self.plan(self.cached_plan::<(Q, ())>(Access::add_query::<Q, ()>))?;
        // SAFETY: the plan of `Q`, and the world is borrowed exclusively.
        unsafe {
            plan.access.written_pools().for_each(|pool| self.note_borrow(entity, || pool));
            Query::<Q>::new(self, plan, 0, self.storage.advance_clock()).into_item(entity)
        }
    }

    /// Whether the entity has all that `Q`, such as an aspect, asks for.
    pub fn matches<Q: QueryData>(&self, entity: Entity) -> bool {
        let source = Q::Raw::share(Q::Raw::source(super::Env::new(self, 0)));
        // SAFETY: the entity is alive there, and a shared cursor borrows nothing and writes no change tick.
        let has_data = |at| unsafe { <Q::Raw as Fetch>::Shared::cursor(&source, at) }.is_some();
        self.storage.entities.locate(entity).is_some_and(has_data)
    }

    #[inline]
    fn try_query<Q: QueryData + 'static, F: Filter + 'static>(&mut self) -> Result<Query<'_, Q, F>> {
        let id = self.cached_plan::<(Q, F)>(Access::add_query::<Q, F>);
        if F::WATCHES {
            self.track_changes_for(id);
            self.note_watcher(id);
        }
        // SAFETY: the plan of `Q` and `F`.
        unsafe { self.run_plan(id, false) }
    }

    /// # Safety
    ///
    /// The plan is that of `Q` and `F`.
    #[inline]
    unsafe fn run_plan<Q: QueryData, F: Filter>(&mut self, id: PlanId, reaches_all: bool) -> Result<Query<'_, Q, F>> {
        let own = self.plan(id)?;
        let is_narrowed = !reaches_all && self.is_logging_undo() && own.access.keeps_to_predicted(self);
        let plan = if is_narrowed { self.plan(own.for_prediction(self))? } else { own };
        // SAFETY: the caller's promise, which holds for a plan that only matches less too. The world is borrowed
        // exclusively.
        unsafe {
            self.note_borrows(&plan.access.terms);
            let now = self.storage.advance_clock();
            Ok(Query::new(self, plan, own.last_run.replace(now), now))
        }
    }
}

type Invariant<T> = PhantomData<fn(T) -> T>;

/// A query with its own memory of when it last ran, for `Added` and `Changed` outside systems.
///
/// Its world keeps that memory for good, so make one and keep it. No rollback rewinds it, so it sees what a rollback
/// writes, which suits a mirror of the world that is kept outside it.
pub struct QueryState<Q, F = ()> {
    plan: PlanId,
    query: Invariant<(Q, F)>,
}

opaque_debug!([Q, F] QueryState<Q, F>);

impl<Q: QueryData, F: Filter> QueryState<Q, F> {
    /// An error if two parts of `Q` could borrow one instance.
    pub fn new(world: &mut World) -> Result<Self> {
        let mut access = Access::default();
        access.add_query::<Q, F>();
        access.check()?;
        let plan = world.add_plan(access, false);
        world.track_changes_for(plan);
        Ok(Self { plan, query: PhantomData })
    }

    /// Runs the query on the world that it was made for. The first time, everything counts as added.
    #[inline]
    pub fn query<'w>(&self, world: &'w mut World) -> Result<Query<'w, Q, F>> {
        // SAFETY: the plan was made from `Q` and `F`.
        unsafe { world.run_plan(self.plan, false) }
    }

    /// Like [`query`](Self::query), but prediction too reaches every entity, and nothing undoes its writes to the
    /// others.
    #[inline]
    pub(crate) fn query_all<'w>(&self, world: &'w mut World) -> Result<Query<'w, Q, F>> {
        // SAFETY: the plan was made from `Q` and `F`.
        unsafe { world.run_plan(self.plan, true) }
    }
}
