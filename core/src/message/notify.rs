//! Direct calls to every implementor of a trait.

use crate::ecs::{Commands, Context, Entity, World};
use crate::registry::Pooled;

impl World {
    /// Calls `visit` on every component, and then every resource, that implements the `#[notification]` trait `P`.
    ///
    /// Returns how many were skipped because they are running further up the stack. On a `World` that is always 0.
    pub fn notify<P: Pooled + ?Sized>(&mut self, mut visit: impl FnMut(&mut P)) -> usize {
        self.notify_with(|subscriber, _| visit(subscriber))
    }

    /// Like [`notify`](Self::notify), and lends each subscriber a context. Their commands apply once all have run.
    pub fn notify_with<P: Pooled + ?Sized>(&mut self, visit: impl FnMut(&mut P, &mut Context<'_>)) -> usize {
        let skipped = self.with_context(Entity::PLACEHOLDER, |context| context.each_implementor(visit));
        self.flush_if_idle();
        skipped
    }
}

impl Context<'_> {
    /// [`World::notify`]. Whatever the callers up the stack hold is skipped, and counted in the result.
    pub fn notify<P: Pooled + ?Sized>(&mut self, mut visit: impl FnMut(&mut P)) -> usize {
        self.each_implementor(|subscriber, _| visit(subscriber))
    }

    /// [`World::notify_with`], skipping what the callers up the stack hold. The commands apply with this context's own.
    pub fn notify_with<P: Pooled + ?Sized>(&mut self, visit: impl FnMut(&mut P, &mut Context<'_>)) -> usize {
        self.each_implementor(visit)
    }
}

impl Commands<'_> {
    /// Queues [`World::notify`].
    pub fn notify<P: Pooled + ?Sized>(&mut self, visit: impl FnMut(&mut P) + 'static) {
        self.run(move |world| {
            world.notify(visit);
            Ok(())
        });
    }
}
