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
    /// How many are ready.
    fn len(&self) -> usize;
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

    fn len(&self) -> usize {
        self.ready.len()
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
        M::REWIND.clone.ok_or_else(|| not_clone(self.kind()))?;
        // Named again in the closure, where it is a constant and so inlined.
        let copy = |letter: &Letter<M>| Letter {
            message: const { M::REWIND.clone }.expect("just seen")(&letter.message),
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
    /// By kind index, without the one that is open.
    trays: Vec<Option<Tray>>,
    /// Letters of one kind that were sent one after another, as the kind's index and their positions in its tray.
    runs: Vec<(usize, Range<usize>)>,
    /// The run after those. Its tray is kept here, so that the next letter of that kind is only a push.
    open: Option<OpenRun>,
    /// For each delayed letter, its delivery and its kind's index, soonest first.
    delayed: VecDeque<(u64, usize)>,
}

struct OpenRun {
    tray: Tray,
    index: usize,
    start: usize,
}

impl Post {
    fn tray(&self, index: usize) -> Option<&Tray> {
        let open = self.open.as_ref().filter(|open| open.index == index);
        open.map(|open| &open.tray).or_else(|| self.trays.get(index)?.as_ref())
    }

    fn tray_mut(&mut self, index: usize) -> Option<&mut Tray> {
        let open = self.open.as_mut().filter(|open| open.index == index);
        open.map(|open| &mut open.tray).or_else(|| self.trays.get_mut(index)?.as_mut())
    }

    fn all_trays(&self) -> impl Iterator<Item = &Tray> {
        (0..self.trays.len()).filter_map(|index| self.tray(index))
    }

    /// Each run as its kind's index and its positions, the open one too.
    fn all_runs(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.runs.iter().cloned().chain(self.open.iter().map(|open| (open.index, open.start..open.tray.len())))
    }

    fn close_run(&mut self) {
        if let Some(OpenRun { tray, index, start }) = self.open.take() {
            self.runs.push((index, start..tray.len()));
            self.trays[index] = Some(tray);
        }
    }

    fn letters_mut<M: Message>(&mut self) -> (usize, &mut Letters<M>) {
        let index = Kind::entry::<M>().0;
        if self.tray(index).is_none() {
            self.add_tray::<M>(index);
        }
        (index, self.tray_mut(index).and_then(Erased::downcast_mut).expect("a kind's tray holds that kind"))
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
            match self.open.as_mut().and_then(|open| open.tray.downcast_mut::<Letters<M>>()) {
                Some(Letters { ready, .. }) if ready.len() < ready.capacity() => return ready.push(letter),
                _ => self.make_room::<M>(),
            }
        }
    }

    /// Opens a run of `M` with room for a letter, or lets the open one grow.
    #[cold]
    #[inline(never)]
    fn make_room<M: Message>(&mut self) {
        let (index, Letters { ready, .. }) = self.letters_mut::<M>();
        ready.reserve(1);
        let start = ready.len();
        if self.open.as_ref().is_none_or(|open| open.index != index) {
            self.close_run();
            self.open = self.trays[index].take().map(|tray| OpenRun { tray, index, start });
        }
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
            self.tray_mut(index).into_iter().for_each(|tray| tray.release_soonest(into));
        }
    }

    /// Takes out the ready letters of the `wanted` types, in the order sent.
    #[cfg(feature = "net")]
    pub fn take_ready(&mut self, wanted: impl Fn(std::any::TypeId) -> bool) -> Vec<super::Departure> {
        let mut taken = Vec::new();
        self.close_run();
        self.runs.retain(|(index, positions)| {
            let tray = self.trays[*index].as_mut().filter(|tray| wanted(tray.kind().type_id));
            tray.map(|tray| tray.take_first(positions.len(), &mut taken)).is_none()
        });
        taken
    }

    pub fn len(&self) -> usize {
        self.all_runs().map(|(_, positions)| positions.len()).sum::<usize>() + self.delayed.len()
    }

    pub fn letters<M: Message>(&self) -> &[Letter<M>] {
        let tray = self.tray(Kind::entry::<M>().0);
        tray.and_then(Erased::downcast::<Letters<M>>).map_or(&[], |letters| &letters.ready)
    }

    /// The ready letters, in the order sent.
    pub fn runs(&self) -> impl Iterator<Item = (&Tray, Range<usize>)> {
        self.all_runs().filter_map(|(index, positions)| Some((self.tray(index)?, positions)))
    }

    pub fn clear(&mut self) {
        self.close_run();
        let used = self.runs.drain(..).map(|(index, _)| index).chain(self.delayed.drain(..).map(|(_, index)| index));
        used.for_each(|index| self.trays[index].iter_mut().for_each(|tray| tray.clear()));
    }

    /// Posts a copy of each of `source`'s letters.
    #[cfg(feature = "net")]
    pub fn append(&mut self, source: &Self) -> Result<()> {
        let delayed = source.all_trays().filter(|_| !source.delayed.is_empty()).map(|tray| (tray, None));
        let all = source.runs().map(|(tray, positions)| (tray, Some(positions))).chain(delayed);
        Error::all(all.filter_map(|(tray, positions)| tray.repost(positions, self).err()))
    }

    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.clear();
        // The lists come first, so that `clear` finds the trays again after an error.
        self.trays.resize_with(self.trays.len().max(source.trays.len()), || None);
        self.runs.extend(source.all_runs());
        self.delayed.extend(&source.delayed);
        if self.runs.is_empty() && self.delayed.is_empty() {
            return Ok(());
        }
        Error::all(source.all_trays().filter_map(|tray| tray.copy_into(self).err()))
    }

    pub fn digest(&self, digests: &mut Digests) {
        self.all_trays().for_each(|tray| tray.digest(digests));
        let name = |index: usize| self.tray(index).map(|tray| tray.kind().full_name);
        // Letter by letter, since where one run of a kind ends and the next begins is not state.
        let ready = self.all_runs().flat_map(|(index, positions)| positions.map(move |_| (0, index)));
        for (due, index) in ready.chain(self.delayed.iter().copied()) {
            (due, name(index)).hash::<Digest>(digests.of("the order of messages"));
        }
    }
}
