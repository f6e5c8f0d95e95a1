//! Hands out entity ids, and knows the row of each.

use std::cell::Cell;
use std::num::NonZeroU32;

use super::NONE;
use super::journal::Journal;
use super::table::Table;
use crate::ecs::Entity;
use crate::ecs::entity::GENERATION_BITS;

/// Where a living entity is.
#[derive(Clone, Copy)]
pub struct At {
    pub(crate) index: u32,
    pub(crate) table: u32,
    pub(crate) row: u32,
}

impl At {
    /// In no table and no sparse set.
    pub(crate) const NOWHERE: Self = Self { index: NONE, table: NONE, row: 0 };
}

const ROW_BITS: u32 = 24;
const TABLE_BITS: u32 = u64::BITS - GENERATION_BITS - ROW_BITS;

/// How many entities a world holds. As a row, it ends the list of free indices.
const MAX_ENTITIES: u32 = (1 << ROW_BITS) - 1;
/// How many tables a world holds. As a table, it marks a vacant index.
pub(super) const MAX_TABLES: u32 = (1 << TABLE_BITS) - 1;
const LAST_GENERATION: u32 = (1 << GENERATION_BITS) - 1;

/// The generation, table and row of one entity index, packed from the highest bits down. It is kept to eight bytes
/// because every lookup by id reads one at a random address.
///
/// While the index is free, it has the generation that it gets next, and the next free index as its row.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct EntityRecord(u64);

impl EntityRecord {
    pub(super) const UNUSED: Self = Self::new(1, MAX_TABLES, MAX_ENTITIES);

    #[inline(always)]
    const fn new(generation: u32, table: u32, row: u32) -> Self {
        Self((generation as u64) << (TABLE_BITS + ROW_BITS) | (table as u64) << ROW_BITS | row as u64)
    }

    /// Never 0.
    #[inline(always)]
    pub fn generation(self) -> u32 {
        (self.0 >> (TABLE_BITS + ROW_BITS)) as u32
    }

    #[inline(always)]
    fn table(self) -> u32 {
        (self.0 >> ROW_BITS) as u32 & MAX_TABLES
    }

    #[inline(always)]
    fn row(self) -> u32 {
        self.0 as u32 & MAX_ENTITIES
    }

    #[inline(always)]
    fn entity(self, index: u32) -> Entity {
        Entity::new(index, NonZeroU32::new(self.generation()).unwrap_or(NonZeroU32::MIN))
    }

    /// The entity that has this index, unless it is vacant.
    #[cfg(feature = "net")]
    pub(super) fn living(self, index: u32) -> Option<Entity> {
        (self.table() != MAX_TABLES).then(|| self.entity(index))
    }

    #[cfg(feature = "net")]
    #[inline(always)]
    pub(super) fn differs_beyond_row(self, other: Self) -> bool {
        (self.0 ^ other.0) >> ROW_BITS != 0
    }
}

/// Finds the rows of entities in one table. Only the row depends on loading the record, so the CPU can overlap many
/// lookups.
#[derive(Clone, Copy)]
pub(crate) struct RowsOf<'w> {
    records: &'w [EntityRecord],
    table: u32,
}

impl RowsOf<'_> {
    /// `None` unless the entity is alive in this table.
    #[inline(always)]
    pub fn row(self, entity: Entity) -> Option<usize> {
        // Any other generation or table leaves bits above the row's.
        let row = self.records.get(entity.index() as usize)?.0
            ^ EntityRecord::new(entity.generation().get(), self.table, 0).0;
        (row >> ROW_BITS == 0).then_some(row as usize)
    }
}

pub(crate) struct Entities {
    records: Vec<EntityRecord>,
    /// The head of the free list. It and `first_unused` are cells, so that commands can reserve ids through `&World`.
    first_free: Cell<u32>,
    first_unused: Cell<u32>,
    alive: usize,
    /// Notes the index of every record that changes.
    pub(super) journal: Journal,
}

impl Default for Entities {
    fn default() -> Self {
        Self {
            records: Vec::new(),
            first_free: Cell::new(MAX_ENTITIES),
            first_unused: Cell::new(0),
            alive: 0,
            journal: Journal::default(),
        }
    }
}

impl Entities {
    /// Reserves a unique id, which comes alive in [`Self::activate`].
    #[inline(always)]
    pub fn reserve(&self) -> Entity {
        let free = self.first_free.get();
        if let Some(record) = self.records.get(free as usize) {
            self.first_free.set(record.row());
            return record.entity(free);
        }
        Entity::new(self.reserve_unused(1), NonZeroU32::MIN)
    }

    #[inline(always)]
    fn reserve_unused(&self, count: usize) -> u32 {
        let first = self.first_unused.get();
        assert!(count <= (MAX_ENTITIES - first) as usize, "a world holds at most 16777215 entities");
        self.first_unused.set(first + count as u32);
        first
    }

    /// Brings a reserved id to life.
    #[inline(always)]
    pub fn activate(&mut self, entity: Entity, table: u32, row: u32) {
        let (record, index) = (EntityRecord::new(entity.generation().get(), table, row), entity.index() as usize);
        if index == self.records.len() {
            self.records.push(record);
        } else if let Some(vacant) = self.records.get_mut(index) {
            *vacant = record;
        } else {
            self.skip_to(index, record);
        }
        self.journal.note(entity.index());
        self.alive += 1;
    }

    /// Adds a record beyond the end. The indices in between are reserved, and will be activated later.
    #[cold]
    fn skip_to(&mut self, index: usize, record: EntityRecord) {
        self.records.resize(index, EntityRecord::UNUSED);
        self.records.push(record);
    }

    /// Gives an id to each of `count` new rows at the end of a table, whose list of indices is `indices`.
    pub fn activate_many(&mut self, table: u32, indices: &mut Vec<u32>, mut count: usize) {
        while count > 0 && self.first_free.get() != MAX_ENTITIES {
            let entity = self.reserve();
            self.activate(entity, table, indices.len() as u32);
            indices.push(entity.index());
            count -= 1;
        }
        let (first, EntityRecord(first_record)) =
            (self.reserve_unused(count), EntityRecord::new(1, table, indices.len() as u32));
        self.records.resize(first as usize, EntityRecord::UNUSED);
        self.records.extend((0..count).map(|row| EntityRecord(first_record + row as u64)));
        indices.extend(first..first + count as u32);
        self.alive += count;
        self.journal.note_range(first..first + count as u32);
    }

    #[inline(always)]
    pub fn free(&mut self, index: u32) {
        let record = &mut self.records[index as usize];
        // An index that has used up its generations retires, or an old id would come back to life.
        *record = match record.generation() {
            LAST_GENERATION => EntityRecord::UNUSED,
            generation => EntityRecord::new(generation + 1, MAX_TABLES, self.first_free.replace(index)),
        };
        self.journal.note(index);
        self.alive -= 1;
    }

    /// The ids that are free, in the order in which they will be handed out.
    pub fn vacant(&self) -> impl Iterator<Item = Entity> {
        let at = |index: u32| Some((index, *self.records.get(index as usize)?));
        std::iter::successors(at(self.first_free.get()), move |(_, record)| at(record.row()))
            .map(|(index, record)| record.entity(index))
    }

    /// Makes these the next ids to be handed out. Does nothing if any id has been handed out already, or unless their
    /// indices are distinct and nearly dense.
    pub fn hand_out(&mut self, ids: &[Entity]) {
        let len = ids.iter().map(|id| id.index() as usize + 1).max().unwrap_or(0);
        if self.first_unused.get() > 0 || len > (2 * ids.len() + 1024).min(MAX_ENTITIES as usize / 2) {
            return;
        }
        let (mut records, mut next) = (vec![None; len], MAX_ENTITIES);
        for id in ids.iter().rev() {
            let record = EntityRecord::new(id.generation().get(), MAX_TABLES, std::mem::replace(&mut next, id.index()));
            if records[id.index() as usize].replace(record).is_some() {
                return;
            }
        }
        self.records = records.into_iter().map(|record| record.unwrap_or(EntityRecord::UNUSED)).collect();
        self.first_free.set(next);
        self.first_unused.set(len as u32);
        self.journal.note_everything();
    }

    /// Keeps the index that was freed last from being used again. False if it has retired anyway.
    #[cfg(feature = "net")]
    pub fn withhold(&mut self, index: u32) -> bool {
        let is_free = self.first_free.get() == index;
        if is_free {
            self.first_free.set(self.records[index as usize].row());
        }
        is_free
    }

    /// Frees an index that was withheld and is still vacant.
    #[cfg(feature = "net")]
    pub fn give_back(&mut self, index: u32) {
        self.relocate(index, MAX_TABLES, self.first_free.replace(index));
    }

    #[inline(always)]
    pub fn locate(&self, entity: Entity) -> Option<At> {
        let record = *self.records.get(entity.index() as usize)?;
        // Any other generation leaves bits above the table's, so one comparison tells that the id is alive.
        let table = (record.0 ^ EntityRecord::new(entity.generation().get(), 0, 0).0) >> ROW_BITS;
        (table < MAX_TABLES.into()).then_some(At { index: entity.index(), table: table as u32, row: record.row() })
    }

    #[inline(always)]
    pub fn rows_of(&self, table: u32) -> RowsOf<'_> {
        assert!(table < MAX_TABLES);
        RowsOf { records: &self.records, table }
    }

    /// The place of whichever entity has this index.
    #[cfg(feature = "net")]
    pub fn locate_index(&self, index: u32) -> Option<At> {
        self.locate(self.records.get(index as usize)?.living(index)?)
    }

    /// The place of a living entity's index.
    #[inline(always)]
    pub fn at(&self, index: u32) -> At {
        let record = self.records[index as usize];
        At { index, table: record.table(), row: record.row() }
    }

    /// The id of a living entity's index.
    #[inline(always)]
    pub fn entity(&self, index: u32) -> Entity {
        self.records[index as usize].entity(index)
    }

    #[inline(always)]
    pub fn relocate(&mut self, index: u32, table: u32, row: u32) {
        let record = &mut self.records[index as usize];
        *record = EntityRecord::new(record.generation(), table, row);
        self.journal.note(index);
    }

    #[inline(always)]
    pub fn records(&self) -> &[EntityRecord] {
        &self.records
    }

    pub fn len(&self) -> usize {
        self.alive
    }

    /// The living entities, in order of index.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        let living = (0..).zip(&self.records).filter(|(_, record)| record.table() != MAX_TABLES);
        living.map(|(index, record)| record.entity(index))
    }

    /// Copies `other`. If `changed` lists the only indices that can differ, just those are copied, and their rows in
    /// `tables` are corrected too.
    pub(super) fn copy_from(&mut self, other: &Self, changed: Option<impl Iterator<Item = u32>>, tables: &mut [Table]) {
        if let Some(changed) = changed {
            self.records.resize(self.records.len().max(other.records.len()), EntityRecord::UNUSED);
            for index in changed {
                let record = other.records.get(index as usize).copied().unwrap_or(EntityRecord::UNUSED);
                let Some(own) = self.records.get_mut(index as usize).filter(|own| **own != record) else { continue };
                *own = record;
                self.journal.note(index);
                if let Some(table) = tables.get_mut(record.table() as usize) {
                    table.indices[record.row() as usize] = index;
                }
            }
            self.records.truncate(other.records.len());
        } else {
            self.records.clone_from(&other.records);
            self.journal.note_everything();
        }
        self.first_free.set(other.first_free.get());
        self.first_unused.set(other.first_unused.get());
        self.alive = other.alive;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_retires_with_its_last_generation() {
        let mut entities = Entities::default();
        let last = Entity::new(entities.reserve().index(), NonZeroU32::new(LAST_GENERATION).unwrap());
        entities.activate(last, 0, 0);
        entities.free(last.index());
        assert!(entities.locate(last).is_none());
        assert_eq!(entities.reserve().index(), 1);
    }

    #[test]
    fn the_largest_fields_stay_apart() {
        let mut entities = Entities::default();
        let entity = Entity::new(entities.reserve().index(), NonZeroU32::new(LAST_GENERATION).unwrap());
        entities.activate(entity, MAX_TABLES - 1, MAX_ENTITIES - 1);
        let at = entities.locate(entity).unwrap();
        assert_eq!((entities.entity(0), at.table, at.row), (entity, MAX_TABLES - 1, MAX_ENTITIES - 1));
    }

    #[test]
    fn a_made_up_generation_is_never_alive() {
        let mut entities = Entities::default();
        let entity = entities.reserve();
        entities.activate(entity, 0, 0);
        for bit in 33..64 {
            assert!(Entity::from_bits(entity.to_bits() | 1 << bit).and_then(|it| entities.locate(it)).is_none());
        }
        entities.free(entity.index());
        assert!(entities.locate(entities.reserve()).is_none());
    }

    #[test]
    #[should_panic = "a world holds at most 16777215 entities"]
    fn ids_run_out_with_a_message() {
        let entities = Entities::default();
        crate::memory::within_mib(1, || entities.reserve_unused(16_777_215));
        entities.reserve();
    }
}
