//! Walks a query's matches in runs: a whole table where that is possible, else one entity.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

use super::fetch::Fetch;
use super::{Filter, QueryData, QueryPlan};
use crate::ecs::storage::{At, ColumnView, Finder, NONE, Storage};
use crate::ecs::{ActorCursor, World};

/// The matches of a [`Query`](super::Query).
pub struct Iter<'w, 'q, Q: QueryData, F: Filter>(pub(super) Runs<'w, 'q, Q::Raw, F>);

opaque_debug!([Q: QueryData, F: Filter] Iter<'_, '_, Q, F>);

impl<'q, Q: QueryData, F: Filter> Iterator for Iter<'_, 'q, Q, F> {
    type Item = Q::Item<'q>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(Q::__assemble)
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(self, start: B, step: G) -> B {
        self.0.map(Q::__assemble).fold(start, step)
    }
}

/// Yields each matching entity's item once, borrowed for `'a`.
pub(super) struct Runs<'w, 'a, R: Fetch, F: Filter> {
    storage: &'w Storage,
    source: R::Source<'w>,
    /// The tables to visit whole.
    tables: slice::Iter<'w, u32>,
    /// Replaces `tables` when each entity has to be tested on its own.
    candidates: Option<Candidates<'w, F>>,
    cursor: Option<R::Cursor<'w>>,
    offset: usize,
    len: usize,
    /// `len` if the run is plain, and otherwise 0, so that one comparison selects the fast path of `next`.
    plain_len: usize,
    borrow: PhantomData<&'a ()>,
}

/// Walks the entities of tables or sparse sets one by one, and yields those that pass the filter.
struct Candidates<'w, F: Filter> {
    filter: F::Source<'w>,
    indices: slice::Iter<'w, u32>,
    /// The table that `indices` are the last rows of, unless they are a sparse set's.
    table: Option<u32>,
    tables: slice::Iter<'w, u32>,
    sets: slice::Iter<'w, ColumnView>,
    actor_cursor: Option<&'w ActorCursor>,
}

impl<'w, F: Filter> Candidates<'w, F> {
    #[inline]
    fn next(&mut self, storage: &'w Storage) -> Option<At> {
        loop {
            if let Some(table) = self.table.filter(|_| F::WATCHES) {
                let all = &storage.tables[table as usize].indices;
                self.indices =
                    all[F::first_candidate(&self.filter, table, all.len() - self.indices.len()..all.len())..].iter();
            }
            if let Some(&index) = self.indices.next() {
                let at = storage.entities.at(index);
                if F::passes(&self.filter, at) {
                    return Some(at);
                }
                continue;
            }
            self.indices = match self.sets.next() {
                Some(view) => storage.set_indices(view).iter(),
                None => {
                    let table = self.tables.find(|&&table| F::may_pass(&self.filter, table))?;
                    self.table = Some(*table);
                    storage.tables[*table as usize].indices.iter()
                }
            };
        }
    }
}

impl<'w, 'a, R: Fetch, F: Filter> Runs<'w, 'a, R, F> {
    /// # Safety
    ///
    /// `plan` is up to date and covers `R` and `F`. The borrows of `R` are the caller's to give for `'a`, and
    /// unless `R` keeps to its entity, they are shared.
    #[inline(always)]
    pub unsafe fn new(world: &'w World, plan: &'w QueryPlan, source: R::Source<'w>, filter: F::Source<'w>) -> Self {
        // SAFETY: the caller's promise.
        let (storage, route) = (&world.storage, unsafe { plan.route() });
        let (tables, candidates) = if route.by_entity {
            let sets = route.driver.map(|pool| Finder::sets(&storage.finder(pool)));
            let tables = if sets.is_some() { &[] } else { route.tables.as_slice() }.iter();
            let (sets, actor_cursor) =
                (sets.unwrap_or_default().iter(), plan.actor_cursors.get().map(|[iterated, _]| iterated));
            (&[][..], Some(Candidates { filter, indices: [].iter(), table: None, tables, sets, actor_cursor }))
        } else {
            (route.tables.as_slice(), None)
        };
        Self {
            storage,
            source,
            tables: tables.iter(),
            candidates,
            cursor: None,
            offset: 0,
            len: 0,
            plain_len: 0,
            borrow: PhantomData,
        }
    }

    /// Keeps this iteration from moving the actor cursor, so that it does not change who prediction acts for.
    #[inline(always)]
    pub fn without_actor(mut self) -> Self {
        self.candidates.iter_mut().for_each(|candidates| candidates.actor_cursor = None);
        self
    }

    /// The next run of matches, as a cursor and a number of rows that is at least 1.
    #[inline(always)]
    pub fn next_run(&mut self) -> Option<(R::Cursor<'w>, usize)> {
        for &table in &mut self.tables {
            // SAFETY: a route lists only tables that exist.
            let len = unsafe { self.storage.tables.get_unchecked(table as usize) }.len();
            if len == 0 {
                continue;
            }
            // SAFETY: the table has a row 0. No sparse set is involved, so the entity's index is not needed.
            if let Some(cursor) = unsafe { R::cursor(&self.source, At { index: NONE, table, row: 0 }) } {
                return Some((cursor, len));
            }
        }
        let candidates = self.candidates.as_mut()?;
        loop {
            let at = candidates.next(self.storage);
            if let Some(actor_cursor) = candidates.actor_cursor {
                actor_cursor.set(at.map(|at| self.storage.entities.entity(at.index)));
            }
            // SAFETY: the place of a living entity.
            if let Some(cursor) = unsafe { R::cursor(&self.source, at?) } {
                return Some((cursor, 1));
            }
        }
    }
}

/// Folds over the `rows` of a run, in a loop that can be vectorised if the run is plain.
///
/// # Safety
///
/// As for [`Fetch::item`], for each of the rows.
#[inline(always)]
pub(in crate::ecs) unsafe fn fold_run<'a, R: Fetch, B>(
    cursor: &R::Cursor<'_>,
    mut rows: Range<usize>,
    mut start: B,
    step: &mut impl FnMut(B, R::Item<'a>) -> B,
) -> B {
    // SAFETY: the caller's promise, and `PLAIN` only where that was checked.
    unsafe {
        if R::IS_DYNAMIC {
            let groups = rows.len() / GROUP;
            if groups > 0 && R::is_plain(cursor) {
                start = fold_groups::<R, B>(*cursor, rows.start, groups, start, step);
                rows.start += groups * GROUP;
            }
        } else if R::is_plain(cursor) {
            return rows.fold(start, |so_far, row| step(so_far, R::item::<true>(cursor, row)));
        }
        rows.fold(start, |so_far, row| step(so_far, R::item::<false>(cursor, row)))
    }
}

/// How many rows each iteration of [`fold_groups`] handles.
const GROUP: usize = 2;

/// Unrolls the loop by hand: the compiler does not unroll one with a virtual call, though the loop's own jump is then a
/// third of all jumps. It is not inlined, so that the loop has the few callee-saved registers to itself.
///
/// # Safety
///
/// As for [`fold_run`], and the cursor is plain.
#[inline(never)]
unsafe fn fold_groups<'a, R: Fetch, B>(
    cursor: R::Cursor<'_>,
    first: usize,
    groups: usize,
    start: B,
    step: &mut impl FnMut(B, R::Item<'a>) -> B,
) -> B {
    (0..groups).fold(start, |so_far, group| {
        // SAFETY: the caller's promise.
        let item = |row| unsafe { R::item::<true>(&cursor, first + group * GROUP + row) };
        (0..GROUP).fold(so_far, |so_far, row| step(so_far, item(row)))
    })
}

impl<'a, R: Fetch, F: Filter> Iterator for Runs<'_, 'a, R, F> {
    type Item = R::Item<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: rows remain, so there is a cursor, which is plain below `plain_len`. Each row is yielded once, and the
        // rest was promised to `new`.
        unsafe {
            if self.offset < self.plain_len {
                self.offset += 1;
                return Some(R::item::<true>(self.cursor.as_ref().unwrap_unchecked(), self.offset - 1));
            }
            if self.offset == self.len {
                std::hint::cold_path();
                let (cursor, len) = self.next_run()?;
                self.plain_len = if R::is_plain(&cursor) { len } else { 0 };
                (self.cursor, self.offset, self.len) = (Some(cursor), 0, len);
            }
            self.offset += 1;
            Some(R::item::<false>(self.cursor.as_ref().unwrap_unchecked(), self.offset - 1))
        }
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(mut self, mut so_far: B, mut step: G) -> B {
        let mut run = self.cursor.map(|cursor| (cursor, self.offset..self.len));
        while let Some((cursor, rows)) = run.take().or_else(|| self.next_run().map(|(cursor, len)| (cursor, 0..len))) {
            // SAFETY: as in `next`.
            so_far = unsafe { fold_run::<R, B>(&cursor, rows, so_far, &mut step) };
        }
        so_far
    }
}
