//! Rows of entities that hold the same concrete types, with a column for each type.
#![allow(unsafe_code)]

use super::NONE;
use super::column::Column;
use crate::registry::{ComponentType, Panic};

/// Every column holds a value for each of `indices`, and has room for `capacity`.
pub(crate) struct Table {
    /// In the order of their types' names.
    pub columns: Box<[Column]>,
    /// The entity index of each row.
    pub indices: Vec<u32>,
    capacity: usize,
    /// Whether any of its types has a hook.
    pub hooked: bool,
}

impl Table {
    pub fn new(types: impl IntoIterator<Item = &'static ComponentType>) -> Self {
        Self { columns: types.into_iter().map(Column::new).collect(), indices: Vec::new(), capacity: 0, hooked: false }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn types(&self) -> impl Iterator<Item = &'static ComponentType> {
        self.columns.iter().map(|column| column.ty)
    }

    pub fn column_of(&self, ty: &ComponentType) -> Option<usize> {
        self.types().position(|own| own == ty)
    }

    /// Makes room for `rows` in all. If that moves the columns it returns true, and views of them are stale.
    #[must_use]
    pub fn grow_to(&mut self, rows: usize) -> bool {
        if rows <= self.capacity {
            return false;
        }
        let capacity = rows.max(self.capacity * 2).max(4);
        // Whatever can panic comes before the first column moves.
        self.columns.iter().for_each(|column| _ = column.layout(capacity));
        self.indices.reserve_exact(capacity - self.len());
        for column in &mut self.columns {
            // SAFETY: every column has the table's capacity.
            unsafe { column.resize(self.capacity, capacity) };
        }
        self.capacity = capacity;
        true
    }

    /// Empties `row`, handing each value to `dispose`, and fills it with the last row, whose entity index is
    /// returned (`NONE` if `row` was the last).
    ///
    /// # Safety
    ///
    /// `row` exists. `dispose` gets each column and its number, must not unwind, and takes over that row's value.
    #[inline(always)]
    pub unsafe fn swap_remove(&mut self, row: usize, mut dispose: impl FnMut(usize, &Column)) -> u32 {
        let last = self.len() - 1;
        for (number, column) in self.columns.iter().enumerate() {
            dispose(number, column);
            if row != last {
                // SAFETY: two different rows of one column.
                unsafe { column.move_row(row, column, last) };
            }
        }
        self.indices.swap_remove(row);
        self.indices.get(row).copied().unwrap_or(NONE)
    }

    pub fn clear(&mut self, panic: &mut Panic) {
        let len = self.len();
        self.indices.clear();
        for column in &self.columns {
            // SAFETY: these rows held values, and are no longer counted.
            unsafe { column.drop_rows(0, len, panic) };
        }
    }

    /// Clones every row of `source` into this table, which stays empty if a clone panics.
    ///
    /// Panics unless this table is empty, has room and the same types, and they are all `Clone`.
    pub fn clone_rows(&mut self, source: &Self, now: u64) {
        let len = source.len();
        assert!(self.len() == 0 && len <= self.capacity && self.types().eq(source.types()));
        if len == 0 {
            return;
        }
        for (to, from) in self.columns.iter_mut().zip(&source.columns) {
            let clone = to.ty.values().clone.expect("checked before copying");
            // SAFETY: asserted above: the same type, `len` values there and room for them here.
            unsafe { clone(from.data(), to.data(), len) };
            if from.is_watched() {
                to.watch(self.capacity, now);
            }
            to.copy_stamps(from, len, now);
        }
        self.indices.extend_from_slice(&source.indices);
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        let mut panic = None;
        self.clear(&mut panic);
        for column in &mut self.columns {
            // SAFETY: every column has the table's capacity.
            unsafe { column.resize(self.capacity, 0) };
        }
        super::resume_unless_panicking(panic);
    }
}
