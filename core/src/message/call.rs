//! The loops around a handler. They are generic, so that the user's method is inlined into them.

use std::ops::Range;

use super::listener::Handler;
use super::message_queue::{Letters, TypedQueue};
use super::routes::Route;
use super::{Envelope, Message};
use crate::ecs::generated::Params;
use crate::ecs::{Context, Entity, Param, PreparedCall, Side, World};
use crate::registry::ComponentType;
use crate::{Error, Result};

/// A batch of calls that one handler makes without returning to the dispatcher. Positions index the typed queue.
pub(super) enum Job<'a, 'q> {
    /// One letter for one entity.
    One { entity: Entity, position: usize },
    /// A run of directed letters. It ends at the first that another handler also receives.
    Letters { positions: Range<usize>, sole: &'a [Option<&'static Handler>], marks: SubscriberMarks<'a> },
    /// One letter for each of these entities. It ends at the first entity that has left the table.
    Entities { position: usize, entities: &'a [Entity], table: usize, marks: SubscriberMarks<'a> },
    /// One letter for every row of a table. The handler takes no context.
    Rows { position: usize, table: usize },
    /// No call yet: prepares one that takes the position of a letter for an entity of this table.
    Prepare { table: usize, into: &'a mut Option<PreparedCall<'q>> },
}

/// By entity index, whether the entity may have subscribed during this delivery. Batched jobs stop at such entities.
#[derive(Clone, Copy)]
pub(super) struct SubscriberMarks<'a>(pub &'a [bool]);

impl SubscriberMarks<'_> {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn has(self, entity: Entity) -> bool {
        self.0.get(entity.index() as usize) == Some(&true)
    }
}

/// A handler's job, and the world to do it in.
pub struct Call<'a, 'q> {
    world: &'a mut World,
    handler: &'static Handler,
    receiver: Option<&'static ComponentType>,
    typed_queue: Option<&'q TypedQueue>,
    job: Job<'a, 'q>,
    /// How many letters or entities are done, or an error if the handler's parameters could alias.
    done: Result<usize>,
}

/// A letter's address and content, in one form for both typed and `#[on(any)]` handlers.
struct OpenedLetter<T> {
    sender: Option<Entity>,
    receiver: Option<Entity>,
    content: T,
}

impl<'a, 'q> Call<'a, 'q> {
    /// Returns how many letters or entities of the job are done. It stops early once there are commands to apply.
    #[inline]
    pub(super) fn make(
        world: &'a mut World,
        handler: &'static Handler,
        receiver: Option<&'static ComponentType>,
        typed_queue: Option<&'q TypedQueue>,
        job: Job<'a, 'q>,
    ) -> usize {
        let done = world.acting(handler.side == Some(Side::Server), |world| {
            let mut call = Call { world, handler, receiver, typed_queue, job, done: Ok(0) };
            (handler.run)(&mut call);
            call.done
        });
        done.unwrap_or_else(|error| {
            report(world, handler, Entity::PLACEHOLDER, error);
            1
        })
    }

    /// The route's call for the entities of its table; `None` if each call needs more than their columns.
    pub(super) fn prepare(world: &mut World, route: &Route, typed_queue: &'q TypedQueue) -> Option<PreparedCall<'q>> {
        // Only `make` keeps a server's own code from drawing the random numbers that clients know.
        let needs_actor = route.handler.has_context && route.handler.side == Some(Side::Server);
        let (table, mut prepared) = (route.table.filter(|_| !route.is_checked && !needs_actor)?, None);
        let (handler, receiver, job) = (route.handler, Some(route.ty), Job::Prepare { table, into: &mut prepared });
        (handler.run)(&mut Call { world, handler, receiver, typed_queue: Some(typed_queue), job, done: Ok(0) });
        prepared
    }

    /// Runs the job with an `#[on]` method.
    #[inline(always)]
    pub fn on<M: Message, L: Param + 'static>(
        &mut self,
        _: Params<L>,
        method: impl Fn(L::Item<'_>, &M, &mut Context<'_>) -> Result<()> + Copy + 'static,
    ) {
        let Some(Letters::<M> { ready, .. }) = self.typed_queue.and_then(|typed_queue| typed_queue.downcast()) else {
            return;
        };
        let ready = ready.as_slice();
        let open = move |positions: Range<usize>| {
            ready[positions].iter().map(|super::Letter { sender, receiver, message }| OpenedLetter {
                sender: *sender,
                receiver: *receiver,
                content: message,
            })
        };
        self.done = self.run::<L, _, _>(open, move |items, message, context| method(items, message, context));
    }

    /// Runs the job with an `#[on(any)]` method.
    pub fn on_any<L: Param + 'static>(
        &mut self,
        _: Params<L>,
        method: impl Fn(L::Item<'_>, &Envelope<'_>, &mut Context<'_>) -> Result<()> + Copy + 'static,
    ) {
        let Some(typed_queue) = self.typed_queue else { return };
        let open = move |positions: Range<usize>| {
            positions.map(move |position| {
                let ((receiver, _), envelope) = (typed_queue.address(position), typed_queue.envelope(position));
                OpenedLetter { sender: envelope.sender(), receiver, content: envelope }
            })
        };
        self.done = self.run::<L, _, _>(open, move |items, envelope, context| method(items, &envelope, context));
    }

    /// Runs the job with a `#[start]` method.
    pub fn on_start<L: Param + 'static>(
        &mut self,
        _: Params<L>,
        method: impl Fn(L::Item<'_>, &mut Context<'_>) -> Result<()>,
    ) {
        let Job::One { entity, .. } = self.job else { return };
        let outcome =
            self.world.lend_to::<L>(self.receiver).and_then(|mut param_fetch| param_fetch.call(entity, method)?);
        outcome.unwrap_or_else(|error| report(self.world, self.handler, entity, error));
    }

    #[inline(always)]
    fn run<L: Param + 'static, T: Copy, I: Iterator<Item = OpenedLetter<T>>>(
        &mut self,
        open: impl Fn(Range<usize>) -> I + Copy + 'q,
        method: impl Fn(L::Item<'_>, T, &mut Context<'_>) -> Result<()> + Copy + 'q,
    ) -> Result<usize> {
        let (handler, has_context) = (self.handler, self.handler.has_context);
        let open_one = move |position| open(position..position + 1).next().expect("a job's letter is in its queue");
        let mut param_fetch = self.world.lend_to::<L>(self.receiver)?;
        let mut done = 0;
        // Counts a call that was made, and leaves if there are commands to stop for.
        macro_rules! finish {
            ($param_fetch:ident, $entity:expr, $outcome:expr) => {{
                $outcome.unwrap_or_else(|error| report($param_fetch.world(), handler, $entity, error));
                done += 1;
                if has_context && $param_fetch.world().has_commands() {
                    return Ok(done);
                }
            }};
        }
        match self.job {
            Job::One { entity, position } => {
                let letter = open_one(position);
                let outcome = param_fetch.call_from(entity, letter.sender, |it, cx| method(it, letter.content, cx));
                finish!(param_fetch, entity, outcome.flatten());
            }
            Job::Letters { ref positions, sole, marks } => {
                // The dispatcher has routed the first letter. Later letters to the same table need no routing.
                let first = open_one(positions.start).receiver.filter(|_| marks.is_empty());
                if let Some(mut param_fetch) = first.and_then(|first| param_fetch.for_table_of(first)) {
                    for letter in open(positions.clone()) {
                        let Some(entity) = letter.receiver else { break };
                        let called = param_fetch.call(entity, letter.sender, |it, cx| method(it, letter.content, cx));
                        let Some(outcome) = called else { break };
                        finish!(param_fetch, entity, outcome);
                    }
                }
                for letter in open(positions.start + done..positions.end) {
                    let Some(entity) = letter.receiver.filter(|it| !marks.has(*it)) else {
                        break;
                    };
                    let accept = |table| is_sole(sole, table, handler);
                    let called =
                        param_fetch.call_if(entity, letter.sender, accept, |it, cx| method(it, letter.content, cx));
                    let Some(outcome) = called else { break };
                    finish!(param_fetch, entity, outcome.flatten());
                }
            }
            Job::Entities { position, entities, table, marks } => {
                let letter = open_one(position);
                for &entity in entities.iter().take_while(|entity| !marks.has(**entity)) {
                    let accept = |own| own == table;
                    let called =
                        param_fetch.call_if(entity, letter.sender, accept, |it, cx| method(it, letter.content, cx));
                    let Some(outcome) = called else { break };
                    finish!(param_fetch, entity, outcome.flatten());
                }
            }
            Job::Rows { position, table } => {
                let letter = open_one(position);
                let failed = |world: &World, entity, error| report(world, handler, entity, error);
                done = usize::from(param_fetch.call_rows(
                    table,
                    |items, context| method(items, letter.content, context),
                    failed,
                ));
            }
            Job::Prepare { table, ref mut into } => {
                let open = move |position| {
                    let OpenedLetter { sender, content, .. } = open_one(position);
                    (sender, content)
                };
                **into = param_fetch.prepare(table, open, move |items, content, context| {
                    if let Err(error) = method(items, content, context) {
                        context.report(blame(handler, context.entity(), error));
                    }
                });
            }
        }
        Ok(done)
    }
}

#[inline(always)]
fn is_sole(sole: &[Option<&'static Handler>], table: usize, handler: &Handler) -> bool {
    matches!(sole.get(table), Some(Some(only)) if std::ptr::eq(*only, handler))
}

#[cold]
#[inline(never)]
fn report(world: &World, handler: &Handler, entity: Entity, error: Error) {
    world.report(blame(handler, entity, error));
}

#[cold]
#[inline(never)]
fn blame(handler: &Handler, entity: Entity, error: Error) -> Error {
    let on = if entity == Entity::PLACEHOLDER { String::new() } else { format!(" on entity {entity}") };
    error.context(format_args!("handler `{}`{on}", handler.name))
}
