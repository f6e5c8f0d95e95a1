//! Takes one behaviour, with its parts, through its phases.
//!
//! The commands of one method apply before the next is called, and they may cancel the very behaviour that is
//! running. So nothing here flushes: it stops with [`Halt::Commands`], the queue lets go of the behaviour and
//! flushes, and then drives it again. Each phase is recorded before its call, so no call is made twice.

use super::declaration::{Method, Status};
use super::erased::{AnyBehaviour, Called};
use super::store::BehaviourStore;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    #[default]
    Waiting,
    /// Started, with nothing to do until the next tick.
    Running,
    /// Its update is next.
    Due,
    /// Its parts are having their updates.
    Updating,
    /// Done; its `finish` is next.
    Ending,
    Over,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Progress {
    pub phase: Phase,
    /// How long its clip has played.
    pub clip_ticks: u32,
}

impl Progress {
    /// Whether the behaviour has started, and its `finish` or `cancel` has yet to be called.
    #[inline]
    pub fn is_active(self) -> bool {
        !matches!(self.phase, Phase::Waiting | Phase::Over)
    }

    #[inline]
    pub fn make_due(&mut self) {
        if self.phase == Phase::Running {
            self.phase = Phase::Due;
        }
    }
}

/// Why a behaviour cannot go on just now.
pub enum Halt {
    /// Commands are waiting.
    Commands,
    /// A behaviour or one of its parts has failed. The string is its name.
    Failed(&'static str, Error),
}

pub(super) type Step<T = ()> = Result<T, Halt>;

/// The world and the actor for which behaviours are being driven.
pub struct Run<'w> {
    pub(super) world: &'w mut World,
    pub(super) actor: Entity,
    /// False where commands cannot apply until the operation ends, as in a hook.
    may_halt: bool,
}

impl<'w> Run<'w> {
    #[inline]
    pub(super) fn new(world: &'w mut World, actor: Entity) -> Self {
        Self { world, actor, may_halt: true }
    }

    /// Makes every call that is due.
    #[inline]
    pub(super) fn drive<B: AnyBehaviour + ?Sized>(&mut self, behaviour: &mut B, progress: &mut Progress) -> Step {
        if progress.phase == Phase::Waiting {
            self.start(behaviour, progress)?;
        }
        if progress.phase == Phase::Due {
            self.update(behaviour, progress)?;
        }
        if matches!(progress.phase, Phase::Running | Phase::Updating)
            && let Some(group) = behaviour.group()
        {
            // A group that has only just started goes on even if it is empty, so that no loop can hang a tick.
            let is_done = group.advance(self)? && progress.phase == Phase::Updating;
            progress.phase = if is_done { Phase::Ending } else { Phase::Running };
        }
        if progress.phase == Phase::Ending { self.end(behaviour, progress) } else { Ok(()) }
    }

    /// Ends the behaviour at once, without halting for commands, which stay queued.
    pub(super) fn interrupt(&mut self, behaviour: &mut dyn AnyBehaviour, progress: &mut Progress) {
        self.may_halt = false;
        // `end` only ever halts for commands, and that has just been switched off.
        let _ = self.end(behaviour, progress);
    }

    /// Halts unless every command so far has applied.
    #[inline]
    pub(super) fn require_flushed(&self) -> Step {
        if self.may_halt && self.world.has_commands() { Err(Halt::Commands) } else { Ok(()) }
    }

    #[inline]
    fn start<B: AnyBehaviour + ?Sized>(&mut self, behaviour: &mut B, progress: &mut Progress) -> Step {
        self.require_flushed()?;
        let (name, facts) = (behaviour.name(), behaviour.facts());
        if !facts.allows(self.world.side()) {
            progress.phase = Phase::Over;
            return Ok(());
        }
        self.check_components(behaviour).map_err(|error| Halt::Failed(name, error))?;
        if let Some(animation) = facts.animation {
            animation
                .player
                .begin(self.world, self.actor, animation.clip)
                .map_err(|error| Halt::Failed(name, error))?;
        }
        progress.phase = Phase::Running;
        let called = behaviour.call(Method::Start, self.world, self.actor);
        self.answer(name, Method::Start, called).map(drop)
    }

    #[inline]
    fn update<B: AnyBehaviour + ?Sized>(&mut self, behaviour: &mut B, progress: &mut Progress) -> Step {
        self.require_flushed()?;
        progress.phase = Phase::Running;
        let (name, mut clip) = (behaviour.name(), Status::Done);
        if let Some(animation) = behaviour.facts().animation {
            progress.clip_ticks = progress.clip_ticks.saturating_add(1);
            let shown = animation.player.show(self.world, self.actor, animation.clip, progress.clip_ticks);
            clip = shown.map_err(|error| Halt::Failed(name, error))?;
        }
        if let Some(group) = behaviour.group() {
            group.current_parts().iter_mut().for_each(|part| part.progress.make_due());
            progress.phase = Phase::Updating;
            return Ok(());
        }
        let called = behaviour.call(Method::Update, self.world, self.actor);
        if self.answer(name, Method::Update, called)?.unwrap_or(clip) == Status::Done {
            progress.phase = Phase::Ending;
        }
        Ok(())
    }

    /// Cancels the parts that still run. Then it calls the behaviour's `finish` if that is done, and its `cancel` if
    /// not.
    #[inline]
    fn end<B: AnyBehaviour + ?Sized>(&mut self, behaviour: &mut B, progress: &mut Progress) -> Step {
        if !progress.is_active() {
            return Ok(());
        }
        for part in behaviour.group().into_iter().flat_map(|group| group.current_parts()) {
            self.end(&mut *part.behaviour, &mut part.progress)?;
        }
        self.require_flushed()?;
        let method = if progress.phase == Phase::Ending { Method::Finish } else { Method::Cancel };
        progress.phase = Phase::Over;
        if let Some(Err(error)) = behaviour.call(method, self.world, self.actor).map(Result::flatten) {
            self.report(behaviour.name(), method, error);
        }
        if let Some(animation) = behaviour.facts().animation {
            animation.player.end(self.world, self.actor, animation.clip);
        }
        Ok(())
    }

    /// Turns the outcome of a call into a step. A method that could not be called at all is a bug in the game, so that
    /// error is also reported to the world.
    #[inline]
    pub(super) fn answer(&self, name: &'static str, method: Method, called: Called) -> Step<Option<Status>> {
        let answer = called.map(|called| called.inspect_err(|error| self.report(name, method, error.clone())));
        answer.map(Result::flatten).transpose().map_err(|error| Halt::Failed(name, error))
    }

    #[cold]
    fn report(&self, name: &str, method: Method, error: Error) {
        self.world.report(error.context(format_args!("`{name}::{}` on entity {}", method.name(), self.actor)));
    }

    /// Returns an error that names what the actor lacks for the behaviour or one of its parts.
    pub(super) fn check(&mut self, behaviour: &dyn AnyBehaviour) -> Result<()> {
        let facts = behaviour.facts();
        if !facts.allows(self.world.side()) {
            return Ok(());
        }
        self.check_components(behaviour)?;
        if let Some(animation) = facts.animation {
            let checked = animation.player.check(self.world, self.actor, animation.clip);
            checked.map_err(|error| refusal(behaviour.name(), error))?;
        }
        facts.parts().try_for_each(|part| self.check(&*part.behaviour))
    }

    #[inline]
    fn check_components<B: AnyBehaviour + ?Sized>(&mut self, behaviour: &B) -> Result<()> {
        let kind = behaviour.kind(self.world)?;
        let needs = &self.world.subsystem::<BehaviourStore>().kinds[kind].needs;
        match needs.iter().find(|pool| self.world.types_in(self.actor, pool).next().is_none()) {
            Some(pool) => Err(refusal(behaviour.name(), self.world.missing(self.actor, pool))),
            None => Ok(()),
        }
    }

    /// Whether a behaviour that has started, or a part of it that has, cannot do without the actor's `ty`.
    pub(super) fn relies_on(&mut self, behaviour: &dyn AnyBehaviour, ty: &ComponentType) -> bool {
        let kind = behaviour.kind(self.world);
        let (parts, animation) = (behaviour.facts().parts(), behaviour.facts().animation);
        animation.is_some_and(|it| it.player.pools().iter().any(|pool| ty.is_in(pool)))
            || kind.is_ok_and(|kind| {
                self.world.subsystem::<BehaviourStore>().kinds[kind].needs.iter().any(|pool| ty.is_in(pool))
            })
            || parts.filter(|part| part.progress.is_active()).any(|part| self.relies_on(&*part.behaviour, ty))
    }
}

#[cold]
fn refusal(name: &str, error: Error) -> Error {
    error.context(format_args!("cannot do `{name}`"))
}
