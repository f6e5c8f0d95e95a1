//! A per-type cache of a registry entry, read with no lock and no hashing.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::sync::OnceLock;

/// Lives in a `static` inside the type's impl. All instantiations of a generic type share that, so it is a linked list.
pub struct Slot<T: 'static>(OnceLock<Entry<T>>);

// SAFETY: only `get` stores a `&T`, and it needs `T: Sync`. Left to itself, the compiler would walk all that a `T`
// leads to, again for each `static`.
unsafe impl<T> Sync for Slot<T> {}

struct Entry<T: 'static> {
    type_id: TypeId,
    found: Found<T>,
    next: Box<Slot<T>>,
}

/// A dense index, and what it is the index of.
type Found<T> = (usize, &'static T);

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Slot<T> {
    /// An empty slot.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }
}

impl<T: Sync> Slot<T> {
    /// The entry for this id, for which `register` is called the first time.
    #[inline(always)]
    pub(crate) fn get(&self, type_id: TypeId, register: fn() -> Found<T>) -> Found<T> {
        match self.0.get() {
            Some(entry) if entry.type_id == type_id => entry.found,
            _ => self.search(type_id, register),
        }
    }

    #[cold]
    fn search(&self, type_id: TypeId, register: fn() -> Found<T>) -> Found<T> {
        let entry = self.0.get_or_init(|| Entry { type_id, found: register(), next: Box::default() });
        if entry.type_id == type_id { entry.found } else { entry.next.search(type_id, register) }
    }
}
