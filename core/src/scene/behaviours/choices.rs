//! Values that a file names by their type: `Wait(seconds: 1)`.

use std::any::Any;

use crate::behaviour::{Action, AnyBehaviour, AnyCondition, AnyMessage, Behaviour, Condition, Phase, Progress};
use crate::message::Message;
use crate::scene::catalog::{Entry, Section, catalog};
use crate::scene::faults::Read;
use crate::scene::form::{Authoring, Body, Input, Output, Probe, Shape, Visit, codec};
use crate::scene::roles::Role;

/// How one type is read into, and written from, the box `B` that holds any type of its section.
pub struct ChoiceRole<B> {
    read: fn(Input<'_>) -> Read<B>,
    write: fn(&dyn Any, &mut Output<'_>),
    /// Makes a copy, and calls the visitor on each entity in it.
    visited: fn(&dyn Any, Visit<'_>) -> B,
}

/// A box for any type of one section.
trait Choice: Authoring {
    const SECTION: Section;

    fn role(entry: &Entry) -> Option<&ChoiceRole<Self>>;
}

/// A box that can hold a `T`.
trait Holds<T> {
    fn hold(value: T) -> Self;
}

const FOUND_BY_TYPE: &str = "a role is found by the type of its value";

impl<B> ChoiceRole<B> {
    fn of<T: Authoring + Clone>() -> Self
    where
        B: Holds<T>,
    {
        Self {
            read: |input| {
                let value = if has_brackets::<T>() {
                    T::read_form(input)
                } else {
                    input.parts("", 1, T::form_shape)?.required(codec())
                };
                value.map(B::hold)
            },
            write: |value, output| {
                let value: &T = value.downcast_ref().expect(FOUND_BY_TYPE);
                if has_brackets::<T>() {
                    value.write_form(output)
                } else {
                    output.newtype(|it| it.part(codec(), value))
                }
            },
            visited: |value, visit| {
                let mut value = value.downcast_ref::<T>().expect(FOUND_BY_TYPE).clone();
                value.visit_entities(visit);
                B::hold(value)
            },
        }
    }
}

/// Whether the form of a `T` can follow its name as it is. That of an enum needs brackets around it.
fn has_brackets<T: Authoring>() -> bool {
    matches!(T::form_shape().body(), Some(Body::Fields(_) | Body::Parts(_)))
}

fn read<B: Choice>(input: Input<'_>) -> Read<B> {
    let (name, content) = input.choice(B::form_shape)?;
    match catalog().find(name, B::SECTION).and_then(B::role) {
        Some(role) => (role.read)(content),
        None => Err(input.fault(|| catalog().explain(name, B::SECTION))),
    }
}

fn entry_of<B: Choice>(value: &dyn Any) -> Option<(&'static Entry, &'static ChoiceRole<B>)> {
    let entry = catalog().of_type(value.type_id())?;
    Some((entry, B::role(entry)?))
}

fn write<B: Choice>(name: &str, value: &dyn Any, output: &mut Output<'_>) {
    match entry_of::<B>(value) {
        Some((entry, role)) => output.variant(&entry.key, |output| (role.write)(value, output)),
        None => output.refuse(format_args!(
            "the {} `{name}` has no file form; it must be a type that derives `Authoring` and `Clone`, unless it is a \
             whole order that `World::skip_save` leaves out",
            B::SECTION.noun()
        )),
    }
}

fn visited<B: Choice>(value: &dyn Any, visit: Visit<'_>) -> Option<B> {
    entry_of(value).map(|(_, role)| (role.visited)(value, visit))
}

/// A boxed copy of the message, or `None` unless its type derives `Authoring` and `Clone`.
pub(in crate::scene) fn copy_of_message(message: &dyn Any) -> Option<AnyMessage> {
    visited(message, &mut |_| {})
}

macro_rules! choice {
    ($box:ident of $bound:ident: $section:ident, $role:ident) => {
        impl Choice for $box {
            const SECTION: Section = Section::$section;

            fn role(entry: &Entry) -> Option<&ChoiceRole<Self>> {
                entry.$role.as_ref()
            }
        }

        impl<T: $bound + Clone> Holds<T> for $box {
            fn hold(value: T) -> Self {
                Self::new(value)
            }
        }

        impl<T: Authoring + $bound + Clone> Probe<T> {
            /// The role of a type that files name in that section.
            pub fn $role() -> Option<Role> {
                Some(Role::$bound(ChoiceRole::of::<T>()))
            }
        }
    };
}

choice!(Action of Behaviour: Behaviours, behaviour);
choice!(AnyCondition of Condition: Conditions, condition);
choice!(AnyMessage of Message: Messages, message);

/// Implements `Authoring` for a box whose content is shared and never changes.
macro_rules! shared_form {
    ($box:ident, $content:tt) => {
        impl Authoring for $box {
            fn visit_entities(&mut self, visit: Visit<'_>) {
                if let Some(copy) = visited(&*self.$content, visit) {
                    *self = copy;
                }
            }

            fn read_form(input: Input<'_>) -> Read<Self> {
                read(input)
            }

            fn write_form(&self, output: &mut Output<'_>) {
                write::<Self>(self.name(), &*self.$content, output);
            }

            fn form_shape() -> Shape {
                Shape::Choice(Self::SECTION)
            }
        }
    };
}

shared_form!(AnyCondition, condition);
shared_form!(AnyMessage, 0);

/// Written by saves: a behaviour that is under way, and goes on without a second `start`.
#[derive(crate::scene::Authoring, Clone)]
struct Started {
    /// The behaviour, with its fields as they were.
    behaviour: Action,
    /// How long its clip has played.
    #[authoring(default)]
    clip_ticks: u32,
    /// Whether it has ended too.
    #[authoring(default)]
    ended: bool,
}

/// `Started` never runs, because reading unwraps it. It is a behaviour only so that files can name it among the others.
#[graftwork_macros::behaviour(extends = behaviour)]
impl Started {}

pub(super) fn write_behaviour(behaviour: &dyn AnyBehaviour, progress: Progress, output: &mut Output<'_>) {
    let plain = |output: &mut Output<'_>| write::<Action>(behaviour.name(), behaviour, output);
    let started = catalog().of_type(std::any::TypeId::of::<Started>()).filter(|_| progress.phase != Phase::Waiting);
    let Some(started) = started else { return plain(output) };
    output.variant(&started.key, |output| {
        output.record(|output| {
            plain(output.key("behaviour"));
            if progress.clip_ticks > 0 {
                output.field("clip_ticks", codec(), &progress.clip_ticks);
            }
            if progress.phase == Phase::Over {
                output.field("ended", codec(), &true);
            }
        });
    });
}

impl Authoring for Action {
    fn visit_entities(&mut self, visit: Visit<'_>) {
        if let Some(copy) = visited::<Self>(&*self.behaviour, visit) {
            self.behaviour = copy.behaviour;
        }
    }

    fn read_form(input: Input<'_>) -> Read<Self> {
        let action: Self = read(input)?;
        if !(&*action.behaviour as &dyn Any).is::<Started>() {
            return Ok(action);
        }
        let started = (action.behaviour as Box<dyn Any>).downcast().expect(FOUND_BY_TYPE);
        let Started { mut behaviour, clip_ticks, ended } = *started;
        behaviour.progress = Progress { phase: if ended { Phase::Over } else { Phase::Running }, clip_ticks };
        Ok(behaviour)
    }

    fn write_form(&self, output: &mut Output<'_>) {
        write_behaviour(&*self.behaviour, self.progress, output);
    }

    fn form_shape() -> Shape {
        Shape::Choice(Self::SECTION)
    }
}
