//! The key by which contacts and overlaps are stored.

use crate::ecs::Entity;

/// Two entities, the lower id first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pair(pub Entity, pub Entity);

impl Pair {
    pub fn new(a: Entity, b: Entity) -> Self {
        Self(a.min(b), a.max(b))
    }

    pub fn both_ways(self) -> [(Entity, Entity); 2] {
        [(self.0, self.1), (self.1, self.0)]
    }
}
