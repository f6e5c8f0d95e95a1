//! Letters in the order they were sent: a tray for each type, and a list of which tray comes when.

use std::any::Any;
use std::collections::VecDeque;
use std::hash::Hash;
use std::ops::Range;

use super::kind::Kind;
use super::{Envelope, Letter, Message};
use crate::ecs::{Digests, Entity, Erased, at_or_default};
use crate::registry::Digest;
use crate::{Error, ErrorKind, Result};

/// The letters of one type.
pub(super) struct Letters<M> {
    pub ready: Vec<Letter<M>>,
    /// With the number of the delivery that each is for, soonest first.
    delayed: VecDeque<(u64, Letter<M>)>,
}

/// [`Letters`] of any type.
pub(super) trait AnyLetters: Any {
    fn kind(&self) -> &'static Kind;
    /// The receiver and the variant.
    fn address(&self, position: usize) -> (Option<Entity>, usize);
    fn envelope(&self, position: usize) -> Envelope<'_>;
    fn clear(&mut self);
    fn release_soonest(&mut self, into: &mut Post);
    fn copy_into(&self, post: &mut Post) -> Result<()>;
    /// Posts copies of the ready letters at `positions`, or with none of all the delayed ones.
    #[cfg(feature = "net")]
    fn repost(&self, positions: Option<Range<usize>>, post: &mut Post) -> Result<()>;
    fn digest(&self, digests: &mut Digests);
    #[cfg(feature = "net")]
    fn take_first(&mut self, count: usize, into: &mut Vec<super::Departure>);
}

pub(super) type Tray = Erased<dyn AnyLetters>;

impl<M: Message> AnyLetters for Letters<M> {
    fn kind(&self) -> &'static Kind {
        Kind::of::<M>()
    }

    fn address(&self, position: usize) -> (Option<Entity>, usize) {
        (self.ready[position].receiver, self.ready[position].message.__variant())
    }

    fn envelope(&self, position: usize) -> Envelope<'_> {
        self.ready[position].envelope()
    }

    fn clear(&mut self) {
        self.ready.clear();
        self.delayed.clear();
    }

    #[cfg(feature = "net")]
    fn take_first(&mut self, count: usize, into: &mut Vec<super::Departure>) {
        into.extend(self.ready.drain(..count).map(Into::into));
    }

    fn release_soonest(&mut self, into: &mut Post) {
        self.delayed.pop_front().into_iter().for_each(|(_, letter)| into.push(letter));
    }

    fn copy_into(&self, post: &mut Post) -> Result<()> {
        if self.ready.is_empty() && self.delayed.is_empty() {
            return Ok(());
        }
        let clone = M::REWIND.clone.ok_or_else(|| not_clone(self.kind()))?;
        let copy = |letter: &Letter<M>| Letter {
            message: clone(&letter.message),
            sender: letter.sender,
            receiver: letter.receiver,
        };
        let to = post.letters_mut::<M>().1;
        to.ready.extend(self.ready.iter().map(copy));
        to.delayed.extend(self.delayed.iter().map(|(due, letter)| (*due, copy(letter))));
        Ok(())
    }

    #[cfg(feature = "net")]
    fn repost(&self, positions: Option<Range<usize>>, post: &mut Post) -> Result<()> {
        let copy = |Letter { message, sender, receiver }: &Letter<M>| {
            let message = M::REWIND.copy(message).ok_or_else(|| not_clone(self.kind()))?;
            Ok(Letter { message, sender: *sender, receiver: *receiver })
        };
        match positions {
            Some(positions) => self.ready[positions].iter().try_for_each(|it| copy(it).map(|it| post.push(it))),
            None => self.delayed.iter().try_for_each(|(due, it)| copy(it).map(|it| post.delay(*due, it))),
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

fn not_clone(kind: &Kind) -> Error {
    Error::new(ErrorKind::NotRewindable, format!("the waiting message `{kind:?}` is not `Clone`; derive that"))
}

#[derive(Default)]
pub(super) struct Post {
    /// By kind index.
    trays: Vec<Option<Tray>>,
    /// Letters of one kind that were sent one after another, as the kind's index and their positions in its tray.
    runs: Vec<(usize, Range<usize>)>,
    /// For each delayed letter, its delivery and its kind's index, soonest first.
    delayed: VecDeque<(u64, usize)>,
}

impl Post {
    #[inline(always)]
    fn letters_mut<M: Message>(&mut self) -> (usize, &mut Letters<M>) {
        let index = Kind::entry::<M>().0;
        if !matches!(self.trays.get(index), Some(Some(_))) {
            self.add_tray::<M>(index);
        }
        (index, self.trays[index].as_mut().and_then(Erased::downcast_mut).expect("a kind's tray holds that kind"))
    }

    #[cold]
    fn add_tray<M: Message>(&mut self, index: usize) {
        let letters = Box::new(Letters::<M> { ready: Vec::new(), delayed: VecDeque::new() });
        *at_or_default(&mut self.trays, index) = Some(Erased::new(letters, |letters| letters));
    }

    #[inline(always)]
    pub fn push<M: Message>(&mut self, letter: Letter<M>) {
        // The letter is not handed to the slow path, or it would be put together in memory and copied.
        loop {
            if let Some((index, positions)) = self.runs.last_mut()
                && let Some(Some(tray)) = self.trays.get_mut(*index)
                && let Some(letters) = tray.downcast_mut::<Letters<M>>()
            {
                positions.end = letters.ready.len() + 1;
                return letters.ready.push(letter);
            }
            self.start_run::<M>();
        }
    }

    #[inline(never)]
    fn start_run<M: Message>(&mut self) {
        let (index, letters) = self.letters_mut::<M>();
        let position = letters.ready.len();
        self.runs.push((index, position..position));
    }

    /// Keeps a letter for the delivery with the number `due`, behind those that are already kept for it.
    pub fn delay<M: Message>(&mut self, due: u64, letter: Letter<M>) {
        let (index, Letters { delayed, .. }) = self.letters_mut::<M>();
        delayed.insert(delayed.partition_point(|(other, _)| *other <= due), (due, letter));
        self.delayed.insert(self.delayed.partition_point(|(other, _)| *other <= due), (due, index));
    }

    /// Moves the letters that were kept for deliveries up to `number`.
    pub fn release(&mut self, number: u64, into: &mut Self) {
        while let Some((_, index)) = self.delayed.pop_front_if(|(due, _)| *due <= number) {
            self.trays[index].iter_mut().for_each(|tray| tray.release_soonest(into));
        }
    }

    /// Takes out the ready letters of the `wanted` types, in the order sent.
    #[cfg(feature = "net")]
    pub fn take_ready(&mut self, wanted: impl Fn(std::any::TypeId) -> bool) -> Vec<super::Departure> {
        let mut taken = Vec::new();
        self.runs.retain(|(index, positions)| {
            let tray = self.trays[*index].as_mut().filter(|tray| wanted(tray.kind().type_id));
            tray.map(|tray| tray.take_first(positions.len(), &mut taken)).is_none()
        });
        taken
    }

    pub fn len(&self) -> usize {
        self.runs.iter().map(|(_, positions)| positions.len()).sum::<usize>() + self.delayed.len()
    }

    pub fn letters<M: Message>(&self) -> &[Letter<M>] {
        let tray = self.trays.get(Kind::entry::<M>().0).and_then(Option::as_ref);
        tray.and_then(Erased::downcast::<Letters<M>>).map_or(&[], |letters| &letters.ready)
    }

    /// The ready letters, in the order sent.
    pub fn runs(&self) -> impl Iterator<Item = (&Tray, Range<usize>)> {
        self.runs.iter().filter_map(|(index, positions)| Some((self.trays[*index].as_ref()?, positions.clone())))
    }

    pub fn clear(&mut self) {
        let used = self.runs.drain(..).map(|(index, _)| index).chain(self.delayed.drain(..).map(|(_, index)| index));
        used.for_each(|index| self.trays[index].iter_mut().for_each(|tray| tray.clear()));
    }

    /// Posts a copy of each of `source`'s letters.
    #[cfg(feature = "net")]
    pub fn append(&mut self, source: &Self) -> Result<()> {
        let delayed = source.trays.iter().flatten().filter(|_| !source.delayed.is_empty()).map(|tray| (tray, None));
        let all = source.runs().map(|(tray, positions)| (tray, Some(positions))).chain(delayed);
        Error::all(all.filter_map(|(tray, positions)| tray.repost(positions, self).err()))
    }

    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.clear();
        // The lists come first, so that `clear` finds the trays again after an error.
        self.trays.resize_with(self.trays.len().max(source.trays.len()), || None);
        self.runs.extend_from_slice(&source.runs);
        self.delayed.extend(&source.delayed);
        if source.runs.is_empty() && source.delayed.is_empty() {
            return Ok(());
        }
        Error::all(source.trays.iter().flatten().filter_map(|tray| tray.copy_into(self).err()))
    }

    pub fn digest(&self, digests: &mut Digests) {
        self.trays.iter().flatten().for_each(|tray| tray.digest(digests));
        let name = |index: usize| self.trays[index].as_ref().map(|tray| tray.kind().full_name);
        let runs = self.runs.iter().map(|(index, positions)| (positions.len() as u64, *index));
        for (number, index) in runs.chain(self.delayed.iter().copied()) {
            (number, name(index)).hash::<Digest>(digests.of("the order of messages"));
        }
    }
}
