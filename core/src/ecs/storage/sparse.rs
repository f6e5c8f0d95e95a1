//! The instances of one `sparse` type, whatever else their entities hold.
#![allow(unsafe_code)]

use std::any::TypeId;

use super::column::Column;
use super::table::Table;
use super::{NONE, Storage, place_of};
use crate::registry::{Component, ComponentType, Pooled};

pub(crate) struct SparseSet {
    /// The instances, in a table with one column.
    pub table: Table,
    /// The row of each entity index; `NONE` where the entity has no instance.
    pub rows: Vec<u32>,
    /// For the fast paths: the type's id and the address of row 0. The id is a placeholder unless the type is in no
    /// other pool, has no hook and is not tracked.
    lone: (TypeId, *mut u8),
}

/// A direct-mapped cache from a type to the number of its sparse set. Each type's slot is known at compile time.
#[derive(Default)]
pub(super) struct SetHints([u32; 32]);

impl SparseSet {
    pub fn new(ty: &'static ComponentType) -> Self {
        Self { table: Table::new([ty]), rows: Vec::new(), lone: (TypeId::of::<Self>(), std::ptr::null_mut()) }
    }

    /// Enables or disables the fast paths. It must be called after anything that moves the column.
    pub fn set_lone(&mut self, is_lone: bool) {
        // `Self` is not a component, so its id matches no lookup.
        self.lone = (if is_lone { self.column().ty.type_id() } else { TypeId::of::<Self>() }, self.column().data());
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

    /// Updates `rows` after a removal. `moved` is the entity index that now has `row`, or `NONE`.
    #[inline(always)]
    fn unlink(&mut self, index: u32, row: usize, moved: u32) {
        self.rows[index as usize] = NONE;
        if let Some(moved) = self.rows.get_mut(moved as usize) {
            *moved = row as u32;
        }
    }
}

impl SetHints {
    /// The set of `P`, if the fast paths may add to it and remove from it.
    #[inline(always)]
    fn lone_set<'s, P: Pooled + ?Sized>(&mut self, sets: &'s mut [SparseSet]) -> Option<&'s mut SparseSet> {
        if const { !(P::POOL.is_sparse() && P::POOL.is_exact()) } {
            return None;
        }
        let (is_its, places) = (|set: &SparseSet| set.lone.0 == TypeId::of::<P>(), self.0.len());
        let hint = &mut self.0[place_of(TypeId::of::<P>(), places)];
        if !sets.get(*hint as usize).is_some_and(is_its) {
            std::hint::cold_path();
            *hint = sets.iter().position(is_its)? as u32;
        }
        sets.get_mut(*hint as usize)
    }
}

impl Storage {
    /// Adds a sparse component in the common case; hands it back in any other.
    #[inline(always)]
    pub fn insert_sparse<T: Component>(&mut self, index: u32, value: T) -> Result<(), T> {
        match self.set_hints.lone_set::<T>(&mut self.sets) {
            Some(set) if set.has_room(index) && set.row(index).is_none() => {
                let first = set.lone.1.cast::<T>();
                // SAFETY: the set holds `T`; there is room, and the row is written at once.
                unsafe { first.add(set.push(index)).write(value) };
                Ok(())
            }
            _ => Err(value),
        }
    }

    /// Removes a sparse component in the common case, with its size and its drop known. Returns whether it did.
    #[inline(always)]
    pub(super) fn remove_sparse<P: Pooled + ?Sized>(&mut self, index: u32) -> bool {
        let Some(set) = self.set_hints.lone_set::<P>(&mut self.sets) else { return false };
        let Some((row, values)) = set.row(index).zip(const { P::POOL.component }) else { return false };
        let (first, size, last) = (set.lone.1, values.layout.size(), set.table.len() - 1);
        // SAFETY: both rows hold a `P`. One is dropped, and the other, unless it is the same, moves into its place.
        let moved = unsafe {
            values.drop.into_iter().for_each(|drop| drop(first.add(row * size), 1, &mut self.panic));
            first.add(row * size).copy_from(first.add(last * size), size);
            set.table.swap_remove_index(row)
        };
        set.unlink(index, row, moved);
        true
    }
}
