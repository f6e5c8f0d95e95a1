//! Spawning entities and adding components.
//!
//! A command may swap the world for another, so nothing that was checked before users' code ran is trusted after it.
#![allow(unsafe_code)]

use std::any::TypeId;

use super::bundle::sealed::Target;
use super::storage::{At, BoxedComponent, BundleId};
use super::{AnyComponent, Boxed, Bundle, Entity, Predicted, World};
use crate::registry::ComponentType;
use crate::{Error, ErrorKind, Result};

/// A bundle's id, and the one world in which it means that bundle.
#[derive(Clone, Copy)]
pub(super) struct KnownBundle {
    world: u64,
    id: BundleId,
}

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
            return self.spawn_slow(None, bundle);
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
                or_panic(self.spawn_slow(None, first));
                continue;
            }
            // SAFETY: the shortcut was just made.
            if !unsafe { self.storage.spawn_many(first, &mut bundles) } {
                return;
            }
        }
    }

    /// Spawns under an id that was reserved in this epoch. Each id may be passed here only once.
    pub(super) fn spawn_reserved<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<()> {
        if !self.has_shortcut::<B>() {
            return self.spawn_slow(Some(entity), bundle).map(drop);
        }
        // SAFETY: just checked, and the caller has reserved it.
        unsafe { self.storage.spawn_plain(entity, bundle) };
        Ok(())
    }

    #[inline(never)]
    fn spawn_slow<B: Bundle>(&mut self, reserved: Option<Entity>, bundle: B) -> Result<Entity> {
        let id = self.bundle_id::<B>().inspect_err(|_| reserved.into_iter().for_each(|it| self.give_back(it)))?;
        let entity = reserved.unwrap_or_else(|| self.reserve_id());
        if self.make_shortcut::<B>(1) {
            // SAFETY: the shortcut was just made, and `entity` is reserved.
            unsafe { self.storage.spawn_plain(entity, bundle) };
            return Ok(entity);
        }
        self.storage.spawn_empty(entity);
        // The commands of the marker's hooks wait until the entity is whole.
        let is_hooked = self.note_spawn(entity) && {
            let marker = self.bundle_id::<Predicted>()?;
            self.write_bundle(entity, marker, Predicted)?;
            self.run_insertion_hooks(entity, marker)
        };
        self.insert_slow(entity, id, bundle)?;
        if is_hooked {
            self.flush_if_idle();
        }
        Ok(entity)
    }

    /// Frees a reserved id whose spawn has failed.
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
        let is_plain = !self.hooks.is_recording() && !self.has_prediction();
        if is_plain {
            match bundle.insert_sparse(Target(&mut self.storage, at)) {
                Ok(()) => return Ok(()),
                Err(unused) => bundle = unused,
            }
        }
        let known = self.bundle_id::<B>()?;
        if self.check_insertion(entity, known.id, at)? && is_plain {
            // SAFETY: the id is that of `B`, and was just checked.
            unsafe { self.storage.insert_plain(known.id, at, bundle) };
            return Ok(());
        }
        self.insert_slow(entity, known, bundle)
    }

    /// Like [`insert`](Self::insert), but first removes the types that stand in the way.
    pub fn replace<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<()> {
        let id = self.bundle_id::<B>()?;
        self.evict_conflicts(entity, id)?;
        self.insert_slow(entity, id, bundle)?;
        self.flush_if_idle();
        Ok(())
    }

    /// Like [`insert`](Self::insert), for a component in a box. The type inside decides where it is filed.
    pub fn insert_boxed<C: AnyComponent + ?Sized>(&mut self, entity: Entity, component: Box<C>) -> Result<()> {
        let ty = (*component).component_type();
        let boxed = BoxedComponent::from_box(ty, component.__into_any());
        self.insert_erased(
            entity,
            boxed.ok_or_else(|| Error::new(ErrorKind::Invalid, format!("the box holds no `{ty}`")))?,
        )
    }

    /// Makes a new entity with a clone of each component, but for those marked `skip_clone`.
    pub fn clone_entity(&mut self, entity: Entity) -> Result<Entity> {
        let clones = self.clone_components(entity)?;
        let clone = self.spawn(());
        self.postpone_hooks(|world| clones.into_iter().try_for_each(|boxed| world.insert_erased(clone, boxed)))?;
        Ok(clone)
    }

    fn clone_components(&mut self, entity: Entity) -> Result<Vec<BoxedComponent>> {
        let not_clone = |ty| Error::new(ErrorKind::Invalid, format!("the `{ty}` of entity {entity} is not `Clone`"));
        let types = self.storage.types_at(self.locate(entity)?).filter(|ty| !ty.values().skip_clone);
        types.map(|ty| self.boxed_clone(entity, ty).ok_or_else(|| not_clone(ty))).collect()
    }

    pub(super) fn boxed_clone(&self, entity: Entity, ty: &'static ComponentType) -> Option<BoxedComponent> {
        // SAFETY: whoever lends instances mutably keeps the world to itself.
        unsafe { BoxedComponent::clone_of(&self.instance(entity, ty).ok()?) }
    }

    /// Makes `boxed` the entity's value, in place if it has one. Returns whether it had to be added.
    pub(super) fn put_back(&mut self, entity: Entity, mut boxed: BoxedComponent) -> bool {
        let at = self.storage.entities.locate(entity);
        let Some(instance) = at.and_then(|at| self.storage.instance(at, boxed.ty())) else {
            return self.insert_erased(entity, boxed).is_ok();
        };
        instance.column.mark_changed(instance.row, self.storage.now());
        // SAFETY: the row holds a value of exactly this type, and the world is borrowed exclusively.
        unsafe { boxed.swap_with(instance.column.row(instance.row)) };
        false
    }

    fn insert_erased(&mut self, entity: Entity, boxed: BoxedComponent) -> Result<()> {
        let id = self.single_id(boxed.ty())?;
        self.make_places(entity, id)?;
        // SAFETY: the bundle is this one type, and its place was just made.
        unsafe { boxed.move_to(self.places[0]) };
        self.finish_insertion(entity, id);
        Ok(())
    }

    /// Adds components whose types are known only at run time, in one move and so through no other table.
    pub(crate) fn insert_all(&mut self, entity: Entity, components: Vec<Boxed>) -> Result<()> {
        let types: Vec<_> = components.iter().map(|it| it.ty).collect();
        let to_component = |Boxed { ty, value }| BoxedComponent::from_box(ty, value).expect("a `Boxed` holds its type");
        let components: Vec<_> = components.into_iter().map(to_component).collect();
        types.iter().for_each(|ty| self.set_up_pools(ty));
        let known = KnownBundle { world: self.id, id: self.storage.listed_bundle(&types)? };
        self.make_places(entity, known)?;
        for (boxed, &place) in components.into_iter().zip(&self.places) {
            // SAFETY: the bundle lists the components' types in their order, and a place was just made for each.
            unsafe { boxed.move_to(place) };
        }
        self.finish_insertion(entity, known);
        Ok(())
    }

    /// The general path, which handles sparse sets, overwriting, change ticks and hooks.
    #[inline(never)]
    fn insert_slow<B: Bundle>(&mut self, entity: Entity, known: KnownBundle, bundle: B) -> Result<()> {
        self.write_bundle(entity, known, bundle)?;
        self.finish_insertion(entity, known);
        Ok(())
    }

    /// Stores the components without running their add hooks. `known` must be the id of `B`.
    #[inline(always)]
    fn write_bundle<B: Bundle>(&mut self, entity: Entity, known: KnownBundle, bundle: B) -> Result<()> {
        self.make_places(entity, known)?;
        let mut places = self.places.iter();
        // SAFETY: the id is that of `B` in this world, so there is a place for each of its types, in order.
        unsafe { bundle.write(B::pointers(&mut || *places.next().unwrap_unchecked()), 0) };
        Ok(())
    }

    /// Makes an uninitialised slot for each type of the bundle. On success the caller must at once write to every
    /// pointer in `self.places`.
    fn make_places(&mut self, entity: Entity, known: KnownBundle) -> Result<()> {
        self.check_insertion(entity, self.own_id(known)?, self.locate(entity)?)?;
        let mut position = 0;
        while let Some(&ty) = self.storage.bundle_types(self.own_id(known)?).get(position) {
            self.note_reshape(entity, ty);
            if self.storage.may_be_hooked(ty) && self.storage.instance(self.locate(entity)?, ty).is_some() {
                self.run_overwrite_hooks(entity, ty);
            }
            position += 1;
        }
        // All is checked again, so that soundness does not rest on what the hooks did.
        let (id, at) = (self.own_id(known)?, self.locate(entity)?);
        self.check_insertion(entity, id, at)?;
        // SAFETY: just checked; filling the places is passed on to the caller.
        unsafe { self.storage.make_places(id, at, &mut self.places) };
        Ok(())
    }

    #[inline(always)]
    pub(super) fn own_id(&self, known: KnownBundle) -> Result<BundleId> {
        if known.world == self.id { Ok(known.id) } else { Err(replaced()) }
    }

    fn finish_insertion(&mut self, entity: Entity, known: KnownBundle) {
        let panic = self.storage.take_panic();
        if self.run_insertion_hooks(entity, known) {
            self.flush_if_idle();
        }
        if let Some(payload) = panic {
            std::panic::resume_unwind(payload);
        }
    }

    /// Runs the bundle's add hooks, and returns whether there were any. Their commands stay queued.
    #[inline(always)]
    fn run_insertion_hooks(&mut self, entity: Entity, known: KnownBundle) -> bool {
        let (mut position, mut hooked) = (0, false);
        while known.world == self.id
            && let Some(&ty) = self.storage.bundle_types(known.id).get(position)
        {
            self.hooks.record(entity, ty);
            self.note_addition(entity, ty);
            if self.storage.is_hooked(ty) {
                hooked = true;
                self.run_add_hooks(entity, ty);
            }
            position += 1;
        }
        hooked
    }

    #[inline(always)]
    fn check_insertion(&mut self, entity: Entity, id: BundleId, at: At) -> Result<bool> {
        self.storage.check_insertion(id, at).map_err(|error| refused(entity, error))
    }

    #[inline(always)]
    fn bundle_id<B: Bundle>(&mut self) -> Result<KnownBundle> {
        self.known_bundle(TypeId::of::<B>(), &B::types)
    }

    /// A lone component is a bundle, so this is the id that `bundle_id` gives for the same type.
    fn single_id(&mut self, ty: &'static ComponentType) -> Result<KnownBundle> {
        self.known_bundle(ty.type_id(), &|types| types.push(ty))
    }

    #[inline(always)]
    fn known_bundle(&mut self, key: TypeId, list: &dyn Fn(&mut Vec<&'static ComponentType>)) -> Result<KnownBundle> {
        let id = match self.storage.bundle(key) {
            Some(id) => id,
            None => self.add_bundle(key, list)?,
        };
        Ok(KnownBundle { world: self.id, id })
    }

    #[cold]
    fn add_bundle(&mut self, key: TypeId, list: &dyn Fn(&mut Vec<&'static ComponentType>)) -> Result<BundleId> {
        let mut types = Vec::new();
        list(&mut types);
        types.iter().for_each(|ty| self.set_up_pools(ty));
        self.storage.add_bundle(Some(key), types)
    }
}

#[cold]
pub(super) fn replaced() -> Error {
    Error::new(ErrorKind::Invalid, "a command has swapped the world for another in the middle of this operation")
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
