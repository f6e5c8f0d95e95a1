//! Calls users' methods with the borrows that their parameters ask for.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::query::{
    Env, Fetch, Param, QueryPlan, RawItem, RawSharedItem, Receiver, Term, WriteResource, fold_run, mismatch,
};
use super::storage::{At, NONE, RowsOf};
use super::{Context, Entity, World};
use crate::registry::generated::Probe;
use crate::registry::{ComponentType, Pooled};
use crate::{Error, Result};

/// What a system, a handler or a behaviour's method may return in place of `T`.
#[diagnostic::on_unimplemented(
    message = "this must return `{T}` or `graftwork::Result<{T}>`, not `{Self}`",
    label = "the framework has no use for this value"
)]
pub trait Outcome<T> {
    /// Wraps a plain value in `Ok`, and passes a `Result` through.
    fn into_result(self) -> Result<T>;
}

impl<T> Outcome<T> for T {
    #[inline(always)]
    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

impl<T> Outcome<T> for Result<T> {
    #[inline(always)]
    fn into_result(self) -> Result<T> {
        self
    }
}

/// A list of parameter types, built one call at a time so that each bad one is an error of its own, on its own
/// token. `L` is `(((), First), Second)`.
pub struct Params<L>(PhantomData<fn() -> L>);

/// Holds for every [`Param`]. Generated code names a parameter's type through `Checked`, so an invalid type gives one
/// error instead of one for each use.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter here",
    label = "not something that can be borrowed for the call",
    note = "a component needs `#[derive(Component)]` or `#[hybrid_component]`",
    note = "ask for the entity's components as `&T`, `&mut T` or `Option<&T>`, for resources as `Res<R>` or `ResMut<R>`, and for all else through `&mut Context`"
)]
pub trait IsParam {
    /// Always `Self`.
    type Checked;
}

impl<P: Param> IsParam for P {
    type Checked = P;
}

impl Params<()> {
    /// The empty list.
    pub const NONE: Self = Self(PhantomData);
}

impl<L> Params<L> {
    /// Appends the parameter `P`.
    #[inline(always)]
    pub const fn and<P>(self, _: PhantomData<P>) -> Params<(L, P)> {
        Params(PhantomData)
    }
}

/// Compiles only if `P` can be a parameter of a handler or a behaviour.
#[inline(always)]
pub const fn param<P: IsParam>() -> PhantomData<P::Checked> {
    PhantomData
}

/// The `&mut self` of a method on a component or a pool trait.
pub struct OwnComponent<P: ?Sized>(PhantomData<fn(&P)>);

/// The `&mut self` of a method on a resource.
pub struct OwnResource<R>(PhantomData<fn(&R)>);

impl<P: Pooled + ?Sized> Probe<P> {
    /// A list that starts with `&mut self`.
    #[inline(always)]
    pub fn receiver(self) -> Params<((), OwnComponent<P>)> {
        Params(PhantomData)
    }
}

/// The fallback of [`Probe::receiver`] for a type that has no pool, and so must be a resource.
pub trait NotPooled<R>: Sized {
    /// A list that starts with `&mut self`.
    #[inline(always)]
    fn receiver(self) -> Params<((), OwnResource<R>)> {
        Params(PhantomData)
    }
}

impl<R> NotPooled<R> for Probe<R> {}

impl<P: Pooled + ?Sized> Param for OwnComponent<P> {
    type Item<'w> = &'w mut P;
    type SharedItem<'w> = &'w P;
    type Raw = Receiver<P>;

    pass_through!();
}

impl<R: 'static> Param for OwnResource<R> {
    type Item<'w> = &'w mut R;
    type SharedItem<'w> = &'w R;
    type Raw = WriteResource<R>;

    #[inline(always)]
    fn __assemble<'w>(raw: RawItem<'w, Self>) -> &'w mut R {
        raw.0
    }

    fn __assemble_shared<'w>(raw: RawSharedItem<'w, Self>) -> &'w R {
        raw.0
    }
}

/// Fetches the parameters `L` for one entity at a time, with a [`Context`] for the rest of the world.
pub struct ParamFetch<'w, L: Param> {
    pub(super) world: &'w World,
    pub(super) plan: &'w QueryPlan,
    pub(super) source: <L::Raw as Fetch>::Source<'w>,
}

/// A [`ParamFetch`] for the entities of one table, whose columns it has worked out once.
pub(crate) struct TableFetch<'l, 'w, L: Param> {
    world: &'l World,
    terms: &'l [Term],
    rows: RowsOf<'w>,
    /// Points at row 0 of the table.
    cursor: <L::Raw as Fetch>::Cursor<'w>,
}

impl World {
    /// Prepares to fetch the parameters `L`; an error if they could alias. If `self` is a `multiple` trait, `receiver`
    /// selects the implementor.
    #[inline]
    pub(crate) fn lend_to<L: Param + 'static>(
        &mut self,
        receiver: Option<&'static ComponentType>,
    ) -> Result<ParamFetch<'_, L>> {
        let plan = self.plan(self.cached_plan::<(L, ())>(L::Raw::access))?;
        // SAFETY: the world is borrowed exclusively.
        unsafe { self.note_borrows(&plan.access.terms) };
        let mut env = Env::new(self, self.storage.now());
        env.receiver = receiver;
        Ok(ParamFetch { world: self, plan, source: L::Raw::source(env) })
    }
}

impl<'w, L: Param> ParamFetch<'w, L> {
    /// Between calls nothing is lent, so the world can be read.
    #[inline(always)]
    pub(crate) fn world(&self) -> &World {
        self.world
    }

    /// Calls `work` with the entity's borrows; an error that names what is missing, if something is.
    #[inline(always)]
    pub(crate) fn call<T>(
        &mut self,
        entity: Entity,
        work: impl FnOnce(L::Item<'_>, &mut Context<'_>) -> T,
    ) -> Result<T> {
        self.call_from(entity, None, work)
    }

    /// Like [`Self::call`], with a sender. For [`Entity::PLACEHOLDER`] it lends resources alone.
    #[inline(always)]
    pub(crate) fn call_from<T>(
        &mut self,
        entity: Entity,
        sender: Option<Entity>,
        work: impl FnOnce(L::Item<'_>, &mut Context<'_>) -> T,
    ) -> Result<T> {
        let nowhere = || (entity == Entity::PLACEHOLDER).then_some(At::NOWHERE);
        match self.world.storage.entities.locate(entity).or_else(nowhere) {
            // SAFETY: `at` is the entity's place.
            Some(at) => unsafe { self.call_at(entity, sender, at, work) },
            None => Err(mismatch(self.world, self.plan, entity)),
        }
    }

    /// Like [`Self::call_from`], but returns `None` without calling unless the entity is alive in a table that `accept`
    /// approves.
    #[inline(always)]
    pub(crate) fn call_if<T>(
        &mut self,
        entity: Entity,
        sender: Option<Entity>,
        accept: impl FnOnce(usize) -> bool,
        work: impl FnOnce(L::Item<'_>, &mut Context<'_>) -> T,
    ) -> Option<Result<T>> {
        let at = self.world.storage.entities.locate(entity).filter(|at| accept(at.table as usize))?;
        // SAFETY: `at` is the entity's place.
        Some(unsafe { self.call_at(entity, sender, at, work) })
    }

    /// # Safety
    ///
    /// `at` is the entity's place.
    #[inline(always)]
    unsafe fn call_at<T>(
        &mut self,
        entity: Entity,
        sender: Option<Entity>,
        at: At,
        work: impl FnOnce(L::Item<'_>, &mut Context<'_>) -> T,
    ) -> Result<T> {
        // SAFETY: the caller's promise. The plan passed its check; this fetch has the world to itself and is borrowed
        // exclusively; the context knows what is held, and neither it nor the items outlive the call.
        unsafe {
            let Some(cursor) = L::Raw::cursor(&self.source, at) else {
                return Err(mismatch(self.world, self.plan, entity));
            };
            let mut context = Context::new(self.world, entity, sender, &self.plan.access.terms);
            Ok(work(L::__assemble(L::Raw::item::<false>(&cursor, 0)), &mut context))
        }
    }

    /// A fetch for the entity's whole table. `None` if the entity is dead, if its table lacks a parameter, or if the
    /// parameters involve a sparse set.
    #[inline(always)]
    pub(crate) fn for_table_of(&mut self, entity: Entity) -> Option<TableFetch<'_, 'w, L>> {
        let entities = &self.world.storage.entities;
        // SAFETY: the plan is up to date. With no sparse set involved, a cursor at row 0 reaches the whole table.
        unsafe {
            let at = entities.locate(entity).filter(|_| self.plan.is_by_table())?;
            let cursor = L::Raw::cursor(&self.source, At { row: 0, ..at })?;
            Some(TableFetch {
                world: self.world,
                terms: &self.plan.access.terms,
                rows: entities.rows_of(at.table),
                cursor,
            })
        }
    }

    /// Calls `work` for every row of `table`, in a loop that can be vectorised if it ignores its context, and
    /// `failed` for each error. Returns false, with no call, if the rows lack something or differ in what they have.
    #[inline(always)]
    pub(crate) fn call_rows(
        &mut self,
        table: usize,
        mut work: impl FnMut(L::Item<'_>, &mut Context<'_>) -> Result<()>,
        mut failed: impl FnMut(&World, Entity, Error),
    ) -> bool {
        let (world, terms, len) =
            (self.world, self.plan.access.terms.as_slice(), self.world.storage.tables[table].len());
        let source = (Entity::source(Env::new(world, 0)), self.source);
        // SAFETY: the plan is up to date. With no sparse set involved, a cursor at row 0 reaches the whole table.
        // The rest is as in `call_at`, and the borrows have ended before `failed` sees the world.
        unsafe {
            let at = At { index: NONE, table: table as u32, row: 0 };
            let cursor =
                (len > 0 && self.plan.is_by_table()).then(|| <(Entity, L::Raw)>::cursor(&source, at)).flatten();
            let Some(cursor) = cursor else { return len == 0 };
            fold_run::<(Entity, L::Raw), ()>(&cursor, 0..len, (), &mut |(), (entity, raw)| {
                if let Err(error) = work(L::__assemble(raw), &mut Context::new(world, entity, None, terms)) {
                    failed(world, entity, error);
                }
            });
        }
        true
    }
}

impl<L: Param> TableFetch<'_, '_, L> {
    /// Between calls nothing is lent, so the world can be read.
    #[inline(always)]
    pub(crate) fn world(&self) -> &World {
        self.world
    }

    /// Calls `work` with the entity's borrows; `None`, with no call, unless it is alive in this table.
    #[inline(always)]
    pub(crate) fn call<T>(
        &mut self,
        entity: Entity,
        sender: Option<Entity>,
        work: impl FnOnce(L::Item<'_>, &mut Context<'_>) -> T,
    ) -> Option<T> {
        let row = self.rows.row(entity)?;
        // SAFETY: the cursor reaches that row. The rest is as in `ParamFetch::call_at`, since this value borrows its
        // `ParamFetch` exclusively.
        unsafe {
            let mut context = Context::new(self.world, entity, sender, self.terms);
            Some(work(L::__assemble(L::Raw::item::<false>(&self.cursor, row)), &mut context))
        }
    }
}
