//! Walks a query's matches in runs: a whole table where that is possible, else one entity.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

use super::fetch::Fetch;
use super::{Filter, Plan, QueryData};
use crate::ecs::World;
use crate::ecs::storage::{At, Finder, NONE, Storage, View};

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
    /// In their place, where each entity has to be looked at.
    candidates: Option<Candidates<'w, F>>,
    cursor: Option<R::Cursor<'w>>,
    offset: usize,
    len: usize,
    borrow: PhantomData<&'a ()>,
}

struct Candidates<'w, F: Filter> {
    filter: F::Source<'w>,
    indices: slice::Iter<'w, u32>,
    tables: slice::Iter<'w, u32>,
    sets: slice::Iter<'w, View>,
}

impl<'w, F: Filter> Candidates<'w, F> {
    #[inline]
    fn next(&mut self, storage: &'w Storage) -> Option<At> {
        loop {
            let mut places = self.indices.by_ref().map(|&index| storage.entities.at(index));
            if let Some(at) = places.find(|&at| F::passes(&self.filter, at)) {
                return Some(at);
            }
            self.indices = match self.sets.next() {
                Some(view) => storage.set_indices(view).iter(),
                None => {
                    let table = self.tables.find(|&&table| F::may_pass(&self.filter, table))?;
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
    pub unsafe fn new(world: &'w World, plan: &'w Plan, source: R::Source<'w>, filter: F::Source<'w>) -> Self {
        // SAFETY: the caller's promise.
        let (storage, route) = (&world.storage, unsafe { plan.route() });
        let (tables, candidates) = if route.by_entity {
            let sets = route.driver.map(|pool| Finder::sets(&storage.finder(pool)));
            let tables = if sets.is_some() { &[] } else { route.tables.as_slice() }.iter();
            (&[][..], Some(Candidates { filter, indices: [].iter(), tables, sets: sets.unwrap_or_default().iter() }))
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
            borrow: PhantomData,
        }
    }

    /// The next rows, of which there is at least one.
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
            // SAFETY: the place of a living entity.
            if let Some(cursor) = unsafe { R::cursor(&self.source, candidates.next(self.storage)?) } {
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

const GROUP: usize = 2;

/// The compiler unrolls no loop with a virtual call in it, though the loop's own jump is then a third of all jumps.
/// This is a function of its own so that the loop has the few registers that outlast a call.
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
        if self.offset == self.len {
            let (cursor, len) = self.next_run()?;
            (self.cursor, self.offset, self.len) = (Some(cursor), 0, len);
        }
        self.offset += 1;
        // SAFETY: rows remain, so there is a cursor; each row is yielded once; the rest was promised to `new`.
        Some(unsafe { R::item::<false>(self.cursor.as_ref().unwrap_unchecked(), self.offset - 1) })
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
