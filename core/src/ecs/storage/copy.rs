//! Copies the whole storage and puts it back, with ids and row order.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Storage;
use super::entities::Entities;
use super::sparse::SparseSet;
use super::table::Table;
use crate::ecs::Entity;
use crate::registry::ComponentType;

/// A copy of one storage, with the same tables and sparse sets. The next copy reuses its memory.
#[derive(Default)]
pub(crate) struct StorageCopy {
    entities: Entities,
    tables: Vec<Table>,
    sets: Vec<SparseSet>,
    /// The journal position at which this copy and its storage last had the same entities in the same rows.
    agreed: Cell<Option<u64>>,
}

impl StorageCopy {
    /// Whether the entity is alive in the copy, with nothing that would share a pool with a `ty`.
    fn has_place_for(&self, entity: Entity, ty: &ComponentType) -> bool {
        self.entities.locate(entity).is_some_and(|at| {
            let sets = self.sets.iter().filter(|set| set.row(at.index).is_some()).map(|set| set.column().ty);
            self.tables[at.table as usize].types().chain(sets).all(|other| ty.clashes_with(other).is_none())
        })
    }
}

fn is_outside(set: &SparseSet) -> bool {
    set.column().ty.is_outside()
}

impl Storage {
    /// The types that have instances, and can be neither cloned nor left outside.
    pub fn unrewindable(&self) -> impl Iterator<Item = &'static ComponentType> {
        let tables = self.tables.iter().chain(self.sets.iter().map(|set| &set.table));
        let present = tables.filter(|table| table.len() > 0).flat_map(Table::types);
        present.filter(|ty| ty.values().clone.is_none() && !ty.is_outside())
    }

    /// Overwrites `copy`, which is new or came from this storage. No type may be [unrewindable](Self::unrewindable).
    pub fn copy_into(&mut self, copy: &mut StorageCopy) {
        let now = self.now();
        copy.tables.extend(self.tables[copy.tables.len()..].iter().map(|table| Table::new(table.types())));
        copy.sets.extend(self.sets[copy.sets.len()..].iter().map(|set| SparseSet::new(set.column().ty)));
        let changed = copy.agreed.take().and_then(|then| self.entities.journal.since(then));
        let mut copy_table = |to: &mut Table, from: &Table, keeps_indices| {
            // A copy has no views to go stale.
            let _ = to.grow_to(from.len());
            to.clone_rows(from, keeps_indices, now, &mut self.panic);
        };
        copy.tables.iter_mut().zip(&self.tables).for_each(|(to, from)| copy_table(to, from, changed.is_some()));
        for (to, from) in copy.sets.iter_mut().zip(&self.sets).filter(|(_, set)| !is_outside(set)) {
            copy_table(&mut to.table, &from.table, false);
            to.rows.clone_from(&from.rows);
        }
        copy.entities.copy_from(&self.entities, changed, &mut copy.tables);
        copy.agreed.set(Some(self.entities.journal.now()));
        self.resume_panic();
    }

    /// The `outside` instances that, once `copy` is restored, would have no entity or a conflict in their pool.
    pub fn stranded(&self, copy: &StorageCopy) -> Vec<(Entity, &'static ComponentType)> {
        let holders = |ty| self.holders(ty).iter().map(move |&index| (self.entities.entity(index), ty));
        let outside = self.sparse_types().filter(|ty| ty.is_outside()).flat_map(holders);
        outside.filter(|&(entity, ty)| !copy.has_place_for(entity, ty)).collect()
    }

    /// Restores from `copy`, which must be a complete copy of this storage. `outside` instances are kept, unless they
    /// are [stranded](Self::stranded). If a user's `Clone` panics, the storage is left with no entities.
    pub fn restore(&mut self, copy: &StorageCopy) {
        for (entity, ty) in self.stranded(copy) {
            self.remove_type(entity, ty);
        }
        let changed = copy.agreed.get().and_then(|then| self.entities.journal.since(then));
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| self.restore_rows(copy, changed.is_some()))) {
            self.tables.iter_mut().for_each(|table| table.clear(&mut self.panic));
            for set in &mut self.sets {
                set.table.clear(&mut self.panic);
                set.rows.clear();
            }
            self.entities.iter().collect::<Vec<_>>().iter().for_each(|entity| self.entities.free(entity.index()));
            self.panic = Some(payload);
        } else {
            self.entities.copy_from(&copy.entities, changed, &mut self.tables);
            copy.agreed.set(Some(self.entities.journal.now()));
        }
    }

    /// Restores the rows without moving any column, since tables never shrink and never stop being tracked.
    fn restore_rows(&mut self, copy: &StorageCopy, keeps_indices: bool) {
        let now = self.now();
        for (number, table) in self.tables.iter_mut().enumerate() {
            match copy.tables.get(number) {
                Some(from) => table.clone_rows(from, keeps_indices, now, &mut self.panic),
                None => table.clear(&mut self.panic),
            }
        }
        for (number, set) in self.sets.iter_mut().enumerate().filter(|(_, set)| !is_outside(set)) {
            set.table.clear(&mut self.panic);
            set.rows.clear();
            if let Some(from) = copy.sets.get(number) {
                set.table.clone_rows(&from.table, false, now, &mut self.panic);
                set.rows.extend_from_slice(&from.rows);
            }
        }
    }
}
