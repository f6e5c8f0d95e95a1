//! A behaviour whose type is not known.

use std::any::Any;

use super::declaration::{Behaviour, Caller, Facts, Method, Status};
use super::group::Group;
use super::inherit;
use super::store::Handle;
use crate::Result;
use crate::ecs::generated::Params;
use crate::ecs::{Access, Context, Entity, Fetch, Param, World};
use crate::registry::PoolType;

/// `None` if there is no such method. The outer error says why it could not be called, the inner one is its own.
pub(super) type Called = Option<Result<Result<Status>>>;

pub(crate) trait AnyBehaviour: Any + Send + Sync {
    fn name(&self) -> &'static str;

    fn facts(&self) -> Facts<'_>;

    fn group(&mut self) -> Option<&mut dyn Group>;

    fn call(&mut self, method: Method, world: &mut World, actor: Entity) -> Called;

    /// The pools that an actor must be in; an error if a method's parameters could alias.
    fn needs(&self) -> Result<Vec<&'static PoolType>>;

    /// The number of its type in this world.
    fn kind(&self, world: &mut World) -> Result<usize>;

    /// `None` unless it is `Clone`.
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
        B::__method(method, Once { behaviour: self, world, actor })
    }

    fn needs(&self) -> Result<Vec<&'static PoolType>> {
        let mut needs: Vec<_> = self.facts().animation.iter().map(|animation| animation.player.pool()).collect();
        for method in Method::ALL {
            let access = B::__method(method, Borrows);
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

struct Once<'a, B> {
    behaviour: &'a mut B,
    world: &'a mut World,
    actor: Entity,
}

impl<B> Caller<B> for Once<'_, B> {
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
        let lender = self.world.lend_to::<L>(None);
        Some(lender.and_then(|mut lender| lender.call(self.actor, |items, cx| method(self.behaviour, items, cx))))
    }
}

struct Borrows;

impl<B> Caller<B> for Borrows {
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
