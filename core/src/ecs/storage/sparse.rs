//! The instances of one `sparse` type, whatever else their entities hold.
#![allow(unsafe_code)]

use super::NONE;
use super::column::Column;
use super::table::Table;
use crate::registry::{ComponentType, Panic, Pooled};

pub(crate) struct SparseSet {
    /// Has one column.
    pub table: Table,
    /// By entity index; `NONE` where the entity has no instance.
    pub rows: Vec<u32>,
}

impl SparseSet {
    pub fn new(ty: &'static ComponentType) -> Self {
        Self { table: Table::new([ty]), rows: Vec::new() }
    }

    #[inline(always)]
    pub fn column(&self) -> &Column {
        &self.table.columns[0]
    }

    #[inline(always)]
    pub fn row(&self, index: u32) -> Option<usize> {
        self.rows.get(index as usize).filter(|row| **row != NONE).map(|row| *row as usize)
    }

    /// Whether [`Self::push`] has what it needs for this entity.
    #[inline(always)]
    pub fn has_room(&self, index: u32) -> bool {
        self.table.len() < self.table.capacity() && (index as usize) < self.rows.len()
    }

    /// Adds a row for an entity that has none.
    ///
    /// # Safety
    ///
    /// There is room, and the caller writes the row's value before anything can unwind.
    #[inline(always)]
    pub unsafe fn push(&mut self, index: u32) -> usize {
        self.rows[index as usize] = self.table.len() as u32;
        // SAFETY: the caller's promise.
        unsafe { self.table.push(index) }
    }

    /// Removes the entity's row, if it has one.
    ///
    /// # Safety
    ///
    /// `dispose` gets the column and the row, must not unwind, and takes over the value.
    #[inline(always)]
    pub unsafe fn remove(&mut self, index: u32, mut dispose: impl FnMut(&Column, usize)) -> bool {
        let Some(row) = self.row(index) else { return false };
        // SAFETY: the row exists; the rest is the caller's promise.
        let moved = unsafe { self.table.swap_remove(row, |_, column| dispose(column, row)) };
        self.unlink(index, row, moved);
        true
    }

    /// Like [`Self::remove`] with a drop, but with the size and the drop known at compile time.
    ///
    /// # Safety
    ///
    /// The set holds `P`, and keeps no stamps.
    #[inline(always)]
    pub unsafe fn remove_unwatched<P: Pooled + ?Sized>(&mut self, index: u32, panic: &mut Panic) -> bool {
        let Some((row, values)) = self.row(index).zip(const { P::POOL.component }) else { return false };
        let (data, size, last) = (self.column().data(), values.layout.size(), self.table.len() - 1);
        // SAFETY: both rows hold a `P`. One is dropped, and the other, unless it is the same, moves into its place.
        let moved = unsafe {
            values.drop.into_iter().for_each(|drop| drop(data.add(row * size), 1, panic));
            data.add(row * size).copy_from(data.add(last * size), size);
            self.table.swap_remove_index(row)
        };
        self.unlink(index, row, moved);
        true
    }

    /// `moved` is the entity index that now has `row`, or `NONE`.
    #[inline(always)]
    fn unlink(&mut self, index: u32, row: usize, moved: u32) {
        self.rows[index as usize] = NONE;
        if let Some(moved) = self.rows.get_mut(moved as usize) {
            *moved = row as u32;
        }
    }
}
