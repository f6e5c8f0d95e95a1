//! From a type to what is registered for it, with no lock and no hash.

use std::any::TypeId;
use std::sync::OnceLock;

/// Lives in a `static` of the type's impl. That is shared by all instantiations of a generic type, so it is a list.
pub struct Slot<T: 'static>(OnceLock<Entry<T>>);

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

    /// What `register` gave, or now gives, for this id.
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
