//! Adds components.
#![allow(unsafe_code)]

use super::edges::{BundleId, Transfer, clash};
use super::entities::{At, Entities};
use super::table::Table;
use super::{NONE, Storage};
use crate::Result;
use crate::ecs::bundle::sealed::Sealed as Bundle;

impl Storage {
    /// Whether the bundle can be added; `true` if [`Self::insert_plain`] will do.
    #[inline(always)]
    pub fn check_insertion(&mut self, bundle: BundleId, at: At) -> Result<bool> {
        self.plan_insertion(bundle, at.table)?;
        let insertion = self.edges.insertion(bundle, at.table).expect("just planned");
        if insertion.plain {
            return Ok(true);
        }
        for &(set, added) in &insertion.conflicts {
            let (set, conflicting) = (&self.sets[set], self.sets[set].column().ty);
            if let Some(pool) = set.row(at.index).and_then(|_| added.clashes_with(conflicting)) {
                return Err(clash(added, conflicting, pool));
            }
        }
        Ok(false)
    }

    /// # Safety
    ///
    /// `id` is that of `B`, and [`Self::check_insertion`] just gave `true` for it and `at`.
    #[inline(always)]
    pub unsafe fn insert_plain<B: Bundle>(&mut self, id: BundleId, at: At, bundle: B) {
        // SAFETY: the insertion is planned, and has a column of its target for each type of `B`. Those are the
        // columns that the transfer leaves unwritten.
        unsafe {
            let target = self.edges.insertion(id, at.table).unwrap_unchecked().transfer.target as usize;
            if target == at.table as usize {
                // The bundle is empty.
                return;
            }
            self.reserve_rows(target, 1);
            let insertion = self.edges.insertion(id, at.table).unwrap_unchecked();
            let row = transfer(&mut self.tables, &mut self.entities, at, &insertion.transfer);
            let (mut places, columns) = (insertion.places.iter(), &self.tables.get_unchecked(target).columns);
            let mut next = || columns.get_unchecked(*places.next().unwrap_unchecked() as usize).data();
            bundle.write(B::pointers(&mut next), row);
        }
    }

    /// Makes a place for each type of the bundle, dropping what it overwrites, and lists them in `places`.
    ///
    /// # Safety
    ///
    /// [`Self::check_insertion`] just passed, and the caller fills every place before anything can unwind.
    pub unsafe fn make_places(&mut self, id: BundleId, at: At, places: &mut Vec<*mut u8>) {
        let count = self.bundle_types(id).len();
        places.clear();
        places.reserve(count);
        // All growing comes first: it can panic, and it moves columns.
        let planned = "checked by the caller";
        let target = self.edges.insertion(id, at.table).expect(planned).transfer.target;
        self.reserve_rows(target as usize, usize::from(target != at.table));
        for position in 0..count {
            let set = self.edges.insertion(id, at.table).expect(planned).places[position] as usize;
            if self.bundle_types(id)[position].values().sparse && !self.sets[set].has_room(at.index) {
                self.grow_set(set, at.index);
            }
        }

        let now = self.now();
        let insertion = self.edges.insertion(id, at.table).expect(planned);
        let table_row = if target == at.table {
            at.row as usize
        } else {
            // SAFETY: there is room, and the new columns are among the places.
            unsafe { transfer(&mut self.tables, &mut self.entities, at, &insertion.transfer) }
        };
        for (ty, &place) in self.edges.bundles[id.0].types.iter().zip(&insertion.places) {
            let (column, row, overwrites) = if ty.values().sparse {
                let set = &mut self.sets[place as usize];
                let present = set.row(at.index);
                // SAFETY: there is room, and the row is among the places.
                let row = present.unwrap_or_else(|| unsafe { set.push(at.index) });
                (set.column(), row, present.is_some())
            } else {
                let column = &self.tables[target as usize].columns[place as usize];
                (column, table_row, insertion.transfer.columns.contains(&place))
            };
            if overwrites {
                // SAFETY: the row holds the old value, which the caller replaces.
                unsafe { column.drop_rows(row, 1, &mut self.panic) };
            }
            column.mark_added(row, now);
            places.push(column.row(row));
        }
    }
}

/// Moves an entity's row to another table and returns the new row.
///
/// # Safety
///
/// `way` starts at the entity's table and leads to another, which has room. The caller has taken over the values
/// that are left behind, and writes the columns that are new.
#[inline]
pub(super) unsafe fn transfer(tables: &mut [Table], entities: &mut Entities, at: At, way: &Transfer) -> usize {
    // SAFETY: the caller's promise: two different tables, and `way.columns` pairs columns of one type.
    unsafe {
        debug_assert_ne!(at.table, way.target);
        let [from, to] = tables.get_disjoint_unchecked_mut([at.table as usize, way.target as usize]);
        let (old_row, new_row) = (at.row as usize, to.len());
        let moved = from.swap_remove(old_row, |number, column| {
            if let Some(target) = to.columns.get(*way.columns.get_unchecked(number) as usize) {
                target.move_row(new_row, column, old_row);
            }
        });
        to.push(at.index);
        if moved != NONE {
            entities.relocate(moved, at.table, at.row);
        }
        entities.relocate(at.index, way.target, new_row as u32);
        new_row
    }
}
