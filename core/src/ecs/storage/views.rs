//! How each pool sees the columns of its members: resolved once per table, never per entity.
#![allow(unsafe_code)]

use std::ptr;

use super::column::{ChangeTicks, Column};
use super::entities::At;
use super::sparse::SparseSet;
use super::{NONE, Storage};
use crate::registry::{ComponentType, ErasedPointer, PoolType, Pooled, ViewKind};

/// One column, seen from one pool.
#[derive(Clone, Copy)]
pub(crate) struct ColumnView {
    /// Points at row 0 as the pool's type: already offset to the base, and with the vtable of a trait object.
    first: ErasedPointer,
    /// The column's newest change tick, which those of the rows follow; null if untracked.
    ticks: *const ChangeTicks,
    stride: u32,
    /// The column's number in its table, or the sparse set's number. `NONE` if there is no such column.
    pub number: u32,
}

impl ColumnView {
    pub(super) fn absent() -> Self {
        Self { first: ErasedPointer::new(ptr::null_mut::<u8>()), ticks: ptr::null(), stride: 0, number: NONE }
    }

    pub(super) fn new(kind: &ViewKind, column: &Column, number: usize) -> Self {
        let stride = column.size().try_into().expect("a component is smaller than 4 GiB");
        Self { first: kind.of(column.data()), ticks: column.ticks_ptr(), stride, number: number as u32 }
    }

    /// The newest change tick of the column, if it is tracked.
    #[inline(always)]
    pub fn newest(&self) -> Option<&ChangeTicks> {
        // SAFETY: a view is replaced whenever its column's change ticks move.
        unsafe { self.ticks.as_ref() }
    }

    /// Points at `row`.
    ///
    /// # Safety
    ///
    /// This is a view of `P`'s pool, and the column has that row.
    #[inline(always)]
    pub unsafe fn cursor<P: Pooled + ?Sized>(&self, row: usize) -> Cursor<P> {
        let stride = self.stride as usize;
        // SAFETY: the caller's promise.
        unsafe {
            let ticks = if self.ticks.is_null() { self.ticks } else { self.ticks.add(row + 1) };
            Cursor { value: self.first.get::<P>().byte_add(row * Cursor::<P>::stride::<false>(stride)), stride, ticks }
        }
    }

    /// Like [`Self::cursor`], for rows that may be written at `now`.
    ///
    /// # Safety
    ///
    /// As for [`Self::cursor`].
    #[inline(always)]
    pub unsafe fn cursor_mut<P: Pooled + ?Sized>(&self, row: usize, now: u64) -> Cursor<P> {
        if let Some(newest) = self.newest() {
            newest.changed.set(now);
        }
        // SAFETY: the caller's promise.
        unsafe { self.cursor(row) }
    }

    /// The value in `row`, marked as changed at `now`.
    ///
    /// # Safety
    ///
    /// As for [`Self::cursor`].
    #[inline(always)]
    pub unsafe fn change<P: Pooled + ?Sized>(&self, row: usize, now: u64) -> *mut P {
        // SAFETY: the caller's promise.
        unsafe {
            let cursor = self.cursor_mut::<P>(row, now);
            if let Some(ticks) = cursor.change_ticks(0) {
                ticks.changed.set(now);
            }
            cursor.value::<false>(0)
        }
    }
}

/// Points at one row of a column, and so at those after it.
pub struct Cursor<P: ?Sized> {
    value: *mut P,
    stride: usize,
    /// The change ticks of this row; null if untracked.
    ticks: *const ChangeTicks,
}

impl<P: ?Sized> Clone for Cursor<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: ?Sized> Copy for Cursor<P> {}

impl<P: Pooled + ?Sized> Cursor<P> {
    /// The distance between rows. It is a constant wherever possible, so that loops vectorise.
    #[inline(always)]
    fn stride<const PACKED: bool>(actual: usize) -> usize {
        match const { P::POOL.size() } {
            Some(size) if PACKED || const { P::POOL.is_exact() } => size,
            _ => actual,
        }
    }

    /// Whether the rows are laid out as in a `[P]`. Always true for trait objects, whose stride is never a constant.
    #[inline(always)]
    pub(crate) fn is_packed(&self) -> bool {
        Self::stride::<true>(self.stride) == Self::stride::<false>(self.stride)
    }

    #[inline(always)]
    pub(crate) fn is_tracked(&self) -> bool {
        !self.ticks.is_null()
    }

    /// # Safety
    ///
    /// The column has the row `offset` further on, and is packed if `PACKED`.
    #[inline(always)]
    pub(crate) unsafe fn value<const PACKED: bool>(&self, offset: usize) -> *mut P {
        // SAFETY: the caller's promise.
        unsafe { self.value.byte_add(offset * Self::stride::<PACKED>(self.stride)) }
    }

    /// # Safety
    ///
    /// The column has the row `offset` further on, and has not moved.
    #[inline(always)]
    pub(crate) unsafe fn change_ticks(&self, offset: usize) -> Option<&ChangeTicks> {
        // SAFETY: a tracked column has change ticks for each row.
        self.is_tracked().then(|| unsafe { &*self.ticks.add(offset) })
    }
}

/// What a world knows of one pool.
#[derive(Default)]
pub(crate) struct PoolViews {
    /// Indexed by table. For a `multiple` pool, it holds the first of each table's members.
    pub(super) tables: Vec<ColumnView>,
    /// Indexed by table, and filled only for a `multiple` pool: all of each table's members.
    pub(super) lists: Vec<Vec<ColumnView>>,
    /// Its sparse members, in the order of their names.
    pub(super) sets: Vec<ColumnView>,
    pub(super) tracked: bool,
    pub(super) hooked: bool,
    pub(super) has_conditional_hook: bool,
}

/// Finds the instances of one pool.
#[derive(Clone, Copy)]
pub struct Finder<'w> {
    tables: &'w [ColumnView],
    pool: Option<&'w PoolViews>,
    storage: &'w Storage,
}

impl Storage {
    #[inline(always)]
    pub fn finder(&self, pool: usize) -> Finder<'_> {
        let pool = self.pools.get(pool);
        Finder { tables: pool.map_or(&[], |pool| &pool.tables), pool, storage: self }
    }

    #[inline(always)]
    pub fn finder_of<P: Pooled + ?Sized>(&self) -> Finder<'_> {
        self.finder(PoolType::index_of::<P>())
    }
}

impl<'w> Finder<'w> {
    #[inline(always)]
    pub(crate) fn in_table(&self, table: u32) -> Option<&'w ColumnView> {
        self.tables.get(table as usize).filter(|view| view.number != NONE)
    }

    /// The change ticks of the table's member, by row.
    #[inline]
    pub(crate) fn table_ticks(&self, table: u32) -> Option<&'w [ChangeTicks]> {
        let column = self.in_table(table)?.number as usize;
        self.storage.tables[table as usize].columns[column].all_change_ticks()
    }

    #[inline(always)]
    pub(crate) fn sets(&self) -> &'w [ColumnView] {
        self.pool.map_or(&[], |pool| &pool.sets)
    }

    pub(crate) fn is_only_sparse(&self) -> bool {
        self.tables.is_empty() && !self.sets().is_empty()
    }

    pub(crate) fn set(&self, view: &ColumnView) -> &'w SparseSet {
        &self.storage.sets[view.number as usize]
    }

    #[inline]
    fn in_sets(&self, index: u32) -> Option<(&'w ColumnView, usize)> {
        self.sets().iter().find_map(|view| Some((view, self.set(view).row(index)?)))
    }

    /// The view and row of the entity's instance, where this is the finder of `P`.
    #[inline(always)]
    pub(crate) fn find<P: Pooled + ?Sized>(&self, at: At) -> Option<(&'w ColumnView, usize)> {
        let is_present = |view: &&ColumnView| match const { P::POOL.size() } {
            // SAFETY: the pointer is thin. It is about to be read anyway, and only an absent view's is null.
            Some(_) => !unsafe { view.first.get::<u8>() }.is_null(),
            None => view.number != NONE,
        };
        if const { !(P::POOL.is_exact() && P::POOL.is_sparse()) }
            && let Some(view) = self.tables.get(at.table as usize).filter(is_present)
        {
            return Some((view, at.row as usize));
        }
        if const { P::POOL.is_exact() && !P::POOL.is_sparse() } { None } else { self.in_sets(at.index) }
    }

    pub(crate) fn has(&self, at: At) -> bool {
        self.in_table(at.table).is_some() || self.in_sets(at.index).is_some()
    }

    /// Every member that the table has.
    #[inline]
    fn members(&self, table: u32) -> &'w [ColumnView] {
        let list = self.pool.and_then(|pool| pool.lists.get(table as usize)).map(Vec::as_slice);
        list.or_else(|| self.in_table(table).map(std::slice::from_ref)).unwrap_or_default()
    }

    /// Every instance that the entity has in the pool.
    #[inline]
    pub(crate) fn instances(&self, at: At) -> Instances<'w> {
        Instances { in_table: self.members(at.table).iter(), in_sets: self.sets().iter(), storage: self.storage, at }
    }

    /// Every column of the pool, with the entity index of each of its rows.
    pub(super) fn columns(self) -> impl Iterator<Item = (&'w ColumnView, &'w Column, &'w [u32])> {
        let in_tables = (0..self.tables.len()).flat_map(move |number| {
            let table = &self.storage.tables[number];
            self.members(number as u32).iter().map(|view| (view, &table.columns[view.number as usize], &*table.indices))
        });
        in_tables
            .chain(self.sets().iter().map(move |view| (view, self.set(view).column(), &*self.set(view).table.indices)))
    }

    /// Every instance of the pool, with its entity's index.
    pub(crate) fn all_instances(self) -> impl Iterator<Item = (u32, Instance<'w>)> {
        self.columns().flat_map(|(view, column, indices)| {
            indices.iter().enumerate().map(move |(row, &index)| (index, Instance { view, row, column }))
        })
    }

    /// The indices of the entities with an instance that was written after `clock`. Some may come twice.
    #[cfg(feature = "net")]
    pub(crate) fn written_after(self, clock: u64) -> impl Iterator<Item = u32> {
        let is_newer = move |ticks: &ChangeTicks| ticks.changed.get() > clock;
        self.columns().filter(move |(view, ..)| view.newest().is_some_and(is_newer)).flat_map(
            move |(_, column, indices)| {
                let rows = column.all_change_ticks().unwrap_or_default().iter().zip(indices);
                rows.filter(move |(ticks, _)| is_newer(ticks)).map(|(_, &index)| index)
            },
        )
    }

    /// The number of instances.
    pub(crate) fn len(&self) -> usize {
        self.columns().map(|(_, _, indices)| indices.len()).sum()
    }
}

/// One instance of a pool.
pub(crate) struct Instance<'w> {
    pub view: &'w ColumnView,
    pub row: usize,
    pub column: &'w Column,
}

impl Instance<'_> {
    pub fn ty(&self) -> &'static ComponentType {
        self.column.ty
    }
}

/// The instances of one pool on one entity: those in its table, then the sparse ones.
#[derive(Clone)]
pub(crate) struct Instances<'w> {
    in_table: std::slice::Iter<'w, ColumnView>,
    in_sets: std::slice::Iter<'w, ColumnView>,
    storage: &'w Storage,
    at: At,
}

impl<'w> Iterator for Instances<'w> {
    type Item = Instance<'w>;

    #[inline]
    fn next(&mut self) -> Option<Instance<'w>> {
        let (storage, at) = (self.storage, self.at);
        if let Some(view) = self.in_table.next() {
            let column = &storage.tables[at.table as usize].columns[view.number as usize];
            return Some(Instance { view, row: at.row as usize, column });
        }
        self.in_sets.find_map(|view| {
            let set = &storage.sets[view.number as usize];
            Some(Instance { view, row: set.row(at.index)?, column: set.column() })
        })
    }
}
