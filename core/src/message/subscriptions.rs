//! Exceptions to what a listener's impl declares: subscribing, unsubscribing and disabling at run time.

use std::any::{TypeId, type_name};
use std::fmt;

use graftwork_macros::Component;

use super::kind::MessageKind;
use super::listener::{DeclaredHandler, Handlers, declared, handlers_of, is_listener};
use super::mail::Mail;
use super::{Message, MessageType};
use crate::ecs::{Context, Entity, When, World, missing_resource};
use crate::registry::{ComponentType, PoolType, Pooled, attached};
use crate::{Error, ErrorKind, Result};

/// One instance or resource that listens.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subscriber {
    Component(Entity, TypeId),
    Resource(TypeId),
}

impl Subscriber {
    pub fn component(entity: Entity, ty: &ComponentType) -> Self {
        Self::Component(entity, ty.type_id())
    }
}

/// One difference between what a listener hears and what its impl declares.
#[derive(Clone, Copy)]
pub(super) struct Exception {
    listener: TypeId,
    listener_name: &'static str,
    /// `None` for a resource.
    component: Option<&'static ComponentType>,
    /// `None` for the listener as a whole.
    kind: Option<&'static MessageKind>,
    hears: bool,
}

impl Exception {
    fn of(ty: &'static ComponentType, kind: Option<&'static MessageKind>, hears: bool) -> Self {
        Self { listener: ty.type_id(), listener_name: ty.name().short(), component: Some(ty), kind, hears }
    }
}

/// The `TypeId` is left out, so that the world's hash is the same in every build.
impl fmt::Debug for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.listener_name, self.kind, self.hears).fmt(f)
    }
}

/// An entity's exceptions. As a component, it gives the few entities that have any their own tables, and slows no
/// others.
#[derive(Component, Clone, Debug, Default)]
#[component(on_add = Self::added)]
pub(crate) struct Subscriptions(Vec<Exception>);

/// A listener, one of its messages or `None` for all, and whether it hears that.
type ListedException = (&'static ComponentType, Option<&'static MessageType>, bool);

impl FromIterator<ListedException> for Subscriptions {
    fn from_iter<I: IntoIterator<Item = ListedException>>(listed: I) -> Self {
        Self(
            listed
                .into_iter()
                .map(|(ty, message, hears)| Exception::of(ty, message.map(MessageType::kind), hears))
                .collect(),
        )
    }
}

impl Subscriptions {
    pub(super) fn of(world: &World, entity: Entity) -> Option<&Self> {
        world.has::<Self>(entity).then(|| world.get(entity).ok()).flatten()
    }

    pub(crate) fn listed(&self) -> impl Iterator<Item = ListedException> {
        self.0.iter().filter_map(|it| Some((it.component?, it.kind.and_then(|kind| kind.types.first()), it.hears)))
    }

    /// Installs the removal hooks for exceptions that come from a scene or a clone, and so bypass `set_hearing`.
    fn added(&mut self, context: &mut Context<'_>) {
        for ty in self.0.iter().filter_map(|exception| exception.component) {
            context.commands().run(move |world| {
                world.forget_exceptions_on_removal(ty);
                Ok(())
            });
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Exception> {
        self.0.iter()
    }

    fn find(&self, listener: TypeId, kind: Option<&MessageKind>) -> Option<bool> {
        self.0.iter().find(|it| it.listener == listener && it.kind == kind).map(|it| it.hears)
    }

    pub(super) fn hears(&self, listener: TypeId, kind: &MessageKind, default: bool) -> bool {
        self.find(listener, None).unwrap_or(true) && self.find(listener, Some(kind)).unwrap_or(default)
    }

    /// Stores `wanted`, or only drops the old exception if `wanted` is the default. Returns whether the listener now
    /// hears more.
    fn set(&mut self, wanted: Exception, is_default: bool) -> bool {
        let before = self.find(wanted.listener, wanted.kind);
        self.0.retain(|it| it.listener != wanted.listener || it.kind != wanted.kind);
        self.0.extend((!is_default).then_some(wanted));
        wanted.hears && !before.unwrap_or(is_default)
    }
}

/// The subscription state that is not stored on entities.
#[derive(Default)]
pub(super) struct SubscriptionState {
    pub of_resources: Subscriptions,
    /// Subscriptions that began during this delivery, and that the dispatcher has yet to collect.
    pub begun: Vec<(Subscriber, Option<&'static MessageKind>)>,
    /// The component types that have a hook to drop their exceptions when they are removed.
    hooked: Vec<&'static ComponentType>,
}

/// Whether `wanted` matches what these handlers declare. It is an error if there are no handlers.
fn is_default(wanted: &Exception, handlers: &[DeclaredHandler]) -> Result<bool> {
    if handlers.is_empty() {
        let what = wanted.kind.map_or_else(|| "any message".to_owned(), |kind| format!("`{kind:?}`"));
        return Err(Error::new(ErrorKind::Missing, format!("`{}` has no handler for {what}", wanted.listener_name)));
    }
    Ok(handlers.iter().all(|(_, handler)| handler.is_manual != wanted.hears))
}

impl World {
    /// Makes the entity's `L` hear `M`: again, or for the first time if its handler is `#[on(manual)]`.
    /// During a delivery it counts from the next. Twice is the same as once.
    pub fn subscribe<L: Pooled + ?Sized, M: Message>(&mut self, entity: Entity) -> Result<()> {
        self.set_hearing(entity, PoolType::of::<L>(), Some(MessageKind::of::<M>()), true)
    }

    /// Stops the entity's `L` from hearing `M`, at once, through whichever of its pools it has the handler.
    pub fn unsubscribe<L: Pooled + ?Sized, M: Message>(&mut self, entity: Entity) -> Result<()> {
        self.set_hearing(entity, PoolType::of::<L>(), Some(MessageKind::of::<M>()), false)
    }

    /// Stops the entity's `L` from hearing anything, at once. It keeps its subscriptions.
    pub fn disable_listener<L: Pooled + ?Sized>(&mut self, entity: Entity) -> Result<()> {
        self.set_hearing(entity, PoolType::of::<L>(), None, false)
    }

    /// Undoes [`disable_listener`](Self::disable_listener). During a delivery it counts from the next.
    pub fn enable_listener<L: Pooled + ?Sized>(&mut self, entity: Entity) -> Result<()> {
        self.set_hearing(entity, PoolType::of::<L>(), None, true)
    }

    /// [`subscribe`](Self::subscribe), for a resource.
    pub fn subscribe_resource<R: 'static, M: Message>(&mut self) -> Result<()> {
        self.set_resource_hearing(TypeId::of::<R>(), type_name::<R>(), MessageKind::of::<M>(), true)
    }

    /// [`unsubscribe`](Self::unsubscribe), for a resource.
    pub fn unsubscribe_resource<R: 'static, M: Message>(&mut self) -> Result<()> {
        self.set_resource_hearing(TypeId::of::<R>(), type_name::<R>(), MessageKind::of::<M>(), false)
    }

    /// Each resource that hears more or less than its impl says: its full name, a message, and whether it hears that.
    pub(crate) fn resources_hearings(&self) -> impl Iterator<Item = (&'static str, &'static MessageType, bool)> {
        let exceptions = self.subsystem::<Mail>().subscriptions.of_resources.iter();
        exceptions.filter_map(|it| Some((it.listener_name, it.kind?.types.first()?, it.hears)))
    }

    /// Restores a resource's subscription from a save. It does nothing if the world lacks the resource.
    pub(crate) fn restore_hearing(&mut self, resource: &str, message: &MessageType, hears: bool) -> Result<()> {
        let found = self.resource_called(resource).filter(|(listener, _)| self.has_resource_of(*listener));
        found.map_or(Ok(()), |(listener, name)| self.set_resource_hearing(listener, name, message.kind(), hears))
    }

    fn set_resource_hearing(
        &mut self,
        listener: TypeId,
        name: &'static str,
        kind: &'static MessageKind,
        hears: bool,
    ) -> Result<()> {
        if !self.has_resource_of(listener) {
            return Err(missing_resource(name));
        }
        self.on_resource_leave(|world, gone| {
            world.subsystem_mut::<Mail>().subscriptions.of_resources.0.retain(|exception| exception.listener != gone);
        });
        let wanted = Exception { listener, listener_name: name, component: None, kind: Some(kind), hears };
        let hears_kind =
            |(_, handler): &DeclaredHandler| (0..kind.types.len()).any(|variant| handler.hears(kind, variant));
        let handlers: Vec<_> = declared(attached::<Handlers>(listener)).filter(hears_kind).collect();
        let (is_default, mail) = (is_default(&wanted, &handlers)?, self.subsystem_mut::<Mail>());
        if mail.subscriptions.of_resources.set(wanted, is_default) && mail.is_delivering {
            mail.subscriptions.begun.push((Subscriber::Resource(listener), Some(kind)));
        }
        Ok(())
    }

    /// Installs the hook that drops a removed component's exceptions. Only types that have had an exception pay for it.
    fn forget_exceptions_on_removal(&mut self, ty: &'static ComponentType) {
        let hooked = &mut self.subsystem_mut::<Mail>().subscriptions.hooked;
        if !hooked.contains(&ty) {
            hooked.push(ty);
            self.add_raw_hook(When::Remove, ty.pool(), forget_exceptions);
        }
    }

    /// The exceptions that the request amounts to, each with its component type and whether it is the default.
    fn plan_hearing(
        &self,
        entity: Entity,
        pool: &PoolType,
        kind: Option<&'static MessageKind>,
        hears: bool,
    ) -> Result<Vec<(&'static ComponentType, Exception, bool)>> {
        let plan = |ty: &'static ComponentType| {
            let wanted = Exception::of(ty, kind, hears);
            let Some(kind) = kind else {
                return if is_listener(ty) { Ok(hears) } else { is_default(&wanted, &[]) }.map(|it| (ty, wanted, it));
            };
            let handlers: Vec<_> = (0..kind.types.len()).flat_map(|variant| handlers_of(ty, kind, variant)).collect();
            is_default(&wanted, &handlers).map(|is_default| (ty, wanted, is_default))
        };
        let planned = self.types_in(entity, pool).map(plan).collect::<Result<Vec<_>>>()?;
        if planned.is_empty() { Err(self.missing(entity, pool)) } else { Ok(planned) }
    }

    fn set_hearing(
        &mut self,
        entity: Entity,
        pool: &PoolType,
        kind: Option<&'static MessageKind>,
        hears: bool,
    ) -> Result<()> {
        let planned = self.plan_hearing(entity, pool, kind, hears)?;
        let mut subscriptions = Subscriptions::of(self, entity).cloned().unwrap_or_default();
        for (ty, wanted, is_default) in planned {
            self.forget_exceptions_on_removal(ty);
            let mail = self.subsystem_mut::<Mail>();
            if subscriptions.set(wanted, is_default) && mail.is_delivering {
                mail.subscriptions.begun.push((Subscriber::component(entity, ty), kind));
            }
        }
        match (subscriptions.0.is_empty(), self.has::<Subscriptions>(entity)) {
            (false, _) => self.insert(entity, subscriptions),
            (true, true) => self.remove::<Subscriptions>(entity),
            (true, false) => Ok(()),
        }
    }
}

fn forget_exceptions(world: &mut World, entity: Entity, ty: &'static ComponentType) {
    if world.has::<Subscriptions>(entity)
        && let Ok(subscriptions) = world.get_mut::<Subscriptions>(entity)
    {
        subscriptions.0.retain(|exception| exception.listener != ty.type_id());
    }
}

impl Context<'_> {
    /// [`World::subscribe`].
    pub fn subscribe<L: Pooled + ?Sized, M: Message>(&self, entity: Entity) -> Result<()> {
        self.set_hearing(entity, PoolType::of::<L>(), Some(MessageKind::of::<M>()), true)
    }

    /// [`World::unsubscribe`]: it acts before the next handler runs.
    pub fn unsubscribe<L: Pooled + ?Sized, M: Message>(&self, entity: Entity) -> Result<()> {
        self.set_hearing(entity, PoolType::of::<L>(), Some(MessageKind::of::<M>()), false)
    }

    /// [`World::disable_listener`].
    pub fn disable_listener<L: Pooled + ?Sized>(&self, entity: Entity) -> Result<()> {
        self.set_hearing(entity, PoolType::of::<L>(), None, false)
    }

    /// [`World::enable_listener`].
    pub fn enable_listener<L: Pooled + ?Sized>(&self, entity: Entity) -> Result<()> {
        self.set_hearing(entity, PoolType::of::<L>(), None, true)
    }

    fn set_hearing(
        &self,
        entity: Entity,
        pool: &'static PoolType,
        kind: Option<&'static MessageKind>,
        hears: bool,
    ) -> Result<()> {
        // Planning looks at which types there are, and at no value.
        self.commands().world().plan_hearing(entity, pool, kind, hears)?;
        self.commands().run(move |world| world.set_hearing(entity, pool, kind, hears));
        Ok(())
    }
}
