//! The methods that queue, pause and clear an actor's behaviours.

use std::any::type_name_of_val;

use graftwork_macros::Component;

use super::action::Action;
use super::declaration::Behaviour;
use super::erased::AnyBehaviour;
use super::run::{Phase, Progress, Run};
use super::store::{BehaviourStore, Handle};
use crate::Result;
use crate::ecs::{Commands, Context, Entity, Predicted, Side, When, World};
use crate::registry::{ComponentType, PoolType};

/// Marks each entity that has a queue, so that a remove hook runs when it is despawned.
#[derive(Component, Clone)]
#[component(sparse, skip_clone, skip_save, name = "graftwork::Actor")]
struct HasQueue;

impl World {
    /// Adds a behaviour to the end of the actor's queue. If that is empty, it starts before this returns.
    ///
    /// One that is not meant for this side is dropped.
    ///
    /// # Errors
    /// If the actor is gone or lacks a component or clip that the behaviour needs, or if the parameters of one of
    /// its methods could alias. Nothing changes then.
    pub fn do_later(&mut self, actor: Entity, behaviour: impl Behaviour) -> Result<()> {
        self.change_once(actor, type_name_of_val(&behaviour), |world| {
            let Some(handle) = world.admit(actor, behaviour)? else { return Ok(()) };
            let was_busy = world.is_busy(actor);
            world.subsystem_mut::<BehaviourStore>().push_back(actor, handle);
            if !was_busy {
                world.proceed(actor);
                world.flush_if_idle();
            }
            Ok(())
        })
    }

    /// Cancels what the actor is doing and starts this instead. The rest of the queue follows it.
    ///
    /// # Errors
    /// As for [`do_later`](Self::do_later).
    pub fn do_now(&mut self, actor: Entity, behaviour: impl Behaviour) -> Result<()> {
        self.change_once(actor, type_name_of_val(&behaviour), |world| {
            let Some(handle) = world.admit(actor, behaviour)? else { return Ok(()) };
            world.cancel_current(actor);
            world.subsystem_mut::<BehaviourStore>().push_front(actor, handle);
            world.proceed(actor);
            world.flush_if_idle();
            Ok(())
        })
    }

    /// Until it is resumed, none of the actor's behaviours starts or updates.
    ///
    /// # Errors
    /// If it is gone.
    pub fn pause_behaviours(&mut self, actor: Entity) -> Result<()> {
        self.change_once(actor, "pause", |world| {
            world.make_actor(actor)?;
            world.subsystem_mut::<BehaviourStore>().change(actor, |queue| queue.paused = true);
            Ok(())
        })
    }

    /// Lets a paused actor go on.
    ///
    /// # Errors
    /// If it is gone.
    pub fn resume_behaviours(&mut self, actor: Entity) -> Result<()> {
        self.change_once(actor, "resume", |world| {
            world.require_actor(actor)?;
            world.subsystem_mut::<BehaviourStore>().change(actor, |queue| queue.paused = false);
            if world.current(actor).is_none() {
                world.proceed(actor);
                world.flush_if_idle();
            }
            Ok(())
        })
    }

    /// Cancels what the actor is doing, and drops the rest of its queue.
    ///
    /// # Errors
    /// If it is gone.
    pub fn clear_behaviours(&mut self, actor: Entity) -> Result<()> {
        self.change_once(actor, "clear", |world| {
            world.require_actor(actor)?;
            world.abandon_all(actor);
            world.flush_if_idle();
            Ok(())
        })
    }

    /// Whether the actor has a behaviour, running or waiting.
    #[inline]
    pub fn is_busy(&self, actor: Entity) -> bool {
        self.subsystem::<BehaviourStore>().queue(actor).is_some_and(|queue| queue.first().is_some())
    }

    #[cfg(feature = "net")]
    pub(crate) fn busy_actors(&self) -> impl Iterator<Item = Entity> {
        self.holders(ComponentType::of::<HasQueue>()).filter(|&actor| self.is_busy(actor))
    }

    /// Whether the actor's behaviours are [paused](Self::pause_behaviours).
    pub fn is_paused(&self, actor: Entity) -> bool {
        self.subsystem::<BehaviourStore>().queue(actor).is_some_and(|queue| queue.paused)
    }

    /// The type of each behaviour in the actor's queue, the current one first.
    pub fn behaviour_names(&self, actor: Entity) -> Vec<&'static str> {
        let store = self.subsystem::<BehaviourStore>();
        store.handles(actor).map(|handle| store.kind(handle).name.short()).collect()
    }

    /// Checks and stores a behaviour; `None` if it does not run here.
    fn admit<B: Behaviour>(&mut self, actor: Entity, behaviour: B) -> Result<Option<Handle>> {
        self.make_actor(actor)?;
        match Action::unwrap(behaviour) {
            Ok(action) => self.accepts(actor, &*action.behaviour)?.then(|| action.behaviour.store(self, actor)),
            Err(behaviour) => self.accepts(actor, &behaviour)?.then(|| self.store_behaviour(actor, behaviour)),
        }
        .transpose()
    }

    fn accepts(&mut self, actor: Entity, behaviour: &dyn AnyBehaviour) -> Result<bool> {
        let runs_here = self.runs_here(actor, behaviour);
        if runs_here { Run::new(self, actor).check(behaviour).map(|()| true) } else { Ok(false) }
    }

    pub(super) fn runs_here(&self, actor: Entity, behaviour: &dyn AnyBehaviour) -> bool {
        let by_default = || self.side() != Side::Client || self.has::<Predicted>(actor);
        behaviour.facts().side.map_or_else(by_default, |side| side.runs_on(self.side()))
    }

    fn require_actor(&self, actor: Entity) -> Result<()> {
        if self.contains(actor) { Ok(()) } else { self.types_of(actor).map(drop) }
    }

    pub(super) fn make_actor(&mut self, actor: Entity) -> Result<()> {
        if self.subsystem::<BehaviourStore>().queue(actor).is_none() {
            self.require_actor(actor)?;
            self.cancel_on_leaving(PoolType::of::<HasQueue>());
            if self.side() == Side::Client {
                self.cancel_on_leaving(PoolType::of::<Predicted>());
            }
            self.subsystem_mut::<BehaviourStore>().open_queue(actor);
            self.with_prompt_hooks(|world| world.insert(actor, HasQueue))?;
        }
        // Inserting applies the commands that were waiting, and those may despawn.
        self.require_actor(actor)
    }

    /// The behaviour that has started, if one has.
    fn current(&self, actor: Entity) -> Option<(Handle, Progress)> {
        let queue =
            self.subsystem::<BehaviourStore>().queue(actor).filter(|queue| queue.progress.phase != Phase::Waiting)?;
        Some((queue.first()?, queue.progress))
    }

    /// Calls `work` with a queued behaviour and the world, both mutable.
    pub(super) fn with_behaviour<T: Default>(
        &mut self,
        handle: Handle,
        mut work: impl FnMut(&mut World, &mut dyn AnyBehaviour) -> T,
    ) -> T {
        let (pool, mut outcome) = (self.subsystem::<BehaviourStore>().kind(handle).pool.clone(), T::default());
        pool.visit(handle.slot(), &mut |behaviour| outcome = work(self, behaviour));
        outcome
    }

    /// Cancels the current behaviour. The commands of its `cancel` stay queued, and the next behaviour is not started.
    pub(super) fn cancel_current(&mut self, actor: Entity) {
        let Some((handle, mut progress)) = self.current(actor) else { return };
        self.with_behaviour(handle, |world, behaviour| {
            world.advancing(actor, &mut progress, |run, progress| run.interrupt(behaviour, progress));
        });
        self.subsystem_mut::<BehaviourStore>().pop_front(actor);
    }

    pub(super) fn abandon_all(&mut self, actor: Entity) {
        self.cancel_current(actor);
        while self.subsystem_mut::<BehaviourStore>().pop_front(actor) {}
    }

    /// Installs a hook, so that removing a component of `pool` first cancels the behaviour that relies on it.
    pub(super) fn cancel_on_leaving(&mut self, pool: &'static PoolType) {
        let hooked_pools = &mut self.subsystem_mut::<BehaviourStore>().hooked_pools;
        if hooked_pools.contains(&pool) {
            return;
        }
        hooked_pools.push(pool);
        // Only actors have `HasQueue`. The hooks of other pools are conditional, so that entities that are not actors
        // pay nothing.
        if pool == PoolType::of::<HasQueue>() {
            self.add_raw_hook(When::Remove, pool, Self::before_leaving);
        } else {
            self.add_conditional_hook(pool, Self::before_leaving);
        }
    }

    fn before_leaving(&mut self, actor: Entity, ty: &'static ComponentType) {
        if ty == ComponentType::of::<HasQueue>() {
            self.abandon_all(actor);
            return self.subsystem_mut::<BehaviourStore>().close_queue(actor);
        }
        let Some((handle, _)) = self.current(actor) else { return };
        let ends_prediction = self.side() == Side::Client && ty == ComponentType::of::<Predicted>();
        let must_end = self.with_behaviour(handle, |world, behaviour| {
            ends_prediction && behaviour.facts().side.is_none() || Run::new(world, actor).relies_on(behaviour, ty)
        });
        if must_end {
            self.cancel_current(actor);
            self.proceed_later(actor);
        }
    }
}

impl Commands<'_> {
    /// Queues [`World::do_later`].
    pub fn do_later(&mut self, actor: Entity, behaviour: impl Behaviour) {
        self.run(move |world| world.do_later(actor, behaviour));
    }

    /// Queues [`World::do_now`].
    pub fn do_now(&mut self, actor: Entity, behaviour: impl Behaviour) {
        self.run(move |world| world.do_now(actor, behaviour));
    }

    /// Queues [`World::pause_behaviours`].
    pub fn pause_behaviours(&mut self, actor: Entity) {
        self.run(move |world| world.pause_behaviours(actor));
    }

    /// Queues [`World::resume_behaviours`].
    pub fn resume_behaviours(&mut self, actor: Entity) {
        self.run(move |world| world.resume_behaviours(actor));
    }

    /// Queues [`World::clear_behaviours`].
    pub fn clear_behaviours(&mut self, actor: Entity) {
        self.run(move |world| world.clear_behaviours(actor));
    }

    /// [`World::is_busy`], before the commands that are still queued.
    pub fn is_busy(&self, actor: Entity) -> bool {
        self.world().is_busy(actor)
    }

    /// [`World::is_paused`], before the commands that are still queued.
    pub fn is_paused(&self, actor: Entity) -> bool {
        self.world().is_paused(actor)
    }
}

impl Context<'_> {
    /// [`World::is_busy`].
    pub fn is_busy(&self, actor: Entity) -> bool {
        self.commands().is_busy(actor)
    }

    /// [`World::is_paused`].
    pub fn is_paused(&self, actor: Entity) -> bool {
        self.commands().is_paused(actor)
    }
}
