//! Sending, and the state of a world's mail.

use std::cell::RefCell;
use std::hash::Hasher;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::dispatcher::{DispatchScratch, Dispatcher};
use super::guard::Guard;
use super::kind::MessageKind;
use super::message_queue::MessageQueue;
use super::subscriptions::SubscriptionState;
use super::{Envelope, Letter, Message, To};
use crate::ecs::{Commands, Context, Digests, Entity, Subsystem, World};
use crate::{Error, ErrorKind, Result};

/// A world's message queues, and what delivery keeps from one tick to the next.
#[derive(Default)]
pub(super) struct Mail {
    /// The letters for the next delivery.
    pub waiting: RefCell<MessageQueue>,
    /// The letters that `send_after` has delayed beyond the next delivery.
    pub later: RefCell<MessageQueue>,
    /// On a client, `waiting` and `later` of the timeline that is not running: prediction's, or that of all other code.
    pub other_timeline: [MessageQueue; 2],
    /// The latest delivery's letters, if a system may read them.
    pub delivered: MessageQueue,
    has_readers: bool,
    /// By kind index, whether a system reads the kind in the tick after its delivery. Saves keep delivered letters of
    /// those kinds only.
    pub is_read_late: RefCell<Vec<bool>>,
    /// How many deliveries have started.
    pub deliveries: u64,
    pub dropped: u64,
    pub subscriptions: SubscriptionState,
    /// This is moved out and lent to the dispatcher during a delivery.
    pub scratch: DispatchScratch,
    pub is_delivering: bool,
    pub before_delivery: Option<fn(&mut World)>,
    pub guard: Option<Guard>,
    #[cfg(feature = "net")]
    pub is_effect_due: Option<fn(&mut World, super::EffectCall<'_>) -> bool>,
}

impl Subsystem for Mail {
    fn copy_from(&mut self, source: &Self) -> Result<()> {
        (self.deliveries, self.dropped) = (source.deliveries, source.dropped);
        self.subscriptions.of_resources.clone_from(&source.subscriptions.of_resources);
        self.waiting.get_mut().copy_from(&source.waiting.borrow())?;
        self.later.get_mut().copy_from(&source.later.borrow())?;
        self.other_timeline.iter_mut().zip(&source.other_timeline).try_for_each(|(to, from)| to.copy_from(from))?;
        self.delivered.copy_from(&source.delivered)
    }

    fn digest(&self, digests: &mut Digests) {
        for queue in [&*self.waiting.borrow(), &self.later.borrow(), &self.delivered] {
            queue.digest(digests);
        }
        if self.dropped > 0 {
            digests.of("dropped messages").write_u64(self.dropped);
        }
        self.subscriptions.of_resources.iter().for_each(|it| digests.of("resources' subscriptions").debug(it));
    }

    #[cfg(feature = "net")]
    type Snapshot = super::rollback::MailSnapshot;

    #[cfg(feature = "net")]
    fn take_snapshot(world: &World, into: &mut Self::Snapshot) -> Result<()> {
        into.take(world.subsystem())
    }

    #[cfg(feature = "net")]
    fn roll_back(world: &mut World, snapshot: &Self::Snapshot) -> Result<()> {
        snapshot.restore(world.subsystem_mut())
    }

    #[cfg(feature = "net")]
    fn switch_timeline(&mut self) {
        mem::swap(self.waiting.get_mut(), &mut self.other_timeline[0]);
        mem::swap(self.later.get_mut(), &mut self.other_timeline[1]);
    }
}

impl World {
    /// Sends a message, which waits for the next delivery. The sender is an `Entity`, or `None`.
    #[inline(always)]
    pub fn send<M: Message>(&mut self, sender: impl Into<Option<Entity>>, to: To, message: M) {
        if let Some(letter) = self.address(sender.into(), to, message) {
            self.subsystem_mut::<Mail>().waiting.get_mut().push(letter);
        }
    }

    /// Sends a message that arrives with the `ticks`-th delivery from now; with 0 or 1, that is the next.
    pub fn send_after<M: Message>(&mut self, ticks: u32, sender: impl Into<Option<Entity>>, to: To, message: M) {
        self.enqueue_message(ticks, sender.into(), to, message);
    }

    #[inline(always)]
    fn enqueue_message<M: Message>(&self, ticks: u32, sender: Option<Entity>, to: To, message: M) {
        let mail = self.subsystem::<Mail>();
        match self.address(sender, to, message) {
            Some(letter) if ticks <= 1 => mail.waiting.borrow_mut().push(letter),
            Some(letter) => mail.later.borrow_mut().delay(mail.deliveries + u64::from(ticks), letter),
            None => {}
        }
    }

    #[inline(always)]
    fn address<M: Message>(&self, sender: Option<Entity>, to: To, message: M) -> Option<Letter<M>> {
        let receiver = match (to, sender) {
            (To::Entity(receiver), _) | (To::Me, Some(receiver)) => Some(receiver),
            (To::All, _) => None,
            (To::Me, None) => {
                self.report(no_sender(std::any::type_name::<M>()));
                return None;
            }
        };
        Some(Letter { sender, receiver, message })
    }

    /// Hands the waiting messages to their listeners, in the order sent. An app does this once a tick.
    ///
    /// What is sent meanwhile waits for the next delivery. Handlers' errors go to [`take_errors`](Self::take_errors).
    pub fn deliver(&mut self) {
        self.flush();
        if let Mail { before_delivery: Some(prepare), is_delivering: false, .. } = *self.subsystem::<Mail>() {
            prepare(self);
        }
        let mail = self.subsystem_mut::<Mail>();
        if mem::replace(&mut mail.is_delivering, true) {
            return self.report(Error::new(ErrorKind::Invalid, "`deliver` was called during a delivery"));
        }
        let (mut queue, mut scratch) = (mem::take(&mut mail.delivered), mem::take(&mut mail.scratch));
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            queue.clear();
            let mail = self.subsystem_mut::<Mail>();
            mem::swap(&mut queue, mail.waiting.get_mut());
            queue.end_streak();
            mail.deliveries += 1;
            // Delayed letters for the next delivery are released now, so that they precede whatever is sent from here
            // on.
            mail.later.get_mut().release(mail.deliveries + 1, mail.waiting.get_mut());
            Dispatcher::new(self, &mut scratch).deliver(&queue);
        }));
        let mail = self.subsystem_mut::<Mail>();
        (mail.delivered, mail.scratch, mail.is_delivering) = (queue, scratch, false);
        outcome.unwrap_or_else(|payload| resume_unwind(payload));
        if !mail.has_readers {
            mail.delivered.clear();
        }
    }

    /// The number of messages that are sent and not yet delivered.
    pub fn waiting_messages(&self) -> usize {
        let mail = self.subsystem::<Mail>();
        mail.waiting.borrow().len()
            + mail.later.borrow().len()
            + mail.other_timeline.iter().map(MessageQueue::len).sum::<usize>()
    }

    /// The number of messages so far whose receiver was gone when they arrived.
    pub fn dropped_messages(&self) -> u64 {
        self.subsystem::<Mail>().dropped
    }

    /// Keeps each delivery's letters until the next, for a [`Mailbox`].
    pub(crate) fn keep_delivered(&mut self) {
        self.subsystem_mut::<Mail>().has_readers = true;
    }
}

#[cold]
fn no_sender(name: &str) -> Error {
    Error::new(ErrorKind::Invalid, format!("`{name}` was sent to `To::Me` with no sender; name an entity"))
}

impl Context<'_> {
    /// [`World::send`], from this context's entity.
    #[inline(always)]
    pub fn send<M: Message>(&self, to: To, message: M) {
        self.send_after(0, to, message);
    }

    /// [`World::send_after`], from this context's entity.
    #[inline(always)]
    pub fn send_after<M: Message>(&self, ticks: u32, to: To, message: M) {
        self.commands().world().enqueue_message(ticks, self.own_entity(), to, message);
    }
}

impl Commands<'_> {
    /// [`World::send`]. The message takes its place in the order at once.
    #[inline(always)]
    pub fn send<M: Message>(&mut self, sender: impl Into<Option<Entity>>, to: To, message: M) {
        self.send_after(0, sender, to, message);
    }

    /// [`World::send_after`].
    #[inline(always)]
    pub fn send_after<M: Message>(&mut self, ticks: u32, sender: impl Into<Option<Entity>>, to: To, message: M) {
        self.world().enqueue_message(ticks, sender.into(), to, message);
    }
}

/// A system's way to send messages, and to read those of the latest delivery, whoever they were for.
///
/// There is one delivery a tick, so a system that runs every tick reads each message once. A `Draw` system would
/// not, and so cannot have a mailbox.
pub struct Mailbox<'w> {
    pub(crate) commands: Commands<'w>,
    /// Whether it runs before its tick's delivery, and so reads the last tick's.
    pub(crate) reads_late: bool,
}

opaque_debug!([] Mailbox<'_>);

impl<'w> Mailbox<'w> {
    /// [`World::send`].
    #[inline(always)]
    pub fn send<M: Message>(&mut self, sender: impl Into<Option<Entity>>, to: To, message: M) {
        self.commands.send(sender, to, message);
    }

    /// [`World::send_after`].
    pub fn send_after<M: Message>(&mut self, ticks: u32, sender: impl Into<Option<Entity>>, to: To, message: M) {
        self.commands.send_after(ticks, sender, to, message);
    }

    /// The delivered messages of one type, in the order sent.
    #[inline]
    pub fn read<M: Message>(&self) -> std::slice::Iter<'w, Letter<M>> {
        let mail = self.commands.world().subsystem::<Mail>();
        if self.reads_late {
            mail.note_late_read(MessageKind::of::<M>());
        }
        mail.delivered.letters().iter()
    }

    /// All the delivered messages, in the order sent.
    pub fn read_all(&self) -> impl Iterator<Item = Envelope<'w>> + use<'w> {
        let mail = self.commands.world().subsystem::<Mail>();
        if self.reads_late {
            mail.delivered.runs().for_each(|(typed_queue, _)| mail.note_late_read(typed_queue.kind()));
        }
        let runs = mail.delivered.runs();
        runs.flat_map(|(typed_queue, positions)| positions.map(|position| typed_queue.envelope(position)))
    }
}
