//! Calls whose parameters are looked up once for a table, and then made for its entities in any order.
//!
//! A mix of messages costs one mispredicted jump each, and whatever that jump waits for is added to it. So the targets
//! are found ahead, in a loop of their own, and the columns are not looked up at all.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::lend::ParamFetch;
use super::query::{Fetch, Param, Term};
use super::storage::{At, NONE, at_or_default};
use super::{Context, Entity, World};

/// Room for the cursors of about five parameters, and what the closures capture.
type Captures = MaybeUninit<[usize; 24]>;

/// How many requests are looked up ahead: few after a pause, which wastes the rest, and then more.
const FIRST_LOOKAHEAD: usize = 4;
const LONGEST_LOOKAHEAD: usize = 64;

/// All that a table's cursors depend on. While it is the same, they still reach every row of their table.
#[derive(Clone, Copy, Default, PartialEq)]
struct Stamp {
    epoch: u64,
    layout: u64,
    column_moves: u64,
    resource_moves: u64,
    now: u64,
}

impl Stamp {
    #[inline]
    fn of(World { epoch, storage, resources, .. }: &World) -> Self {
        Self {
            epoch: *epoch,
            layout: storage.version(),
            column_moves: storage.moves(),
            resource_moves: resources.moves,
            now: storage.now(),
        }
    }
}

/// A closure and its cursors, with their types erased.
#[repr(C)]
struct ErasedCall {
    /// Takes the entity, its row, and the caller's argument.
    run: unsafe fn(&ErasedCall, &World, Entity, usize, usize),
    captures: Captures,
    terms: *const [Term],
}

impl Default for ErasedCall {
    fn default() -> Self {
        Self { run: |_, _, _, _, _| (), captures: Captures::uninit(), terms: &[] }
    }
}

/// A call for the entities of one table, which borrows what its closures do for `'a`.
pub(crate) struct PreparedCall<'a> {
    call: ErasedCall,
    stamp: Stamp,
    table: usize,
    borrow: PhantomData<&'a ()>,
}

impl<L: Param + 'static> ParamFetch<'_, L> {
    /// Prepares `work` for the entities of `table`. `open` turns an argument into the sender and what `work` takes.
    ///
    /// `None` if the table is empty or lacks a parameter, or if the parameters must be looked up for each entity.
    #[inline(always)]
    pub(crate) fn prepare<'a, T, O, W>(&self, table: usize, open: O, work: W) -> Option<PreparedCall<'a>>
    where
        O: Fn(usize) -> (Option<Entity>, T) + Copy + 'a,
        W: Fn(L::Item<'_>, T, &mut Context<'_>) + Copy + 'a,
    {
        type Typed<'w, L, O, W> = (<<L as Param>::Raw as Fetch>::Cursor<'w>, O, W);
        let fits = size_of::<Typed<'_, L, O, W>>() <= size_of::<Captures>()
            && align_of::<Typed<'_, L, O, W>>() <= align_of::<Captures>();
        // SAFETY: the plan is up to date.
        if !(fits && L::Raw::IS_LASTING && unsafe { self.plan.is_by_table() })
            || self.world.storage.tables[table].len() == 0
        {
            return None;
        }
        // SAFETY: the table has a row 0. No sparse set is involved, so the entity's index is not needed.
        let cursor = unsafe { L::Raw::cursor(&self.source, At { index: NONE, table: table as u32, row: 0 }) }?;
        let mut captures = Captures::uninit();
        // SAFETY: the value fits, as just checked.
        unsafe { captures.as_mut_ptr().cast::<Typed<'_, L, O, W>>().write((cursor, open, work)) };
        let run = |call: &ErasedCall, world: &World, entity, row, argument| {
            // SAFETY: these are the captures written above. `PreparedCalls::run` passes a row of the table while the
            // stamp holds, and has the world to itself. The plan passed its check, and lives as long as the world.
            unsafe {
                let (cursor, open, work) = &*call.captures.as_ptr().cast::<Typed<'_, L, O, W>>();
                let (sender, content) = open(argument);
                let mut context = Context::new(world, entity, sender, &*call.terms);
                work(L::__assemble(L::Raw::item::<false>(cursor, row)), content, &mut context);
            }
        };
        let call = ErasedCall { run, terms: self.plan.access.terms.as_slice(), captures };
        Some(PreparedCall { call, stamp: Stamp::of(self.world), table, borrow: PhantomData })
    }
}

/// The calls of one key in one table.
#[derive(Default)]
#[repr(C, align(64))]
struct CallList {
    /// The round in which the calls are complete.
    ready_in: u64,
    has_more: bool,
    /// The first call, or one that does nothing. It shares a cache line with what leads to it.
    first: ErasedCall,
    more: Vec<ErasedCall>,
    tried_in: u64,
}

/// The memory of [`PreparedCalls`], kept from one use to the next.
#[derive(Default)]
pub(crate) struct CallCache {
    /// By key, and then by table.
    lists: Vec<Vec<Option<Box<CallList>>>>,
    /// Increases whenever the calls go stale.
    round: u64,
}

/// Lists of calls, by a key of the caller's and by table. They are forgotten when the world moves what they point at.
pub(crate) struct PreparedCalls<'a> {
    cache: &'a mut CallCache,
    stamp: Stamp,
    /// Invariant, so that no call can be added that lives for less than `'a`.
    borrow: PhantomData<fn(&'a ()) -> &'a ()>,
}

/// Asks for the calls of `key` on an entity.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub key: usize,
    pub entity: Entity,
    pub argument: usize,
}

/// Why [`PreparedCalls::run`] returned. `done` counts the requests that are complete.
#[derive(Clone, Copy)]
pub(crate) enum Pause {
    /// The next request has no prepared calls, or there is none.
    Unprepared { done: usize },
    /// Commands are queued, after so many `calls` of the next request, whose entity was in `table`.
    Commands { done: usize, calls: usize, table: usize },
}

impl<'a> PreparedCalls<'a> {
    pub fn new(cache: &'a mut CallCache) -> Self {
        cache.round += 1;
        Self { cache, stamp: Stamp::default(), borrow: PhantomData }
    }

    #[inline]
    fn follow(&mut self, world: &World) {
        let stamp = Stamp::of(world);
        self.cache.round += u64::from(std::mem::replace(&mut self.stamp, stamp) != stamp);
    }

    /// Sets the calls of `key` in `table` to `count` calls from `prepare`. Returns false if it gives fewer, or if it has
    /// been tried since the calls last went stale.
    pub fn try_add(
        &mut self,
        world: &mut World,
        (key, table): (usize, usize),
        count: usize,
        mut prepare: impl FnMut(&mut World, usize) -> Option<PreparedCall<'a>>,
    ) -> bool {
        self.follow(world);
        let (round, list) =
            (self.cache.round, at_or_default(at_or_default(&mut self.cache.lists, key), table).get_or_insert_default());
        if std::mem::replace(&mut list.tried_in, round) == round {
            return false;
        }
        let prepared = (0..count).map_while(|number| prepare(world, number));
        let mut calls = prepared.filter(|it| it.stamp == self.stamp && it.table == table).map(|it| it.call);
        let first = calls.next();
        list.more.clear();
        list.more.extend(calls);
        list.ready_in = if first.iter().count() + list.more.len() == count { round } else { 0 };
        (list.first, list.has_more) = (first.unwrap_or_default(), count > 1);
        list.ready_in == round
    }

    /// Makes the calls of `requests` in order, for as long as they are prepared, are for entities that pass `test`, and
    /// queue no command.
    #[inline(never)]
    pub fn run(&mut self, world: &mut World, requests: &[Request], test: impl Fn(Entity) -> bool) -> Pause {
        self.follow(world);
        let (world, lists, round) = (&*world, self.cache.lists.as_slice(), self.cache.round);
        // Commands that wait already would be taken for the first call's.
        if world.has_commands() {
            return Pause::Unprepared { done: 0 };
        }
        let find = |&Request { key, entity, .. }: &Request| {
            let at = world.storage.entities.locate(entity).filter(|_| test(entity))?;
            let list = lists.get(key)?.get(at.table as usize)?.as_deref().filter(|list| list.ready_in == round)?;
            Some((list, at.row as usize))
        };
        let (mut found, mut done, mut lookahead) = ([MaybeUninit::uninit(); LONGEST_LOOKAHEAD], 0, FIRST_LOOKAHEAD);
        loop {
            let (batch, mut count) = (&requests[done..requests.len().min(done + lookahead)], 0);
            for (place, target) in found.iter_mut().zip(batch.iter().map_while(find)) {
                place.write(target);
                count += 1;
            }
            for (&Request { entity, argument, .. }, target) in batch.iter().zip(&found[..count]) {
                // SAFETY: so many targets have just been written.
                let (list, row): (&CallList, _) = unsafe { target.assume_init() };
                let make = |call: &ErasedCall| {
                    // SAFETY: the call is for the entity's table, and of this round, so its stamp holds and `'a` lasts.
                    // The world is borrowed exclusively, and a context can move nothing.
                    unsafe { (call.run)(call, world, entity, row, argument) };
                    world.has_commands()
                };
                let last = if make(&list.first) {
                    Some(1)
                } else {
                    list.has_more.then(|| list.more.iter().position(make)).flatten().map(|position| position + 2)
                };
                if let Some(calls) = last {
                    return Pause::Commands {
                        done,
                        calls,
                        table: world.storage.entities.at(entity.index()).table as usize,
                    };
                }
                done += 1;
            }
            if count < lookahead {
                return Pause::Unprepared { done };
            }
            lookahead = LONGEST_LOOKAHEAD.min(4 * lookahead);
        }
    }
}
