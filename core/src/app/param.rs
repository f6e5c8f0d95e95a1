//! What a system can ask for.
#![allow(unsafe_code)]

use std::any::{Any, type_name};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::Stage;
use crate::ecs::{
    Access, Commands, Filter, PlanId, Query, QueryData, Random, Res, ResMut, ResourceId, Side, Target, World,
    for_tuples, missing_resource,
};
use crate::message::Mailbox;
use crate::registry::Rewind;
use crate::{Error, ErrorKind, Result};

/// A parameter of a system: [`Query`], [`Single`], [`Res`], [`ResMut`], an `Option` of one of those three,
/// [`Local`], [`Commands`], [`Mailbox`], `&Random`, or a tuple of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter of a system",
    label = "not a system parameter",
    note = "a system takes `Query<…>`, `Single<…>`, `Res<R>`, `ResMut<R>`, `Local<T>`, `Commands`, `Mailbox` and `&Random`, or `&mut World` alone"
)]
pub trait SystemParam: sealed::Sealed {
    /// This type, borrowing for `'w`.
    type Item<'w>;
    #[doc(hidden)]
    type State: 'static;

    /// Declares every borrow that an item makes.
    #[doc(hidden)]
    fn prepare(preparation: &mut Preparation<'_>) -> Self::State;

    /// False if the system is to wait.
    #[doc(hidden)]
    #[inline]
    fn is_ready(_: &Self::State, _: &mut World) -> Result<bool> {
        Ok(true)
    }

    /// # Safety
    ///
    /// It was just found ready, and for `'w` nobody else holds what it declared in a way that conflicts.
    #[doc(hidden)]
    unsafe fn item<'w>(state: &Self::State, world: &'w World, now: u64) -> Self::Item<'w>;
}

mod sealed {
    pub trait Sealed {}
}

/// Like [`SystemParam`], but where it does not hold the compiler learns nothing further to complain about.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter of a system",
    label = "not a system parameter",
    note = "a system takes `Query<…>`, `Single<…>`, `Res<R>`, `ResMut<R>`, `Local<T>`, `Commands`, `Mailbox` and `&Random`, or `&mut World` alone"
)]
pub trait IsSystemParam {
    type Checked;
}

impl<P: SystemParam> IsSystemParam for P {
    type Checked = P;
}

/// `P`, if it can be a parameter of a system.
pub const fn system_param<P: IsSystemParam>() -> PhantomData<P::Checked> {
    PhantomData
}

/// What a parameter is prepared with.
pub struct Preparation<'a> {
    pub(super) world: &'a mut World,
    pub(super) stage: Stage,
    pub(super) locals: &'a [Box<dyn Any>],
    pub(super) accesses: Vec<Access>,
}

impl Preparation<'_> {
    fn resource<R: 'static>(&mut self, writes: bool) -> ResourceId<R> {
        let mut access = Access::default();
        access.borrow(Target::resource::<R>(), writes);
        self.accesses.push(access);
        self.world.resource_id()
    }

    fn query(&mut self, describe: fn(&mut Access)) -> PlanId {
        let mut access = Access::default();
        describe(&mut access);
        let predicted_only = self.stage.is_replayed() && self.world.side() == Side::Client && access.writes();
        let plan = self.world.add_plan(access.clone(), predicted_only);
        self.world.watch_for(plan);
        self.accesses.push(access);
        plan
    }
}

impl<Q: QueryData, F: Filter> sealed::Sealed for Query<'_, Q, F> {}

impl<Q: QueryData, F: Filter> SystemParam for Query<'_, Q, F> {
    type Item<'w> = Query<'w, Q, F>;
    type State = PlanId;

    fn prepare(preparation: &mut Preparation<'_>) -> PlanId {
        preparation.query(Access::add_query::<Q, F>)
    }

    #[inline]
    fn is_ready(plan: &PlanId, world: &mut World) -> Result<bool> {
        world.plan(*plan).map(|_| true)
    }

    #[inline]
    unsafe fn item<'w>(plan: &PlanId, world: &'w World, now: u64) -> Self::Item<'w> {
        let plan = world.plan(*plan).expect("found ready");
        // SAFETY: the plan of `Q` and `F`; the rest is the caller's promise.
        unsafe { Query::new(world, plan, plan.last_run.replace(now), now) }
    }
}

/// The one entity that matches. While none or several do, the system does not run.
pub struct Single<'w, Q: QueryData, F: Filter = ()>(Q::Item<'w>, PhantomData<fn(F)>);

opaque_debug!([Q: QueryData, F: Filter] Single<'_, Q, F>);

impl<'w, Q: QueryData, F: Filter> Single<'w, Q, F> {
    /// The item itself, to take a tuple apart.
    pub fn into_inner(self) -> Q::Item<'w> {
        self.0
    }
}

impl<'w, Q: QueryData, F: Filter> Deref for Single<'w, Q, F> {
    type Target = Q::Item<'w>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<Q: QueryData, F: Filter> DerefMut for Single<'_, Q, F> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<Q: QueryData, F: Filter> sealed::Sealed for Single<'_, Q, F> {}

impl<Q: QueryData, F: Filter> SystemParam for Single<'_, Q, F> {
    type Item<'w> = Single<'w, Q, F>;
    type State = PlanId;

    fn prepare(preparation: &mut Preparation<'_>) -> PlanId {
        Query::<Q, F>::prepare(preparation)
    }

    fn is_ready(plan: &PlanId, world: &mut World) -> Result<bool> {
        let plan = world.plan(*plan)?;
        // SAFETY: the plan of `Q` and `F`, and the world is borrowed exclusively.
        Ok(unsafe { Query::<Q, F>::new(world, plan, plan.last_run.get(), 0) }.has_one_match())
    }

    unsafe fn item<'w>(plan: &PlanId, world: &'w World, now: u64) -> Self::Item<'w> {
        // SAFETY: the caller's promise.
        let query = unsafe { Query::<Q, F>::item(plan, world, now) };
        Single(query.into_iter().next().expect("found ready"), PhantomData)
    }
}

impl<Q: QueryData, F: Filter> sealed::Sealed for Option<Single<'_, Q, F>> {}

impl<Q: QueryData, F: Filter> SystemParam for Option<Single<'_, Q, F>> {
    type Item<'w> = Option<Single<'w, Q, F>>;
    type State = PlanId;

    fn prepare(preparation: &mut Preparation<'_>) -> PlanId {
        Query::<Q, F>::prepare(preparation)
    }

    fn is_ready(plan: &PlanId, world: &mut World) -> Result<bool> {
        Query::<Q, F>::is_ready(plan, world)
    }

    unsafe fn item<'w>(plan: &PlanId, world: &'w World, now: u64) -> Self::Item<'w> {
        // SAFETY: the caller's promise.
        let query = unsafe { Query::<Q, F>::item(plan, world, now) };
        let only = if query.has_one_match() { query.into_iter().next() } else { None };
        only.map(|item| Single(item, PhantomData))
    }
}

macro_rules! resource_param {
    ($Res:ident, $writes:literal, $($mutable:tt)?) => {
        impl<R> sealed::Sealed for Option<$Res<'_, R>> {}

        impl<R: 'static> SystemParam for Option<$Res<'_, R>> {
            type Item<'w> = Option<$Res<'w, R>>;
            type State = ResourceId<R>;

            fn prepare(preparation: &mut Preparation<'_>) -> Self::State {
                preparation.resource($writes)
            }

            #[inline]
            unsafe fn item<'w>(id: &Self::State, world: &'w World, _: u64) -> Self::Item<'w> {
                if $writes {
                    world.note_resource_write(std::any::TypeId::of::<R>());
                }
                // SAFETY: the caller's promise.
                world.resource_at(*id).map(|resource| $Res(unsafe { &$($mutable)? *resource.as_ptr() }))
            }
        }

        impl<R> sealed::Sealed for $Res<'_, R> {}

        impl<R: 'static> SystemParam for $Res<'_, R> {
            type Item<'w> = $Res<'w, R>;
            type State = ResourceId<R>;

            fn prepare(preparation: &mut Preparation<'_>) -> Self::State {
                preparation.resource($writes)
            }

            #[inline]
            fn is_ready(id: &Self::State, world: &mut World) -> Result<bool> {
                world.resource_at(*id).map(|_| true).ok_or_else(|| missing_resource(type_name::<R>()))
            }

            #[inline]
            unsafe fn item<'w>(id: &Self::State, world: &'w World, now: u64) -> Self::Item<'w> {
                // SAFETY: the caller's promise.
                unsafe { Option::<Self>::item(id, world, now) }.expect("found ready")
            }
        }
    };
}

resource_param!(Res, false,);
resource_param!(ResMut, true, mut);

/// A value that one system keeps between its runs, starting from its default.
///
/// It rewinds if it is `Clone` and the system has `#[system]`. Those of `Input` and `Draw` systems stay outside.
#[derive(Debug)]
pub struct Local<'w, T>(&'w mut T);

impl<T> Deref for Local<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

impl<T> DerefMut for Local<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}

impl<T> sealed::Sealed for Local<'_, T> {}

impl<T: Default + 'static> SystemParam for Local<'_, T> {
    type Item<'w> = Local<'w, T>;
    type State = ResourceId<T>;

    fn prepare(preparation: &mut Preparation<'_>) -> Self::State {
        let rewind = preparation.locals.iter().find_map(|it| it.downcast_ref().copied()).unwrap_or(Rewind::NEVER);
        let (stage, world) = (preparation.stage, &mut *preparation.world);
        world.private_resource(if stage.is_simulated() { rewind } else { rewind.outside() }, stage.is_replayed())
    }

    #[inline]
    fn is_ready(id: &Self::State, world: &mut World) -> Result<bool> {
        world.fill_resource(*id).map(|()| true)
    }

    #[inline]
    unsafe fn item<'w>(id: &Self::State, world: &'w World, _: u64) -> Self::Item<'w> {
        // SAFETY: only this parameter has the id.
        Local(unsafe { world.resource_at(*id).expect("found ready").as_mut() })
    }
}

/// A parameter that borrows no component and no resource.
macro_rules! free_param {
    ($Type:ty, $Item:ty, |$world:ident| $item:expr) => {
        impl sealed::Sealed for $Type {}

        impl SystemParam for $Type {
            type Item<'w> = $Item;
            type State = ();

            fn prepare(_: &mut Preparation<'_>) {}

            #[inline]
            unsafe fn item<'w>((): &(), $world: &'w World, _: u64) -> Self::Item<'w> {
                $item
            }
        }
    };
}

free_param!(Commands<'_>, Commands<'w>, |world| world.commands());
free_param!(&Random, &'w Random, |world| world.random());

impl sealed::Sealed for Mailbox<'_> {}

impl SystemParam for Mailbox<'_> {
    type Item<'w> = Mailbox<'w>;
    type State = Stage;

    fn prepare(preparation: &mut Preparation<'_>) -> Stage {
        preparation.world.keep_delivered();
        preparation.stage
    }

    #[inline]
    fn is_ready(stage: &Stage, _: &mut World) -> Result<bool> {
        let why = "frames are not ticks, so a `Draw` system would read messages twice or never; use a listener";
        if *stage == Stage::Draw { Err(Error::new(ErrorKind::Invalid, why)) } else { Ok(true) }
    }

    #[inline]
    unsafe fn item<'w>(_: &Stage, world: &'w World, _: u64) -> Self::Item<'w> {
        Mailbox(world.commands())
    }
}

macro_rules! tuple_param {
    ($($P:ident $n:tt),*) => {
        impl<$($P),*> sealed::Sealed for ($($P,)*) {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($P: SystemParam),*> SystemParam for ($($P,)*) {
            type Item<'w> = ($($P::Item<'w>,)*);
            type State = ($($P::State,)*);

            fn prepare(preparation: &mut Preparation<'_>) -> Self::State {
                ($($P::prepare(preparation),)*)
            }

            #[inline]
            fn is_ready(state: &Self::State, world: &mut World) -> Result<bool> {
                Ok(true $(&& $P::is_ready(&state.$n, world)?)*)
            }

            #[inline]
            unsafe fn item<'w>(state: &Self::State, world: &'w World, now: u64) -> Self::Item<'w> {
                // SAFETY: the caller's promise, for each part.
                unsafe { ($($P::item(&state.$n, world, now),)*) }
            }
        }
    };
}

for_tuples!(tuple_param);
