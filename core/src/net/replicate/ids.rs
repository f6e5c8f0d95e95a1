//! Which of this world's entities is in which slot of the snapshots.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Resource;
use crate::ecs::{Entity, World, at_or_default};
use crate::net::wire::{MAX_SLOTS, Word};

/// The reference to an entity that is not replicated, or no longer alive.
pub(in crate::net) const NULL_REFERENCE: Word = 0;

/// How many of the latest changes are remembered.
const KEPT_CHANGES: usize = 1024;

#[derive(Clone, Copy, Default)]
struct SlotEntry {
    entity: Option<Entity>,
    /// Tells apart the entities that use a slot one after another. Those of the scene are 0.
    generation: u32,
}

#[derive(Clone, Default)]
pub(in crate::net) struct NetIds {
    slots: Vec<SlotEntry>,
    /// By `Entity::index`. An entry counts only if its slot points back.
    slot_by_index: Vec<u32>,
    /// The slots of despawned entities whose entry in `slot_by_index` a newer entity has taken. A despawned entity may
    /// keep its slot for a while.
    displaced: BTreeMap<Entity, usize>,
    /// Increases with every change, so that a copy can tell that it is out of date.
    pub version: u64,
    /// The entity that each of the latest versions has bound or released.
    pub rebound: VecDeque<Entity>,
}

/// A copy of a client's ids, for the code that runs inside a predicted tick.
#[derive(Resource)]
#[resource(outside)]
struct ClientIds(NetIds);

/// Whether the entity of a client's world stands for one of the server's.
pub(in crate::net) fn is_sent(world: &World, entity: Entity) -> bool {
    world.optional_resource::<ClientIds>().is_some_and(|ids| ids.0.slot(entity).is_some())
}

impl NetIds {
    /// For reading words among which there is no entity.
    pub const NONE: &'static Self = &Self {
        slots: Vec::new(),
        slot_by_index: Vec::new(),
        displaced: BTreeMap::new(),
        version: 0,
        rebound: VecDeque::new(),
    };

    /// Both sides give the scene's entities the first slots, in the scene's order.
    pub fn of_scene(entities: &[Entity]) -> Self {
        // Each scene counts from far beyond the last, so that no version of one passes for a version of another.
        static FIRST_VERSION: AtomicU64 = AtomicU64::new(0);
        let mut ids = Self { version: FIRST_VERSION.fetch_add(1 << 36, Ordering::Relaxed), ..Self::default() };
        entities.iter().enumerate().for_each(|(slot, &entity)| ids.bind(slot, 0, entity));
        ids
    }

    /// Makes [`is_sent`] answer from these ids.
    pub fn share_with(&self, world: &mut World) {
        if world.optional_resource::<ClientIds>().is_none_or(|copy| copy.0.version != self.version) {
            world.insert_resource(ClientIds(self.clone()));
        }
    }

    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    pub fn bind(&mut self, slot: usize, generation: u32, entity: Entity) {
        self.release(slot);
        self.note_change(entity);
        let other = self.slot_by_index.get(entity.index() as usize).map(|&other| other as usize);
        let other = other.and_then(|other| Some((self.entity(other)?, other)));
        if let Some((old, other)) = other.filter(|(old, _)| old.index() == entity.index() && *old != entity) {
            self.displaced.insert(old, other);
        }
        *at_or_default(&mut self.slots, slot) = SlotEntry { entity: Some(entity), generation };
        *at_or_default(&mut self.slot_by_index, entity.index() as usize) = slot as u32;
    }

    fn note_change(&mut self, entity: Entity) {
        self.version += 1;
        self.rebound.drain(..usize::from(self.rebound.len() == KEPT_CHANGES));
        self.rebound.push_back(entity);
    }

    /// Makes the slot count as taken, with no entity in it.
    pub fn reserve(&mut self, slot: usize) {
        at_or_default(&mut self.slots, slot);
    }

    pub fn release(&mut self, slot: usize) -> Option<Entity> {
        let entity = self.slots.get_mut(slot)?.entity.take()?;
        self.note_change(entity);
        if self.displaced.remove(&entity).is_none()
            && let Some(&displaced) = self.displaced.keys().find(|it| it.index() == entity.index())
        {
            self.slot_by_index[entity.index() as usize] = self.displaced.remove(&displaced)? as u32;
        }
        Some(entity)
    }

    pub fn entity(&self, slot: usize) -> Option<Entity> {
        self.slots.get(slot)?.entity
    }

    /// The generation of the slot's present or last entity.
    pub fn generation(&self, slot: usize) -> u32 {
        self.slots.get(slot).map_or(0, |entry| entry.generation)
    }

    pub fn slot(&self, entity: Entity) -> Option<usize> {
        let slot = *self.slot_by_index.get(entity.index() as usize)? as usize;
        if self.entity(slot) == Some(entity) { Some(slot) } else { self.displaced.get(&entity).copied() }
    }

    pub fn reference(&self, entity: Entity) -> Word {
        self.slot(entity)
            .map_or(NULL_REFERENCE, |slot| 1 + slot as Word + Word::from(self.generation(slot)) * MAX_SLOTS as Word)
    }

    /// Whether the reference is to an entity that its slot has yet to hold.
    pub fn is_yet_to_come(&self, reference: Word) -> bool {
        split_reference(reference)
            .is_some_and(|(slot, generation)| generation.wrapping_sub(self.generation(slot)).cast_signed() > 0)
    }

    pub fn resolve(&self, reference: Word) -> Option<Entity> {
        let (slot, generation) = split_reference(reference)?;
        self.entity(slot).filter(|_| self.generation(slot) == generation)
    }
}

/// Splits a reference into its slot and its generation.
pub(in crate::net) fn split_reference(reference: Word) -> Option<(usize, u32)> {
    let packed = u64::try_from(reference).ok()?.checked_sub(1)?;
    Some(((packed % MAX_SLOTS as u64) as usize, (packed / MAX_SLOTS as u64).try_into().ok()?))
}
