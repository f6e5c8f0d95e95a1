//! What a system can ask for.
#![allow(unsafe_code)]

use std::any::{Any, type_name};
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::Arc;

use super::{LocalForm, Memories, Stage, Stall};
use crate::ecs::{
    Access, ActorCursor, Commands, Entity, Filter, PlanId, Query, QueryData, Random, Res, ResMut, ResourceId, Side,
    Target, World, for_tuples, missing_resource,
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

    /// Returns false if the system must skip this run.
    #[doc(hidden)]
    #[inline]
    fn is_ready(_: &Self::State, _: &mut World) -> Result<bool> {
        Ok(true)
    }

    /// # Safety
    ///
    /// `is_ready` has just returned true for `state`, and for `'w` no other borrow conflicts with those that `prepare`
    /// declared.
    #[doc(hidden)]
    unsafe fn item<'w>(state: &Self::State, world: &'w World, now: u64) -> Self::Item<'w>;
}

mod sealed {
    pub trait Sealed {}
}

/// Holds for every [`SystemParam`]. Generated code names a parameter's type through `Checked`, so an invalid type gives
/// one error instead of one for each use.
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

/// Compiles only if `P` can be a parameter of a system.
pub const fn system_param<P: IsSystemParam>() -> PhantomData<P::Checked> {
    PhantomData
}

/// Collects the borrows and queries of a system while its parameters are prepared.
pub struct Preparation<'a> {
    pub(super) world: &'a mut World,
    pub(super) stage: Stage,
    /// The system's name, if its `Local`s and change filters go into saves.
    pub(super) saved_as: Option<&'static str>,
    pub(super) locals: &'a [Box<dyn Any>],
    pub(super) accesses: Vec<Access>,
    pub(super) queries: Vec<(Rank, PlanId)>,
    /// Whether the system can draw random numbers or spawn.
    pub(super) acts: bool,
    pub(super) stall_matches: StallMatches,
}

/// Where a [`Single`] with several matches records them, so that its system can report a [`Stall`].
pub(super) type StallMatches = Rc<Cell<Vec<Entity>>>;

/// How likely a query is to be a system's main loop, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    ReadsInput,
    Writes,
    Reads,
    Single,
}

impl Preparation<'_> {
    fn resource<R: 'static>(&mut self, writes: bool) -> ResourceId<R> {
        let mut access = Access::default();
        access.borrow(Target::resource::<R>(), writes);
        self.accesses.push(access);
        self.world.resource_id()
    }

    fn query(&mut self, describe: fn(&mut Access), is_single: bool) -> PlanId {
        let mut access = Access::default();
        describe(&mut access);
        let reads_input = access.reads_input(self.world);
        let is_predicted = self.stage.is_replayed() && self.world.side() == Side::Client;
        let plan = self.world.add_plan(access.clone(), is_predicted && access.keeps_to_predicted(self.world));
        self.world.track_changes_for(plan);
        if let Some(system) = self.saved_as.filter(|_| access.tracks_changes()) {
            Memories::edit(self.world).watchers.push((system, plan));
        }
        let ranks = [(reads_input, Rank::ReadsInput), (is_single, Rank::Single), (access.writes(), Rank::Writes)];
        self.queries.push((ranks.into_iter().find(|it| it.0).map_or(Rank::Reads, |it| it.1), plan));
        self.accesses.push(access);
        plan
    }

    /// If clients predict this system, gives each query a cursor that tracks its current entity, on whose behalf the
    /// system draws random numbers and spawns. Returns the cursors in the order in which they are consulted.
    pub(super) fn follow_queries(&mut self) -> Arc<[ActorCursor]> {
        if !self.acts || !self.stage.is_replayed() || self.world.input().is_none() {
            return Arc::default();
        }
        self.queries.sort_by_key(|(rank, _)| *rank);
        let fetched = ActorCursor::default();
        let mut follow = |plan| {
            let actor_cursor = ActorCursor::default();
            self.world.follow_plan(plan, [actor_cursor.clone(), fetched.clone()]);
            actor_cursor
        };
        let mut actor_cursors: Vec<_> = self.queries.iter().map(|&(_, plan)| follow(plan)).collect();
        actor_cursors.insert(self.queries.partition_point(|(rank, _)| *rank < Rank::Single), fetched);
        actor_cursors.into()
    }
}

impl<Q: QueryData, F: Filter> sealed::Sealed for Query<'_, Q, F> {}

impl<Q: QueryData, F: Filter> SystemParam for Query<'_, Q, F> {
    type Item<'w> = Query<'w, Q, F>;
    type State = PlanId;

    fn prepare(preparation: &mut Preparation<'_>) -> PlanId {
        preparation.query(Access::add_query::<Q, F>, false)
    }

    #[inline]
    fn is_ready(plan: &PlanId, world: &mut World) -> Result<bool> {
        world.plan(*plan).map(|_| true)
    }

    #[inline]
    unsafe fn item<'w>(plan: &PlanId, world: &'w World, now: u64) -> Self::Item<'w> {
        if F::WATCHES {
            world.note_watcher(*plan);
        }
        let plan = world.plan(*plan).expect("found ready");
        // SAFETY: the plan of `Q` and `F`; the rest is the caller's promise.
        unsafe { Query::new(world, plan, plan.last_run.replace(now), now) }
    }
}

/// The one entity that matches. While none or several do, the system does not run; several are a [`Stall`].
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
    type State = (PlanId, Rc<Cell<Vec<Entity>>>);

    fn prepare(preparation: &mut Preparation<'_>) -> Self::State {
        (Option::<Self>::prepare(preparation), Rc::clone(&preparation.stall_matches))
    }

    fn is_ready((plan, stall_matches): &Self::State, world: &mut World) -> Result<bool> {
        let plan = world.plan(*plan)?;
        // SAFETY: the plan of `Q` and `F`, and the world is borrowed exclusively.
        let query = unsafe { Query::<Q, F>::new(world, plan, plan.last_run.get(), 0) };
        let is_ready = query.has_one_match();
        if !is_ready {
            stall_matches.set(query.entities().take(Stall::MOST_ENTITIES).collect());
        }
        Ok(is_ready)
    }

    unsafe fn item<'w>((plan, _): &Self::State, world: &'w World, now: u64) -> Self::Item<'w> {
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
        preparation.query(Access::add_query::<Q, F>, true)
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
/// A save keeps it if it has a file form, as numbers and types that derive `Authoring` do.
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
        let declared = preparation.locals.iter().find_map(|it| it.downcast_ref().cloned());
        let (rewind, form): (Rewind<T>, Option<LocalForm>) = declared.unwrap_or((Rewind::NEVER, None));
        let (stage, world) = (preparation.stage, &mut *preparation.world);
        let id =
            world.private_resource(if stage.is_simulated() { rewind } else { rewind.outside() }, stage.is_replayed());
        if let Some(system) = preparation.saved_as {
            Memories::edit(world).add_local(system, id, form);
        }
        id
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

            fn prepare(preparation: &mut Preparation<'_>) {
                preparation.acts = true;
            }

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
    unsafe fn item<'w>(stage: &Stage, world: &'w World, _: u64) -> Self::Item<'w> {
        Mailbox { commands: world.commands(), reads_late: (Stage::Predict..Stage::Deliver).contains(stage) }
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
