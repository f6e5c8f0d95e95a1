//! Spawning entities and adding components.
#![allow(unsafe_code)]

use std::any::TypeId;

use super::bundle::sealed::Target;
use super::storage::{At, BundleId, Loose};
use super::{AnyComponent, Bundle, Entity, World};
use crate::registry::ComponentType;
use crate::{Error, ErrorKind, Result};

impl World {
    /// Makes an entity with these components.
    ///
    /// # Panics
    ///
    /// If the bundle has two instances for one pool. [`try_spawn`](Self::try_spawn) returns that as an error.
    /// Also beyond 16,777,215 entities in one world.
    #[inline]
    #[track_caller]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        or_panic(self.try_spawn(bundle))
    }

    /// Like [`spawn`](Self::spawn), but a bundle that conflicts with itself is an error.
    #[inline]
    pub fn try_spawn<B: Bundle>(&mut self, bundle: B) -> Result<Entity> {
        if !self.has_shortcut::<B>() {
            return self.spawn_with_care(None, bundle);
        }
        let entity = self.storage.entities.reserve();
        // SAFETY: just checked, and just reserved.
        unsafe { self.storage.spawn_plain(entity, bundle) };
        Ok(entity)
    }

    /// Makes an entity of each bundle, much faster than one by one.
    ///
    /// # Panics
    ///
    /// As [`spawn`](Self::spawn) does.
    #[inline]
    #[track_caller]
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) {
        or_panic(self.bundle_id::<B>());
        let mut bundles = bundles.into_iter();
        while let Some(first) = bundles.next() {
            if !self.make_shortcut::<B>(bundles.size_hint().0.saturating_add(1)) {
                or_panic(self.spawn_with_care(None, first));
                continue;
            }
            // SAFETY: the shortcut was just made.
            if !unsafe { self.storage.spawn_many(first, &mut bundles) } {
                return;
            }
        }
    }

    /// `entity` was reserved in this epoch, and is given here once.
    pub(super) fn spawn_reserved<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<()> {
        if !self.has_shortcut::<B>() {
            return self.spawn_with_care(Some(entity), bundle).map(drop);
        }
        // SAFETY: just checked, and the caller has reserved it.
        unsafe { self.storage.spawn_plain(entity, bundle) };
        Ok(())
    }

    #[inline(never)]
    fn spawn_with_care<B: Bundle>(&mut self, reserved: Option<Entity>, bundle: B) -> Result<Entity> {
        let id = self.bundle_id::<B>().inspect_err(|_| reserved.into_iter().for_each(|it| self.give_back(it)))?;
        let entity = reserved.unwrap_or_else(|| self.reserve_id());
        if self.make_shortcut::<B>(1) {
            // SAFETY: the shortcut was just made, and `entity` is reserved.
            unsafe { self.storage.spawn_plain(entity, bundle) };
            return Ok(entity);
        }
        self.storage.spawn_empty(entity);
        self.note_birth(entity);
        self.insert_with_care(entity, id, bundle).map(|()| entity)
    }

    #[cold]
    fn give_back(&mut self, reserved: Entity) {
        self.storage.spawn_empty(reserved);
        self.storage.despawn(reserved);
    }

    #[inline(always)]
    fn has_shortcut<B: Bundle>(&self) -> bool {
        self.storage.has_shortcut::<B>() && !self.hooks.is_recording()
    }

    #[inline(always)]
    fn make_shortcut<B: Bundle>(&mut self, rows: usize) -> bool {
        !self.hooks.is_recording() && self.storage.make_shortcut(TypeId::of::<B>(), rows)
    }

    /// Adds components, overwriting those of the same type.
    ///
    /// If the entity has another type in one of their pools, that is an error and nothing changes.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, entity: Entity, mut bundle: B) -> Result<()> {
        let at = self.locate(entity)?;
        if !self.hooks.is_recording() {
            match bundle.insert_sparse(Target(&mut self.storage, at)) {
                Ok(()) => return Ok(()),
                Err(unused) => bundle = unused,
            }
        }
        let id = self.bundle_id::<B>()?;
        if self.check_insertion(entity, id, at)? && !self.hooks.is_recording() {
            // SAFETY: `id` is that of `B`, and was just checked.
            unsafe { self.storage.insert_plain(id, at, bundle) };
            return Ok(());
        }
        self.insert_with_care(entity, id, bundle)
    }

    /// Like [`insert`](Self::insert), but first removes the types that stand in the way.
    pub fn replace<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<()> {
        let id = self.bundle_id::<B>()?;
        self.evict_rivals(entity, id)?;
        self.insert_with_care(entity, id, bundle)?;
        self.settle();
        Ok(())
    }

    /// Like [`insert`](Self::insert), for a component in a box. The type inside decides where it is filed.
    pub fn insert_boxed<C: AnyComponent + ?Sized>(&mut self, entity: Entity, component: Box<C>) -> Result<()> {
        let ty = (*component).component_type();
        let loose = Loose::from_box(ty, component.__into_any());
        self.insert_loose(
            entity,
            loose.ok_or_else(|| Error::new(ErrorKind::Invalid, format!("the box holds no `{ty}`")))?,
        )
    }

    /// Makes a new entity with a clone of each component, but for those marked `skip_clone`.
    pub fn clone_entity(&mut self, entity: Entity) -> Result<Entity> {
        let clones = self.clone_components(entity)?;
        let clone = self.spawn(());
        self.postpone_hooks(|world| clones.into_iter().try_for_each(|loose| world.insert_loose(clone, loose)))?;
        Ok(clone)
    }

    fn clone_components(&mut self, entity: Entity) -> Result<Vec<Loose>> {
        let not_clone = |ty| Error::new(ErrorKind::Invalid, format!("the `{ty}` of entity {entity} is not `Clone`"));
        let types = self.storage.types_at(self.locate(entity)?).filter(|ty| !ty.values().skip_clone);
        types.map(|ty| self.loose_clone(entity, ty).ok_or_else(|| not_clone(ty))).collect()
    }

    pub(super) fn loose_clone(&self, entity: Entity, ty: &'static ComponentType) -> Option<Loose> {
        // SAFETY: whoever lends instances mutably keeps the world to itself.
        unsafe { Loose::clone_of(&self.instance(entity, ty).ok()?) }
    }

    /// Makes `loose` the entity's value, in place if it has one. Returns whether it had to be added.
    pub(super) fn put_back(&mut self, entity: Entity, mut loose: Loose) -> bool {
        let at = self.storage.entities.locate(entity);
        let Some(instance) = at.and_then(|at| self.storage.instance(at, loose.ty())) else {
            return self.insert_loose(entity, loose).is_ok();
        };
        instance.column.stamp_changed(instance.row, self.storage.now());
        // SAFETY: the row holds a value of exactly this type, and the world is borrowed exclusively.
        unsafe { loose.swap_with(instance.column.row(instance.row)) };
        false
    }

    fn insert_loose(&mut self, entity: Entity, loose: Loose) -> Result<()> {
        let id = self.single_id(loose.ty())?;
        self.make_places(entity, id)?;
        // SAFETY: the bundle is this one type, and its place was just made.
        unsafe { loose.move_to(self.places[0]) };
        self.finish_insertion(entity, id);
        Ok(())
    }

    /// The path that handles everything: sparse sets, overwriting, stamps and hooks.
    #[inline(never)]
    fn insert_with_care<B: Bundle>(&mut self, entity: Entity, id: BundleId, bundle: B) -> Result<()> {
        self.make_places(entity, id)?;
        let mut places = self.places.iter();
        // SAFETY: `id` is that of `B`, so there is a place for each of its types, in order.
        unsafe { bundle.write(B::pointers(&mut || *places.next().unwrap_unchecked()), 0) };
        self.finish_insertion(entity, id);
        Ok(())
    }

    /// On success the caller must fill every one of `self.places` at once.
    fn make_places(&mut self, entity: Entity, id: BundleId) -> Result<()> {
        self.check_insertion(entity, id, self.locate(entity)?)?;
        let mut position = 0;
        while let Some(&ty) = self.storage.bundle_types(id).get(position) {
            if self.storage.may_be_hooked(ty) && self.storage.instance(self.locate(entity)?, ty).is_some() {
                self.run_remove_hooks(entity, ty);
            }
            position += 1;
        }
        // Checked again, so that soundness does not rest on what the hooks did.
        let at = self.locate(entity)?;
        self.check_insertion(entity, id, at)?;
        // SAFETY: just checked; filling the places is passed on to the caller.
        unsafe { self.storage.make_places(id, at, &mut self.places) };
        Ok(())
    }

    fn finish_insertion(&mut self, entity: Entity, id: BundleId) {
        let panic = self.storage.take_panic();
        let (mut position, mut hooked) = (0, false);
        while let Some(&ty) = self.storage.bundle_types(id).get(position) {
            self.hooks.record(entity, ty);
            self.note_addition(entity, ty);
            if self.storage.is_hooked(ty) {
                hooked = true;
                self.run_add_hooks(entity, ty);
            }
            position += 1;
        }
        if hooked {
            self.settle();
        }
        if let Some(payload) = panic {
            std::panic::resume_unwind(payload);
        }
    }

    #[inline(always)]
    fn check_insertion(&mut self, entity: Entity, id: BundleId, at: At) -> Result<bool> {
        self.storage.check_insertion(id, at).map_err(|error| refused(entity, error))
    }

    #[inline(always)]
    fn bundle_id<B: Bundle>(&mut self) -> Result<BundleId> {
        match self.storage.bundle(TypeId::of::<B>()) {
            Some(id) => Ok(id),
            None => self.add_bundle(TypeId::of::<B>(), &B::types),
        }
    }

    /// A lone component is a bundle, so this is the id that `bundle_id` gives for the same type.
    fn single_id(&mut self, ty: &'static ComponentType) -> Result<BundleId> {
        self.storage.bundle(ty.type_id()).map_or_else(|| self.add_bundle(ty.type_id(), &|types| types.push(ty)), Ok)
    }

    #[cold]
    fn add_bundle(&mut self, key: TypeId, list: &dyn Fn(&mut Vec<&'static ComponentType>)) -> Result<BundleId> {
        let mut types = Vec::new();
        list(&mut types);
        types.iter().for_each(|ty| self.meet(ty));
        self.storage.add_bundle(key, types)
    }
}

#[cold]
fn refused(entity: Entity, error: Error) -> Error {
    Error::new(error.kind(), format!("cannot add to entity {entity}: {error}; `replace` evicts the one that is there"))
}

#[inline(always)]
#[track_caller]
pub(super) fn or_panic<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
