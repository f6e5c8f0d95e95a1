//! Stands in for prediction in a build without `net`. Its answers are constants, so the callers' branches vanish.

use std::sync::Arc;

use super::{Entity, World};
use crate::registry::{ComponentType, PoolType};

#[derive(Clone, Default)]
pub(crate) struct ActorCursor(());

impl ActorCursor {
    pub fn set(&self, _: Option<Entity>) {}
}

impl World {
    pub(crate) const fn has_prediction(&self) -> bool {
        false
    }

    pub(crate) const fn is_predicting(&self) -> bool {
        false
    }

    pub(crate) const fn is_replaying(&self) -> bool {
        false
    }

    pub(crate) const fn set_predicting(&mut self, _: bool) -> bool {
        false
    }

    pub(crate) const fn is_turn_of(&self, _: Entity) -> bool {
        true
    }

    pub(crate) const fn is_first_time(&self, _: u64) -> bool {
        true
    }

    pub(crate) const fn input(&self) -> Option<&'static PoolType> {
        None
    }

    pub(crate) const fn act_in(&mut self, _: Option<&Arc<[ActorCursor]>>) {}

    #[inline(always)]
    pub(crate) fn acting<T>(&mut self, _: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        work(self)
    }

    pub(super) const fn act_for(&self, _: Entity) {}

    pub(super) const fn may_reshape(&self, _: Entity) -> bool {
        true
    }

    pub(super) const fn note_spawn(&mut self, _: Entity) -> bool {
        false
    }

    pub(super) const fn note_write(&self, _: Entity) {}

    pub(super) const fn note_addition(&mut self, _: Entity, _: &ComponentType) {}

    pub(super) const fn note_removal(&mut self, _: Entity, _: &ComponentType) {}

    #[inline]
    pub(super) fn reserve_id(&self) -> Entity {
        self.storage.entities.reserve()
    }

    #[inline]
    pub(super) fn reserve_id_for_command(&self) -> Entity {
        self.reserve_id()
    }

    pub(super) fn release_entity(&mut self, entity: Entity) {
        self.storage.despawn(entity);
    }
}
