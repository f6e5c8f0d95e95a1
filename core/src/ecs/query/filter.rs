//! Conditions that borrow nothing.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;

use super::access::Access;
use super::fetch::Env;
use super::overrides::{Overrides, TickKind};
use crate::ecs::storage::{At, Finder};
use crate::registry::{PoolType, Pooled};

/// A condition on a query: [`With`], [`Without`], [`Added`], [`Changed`], [`Or`], or a tuple, all of which must hold.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query filter",
    label = "not a filter",
    note = "a filter is `With<T>`, `Without<T>`, `Added<T>`, `Changed<T>`, `Or<(…)>` or a tuple of those; to borrow several things, write `Query<(&A, &B)>`"
)]
pub trait Filter: sealed::Sealed {
    #[doc(hidden)]
    type Source<'w>: Copy;
    /// Whether it reads change ticks.
    #[doc(hidden)]
    const WATCHES: bool;

    #[doc(hidden)]
    fn access(access: &mut Access);

    #[doc(hidden)]
    fn source(env: Env<'_>, since: u64) -> Self::Source<'_>;

    #[doc(hidden)]
    fn passes(source: &Self::Source<'_>, at: At) -> bool;

    /// False only if no entity of the table passes.
    #[doc(hidden)]
    #[inline(always)]
    fn may_pass(_: &Self::Source<'_>, _table: u32) -> bool {
        true
    }

    /// The first of these rows of the table that may pass, or their end.
    #[doc(hidden)]
    #[inline(always)]
    fn first_candidate(_: &Self::Source<'_>, _table: u32, rows: Range<usize>) -> usize {
        rows.start
    }
}

mod sealed {
    pub trait Sealed {}
}

/// A filter that asks only which components there are, not which have changed.
#[diagnostic::on_unimplemented(
    message = "a query that filters by `{Self}` cannot be a view, nor be shared between threads",
    note = "`Added` and `Changed` need to remember when they last ran: use a system or `World::query_filtered`"
)]
pub trait ShapeFilter: Filter {}

/// The entity has a `P`.
pub struct With<P: ?Sized>(PhantomData<fn(&P)>);

/// The entity has no `P`.
pub struct Without<P: ?Sized>(PhantomData<fn(&P)>);

/// The entity's `P` was added, or overwritten, since this query last ran.
pub struct Added<P: ?Sized>(PhantomData<fn(&P)>);

/// The entity's `P` was added, or borrowed mutably through any of its pools, since this query last ran. What the
/// same run of the same system borrowed does not count.
pub struct Changed<P: ?Sized>(PhantomData<fn(&P)>);

/// Any filter of the tuple holds.
pub struct Or<T>(PhantomData<fn(&T)>);

macro_rules! presence_filter {
    ($Filter:ident, $condition:ident, $wanted:literal) => {
        impl<P: ?Sized> sealed::Sealed for $Filter<P> {}
        impl<P: Pooled + ?Sized> ShapeFilter for $Filter<P> {}

        impl<P: Pooled + ?Sized> Filter for $Filter<P> {
            type Source<'w> = Finder<'w>;
            const WATCHES: bool = false;

            fn access(access: &mut Access) {
                access.$condition(PoolType::of::<P>());
            }

            #[inline(always)]
            fn source(env: Env<'_>, _: u64) -> Finder<'_> {
                env.finder::<P>()
            }

            #[inline(always)]
            fn passes(finder: &Finder<'_>, at: At) -> bool {
                finder.find::<P>(at).is_some() == $wanted
            }
        }
    };
}

presence_filter!(With, with, true);
presence_filter!(Without, without, false);

macro_rules! change_filter {
    ($Filter:ident, $tick:ident) => {
        impl<P: ?Sized> sealed::Sealed for $Filter<P> {}

        impl<P: Pooled + ?Sized> Filter for $Filter<P> {
            type Source<'w> = (Finder<'w>, u64, Option<&'w Overrides>);
            const WATCHES: bool = true;

            fn access(access: &mut Access) {
                access.with(PoolType::of::<P>());
                access.tracked.push(PoolType::of::<P>());
            }

            #[inline(always)]
            fn source(env: Env<'_>, since: u64) -> Self::Source<'_> {
                (env.finder::<P>(), since, env.world.overrides(since))
            }

            #[inline(always)]
            fn passes(&(finder, since, overrides): &Self::Source<'_>, at: At) -> bool {
                let tick_of = |(view, row): (&crate::ecs::storage::ColumnView, usize)| {
                    // SAFETY: the finder of `P` gives a view of that pool, and a row of it.
                    unsafe { view.cursor::<P>(row).change_ticks(0).map_or(0, |ticks| ticks.$tick.get()) }
                };
                let tick = if P::POOL.multiple {
                    finder.instances(at).map(|instance| tick_of((instance.view, instance.row))).max().unwrap_or(0)
                } else {
                    finder.find::<P>(at).map_or(0, tick_of)
                };
                let question = || (at.index, PoolType::of::<P>().index(), TickKind::$Filter);
                overrides.map_or(tick > since, |overrides| overrides.answer(question(), tick, since))
            }

            #[inline(always)]
            fn may_pass((finder, since, overrides): &Self::Source<'_>, table: u32) -> bool {
                let newest = finder.in_table(table).and_then(|view| view.newest());
                P::POOL.multiple
                    || overrides.is_some()
                    || !finder.sets().is_empty()
                    || newest.is_some_and(|it| it.changed.get() > *since)
            }

            #[inline(always)]
            fn first_candidate((finder, since, overrides): &Self::Source<'_>, table: u32, rows: Range<usize>) -> usize {
                let ticks = finder.table_ticks(table).filter(|_| !P::POOL.multiple && overrides.is_none());
                let Some(ticks) = ticks else { return rows.start };
                let skipped = ticks[rows.clone()].iter().position(|ticks| ticks.$tick.get() > *since);
                skipped.map_or(rows.end, |skipped| rows.start + skipped)
            }
        }
    };
}

change_filter!(Added, added);
change_filter!(Changed, changed);

macro_rules! tuple_filter {
    ($($F:ident $n:tt),*) => {
        tuple_filter!(@ ($($F,)*), true &&, |access| { $($F::access(access);)* }, $($F $n),*);
        tuple_filter!(@ Or<($($F,)*)>, false ||, |access| { access.any_of(&[$($F::access),*]) }, $($F $n),*);
    };
    (@ $Tuple:ty, $empty:literal $join:tt, |$access:ident| $describe:block, $($F:ident $n:tt),*) => {
        impl<$($F),*> sealed::Sealed for $Tuple {}
        impl<$($F: ShapeFilter),*> ShapeFilter for $Tuple {}

        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($F: Filter),*> Filter for $Tuple {
            type Source<'w> = ($($F::Source<'w>,)*);
            const WATCHES: bool = false $(|| $F::WATCHES)*;

            fn access($access: &mut Access) $describe

            #[inline(always)]
            fn source(env: Env<'_>, since: u64) -> Self::Source<'_> {
                ($($F::source(env, since),)*)
            }

            #[inline(always)]
            fn passes(source: &Self::Source<'_>, at: At) -> bool {
                $empty $($join $F::passes(&source.$n, at))*
            }

            #[inline(always)]
            fn may_pass(source: &Self::Source<'_>, table: u32) -> bool {
                $empty $($join $F::may_pass(&source.$n, table))*
            }

            #[inline(always)]
            #[allow(unused_mut)]
            fn first_candidate(source: &Self::Source<'_>, table: u32, mut rows: Range<usize>) -> usize {
                // One alternative of an `Or` could skip the rows that pass another.
                if $empty {
                    $(rows.start = $F::first_candidate(&source.$n, table, rows.clone());)*
                }
                rows.start
            }
        }
    };
}

for_tuples!(tuple_filter);
