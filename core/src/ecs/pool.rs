//! One pool of a world, as a collection.

use std::any::TypeId;
use std::marker::PhantomData;

use super::{Entity, With, World};
use crate::registry::{Component, ComponentType, PoolType, Pooled, Unique};
use crate::{Error, ErrorKind, Result};

/// Every instance that is a `P`: of that type, derived from it, or implementing it.
pub struct Pool<'w, P: ?Sized> {
    world: &'w mut World,
    pool: PhantomData<fn(&P)>,
}

opaque_debug!([P: ?Sized] Pool<'_, P>);

impl World {
    /// The pool of a component type or of `dyn Trait`.
    pub fn pool<P: Pooled + ?Sized>(&mut self) -> Pool<'_, P> {
        Pool { world: self, pool: PhantomData }
    }
}

impl<P: Pooled + ?Sized> Pool<'_, P> {
    /// [`World::insert`], but an error if `T` does not belong in this pool.
    #[inline]
    pub fn add<T: Component>(&mut self, entity: Entity, component: T) -> Result<()> {
        if TypeId::of::<T>() != TypeId::of::<P>() {
            check_belongs(entity, ComponentType::of::<T>(), PoolType::of::<P>())?;
        }
        self.world.insert(entity, component)
    }

    /// [`World::has`].
    #[inline]
    pub fn has(&self, entity: Entity) -> bool {
        self.world.has::<P>(entity)
    }

    /// [`World::remove`].
    #[inline]
    pub fn remove(&mut self, entity: Entity) -> Result<()> {
        self.world.remove::<P>(entity)
    }

    /// The number of instances.
    pub fn len(&self) -> usize {
        self.world.storage.finder_of::<P>().len()
    }

    /// Whether there are no instances.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Removes the instances for which `keep` is false. Their entities stay.
    pub fn retain(&mut self, mut keep: impl FnMut(Entity, &P) -> bool) {
        let mut unwanted = Vec::new();
        for entity in self.world.view_filtered::<Entity, With<P>>() {
            let instances = self.world.instances::<P>(entity);
            unwanted.extend(instances.filter(|(_, instance)| !keep(entity, instance)).map(|(ty, _)| (entity, ty)));
        }
        for (entity, ty) in unwanted {
            // The hook of an earlier one may have removed it already.
            let _ = self.world.remove_type(entity, ty);
        }
    }

    /// Removes every instance. Their entities stay.
    pub fn clear(&mut self) {
        self.retain(|_, _| false);
    }
}

impl<P: Unique + ?Sized> Pool<'_, P> {
    /// [`World::get`].
    #[inline]
    pub fn get(&self, entity: Entity) -> Result<&P> {
        self.world.get(entity)
    }

    /// [`World::get_mut`].
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Result<&mut P> {
        self.world.get_mut(entity)
    }
}

fn check_belongs(entity: Entity, ty: &ComponentType, pool: &PoolType) -> Result<()> {
    if ty.is_in(pool) {
        return Ok(());
    }
    let message = format!("cannot add to entity {entity}: `{ty}` does not belong in the pool `{pool}`");
    Err(Error::new(ErrorKind::Invalid, message))
}
