//! Reads the queued messages for a save, and queues them again on a load.

use std::mem;

use super::kind::MessageKind;
use super::mail::Mail;
use super::message_queue::MessageQueue;
use super::{Envelope, Letter, Message, To};
use crate::ecs::{Entity, World, at_or_default};

/// The letters that were waiting, and those that were delayed.
pub(crate) struct SuspendedMail([MessageQueue; 2]);

impl Mail {
    pub fn note_late_read(&self, kind: &MessageKind) {
        *at_or_default(&mut self.is_read_late.borrow_mut(), kind.index) = true;
    }
}

impl World {
    /// Visits each letter that is still to have an effect, with the number of deliveries until it arrives. That is 0
    /// for one that is delivered, and that a system has yet to read. Types that say `skip_save` are left out.
    pub(crate) fn visit_mail(&self, mut visit: impl FnMut(u32, Envelope<'_>)) {
        let mail = self.subsystem::<Mail>();
        let (waiting, later, is_read_late) = (mail.waiting.borrow(), mail.later.borrow(), mail.is_read_late.borrow());
        let unread =
            mail.delivered.runs().filter(|(typed_queue, _)| is_read_late.get(typed_queue.kind().index) == Some(&true));
        let runs = unread.map(|run| (0, run)).chain(waiting.runs().map(|run| (1, run)));
        for (ticks, (typed_queue, positions)) in runs.filter(|(_, (typed_queue, _))| !typed_queue.skips_saves()) {
            positions.for_each(|position| visit(ticks, typed_queue.envelope(position)));
        }
        for (_, due, envelope) in later.delayed().filter(|(typed_queue, ..)| !typed_queue.skips_saves()) {
            visit(due.saturating_sub(mail.deliveries) as u32, envelope);
        }
    }

    /// Queues a letter again that [`visit_mail`](Self::visit_mail) has visited.
    pub(crate) fn repost<M: Message>(&mut self, ticks: u32, sender: Option<Entity>, to: To, message: M) {
        if ticks > 0 {
            return self.send_after(ticks, sender, to, message);
        }
        let receiver = if let To::Entity(receiver) = to { Some(receiver) } else { None };
        let mail = self.subsystem_mut::<Mail>();
        mail.note_late_read(MessageKind::of::<M>());
        mail.delivered.push(Letter { sender, receiver, message });
    }

    pub(crate) fn set_mail_aside(&mut self) -> SuspendedMail {
        let mail = self.subsystem_mut::<Mail>();
        SuspendedMail([mail.waiting.take(), mail.later.take()])
    }

    /// Restores the letters that were set aside, and drops all that have been sent since.
    pub(crate) fn put_mail_back(&mut self, SuspendedMail([waiting, later]): SuspendedMail) {
        let mail = self.subsystem_mut::<Mail>();
        (*mail.waiting.get_mut(), *mail.later.get_mut()) = (waiting, later);
    }

    pub(crate) fn drop_mail(&mut self) {
        self.set_mail_aside();
        drop(mem::take(&mut self.subsystem_mut::<Mail>().delivered));
    }
}
