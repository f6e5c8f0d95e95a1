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
use crate::ecs::{Digests, Entity, Subsystem, World};
use crate::registry::{PoolType, TypeName};
use crate::{Error, Result};

/// Where a queued behaviour is stored: its kind, and its slot in that kind's pool.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Handle {
    /// The kind's index plus 1, so that `Option<Handle>` is no larger than `Handle`.
    kind: NonZeroU32,
    slot: u32,
}

impl Handle {
    #[inline]
    pub(super) fn new(kind: usize, slot: usize) -> Self {
        Self { kind: NonZeroU32::MIN.saturating_add(kind as u32), slot: slot as u32 }
    }

    #[inline]
    pub(super) fn kind(self) -> usize {
        self.kind.get() as usize - 1
    }

    #[inline]
    pub(super) fn slot(self) -> usize {
        self.slot as usize
    }
}

/// One actor's behaviours, as a list that is linked through `BehaviourKind::next`.
#[derive(Clone, Copy)]
pub(super) struct Queue {
    pub actor: Entity,
    /// The first and the last behaviour.
    ends: Option<(Handle, Handle)>,
    /// The progress of the first behaviour.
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
pub(super) struct SlotSet(Vec<u64>);

impl SlotSet {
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

    /// The lowest slot of the set within `slots`, whose end must be a multiple of 64.
    pub fn first_in(&self, slots: Range<usize>) -> Option<usize> {
        let mut words = (slots.start / 64..slots.end / 64).map(|word| (word, self.word_from(word, slots.start)));
        words.find(|(_, bits)| *bits != 0).map(|(word, bits)| word * 64 + bits.trailing_zeros() as usize)
    }

    /// A multiple of 64 that is greater than every slot in the set.
    pub fn end(&self) -> usize {
        self.0.len() * 64
    }
}

/// One type of behaviour.
pub(super) struct BehaviourKind {
    pub name: TypeName,
    /// Tells apart the instantiations of a generic one.
    pub full_name: &'static str,
    pub needs: Vec<&'static PoolType>,
    pub is_animated: bool,
    /// Whether starting one is only a matter of marking it as running.
    pub starts_silently: bool,
    pub pool: Rc<dyn AnyPool>,
    /// By slot, the behaviour that follows it in its queue.
    next: Vec<Option<Handle>>,
    /// The free slots. The last one is taken next.
    vacant: Vec<u32>,
    /// What `vacant` starts as, after a save has been loaded.
    first_slots: Vec<u32>,
    /// The slots whose behaviours have started and are not paused.
    running: SlotSet,
    /// The slots that were already running when this tick's updates began.
    pub due: SlotSet,
}

impl BehaviourKind {
    fn new(name: TypeName, full_name: &'static str, pool: Rc<dyn AnyPool>) -> Self {
        Self {
            name,
            full_name,
            needs: Vec::new(),
            is_animated: false,
            starts_silently: false,
            pool,
            next: Vec::new(),
            vacant: Vec::new(),
            first_slots: Vec::new(),
            running: SlotSet::default(),
            due: SlotSet::default(),
        }
    }

    fn new_empty(&self) -> Self {
        Self::new(self.name, self.full_name, self.pool.new_empty())
    }

    #[inline]
    fn take_slot(&mut self) -> u32 {
        self.vacant.pop().unwrap_or_else(|| {
            if self.next.is_empty() {
                self.vacant.clone_from(&self.first_slots);
            }
            self.next.resize(self.vacant.len().max(self.next.len() + 1), None);
            self.running.0.resize(self.next.len().div_ceil(64), 0);
            let last = (self.next.len() - 1).try_into().expect("a world holds at most 4294967296 behaviours of a type");
            self.vacant.pop().unwrap_or(last)
        })
    }

    /// The slots that will be taken next, in that order.
    pub fn vacancies(&self) -> impl Iterator<Item = u32> {
        if self.next.is_empty() { &self.first_slots } else { &self.vacant }.iter().rev().copied()
    }

    /// Makes slots be taken in the order of `slots`, a permutation of `0..slots.len()`. It does nothing if any slot is
    /// in use.
    pub fn start_with(&mut self, slots: &[u32]) {
        if self.vacant.len() == self.next.len() {
            self.next.clear();
            self.vacant.clear();
            self.first_slots = slots.iter().rev().copied().collect();
        }
    }

    fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.next.clone_from(&source.next);
        self.vacant.clone_from(&source.vacant);
        self.running.0.clone_from(&source.running.0);
        self.due.0.clear();
        self.pool.copy_from(&*source.pool)
    }

    /// Marks every running behaviour as due, and returns whether there is any.
    pub fn begin_tick(&mut self) -> bool {
        self.due.0.clone_from(&self.running.0);
        self.due.0.iter().any(|&word| word != 0)
    }
}

#[derive(Default)]
pub(super) struct BehaviourStore {
    /// The kinds in the order of first use. They outlast a restore, as do the hooks on the pools that they need.
    pub kinds: Vec<BehaviourKind>,
    /// The actors' queues, by entity index.
    queues: Vec<Option<Queue>>,
    /// Each type's index in `kinds`, sorted for binary search. The order differs between builds, so nothing may depend
    /// on it.
    by_type: Vec<(TypeId, usize)>,
    /// The kinds in the order of their updates.
    pub by_name: Vec<usize>,
    /// The pools that have a remove hook to cancel the behaviours that rely on them.
    pub hooked_pools: Vec<&'static PoolType>,
    /// The due kinds and the handovers of a tick. They are empty between ticks, and kept for their allocations.
    pub scratch: (Vec<usize>, Handovers),
    /// Functions that higher layers have registered to run each tick, before the behaviours.
    pub steps: Vec<fn(&mut World)>,
    /// The slot orders from a save, by full type name, for kinds that have not been registered yet.
    pub first_slots: Vec<(String, Vec<u32>)>,
}

impl BehaviourStore {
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
    pub fn skip_update(&mut self, actor: Entity) {
        if let Some(first) = self.queue(actor).and_then(Queue::first) {
            self.kinds[first.kind()].due.set(first.slot(), false);
        }
    }

    pub fn open_queue(&mut self, actor: Entity) {
        let queue = Queue { actor, ends: None, progress: Progress::default(), paused: false };
        *crate::ecs::at_or_default(&mut self.queues, actor.index() as usize) = Some(queue);
    }

    /// Removes the actor's queue, which must be empty.
    pub fn close_queue(&mut self, actor: Entity) {
        if self.queue(actor).is_some() {
            self.queues[actor.index() as usize] = None;
        }
    }

    #[inline]
    pub fn kind(&self, handle: Handle) -> &BehaviourKind {
        &self.kinds[handle.kind()]
    }

    /// The actor's behaviours in order, the current one first.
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

    /// Puts `handle` at the front of the queue. The behaviour that was first must not have started.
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

    /// Touches the memory that popping these behaviours will read, in a loop so short that the cache misses overlap.
    #[inline]
    pub fn prefetch(&self, firsts: &[(Entity, Handle)]) {
        for &(actor, handle) in firsts {
            let queue = self.queues.get(actor.index() as usize).copied();
            std::hint::black_box((queue, self.kind(handle).next[handle.slot()]));
        }
    }

    fn add_kind(&mut self, type_id: TypeId, mut kind: BehaviourKind) -> usize {
        if let Some((_, slots)) = self.first_slots.iter().find(|(name, _)| name == kind.full_name) {
            kind.start_with(slots);
        }
        let number = self.kinds.len();
        self.kinds.push(kind);
        self.by_type.push((type_id, number));
        self.by_type.sort_unstable();
        self.by_name.push(number);
        self.by_name.sort_by_key(|&number| (self.kinds[number].name, self.kinds[number].full_name));
        number
    }
}

impl Subsystem for BehaviourStore {
    #[cfg(feature = "net")]
    type Snapshot = super::rollback::SavedQueues;

    #[cfg(feature = "net")]
    fn take_snapshot(world: &crate::ecs::World, into: &mut Self::Snapshot) -> Result<()> {
        world.save_queues(into)
    }

    #[cfg(feature = "net")]
    fn roll_back(world: &mut crate::ecs::World, snapshot: &Self::Snapshot) -> Result<()> {
        world.restore_queues(snapshot)
    }

    fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.queues.clone_from(&source.queues);
        self.kinds.extend(source.kinds.iter().skip(self.kinds.len()).map(BehaviourKind::new_empty));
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
    /// The index of `B` in `kinds`, which registers it on first use. It is an error if its parameters could alias.
    #[inline]
    pub(super) fn kind_of<B: Behaviour>(&mut self, behaviour: &B) -> Result<usize> {
        let known = &self.subsystem::<BehaviourStore>().by_type;
        match known.binary_search_by_key(&TypeId::of::<B>(), |(type_id, _)| *type_id) {
            Ok(position) => Ok(known[position].1),
            Err(_) => self.register_behaviour_kind(behaviour),
        }
    }

    #[cold]
    fn register_behaviour_kind<B: Behaviour>(&mut self, behaviour: &B) -> Result<usize> {
        let (facts, mut kind) = (behaviour.facts(), BehaviourKind::new(B::__NAME, type_name::<B>(), Pool::<B>::new()));
        kind.needs = behaviour.needs()?;
        kind.is_animated = facts.animation.is_some();
        kind.starts_silently = !kind.is_animated
            && !inherit::has::<B>(Method::Start)
            && facts.group.is_none()
            && facts.allows(self.side());
        let animators = facts.animation.into_iter().flat_map(|animation| animation.player.pools());
        kind.needs.iter().copied().chain(animators).for_each(|pool| self.cancel_on_leaving(pool));
        Ok(self.subsystem_mut::<BehaviourStore>().add_kind(TypeId::of::<B>(), kind))
    }

    /// Stores the behaviour in a slot, without linking it into a queue.
    pub(super) fn store_behaviour<B: Behaviour>(&mut self, actor: Entity, behaviour: B) -> Result<Handle> {
        let number = self.kind_of(&behaviour)?;
        let kind = &mut self.subsystem_mut::<BehaviourStore>().kinds[number];
        let handle = Handle::new(number, kind.take_slot() as usize);
        Pool::of(&*kind.pool).put(handle.slot(), actor, behaviour);
        Ok(handle)
    }
}
