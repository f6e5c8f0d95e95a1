//! Code that runs when an instance joins or leaves a pool.

use std::collections::HashSet;
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use super::storage::at_or_default;
use super::{Context, Entity, World};
use crate::registry::{Component, ComponentType, PoolType, Pooled};

#[derive(Clone, Copy)]
pub(crate) enum When {
    Add,
    Remove,
}

#[derive(Clone)]
struct Hook {
    run: Rc<HookFn>,
    /// Whether it runs when a rollback adds or removes the instance, too.
    hears_rollbacks: bool,
    /// Whether it was added by [`World::add_conditional_hook`].
    is_conditional: bool,
}

type HookFn = dyn Fn(&mut World, Entity, &'static ComponentType);

/// Attached to a pool by the macros. It runs once in each world, before the pool's first instance is added.
pub struct Setup(pub fn(&mut SetupWorld<'_>));

/// What a [`Setup`] can do to a world, which is in the middle of an operation: add hooks.
pub struct SetupWorld<'w>(pub(crate) &'w mut World);

impl SetupWorld<'_> {
    /// Adds the hook that the component option of the same name gives.
    pub fn on_add<T: Component>(&mut self, hook: fn(&mut T, &mut Context<'_>)) {
        self.0.on_add(hook);
    }

    /// Adds the hook that the component option of the same name gives.
    pub fn on_remove<T: Component>(&mut self, hook: fn(&mut T, &mut Context<'_>)) {
        self.0.on_remove(hook);
    }
}

#[derive(Default)]
struct PoolHooks {
    /// Whether the pool's [`Setup`]s have run in this world.
    set_up: bool,
    /// The add hooks and the remove hooks, indexed by [`When`].
    lists: [Vec<Hook>; 2],
}

/// Instances whose add hooks have yet to run.
#[derive(Default)]
struct Postponed {
    order: Vec<(Entity, &'static ComponentType)>,
    /// Those of `order` that have not been removed since, by entity and type index.
    waiting: HashSet<(Entity, usize)>,
}

#[derive(Default)]
pub(super) struct Hooks {
    /// Indexed by pool index.
    pools: Vec<PoolHooks>,
    postponing: bool,
    postponed: Postponed,
    /// Set during a rollback, when only hooks with `hears_rollbacks` run.
    muted: bool,
    /// In a silent world, the indices of the only pools whose hooks run.
    audible: Option<Vec<usize>>,
    /// Whether the remove hooks that are running are for an instance that an insertion overwrites.
    overwriting: bool,
    /// Whether what is added comes from a save.
    is_loading: bool,
    /// Whether additions are listed in `recorded`, which forces every spawn and insertion onto the slow path.
    recording: bool,
    recorded: Vec<(Entity, &'static ComponentType)>,
}

impl Hooks {
    #[inline(always)]
    pub fn is_recording(&self) -> bool {
        self.recording
    }

    #[cfg(feature = "net")]
    pub fn set_recording(&mut self, recording: bool) {
        self.recording = recording;
        self.recorded.clear();
    }

    #[cfg(feature = "net")]
    pub fn set_muted(&mut self, muted: bool) {
        self.muted = muted;
    }

    #[cfg(feature = "net")]
    pub fn is_muted(&self) -> bool {
        self.muted
    }

    pub fn record(&mut self, entity: Entity, ty: &'static ComponentType) {
        if self.recording {
            self.recorded.push((entity, ty));
        }
    }
}

impl World {
    /// Runs `hook` on each instance that joins the pool of `P` from now on, once its whole bundle is there.
    /// A base's hooks run before those of the type derived from it.
    pub fn on_add<P: Pooled + ?Sized>(&mut self, hook: impl Fn(&mut P, &mut Context<'_>) + 'static) {
        self.add_hook(When::Add, hook);
    }

    /// Runs `hook` on each instance that is about to leave the pool of `P`: by removal, overwriting, despawning or
    /// the end of its app, but not by a restore. A base's hooks run after those of the type derived from it.
    pub fn on_remove<P: Pooled + ?Sized>(&mut self, hook: impl Fn(&mut P, &mut Context<'_>) + 'static) {
        self.add_hook(When::Remove, hook);
    }

    fn add_hook<P: Pooled + ?Sized>(&mut self, when: When, hook: impl Fn(&mut P, &mut Context<'_>) + 'static) {
        self.add_raw_hook(when, PoolType::of::<P>(), move |world, entity, ty| world.lend_instance(entity, ty, &hook));
    }

    /// Adds a hook that gets the whole world and borrows no component. It must not add, remove or flush anything.
    pub(crate) fn add_raw_hook(
        &mut self,
        when: When,
        pool: &PoolType,
        hook: impl Fn(&mut World, Entity, &'static ComponentType) + 'static,
    ) {
        self.push_hook(when, pool, Hook { run: Rc::new(hook), hears_rollbacks: false, is_conditional: false });
    }

    /// Adds a raw hook that also runs during rollbacks, for state that must always match the components.
    pub(crate) fn add_tracking_hook(
        &mut self,
        when: When,
        pool: &PoolType,
        hook: impl Fn(&mut World, Entity, &'static ComponentType) + 'static,
    ) {
        self.push_hook(when, pool, Hook { run: Rc::new(hook), hears_rollbacks: true, is_conditional: false });
    }

    /// Adds a raw remove hook that a despawn may skip, unless the entity has a component with an ordinary hook.
    pub(crate) fn add_conditional_hook(
        &mut self,
        pool: &PoolType,
        hook: fn(&mut World, Entity, &'static ComponentType),
    ) {
        self.storage.hook_conditionally(pool);
        let hook = Hook { run: Rc::new(hook), hears_rollbacks: false, is_conditional: true };
        at_or_default(&mut self.hooks.pools, pool.index()).lists[When::Remove as usize].push(hook);
    }

    fn push_hook(&mut self, when: When, pool: &PoolType, hook: Hook) {
        self.storage.hook(pool);
        at_or_default(&mut self.hooks.pools, pool.index()).lists[when as usize].push(hook);
    }

    /// Holds back add hooks and `#[start]` methods until `build` has returned, so that they see all that it made.
    /// What `build` adds and removes again runs no hook at all.
    pub fn postpone_hooks<R>(&mut self, build: impl FnOnce(&mut World) -> R) -> R {
        if std::mem::replace(&mut self.hooks.postponing, true) {
            return build(self);
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| build(self)));
        self.hooks.postponing = false;
        self.run_postponed_hooks();
        outcome.unwrap_or_else(|payload| resume_unwind(payload))
    }

    /// Runs the hooks of what `change` adds even while others are postponed, for the framework's own bookkeeping.
    pub(crate) fn with_prompt_hooks<R>(&mut self, change: impl FnOnce(&mut World) -> R) -> R {
        let postponing = take(&mut self.hooks.postponing);
        let outcome = change(self);
        self.hooks.postponing = postponing;
        outcome
    }

    /// [`postpone_hooks`](Self::postpone_hooks) for components that come from a save. Their hooks have run and those
    /// commands are applied when this returns, even while other hooks are postponed.
    pub(crate) fn load_components<R>(&mut self, build: impl FnOnce(&mut World) -> R) -> R {
        let (others, postponing) = (take(&mut self.hooks.postponed), take(&mut self.hooks.postponing));
        let was_loading = std::mem::replace(&mut self.hooks.is_loading, true);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let built = self.postpone_hooks(build);
            self.flush();
            built
        }));
        (self.hooks.postponed, self.hooks.postponing, self.hooks.is_loading) = (others, postponing, was_loading);
        outcome.unwrap_or_else(|payload| resume_unwind(payload))
    }

    /// Disables all hooks except conditional ones and those of these pools, for a world that only holds values.
    #[cfg(feature = "net")]
    pub(crate) fn silence_hooks(&mut self, except: &[&PoolType]) {
        self.hooks.audible = Some(except.iter().map(|pool| pool.index()).collect());
    }

    /// Whether the world only holds the values that a recording gives it, and simulates nothing.
    #[cfg(feature = "net")]
    #[doc(hidden)]
    pub fn is_silent(&self) -> bool {
        self.hooks.audible.is_some()
    }

    pub(crate) fn is_loading(&self) -> bool {
        self.hooks.is_loading
    }

    fn run_postponed_hooks(&mut self) {
        for (entity, ty) in take(&mut self.hooks.postponed.order) {
            if self.hooks.postponed.waiting.remove(&(entity, ty.index())) {
                self.run_add_hooks(entity, ty);
                self.flush_if_idle();
            }
        }
    }

    /// Runs `change`, and hands every instance that it added to `added`.
    pub(crate) fn record_additions(
        &mut self,
        change: fn(&mut World),
        mut added: impl FnMut(Entity, &'static ComponentType),
    ) {
        let (was_recording, first) = (std::mem::replace(&mut self.hooks.recording, true), self.hooks.recorded.len());
        let outcome = catch_unwind(AssertUnwindSafe(|| change(self)));
        self.hooks.recording = was_recording;
        self.hooks.recorded.iter().skip(first).for_each(|&(entity, ty)| added(entity, ty));
        if !was_recording {
            self.hooks.recorded.clear();
        }
        outcome.unwrap_or_else(|payload| resume_unwind(payload));
    }

    /// Installs the declared hooks of every pool of `ty` that is new to this world.
    pub(super) fn set_up_pools(&mut self, ty: &'static ComponentType) {
        if !at_or_default(&mut self.hooks.pools, ty.index()).set_up {
            ty.check_overrides().unwrap_or_else(|error| self.report(error));
        }
        for pool in ty.pools() {
            if !std::mem::replace(&mut at_or_default(&mut self.hooks.pools, pool.index()).set_up, true) {
                pool.attached::<Setup>().for_each(|setup| (setup.0)(&mut SetupWorld(self)));
            }
        }
    }

    pub(super) fn run_add_hooks(&mut self, entity: Entity, ty: &'static ComponentType) {
        if self.hooks.postponing {
            self.hooks.postponed.order.push((entity, ty));
            self.hooks.postponed.waiting.insert((entity, ty.index()));
        } else {
            ty.views().iter().rev().for_each(|view| self.run_hooks(When::Add, view.pool, entity, ty));
        }
    }

    pub(super) fn run_remove_hooks(&mut self, entity: Entity, ty: &'static ComponentType) {
        self.note_removal(entity, ty);
        let waiting = &mut self.hooks.postponed.waiting;
        if waiting.is_empty() || !waiting.remove(&(entity, ty.index())) {
            ty.pools().for_each(|pool| self.run_hooks(When::Remove, pool, entity, ty));
        }
    }

    pub(super) fn run_overwrite_hooks(&mut self, entity: Entity, ty: &'static ComponentType) {
        self.hooks.overwriting = true;
        self.run_remove_hooks(entity, ty);
        self.hooks.overwriting = false;
    }

    #[cfg(feature = "net")]
    pub(crate) fn is_overwriting(&self) -> bool {
        self.hooks.overwriting
    }

    /// Whether the type has a hook other than a conditional remove hook.
    #[cfg(feature = "net")]
    pub(crate) fn has_hooks_for(&self, ty: &ComponentType) -> bool {
        self.storage.is_hooked(ty)
    }

    fn run_hooks(&mut self, when: When, pool: &PoolType, entity: Entity, ty: &'static ComponentType) {
        for position in 0.. {
            let hooks = self.hooks.pools.get(pool.index());
            let Some(hook) = hooks.and_then(|hooks| hooks.lists[when as usize].get(position)).cloned() else { return };
            let is_audible =
                hook.is_conditional || self.hooks.audible.as_ref().is_none_or(|it| it.contains(&pool.index()));
            if is_audible && (hook.hears_rollbacks || !self.hooks.muted) {
                (hook.run)(self, entity, ty);
            }
        }
    }
}
