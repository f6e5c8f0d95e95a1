//! A behaviour of any type, as a value.

use std::any::Any;
use std::fmt;

use super::declaration::Behaviour;
use super::erased::SharedBehaviour;
use super::group::Group;
use super::run::{Phase, Progress, Run, Step};

/// Any behaviour that is `Clone`, in a box: for choosing one at run time, or keeping one in a component.
/// It is a behaviour itself.
pub struct Action {
    pub(crate) behaviour: SharedBehaviour,
    pub(crate) progress: Progress,
    copy: &'static Copier,
}

/// The clone functions of one behaviour type. Every argument must be of that type.
struct Copier {
    clone: fn(&dyn Any) -> SharedBehaviour,
    clone_from: fn(&mut dyn Any, &dyn Any),
}

const SAME_TYPE: &str = "a copier is kept beside a behaviour of its type";

impl Action {
    /// Boxes `behaviour`.
    pub fn new<B: Behaviour + Clone>(behaviour: B) -> Self {
        Self::unwrap(behaviour).unwrap_or_else(|behaviour| Self {
            behaviour: (B::__BOXER.0)(behaviour),
            progress: Progress::default(),
            copy: &const {
                Copier {
                    clone: |source| (B::__BOXER.0)(source.downcast_ref::<B>().expect(SAME_TYPE).clone()),
                    clone_from: |target, source| {
                        let (target, source) = target.downcast_mut().zip(source.downcast_ref()).expect(SAME_TYPE);
                        B::clone_from(target, source);
                    },
                }
            },
        })
    }

    /// The name of the type inside.
    pub fn name(&self) -> &'static str {
        self.behaviour.name()
    }

    /// Returns the behaviour as `Ok` if it is already an `Action`, so that it is not boxed twice.
    #[inline]
    pub(super) fn unwrap<B: Behaviour>(behaviour: B) -> Result<Self, B> {
        let mut slot = Some(behaviour);
        let action = (&mut slot as &mut dyn Any).downcast_mut::<Option<Self>>().and_then(Option::take);
        action.ok_or_else(|| slot.expect("only an action is taken out"))
    }

    pub(super) fn is_over(&self) -> bool {
        self.progress.phase == Phase::Over
    }

    /// Makes every call that is due, and returns whether the behaviour is over.
    pub(super) fn drive(&mut self, run: &mut Run<'_>) -> Step<bool> {
        run.drive(&mut *self.behaviour, &mut self.progress).map(|()| self.is_over())
    }

    fn as_any(&self) -> &dyn Any {
        &*self.behaviour
    }
}

impl Clone for Action {
    fn clone(&self) -> Self {
        Self { behaviour: (self.copy.clone)(self.as_any()), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        if self.as_any().type_id() == source.as_any().type_id() {
            (self.copy.clone_from)(&mut *self.behaviour, source.as_any());
            self.progress = source.progress;
        } else {
            *self = source.clone();
        }
    }
}

impl fmt::Debug for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.behaviour.facts().shown {
            Some(shown) => write!(f, "{}({:?}, {shown:?})", self.name(), self.progress),
            None => write!(f, "{}({:?})", self.name(), self.progress),
        }
    }
}

impl Group for Action {
    fn parts(&self) -> &[Action] {
        std::slice::from_ref(self)
    }

    fn current_parts(&mut self) -> &mut [Action] {
        std::slice::from_mut(self)
    }

    fn advance(&mut self, run: &mut Run<'_>) -> Step<bool> {
        self.drive(run)
    }
}

group_behaviour!(Action);
