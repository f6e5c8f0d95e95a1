//! Stands in for prediction in a build without `net`. Its answers are constants, so the callers' branches vanish.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::sync::Arc;

use super::query::Overrides;
use super::{Entity, PlanId, Term, World};
use crate::Result;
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

    #[inline(always)]
    pub(crate) fn change_once<W>(
        &mut self,
        _: Entity,
        _: W,
        change: impl FnOnce(&mut World) -> Result<()>,
    ) -> Result<()> {
        change(self)
    }

    pub(super) const fn note_spawn(&mut self, _: Entity) -> bool {
        false
    }

    pub(super) const fn is_logging_undo(&self) -> bool {
        false
    }

    pub(crate) const fn note_watcher(&self, _: PlanId) {}

    pub(super) const fn overrides(&self, _: u64) -> Option<&Overrides> {
        None
    }

    pub(super) fn run_once(&self, work: impl FnOnce()) {
        work();
    }

    // These four do nothing here, and are `unsafe` so that their callers are the same in every build.
    pub(super) unsafe fn note_borrow(&self, _: Entity, _: impl FnOnce() -> &'static PoolType) {}

    pub(super) const unsafe fn note_borrow_of(&self, _: Entity, _: &ComponentType) {}

    pub(crate) const unsafe fn note_borrows(&self, _: &[Term]) {}

    pub(super) const unsafe fn note_resource_borrow(&self, _: TypeId) {}

    pub(super) const fn note_reshape(&mut self, _: Entity, _: &ComponentType) {}

    pub(super) fn despawn_undoably(&mut self, entity: Entity) -> Result<()> {
        self.despawn(entity)
    }

    pub(crate) fn despawn_orphan(&mut self, child: Entity, _: Entity) -> Result<()> {
        self.despawn(child)
    }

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
