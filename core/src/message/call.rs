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
        let ready = ready.as_slice();
        let open = |position: usize| {
            let super::Letter { sender, receiver, message } = &ready[position];
            Opened { sender: *sender, receiver: *receiver, variant: message.__variant(), content: message }
        };
        self.done = self.run::<L, _>(open, |items, message, context| method(items, message, context));
    }

    /// For `#[on(any)]`.
    pub fn on_any<L: Param + 'static>(
        &mut self,
        _: Params<L>,
        method: impl Fn(L::Item<'_>, &Envelope<'_>, &mut Context<'_>) -> Result<()>,
    ) {
        let Some(tray) = self.tray else { return };
        let open = |position| {
            let ((receiver, variant), envelope) = (tray.address(position), tray.envelope(position));
            Opened { sender: envelope.sender(), receiver, variant, content: envelope }
        };
        self.done = self.run::<L, _>(open, |items, envelope, context| method(items, &envelope, context));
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
    fn run<L: Param + 'static, T: Copy>(
        &mut self,
        open: impl Fn(usize) -> Opened<T>,
        method: impl Fn(L::Item<'_>, T, &mut Context<'_>) -> Result<()>,
    ) -> Result<usize> {
        let (handler, has_context) = (self.handler, self.handler.has_context);
        let mut lender = self.world.lend_to::<L>(self.receiver)?;
        let mut done = 0;
        // Evaluates to whether the entity's table was accepted, and there are no commands to stop for.
        macro_rules! call {
            ($entity:expr, $letter:expr, $accept:expr) => {{
                let work = |items: L::Item<'_>, context: &mut Context<'_>| method(items, $letter.content, context);
                lender.call_if($entity, $letter.sender, $accept, work).is_some_and(|outcome| {
                    outcome.flatten().unwrap_or_else(|error| report(lender.world(), handler, $entity, error));
                    done += 1;
                    !(has_context && lender.has_commands())
                })
            }};
        }
        match self.job {
            Job::One { entity, position } => {
                let letter = open(position);
                let outcome =
                    lender.call_from(entity, letter.sender, |items, context| method(items, letter.content, context));
                outcome.flatten().unwrap_or_else(|error| report(lender.world(), handler, entity, error));
            }
            Job::Letters { ref positions, variant, sole, marks } => {
                for letter in positions.clone().map(open) {
                    let Some(entity) = letter.receiver.filter(|it| letter.variant == variant && !marks.has(*it)) else {
                        break;
                    };
                    if !call!(entity, letter, |table| is_sole(sole, table, handler)) {
                        break;
                    }
                }
            }
            Job::Entities { position, entities, table, marks } => {
                let letter = open(position);
                for &entity in entities {
                    if marks.has(entity) || !call!(entity, letter, |own| own == table) {
                        break;
                    }
                }
            }
            Job::Rows { position, table } => {
                let letter = open(position);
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
