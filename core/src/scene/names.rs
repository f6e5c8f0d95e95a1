//! Which slot has which name. In a large scene a lookup costs what its cache misses cost, so the table is small and
//! the names lie packed beside it, not scattered over the file.

use std::hash::{BuildHasher, Hasher, RandomState};
use std::hint::black_box;

/// A name that is waiting to be entered.
#[derive(Clone, Copy)]
struct PendingName {
    hash: u32,
    record: u32,
}

/// The bytes of a record's header: the slot, the scope and the name's length. The name follows.
const HEADER: usize = 12;

pub(crate) struct NameTable {
    /// An open-addressing table, at most half full. Each entry is a hash and a record's offset, which is 0 if the entry
    /// is free.
    table: Vec<(u32, u32)>,
    /// The packed records. The limit on expanded text keeps their offsets within a `u32`.
    records: Vec<u8>,
    waiting: Vec<PendingName>,
    hasher: RandomState,
}

impl NameTable {
    pub fn with_room_for(names: usize) -> Self {
        let table = vec![(0, 0); (2 * names).next_power_of_two()];
        let mut records = Vec::with_capacity(names * 2 * HEADER);
        records.push(0);
        Self { table, records, waiting: Vec::new(), hasher: RandomState::new() }
    }

    #[inline]
    fn hash(&self, scope: u32, name: &str) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(name.as_bytes());
        // An odd multiplier spreads the scopes of one name over the table.
        (hasher.finish() as u32).wrapping_add(scope.wrapping_mul(0x9e37_79b1))
    }

    /// A record's slot, and its scope and name.
    #[inline]
    fn record(&self, offset: u32) -> (u32, (u32, &[u8])) {
        let (header, rest) = self.records[offset as usize..].split_at(HEADER);
        let word = |index: usize| u32::from_le_bytes(header.as_chunks().0[index]);
        (word(0), (word(1), &rest[..word(2) as usize]))
    }

    /// The slot with this scope and name, or else the free place for it.
    #[inline]
    fn probe(&self, hash: u32, key: (u32, &[u8])) -> Result<u32, usize> {
        let mut at = hash as usize;
        loop {
            at &= self.table.len() - 1;
            match self.table[at] {
                (_, 0) => return Err(at),
                (stored, record) if stored == hash && self.record(record).1 == key => return Ok(self.record(record).0),
                _ => at += 1,
            }
        }
    }

    /// Finds the slot with this name, among the names that have been [entered](Self::enter).
    pub fn find(&self, scope: u32, name: &str) -> Option<u32> {
        self.probe(self.hash(scope, name), (scope, name.as_bytes())).ok()
    }

    /// Notes a name, and says whether enough are waiting to enter them.
    pub fn note(&mut self, slot: u32, scope: u32, name: &str) -> bool {
        self.waiting.push(PendingName { hash: self.hash(scope, name), record: self.records.len() as u32 });
        self.records.extend_from_slice([slot, scope, name.len() as u32].map(u32::to_le_bytes).as_flattened());
        self.records.extend_from_slice(name.as_bytes());
        self.waiting.len() >= 64
    }

    /// Enters the waiting names. Returns each slot whose name was taken, with the slot that has it.
    pub fn enter(&mut self) -> Vec<(u32, u32)> {
        // All the entries are touched first, so that their cache misses overlap.
        let mask = self.table.len() - 1;
        black_box(self.waiting.iter().fold(0, |touched, name| touched | self.table[name.hash as usize & mask].1));
        let mut duplicates = Vec::new();
        for index in 0..self.waiting.len() {
            let PendingName { hash, record } = self.waiting[index];
            let (slot, key) = self.record(record);
            match self.probe(hash, key) {
                Ok(first) => duplicates.push((slot, first)),
                Err(free) => self.table[free] = (hash, record),
            }
        }
        self.waiting.clear();
        duplicates
    }
}
