//! Finding one entity's components.
#![allow(unsafe_code)]

use std::any::Any;

use super::storage::{ColumnView, Instance};
use super::{Entity, World};
use crate::Result;
use crate::registry::{ComponentType, FieldVisitor, PoolType, Pooled, Unique};

impl World {
    /// The entity's instance in the pool of `P`: a `P`, the `P` inside a derived type, or a trait object.
    #[inline]
    pub fn get<P: Unique + ?Sized>(&self, entity: Entity) -> Result<&P> {
        self.get_optional(entity).ok_or_else(|| self.missing_from::<P>(entity))
    }

    /// Like [`get`](Self::get), and counts as a change.
    #[inline]
    pub fn get_mut<P: Unique + ?Sized>(&mut self, entity: Entity) -> Result<&mut P> {
        let (view, row) = self.find::<P>(entity)?;
        // SAFETY: found in the pool of `P`, and the world is borrowed exclusively.
        unsafe {
            self.note_borrow(entity, PoolType::of::<P>);
            Ok(&mut *view.change::<P>(row, self.storage.now()))
        }
    }

    /// Like [`get`](Self::get), but builds no error, so it is cheaper where the component is often absent.
    #[inline]
    pub fn get_optional<P: Unique + ?Sized>(&self, entity: Entity) -> Option<&P> {
        let (view, row) = self.storage.finder_of::<P>().find::<P>(self.storage.entities.locate(entity)?)?;
        // SAFETY: found in the pool of `P`. Whoever lends instances mutably keeps the world to itself.
        Some(unsafe { &*view.cursor::<P>(row).value::<false>(0) })
    }

    /// Whether the entity is alive and has an instance in the pool of `P`.
    #[inline]
    pub fn has<P: Pooled + ?Sized>(&self, entity: Entity) -> bool {
        self.storage.entities.locate(entity).and_then(|at| self.storage.finder_of::<P>().find::<P>(at)).is_some()
    }

    /// The type that the entity's instance of `P` really has.
    pub fn concrete_type<P: Unique + ?Sized>(&self, entity: Entity) -> Result<&'static ComponentType> {
        Ok(self.first_in(entity, PoolType::of::<P>())?.ty())
    }

    /// The concrete types of the entity's components.
    pub fn types_of(&self, entity: Entity) -> Result<Vec<&'static ComponentType>> {
        Ok(self.storage.types_at(self.locate(entity)?).collect())
    }

    /// The entity's instance of exactly the type `ty`.
    pub fn get_any(&self, entity: Entity, ty: &'static ComponentType) -> Result<&dyn Any> {
        let instance = self.instance(entity, ty)?;
        // SAFETY: the row holds a `ty`; as in `get`.
        Ok(unsafe { &*(ty.values().as_any)(instance.column.row(instance.row)) })
    }

    /// Like [`get_any`](Self::get_any), and counts as a change.
    pub fn get_any_mut(&mut self, entity: Entity, ty: &'static ComponentType) -> Result<&mut dyn Any> {
        let instance = self.instance(entity, ty)?;
        // SAFETY: the world is borrowed exclusively.
        unsafe { self.note_borrow_of(entity, ty) };
        instance.column.mark_changed(instance.row, self.storage.now());
        // SAFETY: the row holds a `ty`; as in `get_mut`.
        Ok(unsafe { &mut *(ty.values().as_any)(instance.column.row(instance.row)) })
    }

    /// The entity's instances of `P`, each with its concrete type.
    pub(super) fn instances<P: Pooled + ?Sized>(
        &self,
        entity: Entity,
    ) -> impl Iterator<Item = (&'static ComponentType, &P)> {
        let (finder, at) = (self.storage.finder_of::<P>(), self.storage.entities.locate(entity));
        at.into_iter().flat_map(move |at| finder.instances(at)).map(|instance| {
            // SAFETY: as in `get`.
            (instance.ty(), unsafe { &*instance.view.cursor::<P>(instance.row).value::<false>(0) })
        })
    }

    pub(crate) fn visit_fields(&self, entity: Entity, ty: &'static ComponentType, visitor: &mut dyn FieldVisitor) {
        if let Ok(instance) = self.instance(entity, ty) {
            // SAFETY: the row holds a `ty`; as in `get`.
            unsafe { (ty.values().fields)(instance.column.row(instance.row), visitor) };
        }
    }

    #[inline(always)]
    pub(super) fn find<P: Pooled + ?Sized>(&self, entity: Entity) -> Result<(&ColumnView, usize)> {
        let finder = self.storage.finder_of::<P>();
        match self.storage.entities.locate(entity).and_then(|at| finder.find::<P>(at)) {
            Some(found) => Ok(found),
            None => Err(self.missing_from::<P>(entity)),
        }
    }

    #[cold]
    #[inline(never)]
    fn missing_from<P: Pooled + ?Sized>(&self, entity: Entity) -> crate::Error {
        self.missing(entity, PoolType::of::<P>())
    }

    /// The concrete types of the entity's instances in `pool`.
    pub(crate) fn types_in(&self, entity: Entity, pool: &PoolType) -> impl Iterator<Item = &'static ComponentType> {
        let (finder, at) = (self.storage.finder(pool.index()), self.storage.entities.locate(entity));
        at.into_iter().flat_map(move |at| finder.instances(at)).map(|instance| instance.ty())
    }

    pub(super) fn first_in(&self, entity: Entity, pool: &PoolType) -> Result<Instance<'_>> {
        let at = self.storage.entities.locate(entity);
        at.and_then(|at| self.storage.finder(pool.index()).instances(at).next())
            .ok_or_else(|| self.missing(entity, pool))
    }

    pub(super) fn instance(&self, entity: Entity, ty: &'static ComponentType) -> Result<Instance<'_>> {
        let at = self.storage.entities.locate(entity);
        at.and_then(|at| self.storage.instance(at, ty)).ok_or_else(|| self.missing(entity, ty.pool()))
    }

    /// The number of the table that the entity is in.
    #[inline(always)]
    pub(crate) fn table_of(&self, entity: Entity) -> Option<usize> {
        self.storage.entities.locate(entity).map(|at| at.table as usize)
    }

    pub(crate) fn table_count(&self) -> usize {
        self.storage.tables.len()
    }

    /// Changes when a table or a sparse set is made.
    #[inline(always)]
    pub(crate) fn layout_version(&self) -> u64 {
        self.storage.version()
    }

    pub(crate) fn table_types(&self, table: usize) -> impl Iterator<Item = &'static ComponentType> {
        self.storage.tables[table].types()
    }

    pub(crate) fn table_entities(&self, table: usize) -> impl ExactSizeIterator<Item = Entity> {
        self.storage.tables[table].indices.iter().map(|&index| self.storage.entities.entity(index))
    }

    /// The sparse types that this world has used, sorted by name.
    pub(crate) fn sparse_types(&self) -> impl Iterator<Item = &'static ComponentType> {
        self.storage.sparse_types()
    }

    /// The entities that hold the sparse type `ty`.
    pub(crate) fn holders(&self, ty: &ComponentType) -> impl Iterator<Item = Entity> {
        self.storage.holders(ty).iter().map(|&index| self.storage.entities.entity(index))
    }
}
