//! Where a world keeps its behaviours: a pool for each type, and for each actor a queue that is linked through them.
//! A behaviour stays in its slot from when it is queued until it ends.

use std::any::{TypeId, type_name};
use std::hash::Hasher;
use std::num::NonZeroU32;
use std::ops::Range;
use std::rc::Rc;

use super::declaration::{Behaviour, Method};
use super::erased::AnyBehaviour;
use super::handover::Handovers;
use super::inherit;
use super::pool::{AnyPool, Pool};
use super::run::Progress;
use crate::ecs::{Digests, Entity, Part, World};
use crate::registry::{PoolType, TypeName};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Handle {
    /// Counted from 1, so that an `Option` of this is no larger.
    kind: NonZeroU32,
    slot: u32,
}

impl Handle {
    #[inline]
    pub(super) fn new(kind: usize, slot: usize) -> Self {
        Self { kind: NonZeroU32::MIN.saturating_add(kind as u32), slot: slot as u32 }
    }

    #[inline]
    fn kind(self) -> usize {
        self.kind.get() as usize - 1
    }

    #[inline]
    pub(super) fn slot(self) -> usize {
        self.slot as usize
    }
}

#[derive(Clone, Copy)]
pub(super) struct Queue {
    pub actor: Entity,
    /// The first and the last behaviour.
    ends: Option<(Handle, Handle)>,
    /// That of the first.
    pub progress: Progress,
    pub paused: bool,
}

impl Queue {
    #[inline]
    pub fn first(&self) -> Option<Handle> {
        self.ends.map(|(first, _)| first)
    }
}

/// A set of slots.
#[derive(Default)]
pub(super) struct Bits(Vec<u64>);

impl Bits {
    #[inline]
    fn set(&mut self, slot: usize, on: bool) {
        if let Some(word) = self.0.get_mut(slot / 64) {
            *word = *word & !(1 << (slot % 64)) | u64::from(on) << (slot % 64);
        }
    }

    /// The slots from `64 * word` on, without those before `start`, which lies in this word or an earlier one.
    #[inline]
    pub fn word_from(&self, word: usize, start: usize) -> u64 {
        self.0.get(word).map_or(0, |bits| bits & u64::MAX << start.saturating_sub(word * 64))
    }

    /// `slots` ends with a word.
    pub fn first_in(&self, slots: Range<usize>) -> Option<usize> {
        let mut words = (slots.start / 64..slots.end / 64).map(|word| (word, self.word_from(word, slots.start)));
        words.find(|(_, bits)| *bits != 0).map(|(word, bits)| word * 64 + bits.trailing_zeros() as usize)
    }

    /// A slot, at the start of a word, that is past all that are in the set.
    pub fn end(&self) -> usize {
        self.0.len() * 64
    }
}

/// One type of behaviour.
pub(super) struct Kind {
    pub name: TypeName,
    /// Tells apart the instantiations of a generic one.
    full_name: &'static str,
    pub needs: Vec<&'static PoolType>,
    pub is_animated: bool,
    /// Whether starting one is only a matter of marking it as running.
    pub starts_silently: bool,
    pub pool: Rc<dyn AnyPool>,
    /// By slot: what follows it in its queue.
    next: Vec<Option<Handle>>,
    vacant: Vec<u32>,
    /// Started, and not paused.
    running: Bits,
    /// Running since before this tick's updates began.
    pub due: Bits,
}

impl Kind {
    fn new(name: TypeName, full_name: &'static str, pool: Rc<dyn AnyPool>) -> Self {
        let (needs, is_animated, starts_silently, next, vacant, running, due) = Default::default();
        Self { name, full_name, needs, is_animated, starts_silently, pool, next, vacant, running, due }
    }

    fn new_empty(&self) -> Self {
        Self::new(self.name, self.full_name, self.pool.new_empty())
    }

    fn take_slot(&mut self) -> u32 {
        self.vacant.pop().unwrap_or_else(|| {
            self.next.push(None);
            self.running.0.resize(self.next.len().div_ceil(64), 0);
            (self.next.len() - 1).try_into().expect("a world holds at most 4294967296 behaviours of a type")
        })
    }

    fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.next.clone_from(&source.next);
        self.vacant.clone_from(&source.vacant);
        self.running.0.clone_from(&source.running.0);
        self.due.0.clear();
        self.pool.copy_from(&*source.pool)
    }

    /// Makes due what is running, and returns whether anything is.
    pub fn begin_tick(&mut self) -> bool {
        self.due.0.clone_from(&self.running.0);
        self.due.0.iter().any(|&word| word != 0)
    }
}

#[derive(Default)]
pub(super) struct Store {
    /// In the order met. Like the hooks that watch their needs, kinds outlast a restore.
    pub kinds: Vec<Kind>,
    /// By entity index.
    queues: Vec<Option<Queue>>,
    /// Sorted, for look-ups only.
    by_type: Vec<(TypeId, usize)>,
    /// The kinds in the order of their updates.
    pub by_name: Vec<usize>,
    pub watched: Vec<&'static PoolType>,
    /// Empty between ticks, and kept for their memory.
    pub scratch: (Vec<usize>, Handovers),
    /// What the floors above do each tick, before the behaviours.
    pub steps: Vec<fn(&mut World)>,
}

impl Store {
    #[inline]
    pub fn queue(&self, actor: Entity) -> Option<&Queue> {
        self.queues.get(actor.index() as usize)?.as_ref().filter(|queue| queue.actor == actor)
    }

    #[inline]
    fn queue_mut(&mut self, actor: Entity) -> Option<&mut Queue> {
        self.queues.get_mut(actor.index() as usize)?.as_mut().filter(|queue| queue.actor == actor)
    }

    pub fn actors(&self) -> impl Iterator<Item = Entity> {
        self.queues.iter().flatten().map(|queue| queue.actor)
    }

    /// Leaves the actor out of the updates that are due.
    pub fn excuse(&mut self, actor: Entity) {
        if let Some(first) = self.queue(actor).and_then(Queue::first) {
            self.kinds[first.kind()].due.set(first.slot(), false);
        }
    }

    pub fn open_queue(&mut self, actor: Entity) {
        let queue = Queue { actor, ends: None, progress: Progress::default(), paused: false };
        *crate::ecs::at_or_default(&mut self.queues, actor.index() as usize) = Some(queue);
    }

    /// The queue must be empty.
    pub fn close_queue(&mut self, actor: Entity) {
        if self.queue(actor).is_some() {
            self.queues[actor.index() as usize] = None;
        }
    }

    #[inline]
    pub fn kind(&self, handle: Handle) -> &Kind {
        &self.kinds[handle.kind()]
    }

    /// What the actor does, and what it will do.
    pub fn handles(&self, actor: Entity) -> impl Iterator<Item = Handle> {
        std::iter::successors(self.queue(actor).and_then(Queue::first), |&it| self.kind(it).next[it.slot()])
    }

    /// Changes a queue's progress or pauses it, and keeps the set of running behaviours in step.
    #[inline]
    pub fn change(&mut self, actor: Entity, change: impl FnOnce(&mut Queue)) {
        let Some(queue) = self.queue_mut(actor) else { return };
        change(queue);
        let is_running = queue.progress.is_active() && !queue.paused;
        let Some(first) = queue.first() else { return };
        let kind = &mut self.kinds[first.kind()];
        kind.running.set(first.slot(), is_running);
        if !is_running {
            kind.due.set(first.slot(), false);
        }
    }

    pub fn push_back(&mut self, actor: Entity, handle: Handle) {
        let Some(queue) = self.queue_mut(actor) else { return };
        let before = queue.ends.replace((queue.first().unwrap_or(handle), handle));
        if let Some((_, last)) = before {
            self.kinds[last.kind()].next[last.slot()] = Some(handle);
        }
    }

    /// The first behaviour so far must not have started.
    pub fn push_front(&mut self, actor: Entity, handle: Handle) {
        let Some(queue) = self.queue_mut(actor) else { return };
        let before = queue.ends.replace((handle, queue.ends.map_or(handle, |(_, last)| last)));
        self.kinds[handle.kind()].next[handle.slot()] = before.map(|(first, _)| first);
    }

    /// Drops the first behaviour, and returns whether there was one.
    pub fn pop_front(&mut self, actor: Entity) -> bool {
        self.queue(actor).and_then(Queue::first).is_some_and(|first| self.pop_if_first(actor, first))
    }

    #[inline]
    pub fn pop_if_first(&mut self, actor: Entity, handle: Handle) -> bool {
        let queue = self.queues.get_mut(actor.index() as usize).and_then(Option::as_mut);
        let Some(queue) = queue.filter(|queue| queue.first() == Some(handle)) else { return false };
        let (kind, slot) = (&mut self.kinds[handle.kind()], handle.slot());
        queue.ends = kind.next[slot].take().zip(queue.ends.map(|(_, last)| last));
        queue.progress = Progress::default();
        kind.running.set(slot, false);
        kind.due.set(slot, false);
        kind.vacant.push(handle.slot);
        kind.pool.remove(slot);
        true
    }

    /// Reads what popping these will, in a loop so short that the processor has all its misses under way at once.
    #[inline]
    pub fn prefetch(&self, firsts: &[(Entity, Handle)]) {
        for &(actor, handle) in firsts {
            let queue = self.queues.get(actor.index() as usize).copied();
            std::hint::black_box((queue, self.kind(handle).next[handle.slot()]));
        }
    }

    fn add_kind(&mut self, type_id: TypeId, kind: Kind) -> usize {
        let number = self.kinds.len();
        self.kinds.push(kind);
        self.by_type.push((type_id, number));
        self.by_type.sort_unstable();
        self.by_name.push(number);
        self.by_name.sort_by_key(|&number| (self.kinds[number].name, self.kinds[number].full_name));
        number
    }
}

impl Part for Store {
    const SLOT: usize = 1;

    fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.queues.clone_from(&source.queues);
        self.kinds.extend(source.kinds.iter().skip(self.kinds.len()).map(Kind::new_empty));
        let copies = self.kinds.iter_mut().enumerate().map(|(number, kind)| match source.kinds.get(number) {
            Some(source) => kind.copy_from(source),
            None if kind.next.is_empty() => Ok(()),
            None => kind.copy_from(&kind.new_empty()),
        });
        Error::all(copies.filter_map(Result::err))
    }

    fn digest(&self, digests: &mut Digests) {
        for queue in self.queues.iter().flatten() {
            if queue.paused {
                digests.of("paused actors").write_u64(queue.actor.to_bits());
            }
            for (position, handle) in self.handles(queue.actor).enumerate() {
                let (kind, progress) = (self.kind(handle), (position == 0).then_some(queue.progress));
                kind.pool.visit(handle.slot(), &mut |behaviour| {
                    digests.of(kind.full_name).debug(&(queue.actor, position, progress, behaviour.facts().shown));
                });
            }
        }
    }
}

impl World {
    /// The number of the type `B`; an error if its parameters could alias.
    #[inline]
    pub(super) fn kind_of<B: Behaviour>(&mut self, behaviour: &B) -> Result<usize> {
        let known = &self.part::<Store>().by_type;
        match known.binary_search_by_key(&TypeId::of::<B>(), |(type_id, _)| *type_id) {
            Ok(position) => Ok(known[position].1),
            Err(_) => self.meet_kind(behaviour),
        }
    }

    #[cold]
    fn meet_kind<B: Behaviour>(&mut self, behaviour: &B) -> Result<usize> {
        let (facts, mut kind) = (behaviour.facts(), Kind::new(B::__NAME, type_name::<B>(), Pool::<B>::new()));
        kind.needs = behaviour.needs()?;
        kind.is_animated = facts.animation.is_some();
        kind.starts_silently = !kind.is_animated
            && !inherit::has::<B>(Method::Start)
            && facts.group.is_none()
            && facts.allows(self.side());
        kind.needs.iter().for_each(|pool| self.cancel_on_leaving(pool));
        Ok(self.part_mut::<Store>().add_kind(TypeId::of::<B>(), kind))
    }

    /// Gives the behaviour a slot, which is in no queue yet.
    pub(super) fn store_behaviour<B: Behaviour>(&mut self, actor: Entity, behaviour: B) -> Result<Handle> {
        let number = self.kind_of(&behaviour)?;
        let kind = &mut self.part_mut::<Store>().kinds[number];
        let handle = Handle::new(number, kind.take_slot() as usize);
        Pool::of(&*kind.pool).put(handle.slot(), actor, behaviour);
        Ok(handle)
    }
}
