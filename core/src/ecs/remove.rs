//! Despawning entities and removing components.

use super::insert::KnownBundle;
use super::{Entity, World};
use crate::registry::{Component, ComponentType, PoolType, Pooled};
use crate::{Error, ErrorKind, Result};

impl World {
    /// Removes the entity. The remove hooks of all its components run before any is dropped.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<()> {
        if self.is_logging_undo() {
            return self.despawn_undoably(entity);
        }
        if self.storage.despawn_plain(entity) { Ok(()) } else { self.despawn_slow(entity) }
    }

    fn despawn_slow(&mut self, entity: Entity) -> Result<()> {
        if self.storage.has_hooks(self.locate(entity)?) {
            self.despawn_with_hooks(entity);
        } else {
            self.storage.despawn(entity);
            self.storage.resume_panic();
        }
        Ok(())
    }

    pub(super) fn despawn_with_hooks(&mut self, entity: Entity) {
        let mut position = 0;
        while let Some(ty) = self.storage.entities.locate(entity).and_then(|at| self.storage.types_at(at).nth(position))
        {
            self.run_remove_hooks(entity, ty);
            position += 1;
        }
        self.release_entity(entity);
        self.finish_removal();
    }

    /// Despawns every entity, but not those that hooks spawn meanwhile.
    pub fn clear(&mut self) {
        for entity in self.entities().collect::<Vec<_>>() {
            // An earlier entity's hook may have taken this one along.
            let _ = self.despawn(entity);
        }
    }

    /// Like [`Self::clear`], for a world that is about to be dropped: only where there are hooks to run.
    pub(crate) fn despawn_hooked(&mut self) {
        let is_hooked = |entity: &Entity| self.storage.has_hooks(self.storage.entities.at(entity.index()));
        for entity in self.entities().filter(is_hooked).collect::<Vec<_>>() {
            let _ = self.despawn(entity);
        }
    }

    /// Removes the entity's instance in the pool of `P` from all its pools, and drops it. For a `multiple` trait
    /// it removes all of them.
    #[inline]
    pub fn remove<P: Pooled + ?Sized>(&mut self, entity: Entity) -> Result<()> {
        if !self.has_prediction() && self.storage.remove_plain::<P>(entity) {
            self.storage.resume_panic();
            return Ok(());
        }
        self.remove_from(entity, PoolType::of::<P>())
    }

    #[inline(never)]
    fn remove_from(&mut self, entity: Entity, pool: &PoolType) -> Result<()> {
        self.first_in(entity, pool)?;
        loop {
            let Some(ty) = self.types_in(entity, pool).next() else { break };
            self.evict(entity, ty);
        }
        self.finish_removal();
        Ok(())
    }

    /// Removes the entity's instance of exactly the type `ty`.
    pub fn remove_type(&mut self, entity: Entity, ty: &'static ComponentType) -> Result<()> {
        self.instance(entity, ty)?;
        self.evict(entity, ty);
        self.finish_removal();
        Ok(())
    }

    /// Removes the entity's `T` and returns it. It is an error if the instance is of a derived type.
    pub fn take<T: Component>(&mut self, entity: Entity) -> Result<T> {
        let (wanted, actual) = (ComponentType::of::<T>(), self.concrete_type::<T>(entity)?);
        if wanted != actual {
            let message = format!("the `{wanted}` of entity {entity} is part of a `{actual}`; take that instead");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        self.run_remove_hooks(entity, wanted);
        let taken = self.storage.take(entity);
        self.finish_removal();
        taken.ok_or_else(|| self.missing(entity, wanted.pool()))
    }

    /// Removes the components that share an exclusive pool with a type of the bundle. The caller must then flush the
    /// hooks' commands, and resume any panic from a drop.
    pub(super) fn evict_conflicts(&mut self, entity: Entity, bundle: KnownBundle) -> Result<()> {
        loop {
            let added = self.storage.bundle_types(self.own_id(bundle)?);
            let conflicts = |present: &&ComponentType| added.iter().any(|ty| ty.clashes_with(present).is_some());
            let Some(conflicting) = self.storage.types_at(self.locate(entity)?).find(conflicts) else { return Ok(()) };
            self.evict(entity, conflicting);
        }
    }

    fn evict(&mut self, entity: Entity, ty: &'static ComponentType) {
        self.run_remove_hooks(entity, ty);
        self.storage.remove_type(entity, ty);
    }

    fn finish_removal(&mut self) {
        self.storage.resume_panic();
        self.flush_if_idle();
    }
}
