//! Functions that run each tick, and their options.
#![allow(unsafe_code)]

use std::any::{Any, TypeId, type_name};
use std::marker::PhantomData;
use std::sync::Arc;

use super::param::{Preparation, StallMatches, SystemParam};
use super::{LocalForm, Stage, Stall};
use crate::Result;
use crate::ecs::generated::{Outcome, Params};
use crate::ecs::{Access, ActorCursor, Side, World, for_tuples};
use crate::registry::{self, Rewind, TypeName};

/// A function with its place in the tick. `#[system]` makes one; this is the same by hand, for closures and
/// generic functions. `T` is `bool` for a run condition.
#[must_use = "a system does nothing until it is added to an app"]
pub struct System<T = ()> {
    pub(super) options: Options,
    build: Build<T>,
    /// A `Rewind<T>` and a file form for each `Local<T>` whose type the macro saw.
    locals: Vec<Box<dyn Any>>,
    conditions: Vec<System<bool>>,
}

opaque_debug!([T] System<T>);

/// Runs a system once, and returns `None` if a parameter was not ready.
type Run<T> = Box<dyn FnMut(&mut World) -> Result<Option<T>>>;
type Build<T> = Box<dyn FnOnce(&mut Preparation<'_>) -> Run<T>>;

pub(super) struct Options {
    pub name: &'static str,
    pub id: TypeId,
    /// False for a closure that captures something, of which there can be many with one id.
    pub is_function: bool,
    pub stage: Stage,
    pub side: Side,
    pub is_first: bool,
    pub after: Vec<TypeId>,
    pub before: Vec<TypeId>,
}

/// The id of a function.
pub fn type_id_of<F: 'static>(_: &F) -> TypeId {
    TypeId::of::<F>()
}

impl System {
    /// A system with the options of its `#[system]`, if it has that; else in `Update`, on both sides.
    pub fn new<M>(function: impl IntoSystem<M>) -> Self {
        function.into_system()
    }

    /// Sets its stage.
    pub fn stage(mut self, stage: Stage) -> Self {
        self.options.stage = stage;
        self
    }

    /// Sets the side that it runs on.
    pub fn side(mut self, side: Side) -> Self {
        self.options.side = side;
        self
    }

    /// Runs it after `other`, if the app has that system.
    pub fn after<M>(mut self, other: impl IntoSystem<M>) -> Self {
        self.options.after.push(other.__id());
        self
    }

    /// Runs it before `other`, if the app has that system.
    pub fn before<M>(mut self, other: impl IntoSystem<M>) -> Self {
        self.options.before.push(other.__id());
        self
    }

    /// Runs it only when `condition`, a function of system parameters, returns true.
    pub fn run_if<M>(mut self, condition: impl IntoSystem<M, bool>) -> Self {
        self.conditions.push(condition.into_system());
        self
    }

    /// Runs it before the systems of its stage that were added earlier.
    #[cfg(any(feature = "render", feature = "net"))]
    pub(crate) fn first(mut self) -> Self {
        self.options.is_first = true;
        self
    }

    #[doc(hidden)]
    pub fn __local<L: 'static>(mut self, rewind: Rewind<L>, form: Option<LocalForm>) -> Self {
        self.locals.push(Box::new((rewind, form)));
        self
    }

    pub(super) fn prepare(mut self, world: &mut World) -> Prepared {
        let (conditions, stage) = (std::mem::take(&mut self.conditions), self.options.stage);
        let is_saved = stage.is_simulated() && stage != Stage::Startup && self.options.side != Side::Client;
        let conditions =
            conditions.into_iter().map(|condition| condition.into_body(world, stage, is_saved).1).collect();
        let (options, body) = self.into_body(world, stage, is_saved);
        Prepared { options, body, conditions }
    }
}

impl<T: 'static> System<T> {
    fn with_build(name: &'static str, id: TypeId, is_function: bool, build: Build<T>) -> Self {
        let options = Options {
            name,
            id,
            is_function,
            stage: Stage::default(),
            side: Side::default(),
            is_first: false,
            after: Vec::new(),
            before: Vec::new(),
        };
        Self { options, build, locals: Vec::new(), conditions: Vec::new() }
    }

    /// `F` is the user's function, which `call` calls.
    fn with_params<F: 'static, P: SystemParam>(call: impl Fn(P::Item<'_>) -> Result<T> + 'static) -> Self {
        let build: Build<T> = Box::new(|preparation| {
            let state = P::prepare(preparation);
            let terms: Vec<_> = preparation.accesses.iter().flat_map(|access| &access.terms).copied().collect();
            Box::new(move |world| {
                if !P::is_ready(&state, world)? {
                    return Ok(None);
                }
                // SAFETY: the world is borrowed exclusively.
                unsafe { world.note_borrows(&terms) };
                let now = world.advance_clock();
                // SAFETY: the parameters are ready; `Body::run` has checked their borrows against each other; the
                // world is borrowed exclusively, and the items end with the call.
                call(unsafe { P::item(&state, world, now) }).map(Some)
            })
        });
        Self::with_build(type_name::<F>(), TypeId::of::<F>(), size_of::<F>() == 0, build)
    }

    fn with_world<F: 'static>(call: impl Fn(&mut World) -> Result<T> + 'static) -> Self {
        let build: Build<T> = Box::new(|_| Box::new(move |world| call(world).map(Some)));
        Self::with_build(type_name::<F>(), TypeId::of::<F>(), size_of::<F>() == 0, build)
    }

    #[doc(hidden)]
    pub fn __with_params<F: 'static, P: SystemParam>(
        _function: &F,
        _: Params<P>,
        call: impl Fn(P::Item<'_>) -> Result<T> + 'static,
    ) -> Self {
        Self::with_params::<F, P>(call)
    }

    #[doc(hidden)]
    pub fn __with_world<F: 'static>(_function: &F, call: impl Fn(&mut World) -> Result<T> + 'static) -> Self {
        Self::with_world::<F>(call)
    }

    fn into_body(self, world: &mut World, stage: Stage, is_saved: bool) -> (Options, Body<T>) {
        let (saved_as, locals) = (is_saved.then_some(self.options.name), &self.locals);
        let mut preparation = Preparation {
            world,
            stage,
            saved_as,
            locals,
            accesses: Vec::new(),
            queries: Vec::new(),
            acts: false,
            stall_matches: StallMatches::default(),
        };
        let run = (self.build)(&mut preparation);
        let (actor_cursors, Preparation { accesses, stall_matches, .. }) = (preparation.follow_queries(), preparation);
        let name = self.options.name;
        let body =
            Body { name, run, accesses, checked: None, actor_cursors, stall_matches, stall: None, has_stalled: false };
        (self.options, body)
    }
}

/// A prepared function: either a system or one of its run conditions.
struct Body<T> {
    name: &'static str,
    run: Run<T>,
    /// The borrows of each query and resource parameter.
    accesses: Vec<Access>,
    /// The registry's generation at which `accesses` were last found not to alias.
    checked: Option<usize>,
    actor_cursors: Arc<[ActorCursor]>,
    stall_matches: StallMatches,
    /// Set if the latest run was skipped because a `Single` had several matches.
    stall: Option<Stall>,
    /// Whether a stall has been logged, which happens only once.
    has_stalled: bool,
}

impl<T> Body<T> {
    fn run(&mut self, world: &mut World) -> Option<T> {
        world.act_in(Some(&self.actor_cursors));
        let outcome = self.check().and_then(|()| (self.run)(world));
        let value = outcome.unwrap_or_else(|error| {
            world.report(error.context(format_args!("system `{}`", self.name)));
            None
        });
        world.flush();
        world.act_in(None);
        if value.is_none() || self.stall.is_some() {
            self.note_stall();
        }
        value
    }

    fn note_stall(&mut self) {
        let entities = self.stall_matches.take();
        self.stall = (!entities.is_empty()).then_some(Stall { system: self.name, entities });
        self.stall.iter().filter(|_| !std::mem::replace(&mut self.has_stalled, true)).for_each(Stall::log);
    }

    fn check(&mut self) -> Result<()> {
        let generation = Some(registry::generation());
        if self.checked != generation {
            for (position, access) in self.accesses.iter().enumerate() {
                self.accesses[..position].iter().try_for_each(|earlier| earlier.check_against(access))?;
            }
            self.checked = generation;
        }
        Ok(())
    }
}

/// A system and its run conditions, prepared for one world.
pub(super) struct Prepared {
    pub options: Options,
    body: Body<()>,
    conditions: Vec<Body<bool>>,
}

impl Prepared {
    pub fn run(&mut self, world: &mut World) {
        world.acting(self.options.side == Side::Server, |world| {
            if self.conditions.iter_mut().all(|condition| condition.run(world) == Some(true)) {
                self.body.run(world);
            }
        });
    }

    pub fn stalls(&self) -> impl Iterator<Item = &Stall> {
        self.conditions.iter().flat_map(|condition| &condition.stall).chain(&self.body.stall)
    }
}

/// The registration of one `#[system]` function.
pub struct SystemEntry {
    /// The function's name, module and line.
    pub name: TypeName,
    /// Returns the function's [`type_id_of`].
    pub id: fn() -> TypeId,
    /// Builds the system with the options of its attribute.
    pub make: fn() -> System,
}

inventory::collect!(SystemEntry);

pub(super) fn declared_in(path: &str) -> impl Iterator<Item = System> {
    let is_inside =
        |module: &str| module.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"));
    let mut entries: Vec<_> =
        inventory::iter::<SystemEntry>.into_iter().filter(|it| is_inside(it.name.module())).collect();
    entries.sort_by_key(|entry| (entry.name.module(), entry.name.line(), entry.name.short()));
    entries.into_iter().map(|entry| (entry.make)())
}

/// The system that `#[system]` declared for the function `F`. `None` if there is none, or if `T` is not `()`.
fn declared<F: 'static, T: 'static>() -> Option<System<T>> {
    let entry = inventory::iter::<SystemEntry>.into_iter().find(|entry| (entry.id)() == TypeId::of::<F>())?;
    (Box::new((entry.make)()) as Box<dyn Any>).downcast().ok().map(|system| *system)
}

/// A function whose parameters are all [`SystemParam`]s, or `&mut World` alone; or a [`System`].
///
/// `M` only keeps the impls apart. A closure must be `Fn`: state that it changed itself would not rewind.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a function of system parameters that returns `{T}`",
    label = "cannot run as a system",
    note = "write `#[system]` above the function to see which parameter is the cause"
)]
pub trait IntoSystem<M, T = ()>: sealed::Sealed<M> + Sized + 'static {
    /// Converts it into a [`System`].
    fn into_system(self) -> System<T>;

    #[doc(hidden)]
    fn __id(&self) -> TypeId {
        TypeId::of::<Self>()
    }
}

mod sealed {
    pub trait Sealed<M> {}
}

impl sealed::Sealed<()> for System {}

impl IntoSystem<()> for System {
    fn into_system(self) -> Self {
        self
    }

    fn __id(&self) -> TypeId {
        self.options.id
    }
}

/// Marks the impl of [`IntoSystem`] for functions that take `&mut World`.
pub struct WholeWorld<O>(PhantomData<O>);

impl<F, O> sealed::Sealed<WholeWorld<O>> for F {}

#[diagnostic::do_not_recommend]
impl<F: Fn(&mut World) -> O + 'static, O: Outcome<T>, T: 'static> IntoSystem<WholeWorld<O>, T> for F {
    fn into_system(self) -> System<T> {
        declared::<F, T>().unwrap_or_else(|| System::with_world::<F>(move |world| self(world).into_result()))
    }
}

macro_rules! function_system {
    ($($P:ident $n:tt),*) => {
        impl<Function, Out, $($P),*> sealed::Sealed<fn($($P),*) -> Out> for Function {}

        #[diagnostic::do_not_recommend]
        #[allow(unused_variables, non_snake_case, clippy::too_many_arguments)]
        impl<Function: 'static, Out: Outcome<T>, T: 'static, $($P: SystemParam),*> IntoSystem<fn($($P),*) -> Out, T> for Function
        where
            // The first bound lets the compiler infer the parameters, the second is the one that is called.
            for<'f> &'f Function: Fn($($P),*) -> Out + Fn($($P::Item<'_>),*) -> Out,
        {
            fn into_system(self) -> System<T> {
                fn call<Out, $($P),*>(function: impl Fn($($P),*) -> Out, $($P: $P),*) -> Out {
                    function($($P),*)
                }
                declared::<Function, T>().unwrap_or_else(|| {
                    System::with_params::<Function, ($($P,)*)>(move |items| call(&self, $(items.$n),*).into_result())
                })
            }
        }
    };
}

for_tuples!(function_system);
