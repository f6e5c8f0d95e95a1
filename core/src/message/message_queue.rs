//! Letters in the order sent: a typed queue for each message type, and a list that records the order across types.

use std::any::Any;
use std::collections::VecDeque;
use std::hash::Hash;
use std::ops::Range;

use smallvec::SmallVec;

use super::kind::MessageKind;
use super::typed_queues::TypedQueues;
use super::{Envelope, Letter, Message};
use crate::ecs::{Digests, Entity, Erased};
use crate::registry::Digest;
use crate::{Error, ErrorKind, Result};

/// What a queue's order holds for one letter: the dense indices of its kind, and of its struct or variant.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Label(u32);

impl Default for Label {
    /// The label of no letter.
    fn default() -> Self {
        Self(u32::MAX)
    }
}

impl Label {
    #[inline(always)]
    pub fn kind(self) -> usize {
        (self.0 >> u16::BITS) as usize
    }

    #[inline(always)]
    pub fn message_type(self) -> usize {
        (self.0 as u16).into()
    }
}

/// The letters of one type.
pub(super) struct Letters<M> {
    pub ready: Vec<Letter<M>>,
    /// That of the first variant.
    label: Label,
    /// Delayed letters, each with the number of its delivery, soonest first.
    delayed: VecDeque<(u64, Letter<M>)>,
}

impl<M: Message> Letters<M> {
    pub fn new() -> Self {
        let MessageKind { index, first_type, .. } = *MessageKind::of::<M>();
        Self {
            ready: Vec::new(),
            label: Label((index as u32) << u16::BITS | u32::from(first_type)),
            delayed: VecDeque::new(),
        }
    }
}

/// [`Letters`] of any type.
pub(super) trait AnyLetters: Any {
    fn kind(&self) -> &'static MessageKind;
    /// How many are ready.
    fn len(&self) -> usize;
    /// Appends the receivers of at most `count` ready letters from `start` on. A broadcast's is the placeholder.
    fn list_receivers(&self, start: usize, count: usize, into: &mut Vec<Entity>);
    /// The receiver and the variant of the ready letter at `position`.
    fn address(&self, position: usize) -> (Option<Entity>, usize);
    fn envelope(&self, position: usize) -> Envelope<'_>;
    fn delayed_envelope(&self, position: usize) -> Envelope<'_>;
    fn skips_saves(&self) -> bool;
    fn clear(&mut self);
    fn release_soonest(&mut self, into: &mut MessageQueue);
    fn copy_into(&self, queue: &mut MessageQueue) -> Result<()>;
    /// Appends copies of the ready letters at `positions` to `queue`, or of all the delayed letters if that is `None`.
    #[cfg(feature = "net")]
    fn repost(&self, positions: Option<Range<usize>>, queue: &mut MessageQueue) -> Result<()>;
    fn digest(&self, digests: &mut Digests);
    #[cfg(feature = "net")]
    fn take_all(&mut self) -> std::vec::IntoIter<super::Departure>;
}

pub(super) type TypedQueue = Erased<dyn AnyLetters>;

impl<M: Message> AnyLetters for Letters<M> {
    fn kind(&self) -> &'static MessageKind {
        MessageKind::of::<M>()
    }

    fn len(&self) -> usize {
        self.ready.len()
    }

    fn list_receivers(&self, start: usize, count: usize, into: &mut Vec<Entity>) {
        into.extend(self.ready[start..].iter().take(count).map(|it| it.receiver.unwrap_or(Entity::PLACEHOLDER)));
    }

    fn address(&self, position: usize) -> (Option<Entity>, usize) {
        (self.ready[position].receiver, self.ready[position].message.__variant())
    }

    fn envelope(&self, position: usize) -> Envelope<'_> {
        self.ready[position].envelope()
    }

    fn delayed_envelope(&self, position: usize) -> Envelope<'_> {
        self.delayed[position].1.envelope()
    }

    fn skips_saves(&self) -> bool {
        M::REWIND.skip_save
    }

    fn clear(&mut self) {
        self.ready.clear();
        self.delayed.clear();
    }

    #[cfg(feature = "net")]
    fn take_all(&mut self) -> std::vec::IntoIter<super::Departure> {
        self.ready.drain(..).map(Into::into).collect::<Vec<_>>().into_iter()
    }

    fn release_soonest(&mut self, into: &mut MessageQueue) {
        self.delayed.pop_front().into_iter().for_each(|(_, letter)| into.push(letter));
    }

    fn copy_into(&self, queue: &mut MessageQueue) -> Result<()> {
        if self.ready.is_empty() && self.delayed.is_empty() {
            return Ok(());
        }
        M::REWIND.clone.ok_or_else(|| not_clone(self.kind()))?;
        // The clone function is named again inside the closure, where it is a constant and so is inlined.
        let copy = |letter: &Letter<M>| Letter {
            message: const { M::REWIND.clone }.expect("just seen")(&letter.message),
            sender: letter.sender,
            receiver: letter.receiver,
        };
        let to = queue.typed_queues.letters_mut::<M>();
        to.ready.extend(self.ready.iter().map(copy));
        to.delayed.extend(self.delayed.iter().map(|(due, letter)| (*due, copy(letter))));
        Ok(())
    }

    #[cfg(feature = "net")]
    fn repost(&self, positions: Option<Range<usize>>, queue: &mut MessageQueue) -> Result<()> {
        let copy = |Letter { message, sender, receiver }: &Letter<M>| {
            let message = M::REWIND.copy(message).ok_or_else(|| not_clone(self.kind()))?;
            Ok(Letter { message, sender: *sender, receiver: *receiver })
        };
        match positions {
            Some(positions) => self.ready[positions].iter().try_for_each(|it| copy(it).map(|it| queue.push(it))),
            None => self.delayed.iter().try_for_each(|(due, it)| copy(it).map(|it| queue.delay(*due, it))),
        }
    }

    fn digest(&self, digests: &mut Digests) {
        for letter in self.ready.iter().chain(self.delayed.iter().map(|(_, letter)| letter)) {
            let digest = digests.of(self.kind().full_name);
            (letter.sender, letter.receiver).hash(digest);
            M::REWIND.digest(&letter.message, digest);
        }
    }
}

fn not_clone(kind: &MessageKind) -> Error {
    Error::new(ErrorKind::NotRewindable, format!("the waiting message `{kind:?}` is not `Clone`; derive that"))
}

/// Once in so many letters, a queue looks whether they were all alike, and if so starts a streak.
const LETTERS_A_LOOK: usize = 64;

#[derive(Default)]
pub(super) struct MessageQueue {
    typed_queues: TypedQueues,
    /// The ready letters in the order sent, but for those of the streak.
    order: Vec<Label>,
    /// The label of a streak that is still growing, and where it starts in its typed queue. Its letters skip `order`.
    streak: (Label, usize),
    /// The length of `order` at which the next letter takes the slow path.
    next_look: usize,
    /// For each delayed letter, its delivery and its kind's index, soonest first.
    delayed: VecDeque<(u64, usize)>,
}

impl MessageQueue {
    pub fn typed_queue(&self, index: usize) -> Option<&TypedQueue> {
        self.typed_queues.get(index)
    }

    /// The ready letters in the order sent, once the [streak has ended](Self::end_streak).
    pub fn order(&self) -> &[Label] {
        &self.order
    }

    /// Above every kind index in this queue.
    pub fn kind_count(&self) -> usize {
        self.typed_queues.end()
    }

    #[inline(always)]
    pub fn push<M: Message>(&mut self, letter: Letter<M>) {
        let letters = match self.typed_queues.placed::<M>() {
            Some(letters) => letters,
            None => {
                std::hint::cold_path();
                self.typed_queues.letters_mut()
            }
        };
        let label = Label(letters.label.0 + letter.message.__variant() as u32);
        letters.ready.push(letter);
        if label == self.streak.0 {
            // Its typed queue counts it.
        } else if self.order.len() < self.next_look {
            self.order.push(label);
        } else {
            self.list_slowly(label);
        }
    }

    /// Lists the letter that has just been pushed, and ends or starts a streak.
    #[cold]
    #[inline(never)]
    fn list_slowly(&mut self, label: Label) {
        self.streak.1 += usize::from(label.kind() == self.streak.0.kind());
        self.end_streak();
        self.order.push(label);
        self.next_look = self.order.len() + LETTERS_A_LOOK;
        if self.order.ends_with(&[label; LETTERS_A_LOOK]) {
            (self.streak, self.next_look) = ((label, self.typed_queue(label.kind()).map_or(0, |it| it.len())), 0);
        }
    }

    fn streak_len(&self) -> usize {
        self.typed_queue(self.streak.0.kind()).map_or(0, |typed_queue| typed_queue.len() - self.streak.1)
    }

    /// The labels of all ready letters.
    fn labels(&self) -> impl Iterator<Item = Label> {
        self.order.iter().copied().chain(std::iter::repeat_n(self.streak.0, self.streak_len()))
    }

    pub fn end_streak(&mut self) {
        self.order.resize(self.order.len() + self.streak_len(), self.streak.0);
        self.streak = Default::default();
    }

    /// Keeps a letter for the delivery with the number `due`, behind those that are already kept for it.
    pub fn delay<M: Message>(&mut self, due: u64, letter: Letter<M>) {
        let Letters { delayed, label, .. } = self.typed_queues.letters_mut::<M>();
        delayed.insert(delayed.partition_point(|(other, _)| *other <= due), (due, letter));
        self.delayed.insert(self.delayed.partition_point(|(other, _)| *other <= due), (due, label.kind()));
    }

    /// Moves the delayed letters that are due by delivery `number` to the ready letters of `into`.
    pub fn release(&mut self, number: u64, into: &mut Self) {
        while let Some((_, index)) = self.delayed.pop_front_if(|(due, _)| *due <= number) {
            self.typed_queues.get_mut(index).into_iter().for_each(|typed_queue| typed_queue.release_soonest(into));
        }
    }

    /// Takes out the ready letters of the `wanted` types, in the order sent.
    #[cfg(feature = "net")]
    pub fn take_ready(&mut self, wanted: impl Fn(std::any::TypeId) -> bool) -> Vec<super::Departure> {
        self.end_streak();
        let (mut taken, kinds) = (Vec::new(), if self.order.is_empty() { 0 } else { self.kind_count() });
        let take =
            |index| self.typed_queues.get_mut(index).filter(|it| wanted(it.kind().type_id)).map(|it| it.take_all());
        let mut by_kind: Vec<_> = (0..kinds).map(take).collect();
        self.order.retain(|label| by_kind[label.kind()].as_mut().map(|letters| taken.extend(letters.next())).is_none());
        taken
    }

    /// The types of the queued letters. A type may appear more than once.
    #[cfg(feature = "net")]
    pub fn types(&self) -> impl Iterator<Item = std::any::TypeId> {
        let delayed = self.delayed.iter().filter_map(|(_, index)| self.typed_queue(*index));
        self.runs().map(|(typed_queue, _)| typed_queue).chain(delayed).map(|typed_queue| typed_queue.kind().type_id)
    }

    pub fn len(&self) -> usize {
        self.order.len() + self.streak_len() + self.delayed.len()
    }

    pub fn letters<M: Message>(&self) -> &[Letter<M>] {
        let typed_queue = self.typed_queue(MessageKind::entry::<M>().0);
        typed_queue.and_then(Erased::downcast::<Letters<M>>).map_or(&[], |letters| &letters.ready)
    }

    /// The ready letters in the order sent, as runs of one struct or variant: the typed queue, and the positions in it.
    pub fn runs(&self) -> impl Iterator<Item = (&TypedQueue, Range<usize>)> {
        let mut ends = SmallVec::<[(usize, usize); 16]>::new();
        let listed = self.order.chunk_by(Label::eq).map(|run| (run[0], run.len()));
        listed.chain([(self.streak.0, self.streak_len())]).filter(|(_, len)| *len > 0).filter_map(
            move |(label, len)| {
                let index = label.kind();
                let position = ends.iter().position(|(other, _)| *other == index).unwrap_or(ends.len());
                ends.extend((position == ends.len()).then_some((index, 0)));
                ends[position].1 += len;
                Some((self.typed_queue(index)?, ends[position].1 - len..ends[position].1))
            },
        )
    }

    /// The delayed letters, soonest first, each with its typed queue and the number of its delivery.
    pub fn delayed(&self) -> impl Iterator<Item = (&TypedQueue, u64, Envelope<'_>)> {
        let mut seen = vec![0; self.kind_count()];
        self.delayed.iter().filter_map(move |&(due, index)| {
            seen[index] += 1;
            self.typed_queue(index).map(|typed_queue| (typed_queue, due, typed_queue.delayed_envelope(seen[index] - 1)))
        })
    }

    pub fn clear(&mut self) {
        let (kinds, is_long) = (self.kind_count(), self.len() > self.kind_count());
        let mut clear =
            |index| self.typed_queues.get_mut(index).into_iter().for_each(|typed_queue| typed_queue.clear());
        if is_long {
            (0..kinds).for_each(clear);
        } else {
            self.order.iter().map(|label| label.kind()).chain(self.delayed.iter().map(|it| it.1)).for_each(&mut clear);
        }
        self.order.clear();
        (self.streak, self.next_look) = Default::default();
        self.delayed.clear();
    }

    /// Appends a copy of each of `source`'s letters.
    #[cfg(feature = "net")]
    pub fn append(&mut self, source: &Self) -> Result<()> {
        let delayed =
            source.typed_queues.iter().filter(|_| !source.delayed.is_empty()).map(|typed_queue| (typed_queue, None));
        let all = source.runs().map(|(typed_queue, positions)| (typed_queue, Some(positions))).chain(delayed);
        Error::all(all.filter_map(|(typed_queue, positions)| typed_queue.repost(positions, self).err()))
    }

    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.clear();
        if source.len() == 0 {
            return Ok(());
        }
        // The lists are copied first, so that `clear` still finds the filled typed queues after an error.
        self.order.extend(source.labels());
        self.delayed.extend(&source.delayed);
        Error::all(source.typed_queues.iter().filter_map(|typed_queue| typed_queue.copy_into(self).err()))
    }

    pub fn digest(&self, digests: &mut Digests) {
        self.typed_queues.iter().for_each(|typed_queue| typed_queue.digest(digests));
        let name = |index: usize| self.typed_queue(index).map(|typed_queue| typed_queue.kind().full_name);
        let ready = self.labels().map(|label| (0, label.kind()));
        for (due, index) in ready.chain(self.delayed.iter().copied()) {
            (due, name(index)).hash::<Digest>(digests.of("the order of messages"));
        }
    }
}
