//! A behaviour whose type is not known.

use std::any::Any;

use super::declaration::{Behaviour, Caller, Facts, Method, Status};
use super::group::Group;
use super::inherit;
use super::store::Handle;
use crate::Result;
use crate::ecs::generated::Params;
use crate::ecs::{Access, Context, Entity, Fetch, Param, Side, World};
use crate::registry::PoolType;

/// The outcome of a call: `None` if there is no such method. The outer error says why the method could not be called,
/// and the inner one is the method's own.
pub(super) type Called = Option<Result<Result<Status>>>;

pub(crate) trait AnyBehaviour: Any {
    fn name(&self) -> &'static str;

    fn facts(&self) -> Facts<'_>;

    fn group(&mut self) -> Option<&mut dyn Group>;

    fn call(&mut self, method: Method, world: &mut World, actor: Entity) -> Called;

    /// The pools that an actor must be in; an error if a method's parameters could alias.
    fn needs(&self) -> Result<Vec<&'static PoolType>>;

    /// The index of its type among this world's behaviour kinds.
    fn kind(&self, world: &mut World) -> Result<usize>;

    /// A boxed copy, or `None` if the type is not `Clone`.
    #[cfg(feature = "net")]
    fn duplicate(&self) -> Option<Box<dyn AnyBehaviour>>;

    /// Moves it into the pool of its type.
    fn store(self: Box<Self>, world: &mut World, actor: Entity) -> Result<Handle>;
}

impl<B: Behaviour> AnyBehaviour for B {
    #[inline]
    fn name(&self) -> &'static str {
        B::__NAME.short()
    }

    #[inline]
    fn facts(&self) -> Facts<'_> {
        inherit::facts(self)
    }

    #[inline]
    fn group(&mut self) -> Option<&mut dyn Group> {
        inherit::group(self)
    }

    #[inline]
    fn call(&mut self, method: Method, world: &mut World, actor: Entity) -> Called {
        let is_server_only = self.facts().side == Some(Side::Server);
        world.acting(is_server_only, |world| B::__method(method, CallOnce { behaviour: self, world, actor }))
    }

    fn needs(&self) -> Result<Vec<&'static PoolType>> {
        let mut needs = Vec::new();
        for method in Method::ALL {
            let access = B::__method(method, CollectAccess);
            access.check().map_err(|error| error.context(format_args!("`{}::{}`", self.name(), method.name())))?;
            for pool in access.required() {
                if !needs.contains(&pool) {
                    needs.push(pool);
                }
            }
        }
        Ok(needs)
    }

    fn kind(&self, world: &mut World) -> Result<usize> {
        world.kind_of(self)
    }

    #[cfg(feature = "net")]
    fn duplicate(&self) -> Option<Box<dyn AnyBehaviour>> {
        Some(Box::new(B::__REWIND.copy(self)?))
    }

    fn store(self: Box<Self>, world: &mut World, actor: Entity) -> Result<Handle> {
        world.store_behaviour(actor, *self)
    }
}

/// A `Caller` that calls the method once, on one actor.
struct CallOnce<'a, B> {
    behaviour: &'a mut B,
    world: &'a mut World,
    actor: Entity,
}

impl<B> Caller<B> for CallOnce<'_, B> {
    type Output = Called;

    #[inline(always)]
    fn absent(self) -> Called {
        None
    }

    fn method<L: Param + 'static>(
        self,
        _: Params<L>,
        _: bool,
        method: impl Fn(&mut B, L::Item<'_>, &mut Context<'_>) -> Result<Status>,
    ) -> Called {
        let param_fetch = self.world.lend_to::<L>(None);
        Some(
            param_fetch.and_then(|mut param_fetch| {
                param_fetch.call(self.actor, |items, cx| method(self.behaviour, items, cx))
            }),
        )
    }
}

/// A `Caller` that only collects what the method's parameters borrow.
struct CollectAccess;

impl<B> Caller<B> for CollectAccess {
    type Output = Access;

    fn absent(self) -> Access {
        Access::default()
    }

    fn method<L: Param + 'static>(
        self,
        _: Params<L>,
        _: bool,
        _: impl Fn(&mut B, L::Item<'_>, &mut Context<'_>) -> Result<Status>,
    ) -> Access {
        let mut access = Access::default();
        L::Raw::access(&mut access);
        access
    }
}

/// A box that a component can hold.
pub(crate) type SharedBehaviour = Box<dyn AnyBehaviour + Send + Sync>;

/// Stands for `Send + Sync`, with a compile error that says how to fix a type that is not.
#[diagnostic::on_unimplemented(
    message = "the behaviour `{Self}` must be `Send` and `Sync`, so that a component can hold it",
    label = "one of its fields cannot be shared between threads",
    note = "use `Arc` in place of `Rc`, and a plain field or a `Mutex` in place of `Cell` or `RefCell`"
)]
pub trait Shareable: Send + Sync {}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync> Shareable for T {}

/// Boxes behaviours of one type.
pub struct Boxer<B>(pub(super) fn(B) -> SharedBehaviour);

/// The [`Boxer`] of `B`.
pub const fn boxer<B: Behaviour + Shareable>() -> Boxer<B> {
    Boxer(|behaviour| Box::new(behaviour))
}
