//! Code that runs when an instance joins or leaves a pool.

use std::collections::HashSet;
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
}

type HookFn = dyn Fn(&mut World, Entity, &'static ComponentType);

/// Attached to a pool by the macros. It runs once in each world, before the pool's first instance is added.
pub struct Setup(pub fn(&mut SetupWorld<'_>));

/// What a [`Setup`] can do to a world, which is in the middle of an operation: add hooks.
pub struct SetupWorld<'w>(pub(crate) &'w mut World);

impl SetupWorld<'_> {
    /// For the option of that name.
    pub fn on_add<T: Component>(&mut self, hook: fn(&mut T, &mut Context<'_>)) {
        self.0.on_add(hook);
    }

    /// For the option of that name.
    pub fn on_remove<T: Component>(&mut self, hook: fn(&mut T, &mut Context<'_>)) {
        self.0.on_remove(hook);
    }
}

#[derive(Default)]
struct PoolHooks {
    set_up: bool,
    /// By [`When`].
    lists: [Vec<Hook>; 2],
}

/// Instances whose add hooks have yet to run.
#[derive(Default)]
struct Postponed {
    order: Vec<(Entity, &'static ComponentType)>,
    waiting: HashSet<(Entity, usize)>,
}

#[derive(Default)]
pub(super) struct Hooks {
    /// By pool index.
    pools: Vec<PoolHooks>,
    postponing: bool,
    postponed: Postponed,
    muted: bool,
    /// Sends every spawn and insertion down the path that handles everything.
    recording: bool,
    recorded: Vec<(Entity, &'static ComponentType)>,
}

impl Hooks {
    #[inline(always)]
    pub fn is_recording(&self) -> bool {
        self.recording
    }

    pub fn set_careful(&mut self, careful: bool) {
        self.recording = careful;
        self.recorded.clear();
    }

    pub fn set_muted(&mut self, muted: bool) {
        self.muted = muted;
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

    /// A hook that holds no borrow. It must not add, remove or flush anything.
    pub(crate) fn add_raw_hook(
        &mut self,
        when: When,
        pool: &PoolType,
        hook: impl Fn(&mut World, Entity, &'static ComponentType) + 'static,
    ) {
        self.push_hook(when, pool, Hook { run: Rc::new(hook), hears_rollbacks: false });
    }

    /// A raw hook for what must stay in step with the components whatever changes them.
    pub(crate) fn add_tracking_hook(
        &mut self,
        when: When,
        pool: &PoolType,
        hook: impl Fn(&mut World, Entity, &'static ComponentType) + 'static,
    ) {
        self.push_hook(when, pool, Hook { run: Rc::new(hook), hears_rollbacks: true });
    }

    /// A raw remove hook that a despawn may skip, unless the entity has a component with an ordinary hook.
    pub(crate) fn add_passenger_hook(&mut self, pool: &PoolType, hook: fn(&mut World, Entity, &'static ComponentType)) {
        self.storage.hook_as_passenger(pool);
        let hook = Hook { run: Rc::new(hook), hears_rollbacks: false };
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
        let postponing = std::mem::take(&mut self.hooks.postponing);
        let outcome = change(self);
        self.hooks.postponing = postponing;
        outcome
    }

    fn run_postponed_hooks(&mut self) {
        for (entity, ty) in std::mem::take(&mut self.hooks.postponed.order) {
            if self.hooks.postponed.waiting.remove(&(entity, ty.index())) {
                self.run_add_hooks(entity, ty);
                self.settle();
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
    pub(super) fn meet(&mut self, ty: &'static ComponentType) {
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

    fn run_hooks(&mut self, when: When, pool: &PoolType, entity: Entity, ty: &'static ComponentType) {
        for position in 0.. {
            let hooks = self.hooks.pools.get(pool.index());
            let Some(hook) = hooks.and_then(|hooks| hooks.lists[when as usize].get(position)).cloned() else { return };
            if hook.hears_rollbacks || !self.hooks.muted {
                (hook.run)(self, entity, ty);
            }
        }
    }
}
