//! Rows of entities that hold the same concrete types, with a column for each type.
#![allow(unsafe_code)]

use super::NONE;
use super::column::{Column, copy_value};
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
    /// Whether any of its types has a hook, including a conditional remove hook.
    pub may_be_hooked: bool,
    /// Whether a row is only bytes, with no hook, drop or change ticks.
    is_plain: bool,
    /// For a plain table, the address and value size of each column that is not zero-sized. Leaving those out makes tag
    /// components free to remove.
    plain_columns: Vec<(*mut u8, usize)>,
}

impl Table {
    pub fn new(types: impl IntoIterator<Item = &'static ComponentType>) -> Self {
        Self {
            columns: types.into_iter().map(Column::new).collect(),
            indices: Vec::new(),
            capacity: 0,
            hooked: false,
            may_be_hooked: false,
            is_plain: false,
            plain_columns: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.is_plain
    }

    /// Recomputes [`Self::is_plain`] and `plain_columns`, after the table has grown or got a hook or change ticks.
    pub fn list_plain_columns(&mut self) {
        let with_bytes = self.columns.iter().filter(|column| column.size() > 0);
        self.plain_columns.clear();
        self.plain_columns.extend(with_bytes.map(|column| (column.data(), column.size())));
        self.is_plain = !self.hooked && self.columns.iter().all(Column::is_plain);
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
        self.is_plain = false;
        for column in &mut self.columns {
            // SAFETY: every column has the table's capacity.
            unsafe { column.resize(self.capacity, capacity) };
        }
        self.capacity = capacity;
        true
    }

    /// Adds a row for the entity with this index, and returns it.
    ///
    /// # Safety
    ///
    /// There is room, and the caller fills the row before anything can unwind.
    #[inline(always)]
    pub unsafe fn push(&mut self, index: u32) -> usize {
        let row = self.len();
        debug_assert!(row < self.capacity);
        // SAFETY: `indices` has room for the table's capacity.
        unsafe {
            self.indices.as_mut_ptr().add(row).write(index);
            self.indices.set_len(row + 1);
        }
        row
    }

    /// Swap-removes `row` from `indices`. Returns the entity index that moved into it, or `NONE` if it was the last.
    ///
    /// # Safety
    ///
    /// `row` exists, and the caller does the same with the values.
    #[inline(always)]
    pub unsafe fn swap_remove_index(&mut self, row: usize) -> u32 {
        debug_assert!(row < self.len());
        let last = self.len() - 1;
        // SAFETY: both rows exist.
        unsafe {
            let moved = *self.indices.get_unchecked(last);
            *self.indices.get_unchecked_mut(row) = moved;
            self.indices.set_len(last);
            if row == last { NONE } else { moved }
        }
    }

    /// [`Self::swap_remove`], where there is nothing to dispose of.
    ///
    /// # Safety
    ///
    /// `row` exists, and the table [is plain](Self::is_plain).
    #[inline(always)]
    pub unsafe fn swap_remove_plain(&mut self, row: usize) -> u32 {
        let last = self.len() - 1;
        // SAFETY: two different rows of one column, for each.
        unsafe {
            if row != last {
                for &(data, size) in &self.plain_columns {
                    copy_value(data.add(last * size), data.add(row * size), size);
                }
            }
            self.swap_remove_index(row)
        }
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
        // SAFETY: the caller's promise.
        unsafe { self.swap_remove_index(row) }
    }

    pub fn clear(&mut self, panic: &mut Panic) {
        let len = self.len();
        // SAFETY: a shorter length. Unlike `clear`, this promises to leave the indices' memory alone.
        unsafe { self.indices.set_len(0) };
        for column in &self.columns {
            // SAFETY: these rows held values, and are no longer counted.
            unsafe { column.drop_rows(0, len, panic) };
        }
    }

    /// Replaces the rows by clones of those of `source`, or by none if a clone panics. If it `keeps_indices`, the
    /// caller must put right those that differ.
    ///
    /// Panics unless this table has room and the same types, and they are all `Clone`.
    pub fn clone_rows(&mut self, source: &Self, keeps_indices: bool, now: u64, panic: &mut Panic) {
        let (len, kept) = (source.len(), self.len().min(source.len()));
        assert!(len <= self.capacity && self.types().eq(source.types()));
        self.clear(panic);
        if len == 0 {
            return;
        }
        for (to, from) in self.columns.iter_mut().zip(&source.columns) {
            let clone = to.ty.values().clone.expect("checked before copying");
            // SAFETY: asserted above: the same type, `len` values there and room for them here.
            unsafe { clone(from.data(), to.data(), len) };
            if from.is_tracked() {
                to.track(self.capacity, now);
            }
            to.copy_change_ticks(from, len, now);
        }
        let kept = if keeps_indices { kept } else { 0 };
        // SAFETY: clearing has left that many indices as they were.
        unsafe { self.indices.set_len(kept) };
        self.indices.extend_from_slice(&source.indices[kept..]);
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
