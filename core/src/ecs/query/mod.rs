//! Queries: every entity that has certain components.
#![allow(unsafe_code)]

mod access;
mod all;
pub(super) mod by_value;
mod data;
mod fetch;
mod filter;
mod iter;
mod overrides;
mod parallel;
mod plan;
mod state;

use std::marker::PhantomData;

pub(crate) use access::{Access, Target, Term};
pub use all::All;
pub use data::{Param, QueryData, RawItem, RawSharedItem, ReadOnly};
pub(crate) use fetch::{Env, Fetch, Receiver, WriteResource};
pub use filter::{Added, Changed, Filter, Or, ShapeFilter, With, Without};
pub use iter::Iter;
pub(super) use iter::fold_run;
pub(super) use overrides::Overrides;
#[cfg(feature = "net")]
pub(super) use overrides::{Question, TickKind};
pub(crate) use plan::{PlanId, QueryPlan, QueryPlans};
pub use state::QueryState;

use self::iter::Runs;
use super::storage::{At, NONE, RowsOf};
use super::{Entity, Predicted, World};
use crate::{Error, Result};

type Source<'w, Q> = <<Q as Param>::Raw as Fetch>::Source<'w>;
type Shared<Q> = <<Q as Param>::Raw as Fetch>::Shared;

/// The entities that have all of `Q` and pass the filter `F`.
///
/// `Q` is `Entity`, `&T`, `&mut T`, `All<&dyn T>`, an `Option` or a tuple of those, or an aspect. `T` is a
/// component, which also finds the types derived from it, or `dyn Trait`.
pub struct Query<'w, Q: QueryData, F: Filter = ()> {
    world: &'w World,
    plan: &'w QueryPlan,
    source: Source<'w, Q>,
    filter: F::Source<'w>,
    /// Copied from the plan, so that a loop of lookups can test it once.
    predicted_only: bool,
    /// Where the matches are the rows of one table, [`Self::get`] starts from a cursor at its row 0.
    sole_table: Option<(RowsOf<'w>, <Shared<Q> as Fetch>::Cursor<'w>)>,
    /// Invariant, so that no subtype with another id can pass for `Q`.
    data: PhantomData<fn(Q) -> Q>,
}

opaque_debug!([Q: QueryData, F: Filter] Query<'_, Q, F>);

impl<'w, Q: QueryData, F: Filter> Query<'w, Q, F> {
    /// # Safety
    ///
    /// `plan` is that of `Q` and `F`, and up to date. For `'w`, nobody else writes what `Q` reads or touches what
    /// it writes.
    #[inline]
    pub(crate) unsafe fn new(world: &'w World, plan: &'w QueryPlan, since: u64, now: u64) -> Self {
        let env = Env::new(world, now);
        let source = Q::Raw::source(env);
        // SAFETY: the caller's promise. The table has a row 0, and no sparse set is involved.
        let sole_table = unsafe {
            plan.sole_table(&world.storage).and_then(|table| {
                let cursor = Shared::<Q>::cursor(&Q::Raw::share(source), At { index: NONE, table, row: 0 })?;
                Some((world.storage.entities.rows_of(table), cursor))
            })
        };
        Self {
            world,
            plan,
            source,
            filter: F::source(env, since),
            predicted_only: plan.predicted_only,
            sole_table,
            data: PhantomData,
        }
    }

    /// Every match, read-only.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Q::SharedItem<'_>> {
        // SAFETY: shared borrows, while the query is borrowed.
        unsafe { self.runs::<Shared<Q>>(Q::Raw::share(self.source)) }.map(Q::__assemble_shared)
    }

    /// Every match.
    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = Q::Item<'_>> {
        // SAFETY: the query is borrowed exclusively.
        unsafe { self.runs::<Q::Raw>(self.source) }.map(Q::__assemble)
    }

    /// Calls `visit` for every match. The compiler can vectorise this, which it cannot do for a `for` loop.
    #[inline]
    pub fn for_each<'q>(&'q mut self, visit: impl FnMut(Q::Item<'q>)) {
        self.iter_mut().for_each(visit);
    }

    /// The entity's match, read-only.
    #[inline]
    pub fn get(&self, entity: Entity) -> Result<Q::SharedItem<'_>> {
        // SAFETY: shared borrows, while the query is borrowed. The cursor reaches every row of its table.
        let raw = unsafe {
            match &self.sole_table {
                Some((rows, cursor)) => match rows.row(entity) {
                    Some(row) => Ok(Shared::<Q>::item::<false>(cursor, row)),
                    None => Err(mismatch(self.world, self.plan, entity)),
                },
                None => self.fetch::<Shared<Q>>(&Q::Raw::share(self.source), entity),
            }
        };
        raw.map(Q::__assemble_shared)
    }

    /// The entity's match.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Result<Q::Item<'_>> {
        self.plan.actor_cursors.get().into_iter().for_each(|[_, fetched]| fetched.set(Some(entity)));
        // SAFETY: the query is borrowed exclusively.
        unsafe { self.fetch::<Q::Raw>(&self.source, entity) }.map(Q::__assemble)
    }

    /// Gives up the query for the entity's match.
    #[inline]
    pub(crate) fn into_item(self, entity: Entity) -> Result<Q::Item<'w>> {
        // SAFETY: the query is used up.
        unsafe { self.fetch::<Q::Raw>(&self.source, entity) }.map(Q::__assemble)
    }

    /// Whether the entity matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        // SAFETY: the entity is alive there.
        let has_data = |at| unsafe { Shared::<Q>::cursor(&Q::Raw::share(self.source), at) }.is_some();
        self.locate(entity).is_some_and(has_data)
    }

    /// Whether nothing matches.
    pub fn is_empty(&self) -> bool {
        self.matches().next().is_none()
    }

    pub(crate) fn access(&self) -> &'w Access {
        &self.plan.access
    }

    pub(crate) fn has_one_match(&self) -> bool {
        self.matches().take(2).count() == 1
    }

    /// The matching entities, found without borrowing any of their components.
    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity> {
        let source = (Entity::source(Env::new(self.world, 0)), Q::Raw::share(self.source));
        // SAFETY: neither of the two borrows anything.
        unsafe { self.runs::<(Entity, fetch::Present<Shared<Q>>)>(source) }.without_actor().map(|(entity, ())| entity)
    }

    fn matches(&self) -> impl Iterator<Item = ()> {
        // SAFETY: `Present` borrows nothing.
        unsafe { self.runs::<fetch::Present<Shared<Q>>>(Q::Raw::share(self.source)) }.without_actor()
    }

    #[inline(always)]
    fn locate(&self, entity: Entity) -> Option<At> {
        let at = self.world.storage.entities.locate(entity)?;
        let is_reached = !self.predicted_only || is_predicted(self.world, entity);
        (is_reached && F::passes(&self.filter, at)).then_some(at)
    }

    /// # Safety
    ///
    /// `R` borrows no more than `Q`, and the caller bounds the item's life as that needs.
    #[inline(always)]
    unsafe fn fetch<'a, R: Fetch>(&self, source: &R::Source<'w>, entity: Entity) -> Result<R::Item<'a>> {
        // SAFETY: the entity is alive there; the rest is the caller's promise.
        match self.locate(entity).and_then(|at| unsafe { R::cursor(source, at) }) {
            // SAFETY: a cursor has its own row.
            Some(cursor) => Ok(unsafe { R::item::<false>(&cursor, 0) }),
            None => Err(mismatch(self.world, self.plan, entity)),
        }
    }

    /// # Safety
    ///
    /// As for [`Self::fetch`].
    #[inline(always)]
    unsafe fn runs<'a, R: Fetch>(&self, source: R::Source<'w>) -> Runs<'w, 'a, R, F> {
        // SAFETY: the caller's promise, and that of `new`.
        unsafe { Runs::new(self.world, self.plan, source, self.filter) }
    }
}

// SAFETY: through `&Query` only components are read, which are `Sync`, and the layout, which cannot change while
// the world is borrowed. Change ticks are cells, but only change filters read those.
unsafe impl<Q: QueryData, F: ShapeFilter> Sync for Query<'_, Q, F> {}

#[cold]
#[inline(never)]
fn is_predicted(world: &World, entity: Entity) -> bool {
    world.has::<Predicted>(entity)
}

#[cold]
#[inline(never)]
pub(super) fn mismatch(world: &World, plan: &QueryPlan, entity: Entity) -> Error {
    plan.access.mismatch(world, entity)
}

impl<'w, Q: QueryData, F: Filter> IntoIterator for Query<'w, Q, F> {
    type Item = Q::Item<'w>;
    type IntoIter = Iter<'w, 'w, Q, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        // SAFETY: the query is used up.
        Iter(unsafe { self.runs(self.source) })
    }
}

impl<'w, 'q, Q: QueryData, F: Filter> IntoIterator for &'q mut Query<'w, Q, F> {
    type Item = Q::Item<'q>;
    type IntoIter = Iter<'w, 'q, Q, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        // SAFETY: the query is borrowed exclusively.
        Iter(unsafe { self.runs(self.source) })
    }
}

impl<'w, 'q, Q: QueryData + ReadOnly, F: Filter> IntoIterator for &'q Query<'w, Q, F> {
    type Item = Q::Item<'q>;
    type IntoIter = Iter<'w, 'q, Q, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        // SAFETY: `Q` only reads.
        Iter(unsafe { self.runs(self.source) })
    }
}
