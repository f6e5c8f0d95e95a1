//! Changes that wait until nothing is borrowed.

use std::cell::RefCell;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::queue::Queue;
use super::{Bundle, Entity, Pooled, World};
use crate::{Error, ErrorKind, Result};

/// Queues changes to the world. They apply in order, right after the system, handler, hook or behaviour that
/// queued them; their errors come out of `App::tick` or [`World::take_errors`].
pub struct Commands<'w> {
    world: &'w World,
}

opaque_debug!([] Commands<'_>);

#[derive(Default)]
pub(super) struct Pending {
    queue: RefCell<Queue>,
    /// Queues whose remaining commands wait for those that one of them caused.
    interrupted: Vec<Queue>,
    spare: Vec<Queue>,
    flushing: bool,
}

impl<'w> Commands<'w> {
    /// For the floors above, which must not read components or resources through it: others may hold them.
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
        let (entity, epoch) = (self.world.reserve_id(), self.world.epoch);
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

    #[inline(always)]
    pub(crate) fn has_commands(&self) -> bool {
        !self.pending.queue.borrow().is_empty()
    }

    /// Applies the queued commands. What a command causes is applied before the command after it.
    #[inline]
    pub fn flush(&mut self) {
        if !self.pending.queue.get_mut().is_empty() {
            self.flush_queued();
        }
    }

    /// Ends an operation that ran hooks. Inside a flush their commands are left to that, so that a long chain
    /// of causes needs no stack.
    #[inline]
    pub(crate) fn settle(&mut self) {
        if !self.pending.flushing {
            self.flush();
        }
    }

    fn flush_queued(&mut self) {
        let (was_flushing, depth) = (mem::replace(&mut self.pending.flushing, true), self.pending.interrupted.len());
        let outcome = catch_unwind(AssertUnwindSafe(|| self.apply_commands(depth)));
        self.pending.flushing = was_flushing;
        if let Err(payload) = outcome {
            self.pending.interrupted.truncate(depth);
            resume_unwind(payload);
        }
    }

    fn apply_commands(&mut self, depth: usize) {
        let mut current = self.pending.take_queue();
        loop {
            match current.consume_next(Some(self)) {
                Some(Ok(())) => {}
                Some(Err(error)) => self.report(error),
                None => {
                    self.pending.spare.push(current);
                    let waiting = &mut self.pending.interrupted;
                    let Some(outer) = (waiting.len() > depth).then(|| waiting.pop()).flatten() else { return };
                    current = outer;
                }
            }
            if !self.pending.queue.get_mut().is_empty() {
                let mut outer = mem::replace(&mut current, self.pending.take_queue());
                if outer.is_empty() {
                    outer.consume_next(None);
                    self.pending.spare.push(outer);
                } else {
                    self.pending.interrupted.push(outer);
                }
            }
        }
    }
}

impl Pending {
    fn take_queue(&mut self) -> Queue {
        mem::replace(self.queue.get_mut(), self.spare.pop().unwrap_or_default())
    }
}
