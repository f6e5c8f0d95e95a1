//! Sending, and the state of a world's mail.

use std::cell::RefCell;
use std::hash::Hasher;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::courier::{Courier, Satchel};
use super::post::Post;
use super::subscriptions::Subscribing;
use super::{Envelope, Letter, Message, To};
use crate::ecs::{Commands, Context, Digests, Entity, Part, World};
use crate::{Error, ErrorKind, Result};

#[derive(Default)]
pub(super) struct Mail {
    pub waiting: RefCell<Post>,
    pub later: RefCell<Post>,
    /// On a client, the same two for prediction while it is not predicting, and for all other code while it is.
    pub shelved: [Post; 2],
    /// The latest delivery's letters, if a system may read them.
    pub delivered: Post,
    has_readers: bool,
    /// How many deliveries have started.
    pub deliveries: u64,
    pub dropped: u64,
    pub subscribing: Subscribing,
    /// Away with the courier during a delivery.
    satchel: Satchel,
    pub is_delivering: bool,
    pub before_delivery: Option<fn(&mut World)>,
}

impl Part for Mail {
    const SLOT: usize = 0;

    fn copy_from(&mut self, source: &Self) -> Result<()> {
        (self.deliveries, self.dropped) = (source.deliveries, source.dropped);
        self.subscribing.of_resources.clone_from(&source.subscribing.of_resources);
        self.waiting.get_mut().copy_from(&source.waiting.borrow())?;
        self.later.get_mut().copy_from(&source.later.borrow())?;
        self.shelved.iter_mut().zip(&source.shelved).try_for_each(|(to, from)| to.copy_from(from))?;
        self.delivered.copy_from(&source.delivered)
    }

    fn digest(&self, digests: &mut Digests) {
        for post in [&*self.waiting.borrow(), &self.later.borrow(), &self.delivered] {
            post.digest(digests);
        }
        if self.dropped > 0 {
            digests.of("dropped messages").write_u64(self.dropped);
        }
        self.subscribing.of_resources.iter().for_each(|it| digests.of("resources' subscriptions").debug(it));
    }
}

impl World {
    /// Sends a message, which waits for the next delivery. The sender is an `Entity`, or `None`.
    #[inline]
    pub fn send<M: Message>(&mut self, sender: impl Into<Option<Entity>>, to: To, message: M) {
        if let Some(letter) = self.address(sender.into(), to, message) {
            self.part_mut::<Mail>().waiting.get_mut().push(letter);
        }
    }

    /// Sends a message that arrives with the `ticks`-th delivery from now; with 0 or 1, that is the next.
    pub fn send_after<M: Message>(&mut self, ticks: u32, sender: impl Into<Option<Entity>>, to: To, message: M) {
        self.post(ticks, sender.into(), to, message);
    }

    #[inline(always)]
    fn post<M: Message>(&self, ticks: u32, sender: Option<Entity>, to: To, message: M) {
        let mail = self.part::<Mail>();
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
        if let Mail { before_delivery: Some(prepare), is_delivering: false, .. } = *self.part::<Mail>() {
            prepare(self);
        }
        let mail = self.part_mut::<Mail>();
        if mem::replace(&mut mail.is_delivering, true) {
            return self.report(Error::new(ErrorKind::Invalid, "`deliver` was called during a delivery"));
        }
        let (mut post, mut satchel) = (mem::take(&mut mail.delivered), mem::take(&mut mail.satchel));
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            post.clear();
            let mail = self.part_mut::<Mail>();
            mem::swap(&mut post, mail.waiting.get_mut());
            mail.deliveries += 1;
            // Done now, so that they come before whatever is sent from here on.
            mail.later.get_mut().release(mail.deliveries + 1, mail.waiting.get_mut());
            Courier::new(self, &mut satchel).deliver(&post);
        }));
        let mail = self.part_mut::<Mail>();
        (mail.delivered, mail.satchel, mail.is_delivering) = (post, satchel, false);
        outcome.unwrap_or_else(|payload| resume_unwind(payload));
        if !mail.has_readers {
            mail.delivered.clear();
        }
    }

    /// The number of messages that are sent and not yet delivered.
    pub fn waiting_messages(&self) -> usize {
        let mail = self.part::<Mail>();
        mail.waiting.borrow().len() + mail.later.borrow().len() + mail.shelved.iter().map(Post::len).sum::<usize>()
    }

    /// The number of messages so far whose receiver was gone when they arrived.
    pub fn dropped_messages(&self) -> u64 {
        self.part::<Mail>().dropped
    }

    /// Keeps each delivery's letters until the next, for a [`Mailbox`].
    pub(crate) fn keep_delivered(&mut self) {
        self.part_mut::<Mail>().has_readers = true;
    }
}

#[cold]
fn no_sender(name: &str) -> Error {
    Error::new(ErrorKind::Invalid, format!("`{name}` was sent to `To::Me` with no sender; name an entity"))
}

impl Context<'_> {
    /// [`World::send`], from this context's entity.
    #[inline]
    pub fn send<M: Message>(&self, to: To, message: M) {
        self.send_after(0, to, message);
    }

    /// [`World::send_after`], from this context's entity.
    #[inline]
    pub fn send_after<M: Message>(&self, ticks: u32, to: To, message: M) {
        self.commands().world().post(ticks, self.own_entity(), to, message);
    }
}

impl Commands<'_> {
    /// [`World::send`]. The message takes its place in the order at once.
    #[inline]
    pub fn send<M: Message>(&mut self, sender: impl Into<Option<Entity>>, to: To, message: M) {
        self.send_after(0, sender, to, message);
    }

    /// [`World::send_after`].
    #[inline]
    pub fn send_after<M: Message>(&mut self, ticks: u32, sender: impl Into<Option<Entity>>, to: To, message: M) {
        self.world().post(ticks, sender.into(), to, message);
    }
}

/// A system's way to send messages, and to read those of the latest delivery, whoever they were for.
///
/// There is one delivery a tick, so a system that runs every tick reads each message once. A `Draw` system would
/// not, and so cannot have a mailbox.
pub struct Mailbox<'w>(pub(crate) Commands<'w>);

opaque_debug!([] Mailbox<'_>);

impl<'w> Mailbox<'w> {
    /// [`World::send`].
    #[inline]
    pub fn send<M: Message>(&mut self, sender: impl Into<Option<Entity>>, to: To, message: M) {
        self.0.send(sender, to, message);
    }

    /// [`World::send_after`].
    pub fn send_after<M: Message>(&mut self, ticks: u32, sender: impl Into<Option<Entity>>, to: To, message: M) {
        self.0.send_after(ticks, sender, to, message);
    }

    /// The delivered messages of one type, in the order sent.
    #[inline]
    pub fn read<M: Message>(&self) -> std::slice::Iter<'w, Letter<M>> {
        self.0.world().part::<Mail>().delivered.letters().iter()
    }

    /// All the delivered messages, in the order sent.
    pub fn read_all(&self) -> impl Iterator<Item = Envelope<'w>> + use<'w> {
        let runs = self.0.world().part::<Mail>().delivered.runs();
        runs.flat_map(|(tray, positions)| positions.map(|position| tray.envelope(position)))
    }
}
