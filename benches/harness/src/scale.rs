//! How large the round in progress is. Contestants are plain functions, so they read it from here.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

static ENTITIES: AtomicUsize = AtomicUsize::new(0);
static TYPES: AtomicUsize = AtomicUsize::new(0);

/// The size of a world.
#[derive(Clone, Copy)]
pub struct Scale {
    /// How many entities it has.
    pub entities: usize,
    /// How many further component types are registered in it: 0, 10 or 1,000.
    pub types: usize,
}

impl Scale {
    /// Makes it that of the rounds from now on.
    pub fn set(self) {
        ENTITIES.store(self.entities, Relaxed);
        TYPES.store(self.types, Relaxed);
    }
}

/// How many entities this round's world has.
#[inline]
pub fn count() -> usize {
    ENTITIES.load(Relaxed)
}

/// How many further component types this round registers.
pub fn types() -> usize {
    TYPES.load(Relaxed)
}
