//! Finds the slots whose states may have changed, so that what stands still is not captured again.
//!
//! A state depends on its entity's components, its ancestors, its prefab, its body and behaviours, and on the slots of
//! the entities that it refers to.

use std::collections::BTreeSet;

use super::Capture;
use crate::binding::EntityMap;
use crate::ecs::{ChangeWatch, Entity, Predicted, World, at_or_default};
use crate::net::SendPriority;
use crate::net::bodies::Bodies;
use crate::net::input::InputType;
use crate::net::players::Owner;
use crate::net::replicate::catalog::{built_ins, catalog};
use crate::net::replicate::{ServerOnly, removals};
use crate::registry::PoolType;
use crate::scene::FromPrefab;
use crate::spatial::Parent;

#[derive(Default)]
pub(super) struct Changes {
    watch: ChangeWatch,
    pools: Vec<&'static PoolType>,
    /// The world's count of restores and whether it was silent. A change to either may alter any state.
    era: Option<(u64, bool)>,
    /// The entities that have changed since the last round, and since slots were last handed out. Both have repeats.
    pub entities: Vec<Entity>,
    pub unenlisted: Vec<Entity>,
    /// The slots to capture in the coming round, as a list and as a flag for each slot.
    slots: Vec<usize>,
    is_listed: Vec<bool>,
    /// The slots whose states refer to other entities.
    pub referrers: BTreeSet<usize>,
    /// `Capture::detached` as the last round had it.
    detached: BTreeSet<Entity>,
    /// The parents whose children have been listed in this round.
    walked: EntityMap<()>,
}

impl Changes {
    pub fn new(input: &InputType) -> Self {
        let own = [
            PoolType::of::<Owner>(),
            PoolType::of::<Parent>(),
            PoolType::of::<FromPrefab>(),
            PoolType::of::<Predicted>(),
            PoolType::of::<SendPriority>(),
            PoolType::of::<ServerOnly>(),
        ];
        let replicated = catalog().iter().filter_map(|ty| ty.component).chain([input.component]);
        Self { pools: replicated.map(|ty| ty.pool()).chain(own).collect(), ..Self::default() }
    }

    pub fn note_slot(&mut self, slot: usize) {
        if !std::mem::replace(at_or_default(&mut self.is_listed, slot), true) {
            self.slots.push(slot);
        }
    }

    /// The slots that are known so far to be due.
    pub fn slots(&self) -> &[usize] {
        &self.slots
    }

    /// Replaces `slots` by those that are due, in order, and starts the next round's list.
    pub fn take_slots(&mut self, slots: &mut Vec<usize>) {
        slots.clear();
        std::mem::swap(slots, &mut self.slots);
        slots.iter().for_each(|&slot| self.is_listed[slot] = false);
        slots.sort_unstable();
    }
}

impl Capture {
    /// Asks the world what has changed.
    pub(super) fn poll(&mut self, world: &mut World) {
        let (changes, era) = (&mut self.changes, (world.restores(), world.is_silent()));
        let start = changes.entities.len();
        world.list_changes(&mut changes.watch, &changes.pools, &mut changes.entities);
        let before = changes.era.replace(era);
        if before != Some(era) {
            changes.entities.extend(world.entities());
            (0..self.ids.slots()).for_each(|slot| changes.note_slot(slot));
            // A restore removes components without logging them.
            if before.is_some_and(|(restores, _)| restores != era.0) {
                self.captured_slots.iter_mut().for_each(|captured| captured.origin = None);
            }
        }
        changes.unenlisted.extend_from_slice(&changes.entities[start..]);
    }

    /// Notes what has been written and removed since the last round. Call it just before [`update`](Self::update).
    pub fn note_changes(&mut self, world: &mut World) {
        for removal in removals::take(world) {
            if let Some(slot) = self.ids.slot(removal.entity).filter(|&slot| self.captured_slots[slot].origin.is_some())
            {
                self.captured_slots[slot].parts.note_removal(&removal);
                self.changes.note_slot(slot);
            }
        }
        self.poll(world);
        let mut changed = Vec::new();
        for index in built_ins().map(|(index, _)| index).chain(self.large_types.iter().copied()) {
            (catalog()[index].changed)(world, &mut changed);
            for slot in changed.drain(..).filter_map(|entity| self.ids.slot(entity)) {
                self.captured_slots[slot].parts.note_change(index);
                self.changes.note_slot(slot);
            }
        }
        self.changes.entities.extend(world.busy_actors());
        Bodies::of(world).list_unsettled(&mut self.changes.entities);
    }

    /// Turns the entities that have changed into all the slots that this concerns.
    pub(super) fn spread_changes(&mut self, world: &World) {
        let Self { changes, ids, members, detached, .. } = self;
        if changes.detached != *detached {
            for &member in changes.detached.symmetric_difference(detached) {
                changes.entities.extend(members.get(member).map(|(root, _)| *root));
            }
            changes.detached.clone_from(detached);
        }
        if self.ids_changed {
            std::mem::take(&mut changes.referrers).into_iter().for_each(|slot| changes.note_slot(slot));
        }
        changes.walked.clear();
        while let Some(entity) = changes.entities.pop() {
            if let Some(slot) = ids.slot(entity) {
                changes.note_slot(slot);
                let members = self.captured_slots[slot].members.iter().filter_map(|&member| ids.slot(member));
                members.for_each(|slot| changes.note_slot(slot));
            }
            let children = world.children(entity);
            if !children.is_empty() && !changes.walked.contains(entity) {
                changes.walked.insert(entity, ());
                changes.entities.extend_from_slice(children);
            }
        }
    }
}
