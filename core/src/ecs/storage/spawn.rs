//! Adds entities.
#![allow(unsafe_code)]

use std::any::TypeId;

use super::entities::Entities;
use super::{EMPTY_TABLE, Storage, place_of};
use crate::ecs::Entity;
use crate::ecs::bundle::sealed::Sealed as Bundle;

const SHORTCUTS: usize = 16;

/// The table and columns for new entities of one bundle, cached if spawning one only has to write its row.
struct Shortcut {
    bundle: TypeId,
    table: u32,
    /// For each type of the bundle, row 0 of its column.
    columns: Vec<*mut u8>,
}

/// A direct-mapped cache of the latest bundles' shortcuts. Each bundle's slot is known at compile time.
pub(super) struct Shortcuts([Shortcut; SHORTCUTS]);

impl Default for Shortcuts {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Shortcut { bundle: TypeId::of::<Self>(), table: 0, columns: Vec::new() }))
    }
}

impl Shortcuts {
    /// Clears the cache. It must be called after a column moves, or a type gets a hook, change ticks or a conflict.
    pub fn forget(&mut self) {
        // `Self` is not a bundle, so its id matches no lookup.
        self.0.iter_mut().for_each(|shortcut| shortcut.bundle = TypeId::of::<Self>());
    }

    #[inline(always)]
    fn of<B: Bundle>(&self) -> &Shortcut {
        &self.0[place_of(TypeId::of::<B>(), SHORTCUTS)]
    }
}

impl Shortcut {
    /// # Safety
    ///
    /// This is the shortcut of `B`.
    #[inline(always)]
    unsafe fn pointers<B: Bundle>(&self) -> B::Pointers {
        let mut columns = self.columns.iter();
        // SAFETY: there is a column for each type of `B`.
        B::pointers(&mut || unsafe { *columns.next().unwrap_unchecked() })
    }
}

impl Storage {
    /// Gives a reserved id a row with no components.
    pub fn spawn_empty(&mut self, entity: Entity) {
        self.reserve_rows(EMPTY_TABLE as usize, 1);
        let table = &mut self.tables[EMPTY_TABLE as usize];
        self.entities.activate(entity, EMPTY_TABLE, table.len() as u32);
        table.indices.push(entity.index());
    }

    /// Whether `B` has a shortcut, to a table with room for a row.
    #[inline(always)]
    pub fn has_shortcut<B: Bundle>(&self) -> bool {
        let shortcut = self.shortcuts.of::<B>();
        let has_room = |table: &super::Table| table.len() < table.capacity();
        shortcut.bundle == TypeId::of::<B>() && self.tables.get(shortcut.table as usize).is_some_and(has_room)
    }

    /// Makes a shortcut with room for `rows`, which is not 0, and returns whether the bundle can have one.
    pub fn make_shortcut(&mut self, bundle: TypeId, rows: usize) -> bool {
        let Some(id) = self.bundle(bundle) else { return false };
        let planned = self.plan_insertion(id, EMPTY_TABLE).ok().and_then(|()| self.edges.insertion(id, EMPTY_TABLE));
        let Some(table) = planned.filter(|it| it.plain).map(|it| it.transfer.target) else { return false };
        self.reserve_rows(table as usize, rows);
        let (shortcut, columns) =
            (&mut self.shortcuts.0[place_of(bundle, SHORTCUTS)], &self.tables[table as usize].columns);
        let places = &self.edges.insertion(id, EMPTY_TABLE).expect("just planned").places;
        shortcut.columns.clear();
        shortcut.columns.extend(places.iter().map(|&place| columns[place as usize].data()));
        (shortcut.bundle, shortcut.table) = (bundle, table);
        true
    }

    /// # Safety
    ///
    /// `B` [has a shortcut](Self::has_shortcut), and `entity` is reserved and not yet alive.
    #[inline(always)]
    pub unsafe fn spawn_plain<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        let shortcut = self.shortcuts.of::<B>();
        // SAFETY: the caller's promise: the table has room, and these are all its columns.
        unsafe {
            let (table, columns) = (self.tables.get_unchecked_mut(shortcut.table as usize), shortcut.pointers::<B>());
            let row = table.push(entity.index());
            bundle.write(columns, row);
            self.entities.activate(entity, shortcut.table, row as u32);
        }
    }

    /// Spawns `first`, and as many of `rest` as the table has room for. Returns false if that was all of them.
    ///
    /// # Safety
    ///
    /// `B` [has a shortcut](Self::has_shortcut).
    #[inline]
    pub unsafe fn spawn_many<B: Bundle>(&mut self, first: B, rest: &mut impl Iterator<Item = B>) -> bool {
        /// Turns the written rows into entities, also when the iterator panics.
        struct Written<'a> {
            entities: &'a mut Entities,
            indices: &'a mut Vec<u32>,
            table: u32,
            count: usize,
        }

        impl Drop for Written<'_> {
            #[inline(always)]
            fn drop(&mut self) {
                self.entities.activate_many(self.table, self.indices, self.count);
            }
        }

        let shortcut = self.shortcuts.of::<B>();
        // SAFETY: the caller's promise.
        let (table, columns) = (shortcut.table, unsafe { shortcut.pointers::<B>() });
        let target = &mut self.tables[table as usize];
        let (start, room) = (target.len(), target.capacity() - target.len());
        let mut written = Written { entities: &mut self.entities, indices: &mut target.indices, table, count: 0 };
        let mut write = |bundle: B| {
            // SAFETY: at most `room` bundles come here, whatever the iterator's hint said.
            unsafe { bundle.write(columns, start + written.count) };
            written.count += 1;
        };
        write(first);
        for _ in 1..room {
            let Some(bundle) = rest.next() else { return false };
            write(bundle);
        }
        true
    }
}
