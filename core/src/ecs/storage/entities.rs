//! Hands out entity ids, and knows the row of each.

use std::cell::Cell;
use std::num::NonZeroU32;

use super::NONE;
use crate::ecs::Entity;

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

/// One index. Whether an id is alive is a single comparison with `generation`.
#[derive(Clone, Copy)]
pub(crate) struct Record {
    /// `None` while the index is vacant.
    pub generation: Option<NonZeroU32>,
    /// While the index is free, the generation that it gets next.
    table: u32,
    /// While the index is free, the next free one.
    row: u32,
}

const VACANT: Record = Record { generation: None, table: NONE, row: NONE };

pub(crate) struct Entities {
    records: Vec<Record>,
    /// Cells, so that commands can reserve ids through a shared world.
    first_free: Cell<u32>,
    first_unused: Cell<u32>,
    alive: usize,
}

impl Default for Entities {
    fn default() -> Self {
        Self { records: Vec::new(), first_free: Cell::new(NONE), first_unused: Cell::new(0), alive: 0 }
    }
}

impl Entities {
    /// An id that nobody else will get. It comes alive in [`Self::settle`].
    #[inline]
    pub fn reserve(&self) -> Entity {
        let free = self.first_free.get();
        if let Some(record) = self.records.get(free as usize) {
            self.first_free.set(record.row);
            return Entity::new(free, NonZeroU32::new(record.table).unwrap_or(NonZeroU32::MIN));
        }
        Entity::new(self.reserve_unused(1), NonZeroU32::MIN)
    }

    #[inline]
    fn reserve_unused(&self, count: u32) -> u32 {
        let first = self.first_unused.get();
        self.first_unused.set(first.checked_add(count).expect("a world holds at most 4294967295 entities"));
        first
    }

    /// Brings a reserved id to life.
    #[inline]
    pub fn settle(&mut self, entity: Entity, table: u32, row: u32) {
        let record = Record { generation: Some(entity.generation()), table, row };
        let index = entity.index() as usize;
        if index == self.records.len() {
            self.records.push(record);
        } else {
            if index > self.records.len() {
                self.records.resize(index + 1, VACANT);
            }
            self.records[index] = record;
        }
        self.alive += 1;
    }

    /// Gives an id to each of `count` new rows at the end of a table, whose list of indices is `indices`.
    pub fn settle_many(&mut self, table: u32, indices: &mut Vec<u32>, mut count: u32) {
        while count > 0 && self.first_free.get() != NONE {
            let entity = self.reserve();
            self.settle(entity, table, indices.len() as u32);
            indices.push(entity.index());
            count -= 1;
        }
        let (first, first_row) = (self.reserve_unused(count), indices.len() as u32);
        self.records.resize(first as usize, VACANT);
        self.records.extend((first_row..first_row + count).map(|row| Record {
            generation: Some(NonZeroU32::MIN),
            table,
            row,
        }));
        indices.extend(first..first + count);
        self.alive += count as usize;
    }

    #[inline]
    pub fn free(&mut self, index: u32) {
        let record = &mut self.records[index as usize];
        // An index that has used up its generations retires, or an old id would come back to life.
        if let Some(next) = record.generation.take().and_then(|generation| generation.checked_add(1)) {
            record.table = next.get();
            record.row = self.first_free.replace(index);
        }
        self.alive -= 1;
    }

    /// Keeps the index that was freed last from being used again. False if it has retired anyway.
    pub fn withhold(&mut self, index: u32) -> bool {
        let is_free = self.first_free.get() == index;
        if is_free {
            self.first_free.set(self.records[index as usize].row);
        }
        is_free
    }

    /// Frees an index that was withheld and is still vacant.
    pub fn give_back(&mut self, index: u32) {
        self.records[index as usize].row = self.first_free.replace(index);
    }

    #[inline(always)]
    pub fn locate(&self, entity: Entity) -> Option<At> {
        let record = self.records.get(entity.index() as usize)?;
        let at = At { index: entity.index(), table: record.table, row: record.row };
        (record.generation == Some(entity.generation())).then_some(at)
    }

    /// The place of a living entity's index.
    #[inline(always)]
    pub fn at(&self, index: u32) -> At {
        let record = &self.records[index as usize];
        At { index, table: record.table, row: record.row }
    }

    #[inline(always)]
    pub fn entity(&self, index: u32) -> Entity {
        Entity::new(index, self.records[index as usize].generation.expect("the index of a living entity"))
    }

    #[inline(always)]
    pub fn relocate(&mut self, index: u32, table: u32, row: u32) {
        let record = &mut self.records[index as usize];
        (record.table, record.row) = (table, row);
    }

    #[inline(always)]
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    pub fn len(&self) -> usize {
        self.alive
    }

    /// The living, by index.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        (0..).zip(&self.records).filter_map(|(index, record)| Some(Entity::new(index, record.generation?)))
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.records.clone_from(&other.records);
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
        let last = Entity::new(entities.reserve().index(), NonZeroU32::MAX);
        entities.settle(last, 0, 0);
        entities.free(last.index());
        assert!(entities.locate(last).is_none());
        assert_eq!(entities.reserve().index(), 1);
    }
}
