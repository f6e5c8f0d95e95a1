//! Removes entities and components.
#![allow(unsafe_code)]

use super::column::Column;
use super::entities::At;
use super::insert::transfer;
use super::{NONE, Storage};
use crate::ecs::Entity;
use crate::registry::{Component, ComponentType, Panic, Pooled};

impl Storage {
    /// Whether despawning this entity has a hook to run.
    #[inline(always)]
    pub fn has_hooks(&self, at: At) -> bool {
        self.tables[at.table as usize].hooked
            || self.sets.iter().any(|set| set.table.hooked && set.row(at.index).is_some())
    }

    /// Despawns the entity in the common case, where it is only bytes in a table. Returns whether it did.
    #[inline(always)]
    pub fn despawn_plain(&mut self, entity: Entity) -> bool {
        let Some(at) = self.entities.locate(entity) else { return false };
        let table = &mut self.tables[at.table as usize];
        if !table.is_plain() || self.sets.iter().any(|set| set.row(at.index).is_some()) {
            return false;
        }
        // SAFETY: the entity's row exists.
        let moved = unsafe { table.swap_remove_plain(at.row as usize) };
        self.close_gap(at, moved);
        true
    }

    /// Frees the despawned entity at `at`. `moved` is the index of the entity that has taken its row, or `NONE`.
    #[inline(always)]
    fn close_gap(&mut self, at: At, moved: u32) {
        self.entities.free(at.index);
        if moved != NONE {
            self.entities.relocate(moved, at.table, at.row);
        }
    }

    /// Drops the entity's components and frees its id. Returns whether it was alive.
    pub fn despawn(&mut self, entity: Entity) -> bool {
        let Some(at) = self.entities.locate(entity) else { return false };
        let (row, panic) = (at.row as usize, &mut self.panic);
        // SAFETY: the entity's row exists, and each of its values is dropped once, without unwinding.
        let moved = unsafe {
            for set in &mut self.sets {
                set.remove(at.index, |column, row| column.drop_rows(row, 1, panic));
            }
            self.tables[at.table as usize].swap_remove(row, |_, column| column.drop_rows(row, 1, panic))
        };
        self.close_gap(at, moved);
        true
    }

    /// Removes the entity's instance of `P` in the common cases, which have no hook. Returns whether it did.
    #[inline(always)]
    pub fn remove_plain<P: Pooled + ?Sized>(&mut self, entity: Entity) -> bool {
        let Some(at) = self.entities.locate(entity) else { return false };
        if const { P::POOL.is_sparse() } {
            return self.remove_sparse::<P>(at.index);
        }
        let Some(view) = self.finder_of::<P>().in_table(at.table) else { return false };
        if P::POOL.multiple || self.tables[at.table as usize].may_be_hooked {
            return false;
        }
        // SAFETY: the view names a column of the entity's table, whose value is dropped once, without unwinding.
        unsafe { self.remove_column(at, view.number as usize, |column, row, panic| column.drop_rows(row, 1, panic)) };
        true
    }

    /// Removes and drops the entity's instance of exactly `ty`, if it has one.
    pub fn remove_type(&mut self, entity: Entity, ty: &ComponentType) {
        // SAFETY: the value is dropped once, without unwinding.
        unsafe { self.remove_with(entity, ty, |column, row, panic| column.drop_rows(row, 1, panic)) };
    }

    /// Removes and returns the entity's instance of exactly `T`.
    pub fn take<T: Component>(&mut self, entity: Entity) -> Option<T> {
        let mut taken = None;
        // SAFETY: the column holds `T`, and its value is moved out once.
        unsafe {
            self.remove_with(entity, ComponentType::of::<T>(), |column, row, _| {
                taken = Some(column.row(row).cast::<T>().read());
            });
        }
        taken
    }

    /// Removes and returns the entity's instance of exactly `ty`.
    #[cfg(feature = "net")]
    pub fn take_boxed(&mut self, entity: Entity, ty: &'static ComponentType) -> Option<super::BoxedComponent> {
        let mut taken = None;
        // SAFETY: the column holds `ty`, and its value is moved out once. A failed allocation aborts.
        unsafe {
            self.remove_with(entity, ty, |column, row, _| {
                taken = Some(super::BoxedComponent::moved_from(ty, column.row(row)));
            });
        }
        taken
    }

    /// # Safety
    ///
    /// `dispose` must not unwind, and takes over the value.
    unsafe fn remove_with(
        &mut self,
        entity: Entity,
        ty: &ComponentType,
        mut dispose: impl FnMut(&Column, usize, &mut Panic),
    ) {
        let Some(at) = self.entities.locate(entity) else { return };
        let Some(number) = self.instance(at, ty).map(|instance| instance.view.number as usize) else { return };
        // SAFETY: `number` is the instance's set or column; the rest is the caller's promise.
        unsafe {
            if ty.values().sparse {
                self.sets[number].remove(at.index, |column, row| dispose(column, row, &mut self.panic));
            } else {
                self.remove_column(at, number, dispose);
            }
        }
    }

    /// # Safety
    ///
    /// `at` is current, and its table has `column`. `dispose` must not unwind, and takes over the value.
    #[inline(always)]
    unsafe fn remove_column(&mut self, at: At, column: usize, dispose: impl FnOnce(&Column, usize, &mut Panic)) {
        let target = self.plan_removal(at.table, column);
        self.reserve_rows(target as usize, 1);
        let way = self.edges.removals[at.table as usize][column].as_ref().expect("just planned");
        dispose(&self.tables[at.table as usize].columns[column], at.row as usize, &mut self.panic);
        // SAFETY: the target has room and no new column, and the one left behind is disposed of.
        unsafe { transfer(&mut self.tables, &mut self.entities, at, way) };
    }
}
