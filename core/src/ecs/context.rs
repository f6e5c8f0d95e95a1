//! The rest of the world, as seen by code that already holds a part of it.
#![allow(unsafe_code)]

use std::any::{TypeId, type_name};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Commands, Entity, Predicted, Query, QueryData, Random, ReadOnly, ShapeFilter, Side, Target, Term, World};
use crate::registry::{ComponentType, Implementation, PoolType, Pooled, Unique, attached};
use crate::{Error, ErrorKind, Result};

/// Given to handlers, behaviours and hooks. It reaches other components and resources, and queues commands.
///
/// Asking it for something that the caller already holds, as `self` or as a parameter, is an error.
pub struct Context<'w> {
    world: &'w World,
    entity: Entity,
    sender: Option<Entity>,
    /// The borrows that the caller holds: components of `entity`, and resources.
    held: &'w [Term],
    /// The context of the caller that sent this notification, whose borrows are still held.
    outer: Option<&'w Context<'w>>,
}

opaque_debug!([] Context<'_>);

impl<'w> Context<'w> {
    /// # Safety
    ///
    /// For `'w` nothing in the world is borrowed but `held`, and only the context is used to borrow more.
    #[inline(always)]
    pub(super) unsafe fn new(world: &'w World, entity: Entity, sender: Option<Entity>, held: &'w [Term]) -> Self {
        Self { world, entity, sender, held, outer: None }
    }

    /// The entity whose component or behaviour is running. For a resource, [`Entity::PLACEHOLDER`].
    #[inline]
    pub fn entity(&self) -> Entity {
        self.entity
    }

    #[inline]
    pub(crate) fn own_entity(&self) -> Option<Entity> {
        Some(self.entity).filter(|entity| *entity != Entity::PLACEHOLDER)
    }

    /// Who sent the message or the notification, if an entity did.
    #[inline]
    pub fn sender(&self) -> Option<Entity> {
        self.sender
    }

    /// The length of a tick in seconds.
    #[inline]
    pub fn dt(&self) -> f32 {
        self.world.dt()
    }

    /// Whether this is a server, a client, or a world that stands alone.
    pub fn side(&self) -> Side {
        self.world.side()
    }

    /// The world's seeded random numbers.
    #[inline]
    pub fn random(&self) -> &'w Random {
        self.world.act_for(self.entity);
        self.world.random()
    }

    /// Queues changes, which apply as soon as the caller returns.
    #[inline]
    pub fn commands(&self) -> Commands<'w> {
        self.world.act_for(self.entity);
        self.world.commands()
    }

    /// [`World::report`].
    pub fn report(&self, error: Error) {
        self.world.report(error);
    }

    /// [`World::contains`].
    pub fn contains(&self, entity: Entity) -> bool {
        self.world.contains(entity)
    }

    /// [`World::has`].
    #[inline]
    pub fn has<P: Pooled + ?Sized>(&self, entity: Entity) -> bool {
        self.world.has::<P>(entity)
    }

    /// [`World::concrete_type`].
    pub fn concrete_type<P: Unique + ?Sized>(&self, entity: Entity) -> Result<&'static ComponentType> {
        self.world.concrete_type::<P>(entity)
    }

    /// [`World::get`].
    #[inline]
    pub fn get<P: Unique + ?Sized>(&self, entity: Entity) -> Result<&P> {
        self.check_pool(entity, PoolType::of::<P>(), false)?;
        self.world.get(entity)
    }

    /// [`World::get_mut`].
    #[inline]
    pub fn get_mut<P: Unique + ?Sized>(&mut self, entity: Entity) -> Result<&mut P> {
        self.check_pool(entity, PoolType::of::<P>(), true)?;
        let (view, row) = self.world.find::<P>(entity)?;
        // SAFETY: no caller holds it, and the context is borrowed exclusively.
        unsafe {
            self.world.note_borrow(entity, PoolType::of::<P>);
            Ok(&mut *view.change::<P>(row, self.world.storage.now()))
        }
    }

    /// [`World::resource`].
    pub fn resource<R: 'static>(&self) -> Result<&R> {
        self.check_resource::<R>(false)?;
        self.world.resource()
    }

    /// [`World::resource_mut`].
    pub fn resource_mut<R: 'static>(&mut self) -> Result<&mut R> {
        self.check_resource::<R>(true)?;
        // SAFETY: no caller holds it, and the context is borrowed exclusively.
        unsafe {
            self.world.note_resource_borrow(TypeId::of::<R>());
            self.world.find_resource().map(|mut resource| resource.as_mut())
        }
    }

    /// [`World::view`]. An error if the view would include something that the caller holds mutably.
    pub fn view<Q: QueryData + ReadOnly + 'static>(&self) -> Result<Query<'_, Q>> {
        self.view_filtered()
    }

    /// [`World::view_filtered`]. An error if the view would include something that the caller holds mutably.
    pub fn view_filtered<Q, F>(&self) -> Result<Query<'_, Q, F>>
    where
        Q: QueryData + ReadOnly + 'static,
        F: ShapeFilter + 'static,
    {
        let view = self.world.view_filtered::<Q, F>();
        for caller in self.callers().filter(|caller| view.contains(caller.entity)) {
            view.access().pools().try_for_each(|pool| self.check_pool(caller.entity, pool, false))?;
        }
        Ok(view)
    }

    /// Calls `visit` on every component and resource that implements `P`, each with a context of its own.
    /// Returns how many were skipped because a caller holds them.
    pub(crate) fn each_implementor<P: Pooled + ?Sized>(
        &mut self,
        mut visit: impl FnMut(&mut P, &mut Context<'_>),
    ) -> usize {
        let (storage, pool, mut skipped) = (&self.world.storage, PoolType::of::<P>(), 0);
        let sender = self.own_entity();
        let mut lend = |entity, target, value: *mut P| {
            let held = &[Term { target, writes: true }];
            // SAFETY: the callers below checked that nobody holds the value; the new context knows that it is held.
            visit(unsafe { &mut *value }, &mut Context { world: self.world, entity, sender, held, outer: Some(self) });
        };
        // A subscriber that no rollback rewinds must not hear the replay.
        let is_news = |subscriber: (TypeId, Entity)| {
            let mut key = DefaultHasher::new();
            (pool.type_id(), subscriber, sender).hash(&mut key);
            self.world.is_first_time(key.finish())
        };
        for (index, instance) in storage.finder(pool.index()).all_instances() {
            let entity = storage.entities.entity(index);
            if self.holder_of(entity, instance.ty(), true).is_some() {
                skipped += 1;
                continue;
            }
            let mut call = || {
                // SAFETY: a view of the pool of `P`, and a row of it, which nobody holds.
                lend(entity, Target::Pool(instance.ty().pool()), unsafe {
                    self.world.note_borrow_of(entity, instance.ty());
                    instance.view.change(instance.row, storage.now())
                });
            };
            if !self.world.is_predicting() || self.world.has::<Predicted>(entity) {
                call();
            } else if is_news((instance.ty().type_id(), entity)) {
                self.world.run_once(call);
            }
        }
        for (type_id, name, address) in self.world.resource_addresses() {
            let is_for_this = |it: &&Implementation| it.implementor == type_id && it.pool.type_id == pool.type_id();
            let Some(implementation) = attached::<Implementation>(type_id).find(is_for_this) else { continue };
            if self.holder_of_resource(type_id, true).is_some() {
                skipped += 1;
                continue;
            }
            // SAFETY: the cast is from this resource's type to `P`.
            let (target, value) = (Target::Resource(type_id, name), unsafe { (implementation.cast)(address).get() });
            if self.world.is_replayed_resource(type_id) {
                // SAFETY: nobody holds it.
                unsafe { self.world.note_resource_borrow(type_id) };
                lend(Entity::PLACEHOLDER, target, value);
            } else if is_news((type_id, Entity::PLACEHOLDER)) {
                self.world.run_once(|| lend(Entity::PLACEHOLDER, target, value));
            }
        }
        skipped
    }

    fn callers(&self) -> impl Iterator<Item = &Context<'w>> {
        std::iter::successors(Some(self), |context| context.outer)
    }

    /// The borrow, held by any caller, that conflicts with borrowing the entity's `ty`.
    #[inline]
    fn holder_of(&self, entity: Entity, ty: &ComponentType, writes: bool) -> Option<&Term> {
        let mut held = self.callers().filter(|caller| caller.entity == entity).flat_map(|caller| caller.held);
        held.find(|term| (writes || term.writes) && term.target.covers(ty))
    }

    fn holder_of_resource(&self, type_id: TypeId, writes: bool) -> Option<&Term> {
        let mut held = self.callers().flat_map(|caller| caller.held);
        held.find(|term| (writes || term.writes) && term.target.is_resource(type_id))
    }

    #[inline]
    fn check_pool(&self, entity: Entity, pool: &PoolType, writes: bool) -> Result<()> {
        if self.callers().all(|caller| caller.entity != entity) {
            return Ok(());
        }
        match self.world.types_in(entity, pool).find_map(|ty| self.holder_of(entity, ty, writes)) {
            Some(term) => Err(already_held(format_args!("the `{pool}` of entity {entity}"), term)),
            None => Ok(()),
        }
    }

    fn check_resource<R: 'static>(&self, writes: bool) -> Result<()> {
        match self.holder_of_resource(TypeId::of::<R>(), writes) {
            Some(term) => Err(already_held(format_args!("the resource `{}`", type_name::<R>()), term)),
            None => Ok(()),
        }
    }
}

#[cold]
fn already_held(what: std::fmt::Arguments<'_>, term: &Term) -> Error {
    Error::new(ErrorKind::Aliased, format!("{what} is already borrowed, as {term}; use that borrow"))
}

impl World {
    /// Runs `work` with a context that holds nothing. Its commands are left queued.
    pub(crate) fn with_context<T>(&mut self, entity: Entity, work: impl FnOnce(&mut Context<'_>) -> T) -> T {
        // SAFETY: the world is borrowed exclusively.
        work(&mut unsafe { Context::new(self, entity, None, &[]) })
    }

    /// Runs `work` on the entity's instance of exactly `ty`, seen as a `P`. Its commands are left queued.
    pub(super) fn lend_instance<P: Pooled + ?Sized>(
        &mut self,
        entity: Entity,
        ty: &'static ComponentType,
        work: impl FnOnce(&mut P, &mut Context<'_>),
    ) {
        let Some(at) = self.storage.entities.locate(entity) else { return };
        let Some(instance) = self.storage.finder_of::<P>().instances(at).find(|it| it.ty() == ty) else { return };
        let held = [Term { target: Target::Pool(ty.pool()), writes: true }];
        // SAFETY: a view of the pool of `P`; the world is borrowed exclusively, and the context knows what is held.
        unsafe {
            self.note_borrow_of(entity, ty);
            let value = &mut *instance.view.change::<P>(instance.row, self.storage.now());
            work(value, &mut Context::new(self, entity, None, &held));
        }
    }
}
