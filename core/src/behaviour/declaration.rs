//! What `#[behaviour]` says about a type.

use std::fmt::Debug;

use super::action::Action;
use super::erased::Boxer;
use super::group::Group;
use crate::Result;
use crate::ecs::generated::Params;
use crate::ecs::{Context, Entity, Param, Side, World};
use crate::registry::{PoolType, Rewind, TypeName};

/// What a behaviour's `update` answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// Update it again in the next tick.
    Running,
    /// Finish it, and start the next one.
    Done,
}

impl Status {
    /// `Done` if `done`, else `Running`.
    #[inline]
    pub const fn done_if(done: bool) -> Self {
        if done { Self::Done } else { Self::Running }
    }
}

/// An action that takes ticks. Implement it with [`#[behaviour]`](macro@crate::behaviour), on a type that is
/// `Send + Sync`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a behaviour",
    label = "an actor cannot do this",
    note = "put `#[behaviour]` above the `impl` block that has its `update`"
)]
pub trait Behaviour: Sized + 'static {
    /// Proves that it is `Send + Sync`. As supertraits, those would give two errors that name no fix.
    #[doc(hidden)]
    const __BOXER: Boxer<Self>;

    #[doc(hidden)]
    const __NAME: TypeName;

    #[doc(hidden)]
    const __REWIND: Rewind<Self>;

    /// The facts that this type declares itself, without those of its base.
    #[doc(hidden)]
    fn __facts(&self) -> Facts<'_>;

    /// Hands `caller` its own method, or else its base's.
    #[doc(hidden)]
    #[inline(always)]
    fn __method<C: Caller<Self>>(_: Method, caller: C) -> C::Output {
        caller.absent()
    }

    /// Hands `heir` the accessors of the field that this behaviour extends.
    #[doc(hidden)]
    #[inline(always)]
    fn __base<H: Heir<Self>>(heir: H) -> H::Output {
        heir.none()
    }

    #[doc(hidden)]
    fn __group(&mut self) -> Option<&mut dyn Group> {
        None
    }
}

/// One of a behaviour's methods.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "each is the method of that name")]
pub enum Method {
    Start,
    Update,
    Finish,
    Cancel,
}

impl Method {
    pub(super) const ALL: [Self; 4] = [Self::Start, Self::Update, Self::Finish, Self::Cancel];

    pub(super) fn name(self) -> &'static str {
        ["start", "update", "finish", "cancel"][self as usize]
    }
}

/// Does something with a method of `B`: calls it once, calls it on a whole pool, or looks at its parameters.
/// The method arrives as a closure of its own type, so it is inlined into whichever loop the caller has.
pub trait Caller<B>: Sized {
    /// The result of the operation.
    type Output;

    /// Called if the behaviour has no such method.
    fn absent(self) -> Self::Output;

    /// Called with the method. Only one with a context can queue commands, and all but `update` return `Running`.
    fn method<L: Param + 'static>(
        self,
        params: Params<L>,
        has_context: bool,
        method: impl Fn(&mut B, L::Item<'_>, &mut Context<'_>) -> Result<Status>,
    ) -> Self::Output;
}

/// Does something with the field that `B` extends, whose type the macro cannot name.
pub trait Heir<B>: Sized {
    /// The result of the operation.
    type Output;

    /// Called if the behaviour extends nothing.
    fn none(self) -> Self::Output;

    /// Called with the shared and the mutable accessor of the field.
    fn field<Base: Behaviour>(self, get: impl Fn(&B) -> &Base, get_mut: impl Fn(&mut B) -> &mut Base) -> Self::Output;
}

/// All that there is to know about a behaviour besides its methods.
#[derive(Clone, Copy, Default)]
pub struct Facts<'a> {
    pub(crate) side: Option<Side>,
    pub(crate) animation: Option<Animation<'a>>,
    /// The parts that run in place of an `update`.
    pub(crate) group: Option<&'a dyn Group>,
    /// The value that is printed and hashed, if the behaviour is `Debug`.
    pub(crate) shown: Option<&'a dyn Debug>,
}

impl<'a> Facts<'a> {
    /// The facts of a behaviour that has no options.
    #[inline]
    pub fn new(shown: Option<&'a dyn Debug>) -> Self {
        Self { shown, ..Self::default() }
    }

    /// Its parts that are running or known to follow.
    pub(crate) fn parts(self) -> impl Iterator<Item = &'a Action> {
        self.group.into_iter().flat_map(|group| group.parts()).filter(|part| !part.is_over())
    }

    /// Whether its `side` option, if it has one, lets it run in a world on `side`.
    #[inline]
    pub(super) fn allows(self, side: Side) -> bool {
        self.side.is_none_or(|own| own.runs_on(side))
    }

    /// Sets the `side` option.
    #[inline]
    #[must_use]
    pub fn side(self, side: Side) -> Self {
        Self { side: Some(side), ..self }
    }
}

/// A behaviour's `animation` option: the clip's name, and what plays it.
#[derive(Clone, Copy)]
pub(crate) struct Animation<'a> {
    pub clip: &'a str,
    pub player: &'static dyn ClipPlayer,
}

/// Plays clips for behaviours. It is a trait because clips need transforms, which this module must not depend on. An
/// implementation adds and removes components only through commands.
pub(crate) trait ClipPlayer {
    /// The components that hold clips, the usual one first. The actor needs one of them.
    fn pools(&self) -> Vec<&'static PoolType>;

    /// Returns an error unless the actor has the clip.
    fn check(&self, world: &World, actor: Entity, clip: &str) -> Result<()>;

    fn begin(&self, world: &mut World, actor: Entity, clip: &str) -> Result<()>;

    /// Shows the clip as it is after `ticks`. `Done` once it has played through.
    fn show(&self, world: &mut World, actor: Entity, clip: &str, ticks: u32) -> Result<Status>;

    fn end(&self, world: &mut World, actor: Entity, clip: &str);
}

/// A value that is shown if it is `Debug`.
pub struct Shown<'a, T>(pub &'a T);

impl<'a, T: Debug> Shown<'a, T> {
    /// The value.
    #[inline]
    pub fn if_debug(self) -> Option<&'a dyn Debug> {
        Some(self.0)
    }
}

/// The fallback of [`Shown`] for a value that is not `Debug`.
pub trait NotShown: Sized {
    /// Returns `None`, since the value cannot be shown.
    #[inline]
    fn if_debug(self) -> Option<&'static dyn Debug> {
        None
    }
}

impl<T> NotShown for Shown<'_, T> {}
