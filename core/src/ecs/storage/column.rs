//! The values of one component type in one table.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr;

use crate::registry::{ComponentType, DropRows, Panic};

/// When an instance was added and last borrowed mutably, on the storage's clock.
#[derive(Clone, Default)]
pub(crate) struct ChangeTicks {
    pub added: Cell<u64>,
    pub changed: Cell<u64>,
}

/// Raw memory for values of one type. Its table knows how many rows there are and how many fit.
pub(crate) struct Column {
    data: *mut u8,
    size: usize,
    drop: Option<DropRows>,
    /// Empty unless changes are tracked. Otherwise element 0 holds the newest change of any row, and one element
    /// follows for each row of capacity.
    ticks: Vec<ChangeTicks>,
    pub ty: &'static ComponentType,
}

impl Column {
    pub fn new(ty: &'static ComponentType) -> Self {
        let values = ty.values();
        let data = ptr::without_provenance_mut(values.layout.align());
        Self { data, size: values.layout.size(), drop: values.drop, ticks: Vec::new(), ty }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    #[inline(always)]
    pub fn data(&self) -> *mut u8 {
        self.data
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> *mut u8 {
        self.data.wrapping_add(row * self.size)
    }

    /// The memory for `capacity` rows. Panics if that is more than can be addressed.
    pub fn layout(&self, capacity: usize) -> Layout {
        let size = self.size.checked_mul(capacity);
        size.and_then(|size| Layout::from_size_align(size, self.ty.values().layout.align()).ok())
            .expect("a column larger than memory")
    }

    /// Grows the memory from `old` rows to `new`, or frees it if `new` is 0.
    ///
    /// # Safety
    ///
    /// `old` is the capacity that it has now.
    pub unsafe fn resize(&mut self, old: usize, new: usize) {
        let (before, after) = (self.layout(old), self.layout(new));
        // SAFETY: `data` was allocated with `before` unless that is empty, and nothing empty is allocated.
        self.data = unsafe {
            match (before.size(), after.size()) {
                (0, 0) => self.data,
                (0, _) => alloc::alloc(after),
                (_, 0) => {
                    alloc::dealloc(self.data, before);
                    after.dangling_ptr().as_ptr()
                }
                (_, size) => alloc::realloc(self.data, before, size),
            }
        };
        if self.data.is_null() {
            alloc::handle_alloc_error(after);
        }
        if self.is_tracked() {
            self.ticks.resize(new + 1, ChangeTicks::default());
        }
    }

    /// # Safety
    ///
    /// The rows hold values, which are not used again.
    #[inline(always)]
    pub unsafe fn drop_rows(&self, first: usize, count: usize, panic: &mut Panic) {
        if let Some(drop) = self.drop {
            // SAFETY: the caller's promise.
            unsafe { drop(self.row(first), count, panic) };
        }
    }

    /// Moves a value and its change ticks from `source`, which may be this column.
    ///
    /// # Safety
    ///
    /// Both columns are of one type and have room for their row, and the two rows are different places.
    #[inline(always)]
    pub unsafe fn move_row(&self, to: usize, source: &Self, from: usize) {
        // SAFETY: the caller's promise.
        unsafe { copy_value(source.row(from), self.row(to), self.size) };
        if self.is_tracked() {
            self.copy_ticks_of(to, &source.ticks[from + 1]);
        }
    }

    #[inline(always)]
    pub fn is_tracked(&self) -> bool {
        !self.ticks.is_empty()
    }

    /// Whether a value is only bytes, with no drop and no change ticks.
    pub fn is_plain(&self) -> bool {
        self.drop.is_none() && !self.is_tracked()
    }

    /// Starts to keep change ticks, if it does not yet, and counts every row as added at `now`.
    pub fn track(&mut self, capacity: usize, now: u64) {
        if !self.is_tracked() {
            self.ticks.resize(capacity + 1, ChangeTicks { added: Cell::new(now), changed: Cell::new(now) });
        }
    }

    /// Points at the column's newest change tick, which those of the rows follow; null if untracked.
    pub fn ticks_ptr(&self) -> *const ChangeTicks {
        if self.is_tracked() { self.ticks.as_ptr() } else { ptr::null() }
    }

    pub fn change_ticks(&self, row: usize) -> Option<&ChangeTicks> {
        self.ticks.get(row + 1)
    }

    /// The change ticks of each row of capacity; `None` if they are not tracked.
    #[inline]
    pub fn all_change_ticks(&self) -> Option<&[ChangeTicks]> {
        self.ticks.get(1..)
    }

    #[inline]
    pub fn mark_added(&self, row: usize, now: u64) {
        if self.is_tracked() {
            self.copy_ticks_of(row, &ChangeTicks { added: Cell::new(now), changed: Cell::new(now) });
        }
    }

    pub fn mark_changed(&self, row: usize, now: u64) {
        if self.is_tracked() {
            self.ticks[0].changed.set(now);
            self.ticks[row + 1].changed.set(now);
        }
    }

    #[inline]
    fn copy_ticks_of(&self, row: usize, from: &ChangeTicks) {
        let (newest, to) = (&self.ticks[0].changed, &self.ticks[row + 1]);
        to.added.set(from.added.get());
        to.changed.set(from.changed.get());
        newest.set(newest.get().max(from.changed.get()));
    }

    /// Copies the change ticks of the first `len` rows of `source`. If that has none, the rows count as added at `now`.
    pub fn copy_change_ticks(&mut self, source: &Self, len: usize, now: u64) {
        if source.is_tracked() {
            self.ticks[..=len].clone_from_slice(&source.ticks[..=len]);
        } else {
            self.ticks.fill(ChangeTicks { added: Cell::new(now), changed: Cell::new(now) });
        }
    }
}

/// `copy_nonoverlapping`, without the call for the small sizes that most components have.
///
/// # Safety
///
/// As for that function.
#[inline(always)]
pub(super) unsafe fn copy_value(from: *const u8, to: *mut u8, size: usize) {
    /// Two blocks of `N` bytes, one from each end, cover any size from `N` to `2 * N`.
    #[inline(always)]
    unsafe fn from_both_ends<const N: usize>(from: *const u8, to: *mut u8, size: usize) {
        // SAFETY: `N <= size`, so both blocks lie inside the value.
        unsafe {
            ptr::copy_nonoverlapping(from, to, N);
            ptr::copy_nonoverlapping(from.add(size - N), to.add(size - N), N);
        }
    }

    // SAFETY: the caller's promise; each arm copies exactly `size` bytes.
    unsafe {
        match size {
            8..=16 => from_both_ends::<8>(from, to, size),
            4..8 => from_both_ends::<4>(from, to, size),
            17..=32 => from_both_ends::<16>(from, to, size),
            0 => {}
            _ => ptr::copy_nonoverlapping(from, to, size),
        }
    }
}
