//! The loops around a handler. They are generic, so that the user's method is inlined into them.

use std::ops::Range;

use super::courier::Marks;
use super::listener::Handler;
use super::post::{Letters, Tray};
use super::routes::is_sole;
use super::{Envelope, Message};
use crate::ecs::generated::Params;
use crate::ecs::{Context, Entity, Param, World};
use crate::registry::ComponentType;
use crate::{Error, Result};

/// As much as one handler can do without the courier. A position is that of a letter in its tray.
pub(super) enum Job<'a> {
    /// One letter for one entity.
    One { entity: Entity, position: usize },
    /// Directed letters, for as long as they are of this variant and this handler alone gets them.
    Letters { positions: Range<usize>, variant: usize, sole: &'a [Option<&'static Handler>], marks: Marks<'a> },
    /// One letter for each of these entities, for as long as they are still in the table.
    Entities { position: usize, entities: &'a [Entity], table: usize, marks: Marks<'a> },
    /// One letter for every row of a table. The handler takes no context.
    Rows { position: usize, table: usize },
}

/// A handler's job, and the world to do it in.
pub struct Call<'a> {
    world: &'a mut World,
    handler: &'static Handler,
    receiver: Option<&'static ComponentType>,
    tray: Option<&'a Tray>,
    job: Job<'a>,
    /// An error if the handler's parameters could alias.
    done: Result<usize>,
}

/// One letter, as the loops need it.
struct Opened<T> {
    sender: Option<Entity>,
    receiver: Option<Entity>,
    variant: usize,
    content: T,
}

impl<'a> Call<'a> {
    /// Returns how many letters or entities of the job are done. It stops early once there are commands to apply.
    #[inline]
    pub(super) fn make(
        world: &'a mut World,
        handler: &'static Handler,
        receiver: Option<&'static ComponentType>,
        tray: Option<&'a Tray>,
        job: Job<'a>,
    ) -> usize {
        let mut call = Self { world, handler, receiver, tray, job, done: Ok(0) };
        (handler.run)(&mut call);
        call.done.unwrap_or_else(|error| {
            report(call.world, handler, Entity::PLACEHOLDER, error);
            1
        })
    }

    /// For `#[on]`.
    #[inline(always)]
    pub fn on<M: Message, L: Param + 'static>(
        &mut self,
        _: Params<L>,
        method: impl Fn(L::Item<'_>, &M, &mut Context<'_>) -> Result<()>,
    ) {
        let Some(Letters::<M> { ready, .. }) = self.tray.and_then(|tray| tray.downcast()) else { return };
        let open = |positions: Range<usize>| {
            ready[positions].iter().map(|super::Letter { sender, receiver, message }| Opened {
                sender: *sender,
                receiver: *receiver,
                variant: message.__variant(),
                content: message,
            })
        };
        self.done = self.run::<L, _, _>(open, |items, message, context| method(items, message, context));
    }

    /// For `#[on(any)]`.
    pub fn on_any<L: Param + 'static>(
        &mut self,
        _: Params<L>,
        method: impl Fn(L::Item<'_>, &Envelope<'_>, &mut Context<'_>) -> Result<()>,
    ) {
        let Some(tray) = self.tray else { return };
        let open = |positions: Range<usize>| {
            positions.map(|position| {
                let ((receiver, variant), envelope) = (tray.address(position), tray.envelope(position));
                Opened { sender: envelope.sender(), receiver, variant, content: envelope }
            })
        };
        self.done = self.run::<L, _, _>(open, |items, envelope, context| method(items, &envelope, context));
    }

    /// For `#[start]`.
    pub fn on_start<L: Param + 'static>(
        &mut self,
        _: Params<L>,
        method: impl Fn(L::Item<'_>, &mut Context<'_>) -> Result<()>,
    ) {
        let Job::One { entity, .. } = self.job else { return };
        let outcome = self.world.lend_to::<L>(self.receiver).and_then(|mut lender| lender.call(entity, method)?);
        outcome.unwrap_or_else(|error| report(self.world, self.handler, entity, error));
    }

    #[inline(always)]
    fn run<L: Param + 'static, T: Copy, I: Iterator<Item = Opened<T>>>(
        &mut self,
        open: impl Fn(Range<usize>) -> I,
        method: impl Fn(L::Item<'_>, T, &mut Context<'_>) -> Result<()>,
    ) -> Result<usize> {
        let (handler, has_context) = (self.handler, self.handler.has_context);
        let open_one = |position| open(position..position + 1).next().expect("a job's letter is in its tray");
        let mut lender = self.world.lend_to::<L>(self.receiver)?;
        let mut done = 0;
        // Counts a call that was made, and leaves if there are commands to stop for.
        macro_rules! finish {
            ($lender:ident, $entity:expr, $outcome:expr) => {{
                $outcome.unwrap_or_else(|error| report($lender.world(), handler, $entity, error));
                done += 1;
                if has_context && $lender.world().has_commands() {
                    return Ok(done);
                }
            }};
        }
        match self.job {
            Job::One { entity, position } => {
                let letter = open_one(position);
                let outcome = lender.call_from(entity, letter.sender, |it, cx| method(it, letter.content, cx));
                finish!(lender, entity, outcome.flatten());
            }
            Job::Letters { ref positions, variant, sole, marks } => {
                // The courier has routed the first letter. Those that follow it to the same table need no routing.
                let first = open_one(positions.start).receiver.filter(|_| marks.is_empty());
                if let Some(mut lender) = first.and_then(|first| lender.for_table_of(first)) {
                    for letter in open(positions.clone()) {
                        let Some(entity) = letter.receiver.filter(|_| letter.variant == variant) else { break };
                        let called = lender.call(entity, letter.sender, |it, cx| method(it, letter.content, cx));
                        let Some(outcome) = called else { break };
                        finish!(lender, entity, outcome);
                    }
                }
                for letter in open(positions.start + done..positions.end) {
                    let Some(entity) = letter.receiver.filter(|it| letter.variant == variant && !marks.has(*it)) else {
                        break;
                    };
                    let accept = |table| is_sole(sole, table, handler);
                    let called = lender.call_if(entity, letter.sender, accept, |it, cx| method(it, letter.content, cx));
                    let Some(outcome) = called else { break };
                    finish!(lender, entity, outcome.flatten());
                }
            }
            Job::Entities { position, entities, table, marks } => {
                let letter = open_one(position);
                for &entity in entities.iter().take_while(|entity| !marks.has(**entity)) {
                    let accept = |own| own == table;
                    let called = lender.call_if(entity, letter.sender, accept, |it, cx| method(it, letter.content, cx));
                    let Some(outcome) = called else { break };
                    finish!(lender, entity, outcome.flatten());
                }
            }
            Job::Rows { position, table } => {
                let letter = open_one(position);
                let failed = |world: &World, entity, error| report(world, handler, entity, error);
                done = usize::from(lender.call_rows(
                    table,
                    |items, context| method(items, letter.content, context),
                    failed,
                ));
            }
        }
        Ok(done)
    }
}

#[cold]
#[inline(never)]
fn report(world: &World, handler: &Handler, entity: Entity, error: Error) {
    let on = if entity == Entity::PLACEHOLDER { String::new() } else { format!(" on entity {entity}") };
    world.report(error.context(format_args!("handler `{}`{on}", handler.name)));
}
