//! Where components live. Nothing here runs a hook or knows of a world.
//!
//! Invariants:
//! - Each living entity has one row in one table, and its record and that row name each other.
//! - An instance is stored once, by value: in its table's column, or in its type's sparse set.
//! - A pool's views point at the current memory of its members' columns.
//! - Tables and sparse sets are never removed, so their numbers stay valid.
//! - Users' `Drop` never unwinds through here: the panic waits in `Storage::panic` until the change is whole.

mod column;
mod copy;
mod edges;
mod entities;
mod insert;
mod journal;
mod loose;
mod remove;
mod sparse;
mod spawn;
mod table;
mod views;

use std::any::TypeId;
use std::cell::Cell;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault};

pub(crate) use copy::StorageCopy;
pub(crate) use edges::BundleId;
pub(crate) use entities::{At, Record, RowsOf};
pub(crate) use loose::Loose;
pub(crate) use views::{Cursor, Finder, Instance, Instances, View};

use self::column::Stamp;
use self::edges::Edges;
use self::entities::{Entities, MAX_TABLES};
use self::sparse::{SetHints, SparseSet};
use self::spawn::Shortcuts;
use self::table::Table;
use self::views::PoolViews;
use super::Entity;
use crate::registry::{ComponentType, Panic, PoolType};

/// No table, row, column or entity index.
pub(crate) const NONE: u32 = u32::MAX;

/// The table of entities with no table components.
const EMPTY_TABLE: u32 = 0;

pub(crate) struct Storage {
    pub entities: Entities,
    pub tables: Vec<Table>,
    sets: Vec<SparseSet>,
    /// The numbers of the sparse sets, in the order of their types' names.
    set_order: Vec<usize>,
    set_hints: SetHints,
    /// By pool index.
    pools: Vec<PoolViews>,
    /// From the indices of a table's types to its number.
    table_numbers: HashMap<Box<[usize]>, u32>,
    edges: Edges,
    shortcuts: Shortcuts,
    /// Counts the changes to which tables, sets and types there are.
    version: u64,
    /// The time that a change made now is stamped with.
    clock: Cell<u64>,
    panic: Panic,
}

impl Default for Storage {
    fn default() -> Self {
        let mut storage = Self {
            entities: Entities::default(),
            tables: Vec::new(),
            sets: Vec::new(),
            set_order: Vec::new(),
            set_hints: SetHints::default(),
            pools: Vec::new(),
            table_numbers: HashMap::new(),
            edges: Edges::default(),
            shortcuts: Shortcuts::default(),
            version: 0,
            clock: Cell::new(1),
            panic: None,
        };
        storage.table_for(Vec::new());
        storage
    }
}

impl Storage {
    #[inline(always)]
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Makes every query check itself again.
    pub fn bump_version(&mut self) {
        self.version += 1;
    }

    #[inline(always)]
    pub fn now(&self) -> u64 {
        self.clock.get()
    }

    /// Returns the time, and makes later changes newer than it.
    #[inline(always)]
    pub fn advance_clock(&self) -> u64 {
        self.clock.replace(self.now() + 1)
    }

    /// Lets a panic of a user's `Drop` go on, now that the storage is whole again.
    #[inline(always)]
    pub fn resume_panic(&mut self) {
        if self.panic.is_some() {
            std::panic::resume_unwind(self.panic.take().expect("just seen"));
        }
    }

    pub fn take_panic(&mut self) -> Panic {
        self.panic.take()
    }

    /// The concrete types on an entity: those of its table, then the sparse ones, each by name.
    pub fn types_at(&self, at: At) -> impl Iterator<Item = &'static ComponentType> {
        let sets = self.set_order.iter().map(|&set| &self.sets[set]);
        let sparse = sets.filter(move |set| set.row(at.index).is_some()).map(|set| set.column().ty);
        self.tables[at.table as usize].types().chain(sparse)
    }

    /// The sparse types that this storage has met, by name.
    pub fn sparse_types(&self) -> impl Iterator<Item = &'static ComponentType> {
        self.set_order.iter().map(|&set| self.sets[set].column().ty)
    }

    /// The entity's instance of exactly `ty`.
    pub fn instance(&self, at: At, ty: &ComponentType) -> Option<Instance<'_>> {
        self.finder(ty.index()).instances(at).find(|instance| instance.ty() == ty)
    }

    /// When the entity's instance of exactly `ty` was added and changed, if it has one and that is watched.
    pub fn stamp(&self, entity: Entity, ty: &ComponentType) -> Option<&Stamp> {
        let instance = self.instance(self.entities.locate(entity)?, ty)?;
        instance.column.stamp(instance.row)
    }

    /// The indices of the entities that hold the sparse type `ty`.
    pub fn holders(&self, ty: &ComponentType) -> &[u32] {
        self.set_of(ty).map_or(&[], |set| &self.sets[set].table.indices)
    }

    /// The indices of the entities in the sparse set behind a view.
    #[inline]
    pub fn set_indices(&self, view: &View) -> &[u32] {
        &self.sets[view.number as usize].table.indices
    }

    pub fn is_hooked(&self, ty: &ComponentType) -> bool {
        ty.pools().any(|pool| self.pools.get(pool.index()).is_some_and(|pool| pool.hooked))
    }

    /// Whether the type has a hook, if only for entities that have another.
    pub fn may_be_hooked(&self, ty: &ComponentType) -> bool {
        ty.pools().any(|pool| self.pools.get(pool.index()).is_some_and(|pool| pool.hooked || pool.has_passenger_hook))
    }

    fn is_watched(&self, ty: &ComponentType) -> bool {
        ty.pools().any(|pool| self.pools.get(pool.index()).is_some_and(|pool| pool.watched))
    }

    /// Keeps change stamps for every member of `pool` from now on.
    pub fn watch(&mut self, pool: &PoolType) {
        if !std::mem::replace(&mut self.pool_mut(pool).watched, true) {
            self.refresh_all();
        }
    }

    /// Sends changes to members of `pool` down the path that runs hooks.
    pub fn hook(&mut self, pool: &PoolType) {
        if !std::mem::replace(&mut self.pool_mut(pool).hooked, true) {
            self.refresh_all();
        }
    }

    /// For a remove hook that concerns only entities with another hook, so that others spawn and despawn quickly.
    pub fn hook_as_passenger(&mut self, pool: &PoolType) {
        if !std::mem::replace(&mut self.pool_mut(pool).has_passenger_hook, true) {
            self.refresh_all();
        }
    }

    fn pool_mut(&mut self, pool: &PoolType) -> &mut PoolViews {
        at_or_default(&mut self.pools, pool.index())
    }

    fn set_of(&self, ty: &ComponentType) -> Option<usize> {
        let mut numbers = self.finder(ty.index()).sets().iter().map(|view| view.number as usize);
        numbers.find(|&set| self.sets[set].column().ty == ty)
    }

    /// The table for exactly these types, made if it is new.
    fn table_for(&mut self, mut types: Vec<&'static ComponentType>) -> u32 {
        types.sort_by_key(|ty| (ty.order(), ty.index()));
        let key: Box<[usize]> = types.iter().map(|ty| ty.index()).collect();
        if let Some(&known) = self.table_numbers.get(&key) {
            return known;
        }
        let number = self.tables.len();
        assert!(number < MAX_TABLES as usize, "a world holds at most {MAX_TABLES} combinations of component types");
        self.table_numbers.insert(key, number as u32);
        self.tables.push(Table::new(types));
        self.refresh_table(number);
        self.bump_version();
        number as u32
    }

    /// The sparse set of `ty`, made if it is new.
    fn set_for(&mut self, ty: &'static ComponentType) -> usize {
        self.set_of(ty).unwrap_or_else(|| {
            let number = self.sets.len();
            self.sets.push(SparseSet::new(ty));
            self.set_order.push(number);
            self.set_order.sort_by_key(|&set| self.sets[set].column().ty.order());
            self.refresh_set(number);
            // A new rival for a pool's one place.
            self.edges.forget();
            self.shortcuts.forget();
            self.bump_version();
            number
        })
    }

    #[inline(always)]
    fn reserve_rows(&mut self, table: usize, additional: usize) {
        let rows = self.tables[table].len().saturating_add(additional);
        if rows > self.tables[table].capacity() {
            self.grow_table(table, rows);
        }
    }

    #[cold]
    fn grow_table(&mut self, table: usize, rows: usize) {
        if self.tables[table].grow_to(rows) {
            self.refresh_table(table);
        }
    }

    /// Makes room in a sparse set for the entity with this index.
    #[cold]
    fn grow_set(&mut self, number: usize, index: u32) {
        let set = &mut self.sets[number];
        set.rows.resize(set.rows.len().max(index as usize + 1).max(self.entities.records().len()), NONE);
        if set.table.grow_to(set.table.len() + 1) {
            self.refresh_set(number);
        }
    }

    fn refresh_all(&mut self) {
        (0..self.tables.len()).for_each(|table| self.refresh_table(table));
        (0..self.sets.len()).for_each(|set| self.refresh_set(set));
        self.edges.forget();
    }

    /// Brings a table's flags, and its pools' views of it, up to date.
    fn refresh_table(&mut self, number: usize) {
        let hooked = self.tables[number].types().any(|ty| self.is_hooked(ty));
        let may_be_hooked = self.tables[number].types().any(|ty| self.may_be_hooked(ty));
        (self.tables[number].hooked, self.tables[number].may_be_hooked) = (hooked, may_be_hooked);
        // Backwards, so that a `multiple` pool ends with its first member as the table's view.
        for position in (0..self.tables[number].columns.len()).rev() {
            let (watched, now) = (self.is_watched(self.tables[number].columns[position].ty), self.now());
            let table = &mut self.tables[number];
            if watched {
                let capacity = table.capacity();
                table.columns[position].watch(capacity, now);
            }
            let column = &table.columns[position];
            for kind in column.ty.views() {
                let view = View::new(kind, column, position);
                let pool = at_or_default(&mut self.pools, kind.pool.index());
                pool.tables.resize(pool.tables.len().max(number + 1), View::absent());
                pool.tables[number] = view;
                if kind.pool.is_multiple() {
                    let list = at_or_default(&mut pool.lists, number);
                    set_view(list, view);
                    list.sort_by_key(|view| view.number);
                }
            }
        }
        self.tables[number].list_plain_columns();
        self.shortcuts.forget();
    }

    /// Brings a sparse set's flags, and its pools' views of it, up to date.
    fn refresh_set(&mut self, number: usize) {
        let ty = self.sets[number].column().ty;
        let (hooked, watched, now) = (self.is_hooked(ty), self.is_watched(ty), self.now());
        let table = &mut self.sets[number].table;
        table.hooked = hooked;
        if watched {
            let capacity = table.capacity();
            table.columns[0].watch(capacity, now);
        }
        let is_lone = !self.may_be_hooked(ty) && !watched && ty.views().len() == 1;
        self.sets[number].set_lone(is_lone);
        for kind in ty.views() {
            let list = &mut at_or_default(&mut self.pools, kind.pool.index()).sets;
            set_view(list, View::new(kind, self.sets[number].column(), number));
            list.sort_by_key(|view| self.sets[view.number as usize].column().ty.order());
        }
    }
}

/// For destructors, where a second panic would abort.
fn resume_unless_panicking(panic: Panic) {
    if let Some(payload) = panic.filter(|_| !std::thread::panicking()) {
        std::panic::resume_unwind(payload);
    }
}

/// A type's place in a small cache, which the compiler works out.
#[inline(always)]
fn place_of(type_id: TypeId, places: usize) -> usize {
    BuildHasherDefault::<anymap3::TypeIdHasher>::new().hash_one(type_id) as usize % places
}

fn set_view(list: &mut Vec<View>, view: View) {
    match list.iter_mut().find(|old| old.number == view.number) {
        Some(old) => *old = view,
        None => list.push(view),
    }
}

/// The element at `index` of a list that grows on demand.
pub(crate) fn at_or_default<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if index >= list.len() {
        list.resize_with(index + 1, T::default);
    }
    &mut list[index]
}
