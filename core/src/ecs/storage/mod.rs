//! Where components live. Nothing here runs a hook or knows of a world.
//!
//! Invariants:
//! - Each living entity has one row in one table, and its record and that row name each other.
//! - An instance is stored once, by value: in its table's column, or in its type's sparse set.
//! - A pool's views point at the current memory of its members' columns.
//! - Tables and sparse sets are never removed, so their numbers stay valid.
//! - Users' `Drop` never unwinds through here: the panic waits in `Storage::panic` until the change is whole.

mod boxed;
mod column;
mod copy;
mod edges;
mod entities;
mod insert;
mod journal;
mod remove;
mod sparse;
mod spawn;
mod table;
mod views;
#[cfg(feature = "net")]
mod watch;

use std::any::TypeId;
use std::cell::Cell;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault};

pub(crate) use boxed::BoxedComponent;
pub(crate) use copy::StorageCopy;
pub(crate) use edges::BundleId;
pub(crate) use entities::{At, EntityRecord, RowsOf};
pub(crate) use views::{ColumnView, Cursor, Finder, Instance, Instances};
#[cfg(feature = "net")]
pub(crate) use watch::ChangeWatch;

pub(crate) use self::column::ChangeTicks;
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
    /// Indexed by pool index.
    pools: Vec<PoolViews>,
    /// From the indices of a table's types to its number.
    table_numbers: HashMap<Box<[usize]>, u32>,
    edges: Edges,
    shortcuts: Shortcuts,
    /// Counts the changes to which tables, sets and types there are.
    version: u64,
    /// Counts the times that columns or their change ticks may have moved.
    moves: u64,
    /// The change tick that a write made now records.
    clock: Cell<u64>,
    /// A panic from users' code, held until the operation in progress is complete.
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
            moves: 0,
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

    #[inline(always)]
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// Makes every query check itself again.
    pub fn bump_version(&mut self) {
        self.version += 1;
    }

    #[inline(always)]
    pub fn now(&self) -> u64 {
        self.clock.get()
    }

    /// Returns the current change tick, and advances the clock so that later changes are newer.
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

    /// The types that have a sparse set, sorted by name.
    pub fn sparse_types(&self) -> impl Iterator<Item = &'static ComponentType> {
        self.set_order.iter().map(|&set| self.sets[set].column().ty)
    }

    /// The entity's instance of exactly `ty`.
    pub fn instance(&self, at: At, ty: &ComponentType) -> Option<Instance<'_>> {
        self.finder(ty.index()).instances(at).find(|instance| instance.ty() == ty)
    }

    /// The change ticks of the entity's instance of exactly `ty`, if it has one and the type is tracked.
    pub fn change_ticks(&self, entity: Entity, ty: &ComponentType) -> Option<&ChangeTicks> {
        let instance = self.instance(self.entities.locate(entity)?, ty)?;
        instance.column.change_ticks(instance.row)
    }

    /// The indices of the entities that hold the sparse type `ty`.
    pub fn holders(&self, ty: &ComponentType) -> &[u32] {
        self.set_of(ty).map_or(&[], |set| &self.sets[set].table.indices)
    }

    /// The indices of the entities in the sparse set behind a view.
    #[inline]
    pub fn set_indices(&self, view: &ColumnView) -> &[u32] {
        &self.sets[view.number as usize].table.indices
    }

    pub fn is_hooked(&self, ty: &ComponentType) -> bool {
        ty.pools().any(|pool| self.pools.get(pool.index()).is_some_and(|pool| pool.hooked))
    }

    /// Whether the type has any hook, including a conditional remove hook.
    pub fn may_be_hooked(&self, ty: &ComponentType) -> bool {
        ty.pools().any(|pool| self.pools.get(pool.index()).is_some_and(|pool| pool.hooked || pool.has_conditional_hook))
    }

    fn is_tracked(&self, ty: &ComponentType) -> bool {
        ty.pools().any(|pool| self.pools.get(pool.index()).is_some_and(|pool| pool.tracked))
    }

    /// Keeps change ticks for every member of `pool` from now on.
    pub fn track(&mut self, pool: &PoolType) {
        if !std::mem::replace(&mut self.pool_mut(pool).tracked, true) {
            self.refresh_all();
        }
    }

    /// Sends changes to members of `pool` down the path that runs hooks.
    pub fn hook(&mut self, pool: &PoolType) {
        if !std::mem::replace(&mut self.pool_mut(pool).hooked, true) {
            self.refresh_all();
        }
    }

    /// Marks `pool` as having a conditional remove hook. Entities with no other hook keep the fast spawn and despawn.
    pub fn hook_conditionally(&mut self, pool: &PoolType) {
        if !std::mem::replace(&mut self.pool_mut(pool).has_conditional_hook, true) {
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
            // The new type may conflict with the types of cached insertions.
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
        self.moves += 1;
        let hooked = self.tables[number].types().any(|ty| self.is_hooked(ty));
        let may_be_hooked = self.tables[number].types().any(|ty| self.may_be_hooked(ty));
        (self.tables[number].hooked, self.tables[number].may_be_hooked) = (hooked, may_be_hooked);
        // Backwards, so that a `multiple` pool ends with its first member as the table's view.
        for position in (0..self.tables[number].columns.len()).rev() {
            let (tracked, now) = (self.is_tracked(self.tables[number].columns[position].ty), self.now());
            let table = &mut self.tables[number];
            if tracked {
                let capacity = table.capacity();
                table.columns[position].track(capacity, now);
            }
            let column = &table.columns[position];
            for kind in column.ty.views() {
                let view = ColumnView::new(kind, column, position);
                let pool = at_or_default(&mut self.pools, kind.pool.index());
                pool.tables.resize(pool.tables.len().max(number + 1), ColumnView::absent());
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
        let (hooked, tracked, now) = (self.is_hooked(ty), self.is_tracked(ty), self.now());
        let table = &mut self.sets[number].table;
        table.hooked = hooked;
        if tracked {
            let capacity = table.capacity();
            table.columns[0].track(capacity, now);
        }
        let is_lone = !self.may_be_hooked(ty) && !tracked && ty.views().len() == 1;
        self.sets[number].set_lone(is_lone);
        for kind in ty.views() {
            let list = &mut at_or_default(&mut self.pools, kind.pool.index()).sets;
            set_view(list, ColumnView::new(kind, self.sets[number].column(), number));
            list.sort_by_key(|view| self.sets[view.number as usize].column().ty.order());
        }
    }
}

/// Resumes `panic` unless the thread is already unwinding, when a second panic from a destructor would abort.
fn resume_unless_panicking(panic: Panic) {
    if let Some(payload) = panic.filter(|_| !std::thread::panicking()) {
        std::panic::resume_unwind(payload);
    }
}

/// A type's slot in a small direct-mapped cache. The optimiser folds this to a constant.
#[inline(always)]
pub(crate) fn place_of(type_id: TypeId, places: usize) -> usize {
    BuildHasherDefault::<anymap3::TypeIdHasher>::new().hash_one(type_id) as usize % places
}

fn set_view(list: &mut Vec<ColumnView>, view: ColumnView) {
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
