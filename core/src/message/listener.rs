//! What `#[listener]` declares, and which of it applies to a type.

use std::any::TypeId;

use super::call::{Call, Job};
use super::kind::MessageKind;
use crate::ecs::generated::{Setup, SetupWorld};
use crate::ecs::{Predicted, Side, When, World};
use crate::registry::generated::Probe;
use crate::registry::{ComponentType, PoolType, Pooled};

/// One `#[listener]` impl.
pub struct Handlers {
    /// The pool of the listening type, or `None` for a resource.
    pub pool: Option<fn() -> &'static PoolType>,
    /// Listeners with a lower order run first.
    pub order: i32,
    /// The impl's handlers, in the order written.
    pub handlers: &'static [Handler],
}

/// One `#[on]` or `#[start]` method.
pub struct Handler {
    /// The method's name, such as `Health::damage`.
    pub name: &'static str,
    /// When it runs.
    pub hears: Hears,
    /// Whether it waits for `subscribe`.
    pub is_manual: bool,
    /// Whether a replay must not run it again.
    pub is_effect: bool,
    /// The side that it runs on. `None` means game logic, which a client runs only for what it predicts.
    pub side: Option<Side>,
    /// Whether it takes a context, and so may change the world's structure.
    pub has_context: bool,
    /// Does the job that it is given.
    pub run: fn(&mut Call<'_, '_>),
}

/// What makes a handler run.
#[derive(Clone, Copy)]
pub enum Hears {
    /// Its component is added.
    Start,
    /// Any message.
    Any,
    /// A message of this type; if variants are listed, one of those.
    Message(TypeId, &'static [&'static str]),
}

/// A generic component with the `listener` option.
#[diagnostic::on_unimplemented(
    message = "`{Self}` says `listener`, but not every instantiation of it has a `#[listener]` impl",
    note = "write one that has the type's own generics and bounds, or remove the option"
)]
pub trait GenericListener {
    /// The type's `#[listener]` impl.
    const HANDLERS: Handlers;
    /// Installs its `#[start]` methods.
    const SETUP: Setup = Setup(|world| setup_listener(world, const { &Self::HANDLERS }));
}

impl<P: Pooled + ?Sized> Probe<P> {
    /// The pool of `P`.
    pub const POOL: Option<fn() -> &'static PoolType> = Some(PoolType::of::<P>);
}

/// The answer of [`Probe::POOL`] for a resource.
pub trait NoPool {
    /// A resource has no pool.
    const POOL: Option<fn() -> &'static PoolType> = None;
}

impl<T: ?Sized> NoPool for Probe<T> {}

/// Makes the `#[start]` methods run when an instance is added.
pub fn setup_listener(world: &mut SetupWorld<'_>, listener: &'static Handlers) {
    let Some(pool) = listener.pool else { return };
    for handler in listener.handlers.iter().filter(|handler| matches!(handler.hears, Hears::Start)) {
        world.0.add_raw_hook(When::Add, pool(), move |world: &mut World, entity, ty| {
            // A component from a save has already started, so only client-side methods run for it again.
            let is_due = !world.is_loading() || handler.side == Some(Side::Client);
            if is_due && handler.runs_on(world.side(), world.has::<Predicted>(entity)) {
                Call::make(world, handler, Some(ty), None, Job::One { entity, position: 0 });
            }
        });
    }
}

impl Handler {
    pub(super) fn runs_on(&self, side: Side, is_predicted: bool) -> bool {
        self.side.map_or(side != Side::Client || is_predicted, |own| own.runs_on(side))
    }

    fn names(&self, kind: &MessageKind, variant: usize) -> bool {
        let Hears::Message(type_id, variants) = self.hears else { return false };
        type_id == kind.type_id
            && (variants.is_empty() || kind.variant_name(variant).is_some_and(|it| variants.contains(&it)))
    }

    fn is_any(&self) -> bool {
        matches!(self.hears, Hears::Any)
    }

    pub(super) fn hears(&self, kind: &MessageKind, variant: usize) -> bool {
        self.is_any() || self.names(kind, variant)
    }
}

/// A handler, with the impl that it is in.
pub(super) type DeclaredHandler = (&'static Handlers, &'static Handler);

pub(super) fn declared(listeners: impl Iterator<Item = &'static Handlers>) -> impl Iterator<Item = DeclaredHandler> {
    listeners.flat_map(|listener| listener.handlers.iter().map(move |handler| (listener, handler)))
}

/// The handlers that an instance of `ty` has for one variant: those of the nearest type in its chain that names
/// it, those of the nearest that takes `any`, and those of its traits.
pub(super) fn handlers_of(ty: &'static ComponentType, kind: &MessageKind, variant: usize) -> Vec<DeclaredHandler> {
    let chain = || std::iter::successors(Some(ty), |ty| ty.base()).map(ComponentType::pool);
    let nearest = |wanted: &dyn Fn(&Handler) -> bool| {
        let own =
            chain().map(|pool| declared(pool.attached()).filter(|(_, handler)| wanted(handler)).collect::<Vec<_>>());
        own.into_iter().find(|handlers| !handlers.is_empty()).unwrap_or_default()
    };
    let traits = ty.pools().filter(|pool| chain().all(|own| own != *pool));
    let of_traits =
        declared(traits.flat_map(|pool| pool.attached())).filter(|(_, handler)| handler.hears(kind, variant));
    let mut handlers = [nearest(&|handler| handler.names(kind, variant)), nearest(&Handler::is_any)].concat();
    handlers.extend(of_traits);
    handlers
}

pub(super) fn is_listener(ty: &ComponentType) -> bool {
    ty.pools().any(|pool| pool.attached::<Handlers>().next().is_some())
}
