//! How large the round in progress is. Contestants are plain functions, so they read it from here.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

static ENTITIES: AtomicUsize = AtomicUsize::new(0);
static MANY_TYPES: AtomicBool = AtomicBool::new(false);

/// The size of a world.
#[derive(Clone, Copy)]
pub struct Scale {
    /// How many entities it has.
    pub entities: usize,
    /// Whether 1,000 further component types are registered in it, instead of 10.
    pub has_many_types: bool,
}

impl Scale {
    /// Makes it that of the rounds from now on.
    pub fn set(self) {
        ENTITIES.store(self.entities, Relaxed);
        MANY_TYPES.store(self.has_many_types, Relaxed);
    }
}

/// How many entities this round's world has.
#[inline]
pub fn count() -> usize {
    ENTITIES.load(Relaxed)
}

/// Whether this round registers 1,000 further component types, instead of 10.
pub fn has_many_types() -> bool {
    MANY_TYPES.load(Relaxed)
}
