//! A look at the mail that changes nothing, for tools. A `Mailbox` would make the world keep delivered letters.

use super::Envelope;
use super::mail::Mail;
use crate::ecs::World;

impl World {
    /// Calls `visit` on each message of the next delivery, in the order sent.
    pub(crate) fn peek_at_mail(&self, mut visit: impl FnMut(Envelope<'_>)) {
        for (tray, positions) in self.part::<Mail>().waiting.borrow().runs() {
            positions.for_each(|position| visit(tray.envelope(position)));
        }
    }
}
