//! Changes that wait until nothing is borrowed.

use std::cell::RefCell;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::cycles::{Chain, Cycles};
use super::queue::Queue;
use super::{Bundle, Entity, Pooled, World};
use crate::{Error, ErrorKind, Result};

/// Queues changes to the world. They apply in order, right after the system, handler, hook or behaviour that
/// queued them; their errors come out of `App::tick` or [`World::take_errors`].
pub struct Commands<'w> {
    world: &'w World,
}

opaque_debug!([] Commands<'_>);

/// A world's queued commands, and the state of the flushes that are applying them.
#[derive(Default)]
pub(super) struct PendingCommands {
    queue: RefCell<Queue>,
    /// Queues that are suspended until the commands that one of their commands queued have been applied.
    interrupted: Vec<(Queue, Chain)>,
    /// Empty queues whose memory can be reused.
    spare: Vec<Queue>,
    /// How many flushes are under way, each inside a command of the last.
    flushes: usize,
    cycles: Cycles,
}

/// The limit on nested flushes, each of which uses stack. At this depth a flush leaves its commands to the enclosing
/// one.
const DEEPEST_FLUSH: usize = 128;

impl<'w> Commands<'w> {
    /// The world, for extension methods. They must not read components or resources through it, as those may be
    /// borrowed mutably elsewhere.
    pub(crate) fn world(&self) -> &'w World {
        self.world
    }

    /// Queues any change.
    #[inline]
    pub fn run(&mut self, command: impl FnOnce(&mut World) -> Result<()> + 'static) {
        self.world.pending.queue.borrow_mut().push(command);
    }

    /// Queues [`World::spawn`]. The id can be stored and given to further commands at once.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let (entity, epoch) = (self.world.reserve_id_for_command(), self.world.epoch);
        self.run(move |world| {
            if world.epoch != epoch {
                let message = format!("cannot spawn {entity}: the world was restored after the id was reserved");
                return Err(Error::new(ErrorKind::NoEntity, message));
            }
            world.spawn_reserved(entity, bundle)
        });
        entity
    }

    /// Queues [`World::insert`].
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.reshape(entity, move |world| world.insert(entity, bundle));
    }

    /// Queues [`World::replace`].
    pub fn replace(&mut self, entity: Entity, bundle: impl Bundle) {
        self.reshape(entity, move |world| world.replace(entity, bundle));
    }

    /// Queues [`World::remove`].
    pub fn remove<P: Pooled + ?Sized>(&mut self, entity: Entity) {
        self.reshape(entity, move |world| world.remove::<P>(entity));
    }

    /// Queues [`World::despawn`].
    pub fn despawn(&mut self, entity: Entity) {
        self.reshape(entity, move |world| world.despawn(entity));
    }

    /// Like [`despawn`](Self::despawn), but it is no error if the entity is gone by then.
    pub fn despawn_if_alive(&mut self, entity: Entity) {
        self.reshape(entity, move |world| if world.contains(entity) { world.despawn(entity) } else { Ok(()) });
    }

    /// Queues a structural change, which is skipped if prediction may not make it to this entity.
    fn reshape(&mut self, entity: Entity, command: impl FnOnce(&mut World) -> Result<()> + 'static) {
        self.run(move |world| if world.may_reshape(entity) { command(world) } else { Ok(()) });
    }

    /// Queues [`World::insert_resource`].
    pub fn insert_resource<R: 'static>(&mut self, resource: R) {
        self.run(move |world| {
            world.insert_resource(resource);
            Ok(())
        });
    }
}

impl World {
    /// Queues changes for the next [`flush`](Self::flush).
    #[inline]
    pub fn commands(&self) -> Commands<'_> {
        Commands { world: self }
    }

    #[cfg(feature = "net")]
    pub(super) fn is_flushing(&self) -> bool {
        self.pending.flushes > 0
    }

    #[inline(always)]
    pub(crate) fn has_commands(&self) -> bool {
        !self.pending.queue.borrow().is_empty()
    }

    /// Applies the queued commands. What a command causes is applied before the command after it.
    ///
    /// Commands that cause each other without end are dropped, with an error that names them.
    #[inline]
    pub fn flush(&mut self) {
        if !self.pending.queue.get_mut().is_empty() {
            self.flush_queued();
        }
    }

    /// Flushes after an operation that ran hooks. Inside a flush it leaves the hooks' commands to that flush, so that a
    /// long chain of commands does not recurse.
    #[inline]
    pub(crate) fn flush_if_idle(&mut self) {
        if self.pending.flushes == 0 {
            self.flush();
        }
    }

    fn flush_queued(&mut self) {
        if self.pending.flushes == DEEPEST_FLUSH {
            return;
        }
        let depth = self.pending.interrupted.len();
        self.pending.flushes += 1;
        let outcome = catch_unwind(AssertUnwindSafe(|| self.apply_commands(depth)));
        self.pending.flushes -= 1;
        if self.pending.flushes == 0 && self.pending.cycles.is_tracing() {
            self.pending.cycles = Cycles::default();
            self.pending.interrupted = Vec::new();
            self.pending.spare = Vec::new();
        }
        if let Err(payload) = outcome {
            self.pending.interrupted.truncate(depth);
            resume_unwind(payload);
        }
    }

    fn apply_commands(&mut self, depth: usize) {
        let (mut current, mut chain) = (self.pending.take_queue(), Chain::default());
        loop {
            let name = if self.pending.cycles.is_tracing() { current.next_name() } else { None };
            let is_caused = chain.is_caused() || self.pending.flushes > 1;
            let is_dropped = name.is_some_and(|name| is_caused && self.pending.cycles.has_ended(name));
            match current.consume_next((!is_dropped).then_some(&mut *self)) {
                Some(Ok(())) => {}
                Some(Err(error)) => self.report(error),
                None => {
                    self.pending.spare.push(current);
                    let waiting = &mut self.pending.interrupted;
                    let Some(outer) = (waiting.len() > depth).then(|| waiting.pop()).flatten() else { return };
                    (current, chain) = outer;
                }
            }
            if !self.pending.queue.get_mut().is_empty() {
                let mut outer = mem::replace(&mut current, self.pending.take_queue());
                if outer.is_empty() {
                    outer.consume_next(None);
                    self.pending.spare.push(outer);
                    chain = chain.extended(0);
                } else {
                    let longer = chain.extended(outer.capacity());
                    self.pending.interrupted.push((outer, mem::replace(&mut chain, longer)));
                }
                if let Err(error) = self.pending.cycles.check(chain, name) {
                    self.report(error);
                }
            }
        }
    }
}

impl PendingCommands {
    fn take_queue(&mut self) -> Queue {
        mem::replace(self.queue.get_mut(), self.spare.pop().unwrap_or_default())
    }
}
