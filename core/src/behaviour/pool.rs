//! All the behaviours of one type, side by side, and the loop that updates them.

use std::any::Any;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::declaration::{Behaviour, Caller, Method, Status};
use super::erased::{AnyBehaviour, Called};
use super::inherit;
use super::run::{Progress, Run, Step};
use super::store::{BehaviourStore, Handle};
use crate::ecs::generated::Params;
use crate::ecs::{Context, Entity, Param, Side, World};
use crate::{Error, ErrorKind, Result};

/// The behaviours of one type by slot, each with its actor. The cell lets them be borrowed together with the world.
pub(super) struct Pool<B>(RefCell<Vec<Option<(Entity, B)>>>);

/// The behaviour at which the update loop stopped, because it needs more than a plain update.
pub(super) struct Stop {
    pub slot: usize,
    pub actor: Entity,
    /// The outcome of its update, or `None` if it has not been updated.
    pub called: Called,
}

pub(super) trait AnyPool: Any {
    fn new_empty(&self) -> Rc<dyn AnyPool>;

    /// Updates the behaviours that are due in `slots`, until one fails, queues a command or needs its `finish`. The
    /// others that finish are added to `done`.
    fn update(
        &self,
        world: &mut World,
        kind: usize,
        slots: Range<usize>,
        done: &mut Vec<(Entity, Handle)>,
    ) -> Option<Stop>;

    fn drive(&self, slot: usize, run: &mut Run<'_>, progress: &mut Progress) -> Step;

    fn visit(&self, slot: usize, visit: &mut dyn FnMut(&mut dyn AnyBehaviour));

    fn remove(&self, slot: usize);

    fn copy_from(&self, source: &dyn AnyPool) -> Result<()>;
}

const OCCUPIED: &str = "a queue leads only to slots that are in use";

impl<B: Behaviour> Pool<B> {
    pub fn new() -> Rc<Self> {
        Rc::new(Self(RefCell::default()))
    }

    pub fn of(pool: &dyn AnyPool) -> &Self {
        (pool as &dyn Any).downcast_ref().expect("a kind keeps its number")
    }

    /// Stores a behaviour in `slot`, which must be vacant or new.
    pub fn put(&self, slot: usize, actor: Entity, behaviour: B) {
        *crate::ecs::at_or_default(&mut self.0.borrow_mut(), slot) = Some((actor, behaviour));
    }
}

impl<B: Behaviour> AnyPool for Pool<B> {
    fn new_empty(&self) -> Rc<dyn AnyPool> {
        Self::new()
    }

    fn update(
        &self,
        world: &mut World,
        kind: usize,
        slots: Range<usize>,
        done: &mut Vec<(Entity, Handle)>,
    ) -> Option<Stop> {
        let all = &mut self.0.borrow_mut();
        let first = (world.side() == Side::Server)
            .then(|| all.iter().take(slots.end).skip(slots.start).flatten().next())
            .flatten();
        world.acting(first.is_some_and(|(_, it)| it.facts().side == Some(Side::Server)), |world| {
            let sweep = UpdateLoop { all, world, kind, slots, done };
            if sweep.world.subsystem::<BehaviourStore>().kinds[kind].is_animated {
                sweep.absent()
            } else {
                B::__method(Method::Update, sweep)
            }
        })
    }

    fn drive(&self, slot: usize, run: &mut Run<'_>, progress: &mut Progress) -> Step {
        run.drive(&mut self.0.borrow_mut()[slot].as_mut().expect(OCCUPIED).1, progress)
    }

    fn visit(&self, slot: usize, visit: &mut dyn FnMut(&mut dyn AnyBehaviour)) {
        visit(&mut self.0.borrow_mut()[slot].as_mut().expect(OCCUPIED).1);
    }

    fn remove(&self, slot: usize) {
        let removed = self.0.borrow_mut()[slot].take();
        drop(removed);
    }

    fn copy_from(&self, source: &dyn AnyPool) -> Result<()> {
        let (mut slots, source) = (self.0.borrow_mut(), Self::of(source).0.borrow());
        slots.resize_with(source.len(), || None);
        for (slot, source) in slots.iter_mut().zip(source.iter()) {
            match (slot, source, const { B::__REWIND.clone_from }) {
                (slot, None, _) => *slot = None,
                (Some((actor, behaviour)), Some(source), Some(clone_from)) => {
                    *actor = source.0;
                    clone_from(behaviour, &source.1);
                }
                (slot, Some((actor, behaviour)), _) => {
                    *slot = Some((*actor, B::__REWIND.copy(behaviour).ok_or_else(|| not_clone::<B>(*actor))?));
                }
            }
        }
        Ok(())
    }
}

#[cold]
fn not_clone<B: Behaviour>(actor: Entity) -> Error {
    let message = format!("the behaviour `{}` of entity {actor} is not `Clone`; derive that", B::__NAME);
    Error::new(ErrorKind::NotRewindable, message)
}

/// A `Caller` that runs `update` on each due behaviour in a range of slots.
struct UpdateLoop<'a, B> {
    all: &'a mut [Option<(Entity, B)>],
    world: &'a mut World,
    kind: usize,
    slots: Range<usize>,
    done: &'a mut Vec<(Entity, Handle)>,
}

impl<B: Behaviour> Caller<B> for UpdateLoop<'_, B> {
    type Output = Option<Stop>;

    fn absent(self) -> Option<Stop> {
        let slot = self.world.subsystem::<BehaviourStore>().kinds[self.kind].due.first_in(self.slots)?;
        Some(Stop { slot, actor: self.all[slot].as_ref().expect(OCCUPIED).0, called: None })
    }

    #[inline]
    fn method<L: Param + 'static>(
        self,
        _: Params<L>,
        has_context: bool,
        update: impl Fn(&mut B, L::Item<'_>, &mut Context<'_>) -> Result<Status>,
    ) -> Option<Stop> {
        // If the parameters could alias, the slow path reports that for each behaviour.
        let Ok(mut param_fetch) = self.world.lend_to::<L>(None) else { return self.absent() };
        let Self { all, kind, mut slots, done, .. } = self;
        // Updates what is due, until `$call` gives `None`, and evaluates to that behaviour's slot.
        macro_rules! sweep {
            ($param_fetch:ident, |$actor:ident, $work:ident| $call:expr) => {
                'sweep: {
                    for word in slots.start / 64..slots.end.div_ceil(64) {
                        let mut due = $param_fetch.world().subsystem::<BehaviourStore>().kinds[kind]
                            .due
                            .word_from(word, slots.start);
                        while due != 0 {
                            let slot = word * 64 + due.trailing_zeros() as usize;
                            due &= due - 1;
                            let &mut ($actor, ref mut behaviour) = all[slot].as_mut().expect(OCCUPIED);
                            let $work = |items: L::Item<'_>, cx: &mut Context<'_>| update(behaviour, items, cx);
                            let Some(called) = $call else { break 'sweep slot };
                            let is_flushed = !(has_context && $param_fetch.world().has_commands());
                            match called {
                                Ok(Ok(Status::Running)) if is_flushed => {}
                                Ok(Ok(Status::Done)) if is_flushed && !inherit::has::<B>(Method::Finish) => {
                                    note_done(done, $actor, Handle::new(kind, slot));
                                }
                                called => return Some(Stop { slot, actor: $actor, called: Some(called) }),
                            }
                        }
                    }
                    return None;
                }
            };
        }
        // Actors with the same kind of behaviour tend to share a table, so it is resolved once. From the first actor in
        // another table on, each is looked up separately.
        let first = param_fetch.world().subsystem::<BehaviourStore>().kinds[kind].due.first_in(slots.clone())?;
        if let Some(mut param_fetch) = param_fetch.for_table_of(all[first].as_ref().expect(OCCUPIED).0) {
            slots.start = sweep!(param_fetch, |actor, work| param_fetch.call(actor, None, work).map(Ok));
        }
        sweep!(param_fetch, |actor, work| Some(param_fetch.call(actor, work)));
        unreachable!("the second sweep passes over no actor")
    }
}

/// Kept out of line, so that the update loop keeps its values in registers.
#[cold]
#[inline(never)]
fn note_done(done: &mut Vec<(Entity, Handle)>, actor: Entity, handle: Handle) {
    done.push((actor, handle));
}
