//! Which of this world's entities is in which slot of the snapshots.

use crate::ecs::{Entity, at_or_default};
use crate::net::wire::{MAX_SLOTS, Word};

/// The reference to an entity that is not replicated, or no longer alive.
pub(in crate::net) const NOBODY: Word = 0;

#[derive(Clone, Copy, Default)]
struct Occupant {
    entity: Option<Entity>,
    /// Tells apart the entities that use a slot one after another. Those of the scene are 0.
    generation: u32,
}

#[derive(Default)]
pub(in crate::net) struct NetIds {
    slots: Vec<Occupant>,
    /// By `Entity::index`. An entry counts only if its slot points back.
    slot_by_index: Vec<u32>,
}

impl NetIds {
    /// For reading words among which there is no entity.
    pub const NONE: &'static Self = &Self { slots: Vec::new(), slot_by_index: Vec::new() };

    /// Both sides give the scene's entities the first slots, in the scene's order.
    pub fn of_scene(entities: &[Entity]) -> Self {
        let mut ids = Self::default();
        entities.iter().enumerate().for_each(|(slot, &entity)| ids.bind(slot, 0, entity));
        ids
    }

    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    pub fn bind(&mut self, slot: usize, generation: u32, entity: Entity) {
        *at_or_default(&mut self.slots, slot) = Occupant { entity: Some(entity), generation };
        *at_or_default(&mut self.slot_by_index, entity.index() as usize) = slot as u32;
    }

    pub fn release(&mut self, slot: usize) -> Option<Entity> {
        self.slots.get_mut(slot)?.entity.take()
    }

    pub fn entity(&self, slot: usize) -> Option<Entity> {
        self.slots.get(slot)?.entity
    }

    /// The generation of the slot's present or last entity.
    pub fn generation(&self, slot: usize) -> u32 {
        self.slots.get(slot).map_or(0, |occupant| occupant.generation)
    }

    pub fn slot(&self, entity: Entity) -> Option<usize> {
        let slot = *self.slot_by_index.get(entity.index() as usize)? as usize;
        (self.entity(slot) == Some(entity)).then_some(slot)
    }

    pub fn reference(&self, entity: Entity) -> Word {
        self.slot(entity)
            .map_or(NOBODY, |slot| 1 + slot as Word + Word::from(self.generation(slot)) * MAX_SLOTS as Word)
    }

    /// Whether the reference is to an entity that its slot has yet to hold.
    pub fn is_yet_to_come(&self, reference: Word) -> bool {
        let Some(packed) = u64::try_from(reference).ok().and_then(|it| it.checked_sub(1)) else { return false };
        let (generation, slot) = ((packed / MAX_SLOTS as u64) as u32, (packed % MAX_SLOTS as u64) as usize);
        generation.wrapping_sub(self.generation(slot)).cast_signed() > 0
    }

    pub fn resolve(&self, reference: Word) -> Option<Entity> {
        let packed = u64::try_from(reference).ok()?.checked_sub(1)?;
        let (generation, slot) = (packed / MAX_SLOTS as u64, (packed % MAX_SLOTS as u64) as usize);
        self.entity(slot).filter(|_| u64::from(self.generation(slot)) == generation)
    }
}
