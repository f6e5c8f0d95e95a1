//! Messages in a client's rollback. A replay sends prediction's messages again; those of other code must be kept for
//! it.

use std::mem;

use super::mail::Mail;
use super::message_queue::MessageQueue;
use crate::Result;
use crate::ecs::World;

/// The waiting and the delayed letters that code outside prediction sent before one tick.
#[derive(Default)]
pub(crate) struct OutsideMail([MessageQueue; 2]);

impl OutsideMail {
    pub fn types(&self) -> impl Iterator<Item = std::any::TypeId> {
        self.0.iter().flat_map(MessageQueue::types)
    }
}

/// Prediction's letters at the end of one tick.
#[derive(Default)]
pub(super) struct MailSnapshot {
    queues: [MessageQueue; 2],
    delivered: MessageQueue,
    deliveries: u64,
}

/// These methods are only called while the world is not predicting.
impl World {
    pub(crate) fn collect_outside_mail(&mut self, into: &mut OutsideMail) {
        let Mail { waiting, later, .. } = self.subsystem_mut();
        for (queue, collected) in [waiting.get_mut(), later.get_mut()].into_iter().zip(&mut into.0) {
            collected.clear();
            mem::swap(queue, collected);
        }
    }

    pub(crate) fn post_outside_mail(&mut self, mail: &OutsideMail) -> Result<()> {
        self.subsystem_mut::<Mail>()
            .other_timeline
            .iter_mut()
            .zip(&mail.0)
            .try_for_each(|(queue, outside)| queue.append(outside))
    }
}

impl MailSnapshot {
    pub fn take(&mut self, mail: &Mail) -> Result<()> {
        self.deliveries = mail.deliveries;
        let queues = self.queues.iter_mut().zip(&mail.other_timeline).chain([(&mut self.delivered, &mail.delivered)]);
        queues.map(|(to, from)| to.copy_from(from).inspect_err(|_| to.clear())).fold(Ok(()), Result::and)
    }

    pub fn restore(&self, mail: &mut Mail) -> Result<()> {
        mail.deliveries = self.deliveries;
        mail.other_timeline.iter_mut().zip(&self.queues).try_for_each(|(to, from)| to.copy_from(from))?;
        mail.delivered.copy_from(&self.delivered)
    }
}
