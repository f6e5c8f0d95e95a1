//! Read-only access to waiting messages, for tools. A `Mailbox` would make the world keep delivered letters.

use super::Envelope;
use super::mail::Mail;
use crate::ecs::World;

impl World {
    /// Calls `visit` on each message of the next delivery, in the order sent.
    pub(crate) fn peek_at_mail(&self, mut visit: impl FnMut(Envelope<'_>)) {
        for (typed_queue, positions) in self.subsystem::<Mail>().waiting.borrow().runs() {
            positions.for_each(|position| visit(typed_queue.envelope(position)));
        }
    }
}
