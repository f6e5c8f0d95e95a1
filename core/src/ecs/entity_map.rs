//! A table from entities to data that is kept outside their components.

use super::Entity;

/// A map keyed by entity that never hashes, for a module that keeps its handles out of the components.
///
/// Its order depends only on the insertions and removals made, so it is the same in every run. It holds one
/// value for each [`Entity::index`]: an entity displaces the despawned one whose index it reuses.
#[derive(Debug)]
pub struct EntityMap<T> {
    /// Positions in `entries`, by entity index. A stale one points at another entity, or past the end.
    positions: Vec<u32>,
    entries: Vec<(Entity, T)>,
}

impl<T> EntityMap<T> {
    /// The value of `entity`.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&T> {
        let (owner, value) = self.entries.get(self.position(entity))?;
        (*owner == entity).then_some(value)
    }

    /// The value of `entity`, to change.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        let position = self.position(entity);
        let (owner, value) = self.entries.get_mut(position)?;
        (*owner == entity).then_some(value)
    }

    /// Whether `entity` has a value.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.get(entity).is_some()
    }

    /// Sets the value of `entity`.
    pub fn insert(&mut self, entity: Entity, value: T) {
        let (index, position) = (entity.index() as usize, self.position(entity));
        if let Some(entry) = self.entries.get_mut(position).filter(|entry| entry.0.index() == entity.index()) {
            *entry = (entity, value);
            return;
        }
        if self.positions.len() <= index {
            self.positions.resize(index + 1, u32::MAX);
        }
        self.positions[index] = self.entries.len() as u32;
        self.entries.push((entity, value));
    }

    /// Takes the value of `entity` out.
    pub fn remove(&mut self, entity: Entity) -> Option<T> {
        self.get(entity)?;
        let position = self.position(entity);
        let (_, value) = self.entries.swap_remove(position);
        if let Some((moved, _)) = self.entries.get(position) {
            self.positions[moved.index() as usize] = position as u32;
        }
        Some(value)
    }

    /// Removes every value, and keeps the memory.
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// Every entity with its value.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &T)> {
        self.entries.iter().map(|(entity, value)| (*entity, value))
    }

    /// Every entity with its value, to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Entity, &mut T)> {
        self.entries.iter_mut().map(|(entity, value)| (*entity, value))
    }

    /// How many entities have a value.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether no entity has a value.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    fn position(&self, entity: Entity) -> usize {
        self.positions.get(entity.index() as usize).copied().unwrap_or(u32::MAX) as usize
    }
}

impl<T> Default for EntityMap<T> {
    fn default() -> Self {
        Self { positions: Vec::new(), entries: Vec::new() }
    }
}

/// Implemented by hand, so that a checkpoint reuses its buffers.
impl<T: Clone> Clone for EntityMap<T> {
    fn clone(&self) -> Self {
        Self { positions: self.positions.clone(), entries: self.entries.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.positions.clone_from(&source.positions);
        self.entries.clone_from(&source.entries);
    }
}
