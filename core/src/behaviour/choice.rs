//! Behaviours that decide what comes next: loops and branches.

use std::any::{Any, type_name};
use std::fmt;
use std::sync::Arc;

use super::action::Action;
use super::declaration::Behaviour;
use super::group::Group;
use super::run::{Run, Step};
use crate::ecs::Context;

/// A question about an actor, for [`If`] and [`Repeat::until`].
///
/// A closure is one: `|cx: &Context| cx.has::<Key>(cx.entity())`. To write one in a scene or to save it, implement
/// this for a type that derives `Authoring`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a condition",
    label = "cannot be asked",
    note = "write a closure, `|cx: &Context| …`, that returns `bool`; or implement `Condition`"
)]
pub trait Condition: Any + Send + Sync {
    /// The answer for the actor, `cx.entity()`.
    fn holds(&self, cx: &Context<'_>) -> bool;
}

#[diagnostic::do_not_recommend]
impl<F: Fn(&Context<'_>) -> bool + Send + Sync + 'static> Condition for F {
    fn holds(&self, cx: &Context<'_>) -> bool {
        self(cx)
    }
}

/// A condition of any type. Conditions never change, so clones share one.
#[derive(Clone)]
pub struct AnyCondition {
    pub(crate) condition: Arc<dyn Condition>,
    name: &'static str,
}

impl AnyCondition {
    pub(crate) fn new<C: Condition>(condition: C) -> Self {
        Self { condition: Arc::new(condition), name: type_name::<C>() }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    fn ask(&self, run: &mut Run<'_>) -> Step<bool> {
        run.require_flushed()?;
        Ok(run.world.with_context(run.actor, |cx| self.condition.holds(cx)))
    }
}

impl fmt::Debug for AnyCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// Does a fresh copy of a behaviour again and again. Each round starts in the tick in which the last one finished.
#[derive(Debug)]
pub struct Repeat {
    pub(crate) behaviour: Action,
    /// How many rounds have yet to start, if they are counted.
    pub(crate) times: Option<u32>,
    pub(crate) until: Option<AnyCondition>,
    pub(crate) round: Option<Action>,
    pub(crate) spare: Spare,
}

/// The allocation of an earlier round, kept for reuse when a repeat is itself repeated. It is not game state.
#[derive(Default)]
pub(crate) struct Spare(Option<Action>);

impl fmt::Debug for Spare {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// Makes `round` a copy of `source`, reusing the old round's or the spare allocation.
fn set_round(round: &mut Option<Action>, Spare(spare): &mut Spare, source: Option<&Action>) {
    let mut old = round.take().or_else(|| spare.take());
    match (source, &mut old) {
        (Some(source), Some(old)) => old.clone_from(source),
        (Some(source), None) => old = Some(source.clone()),
        (None, _) => return *spare = old,
    }
    *round = old;
}

impl Repeat {
    /// Repeats `behaviour` until it is cancelled.
    pub fn forever(behaviour: impl Behaviour + Clone) -> Self {
        Self { behaviour: Action::new(behaviour), times: None, until: None, round: None, spare: Spare(None) }
    }

    /// Repeats `behaviour` for `times` rounds.
    pub fn times(times: u32, behaviour: impl Behaviour + Clone) -> Self {
        Self { times: Some(times), ..Self::forever(behaviour) }
    }

    /// Repeats `behaviour` until `condition` holds. The condition is asked before each round, the first too.
    pub fn until(condition: impl Condition, behaviour: impl Behaviour + Clone) -> Self {
        Self { until: Some(AnyCondition::new(condition)), ..Self::forever(behaviour) }
    }
}

impl Group for Repeat {
    fn parts(&self) -> &[Action] {
        std::slice::from_ref(self.round.as_ref().unwrap_or(&self.behaviour))
    }

    fn current_parts(&mut self) -> &mut [Action] {
        self.round.as_mut_slice()
    }

    fn advance(&mut self, run: &mut Run<'_>) -> Step<bool> {
        if !self.round.as_mut().map_or(Ok(true), |round| round.drive(run))? {
            return Ok(false);
        }
        if self.times == Some(0) || self.until.as_ref().map_or(Ok(false), |until| until.ask(run))? {
            return Ok(true);
        }
        self.times = self.times.map(|times| times - 1);
        set_round(&mut self.round, &mut self.spare, Some(&self.behaviour));
        self.round.as_mut().map_or(Ok(true), |round| round.drive(run)).map(|_| false)
    }
}

impl Clone for Repeat {
    fn clone(&self) -> Self {
        let (behaviour, until, round) = (self.behaviour.clone(), self.until.clone(), self.round.clone());
        Self { behaviour, times: self.times, until, round, spare: Spare(None) }
    }

    fn clone_from(&mut self, source: &Self) {
        self.behaviour.clone_from(&source.behaviour);
        (self.times, self.until) = (source.times, source.until.clone());
        set_round(&mut self.round, &mut self.spare, source.round.as_ref());
    }
}

group_behaviour!(Repeat);

/// Asks a condition when it starts, and does one of two behaviours.
#[derive(Debug)]
pub struct If {
    pub(crate) condition: AnyCondition,
    pub(crate) then: Action,
    pub(crate) otherwise: Option<Action>,
    pub(crate) answer: Option<bool>,
}

impl If {
    /// Does `then` if `condition` holds, and else is done in one tick.
    pub fn new(condition: impl Condition, then: impl Behaviour + Clone) -> Self {
        Self { condition: AnyCondition::new(condition), then: Action::new(then), otherwise: None, answer: None }
    }

    /// What to do if the condition does not hold.
    #[must_use]
    pub fn otherwise(self, behaviour: impl Behaviour + Clone) -> Self {
        Self { otherwise: Some(Action::new(behaviour)), ..self }
    }
}

impl Group for If {
    fn parts(&self) -> &[Action] {
        match self.answer {
            Some(true) => std::slice::from_ref(&self.then),
            Some(false) => self.otherwise.as_slice(),
            None => &[],
        }
    }

    fn current_parts(&mut self) -> &mut [Action] {
        match self.answer {
            Some(true) => std::slice::from_mut(&mut self.then),
            Some(false) => self.otherwise.as_mut_slice(),
            None => &mut [],
        }
    }

    fn advance(&mut self, run: &mut Run<'_>) -> Step<bool> {
        if self.answer.is_none() {
            self.answer = Some(self.condition.ask(run)?);
        }
        self.current_parts().first_mut().map_or(Ok(true), |branch| branch.drive(run))
    }
}

clone_in_place!(If { condition, then, otherwise, answer });
group_behaviour!(If);
