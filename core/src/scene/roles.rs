//! The roles of a type that derives `Authoring`, with the type erased: a component, a resource, a converter and so on.

use std::any::Any;

use super::behaviours::ChoiceRole;
use super::convert::{Convert, Converter};
use super::faults::Read;
use super::form::{Authoring, Input, Output, Probe};
use crate::behaviour::{Action, AnyCondition, AnyMessage};
use crate::ecs::{Boxed, Component, Entity, Resource, World};
use crate::registry::ComponentType;

/// One thing that an authored type is.
#[allow(missing_docs, reason = "only generated code sees these")]
pub enum Role {
    Component(ComponentRole),
    Convert(ConvertRole),
    Resource(ResourceRole),
    Behaviour(ChoiceRole<Action>),
    Condition(ChoiceRole<AnyCondition>),
    Message(ChoiceRole<AnyMessage>),
}

/// The entity that gets a component; `None` in a check.
type Target<'w> = Option<(&'w mut World, Entity)>;

/// How a component is read and saved.
pub struct ComponentRole {
    pub(crate) ty: &'static ComponentType,
    pub(crate) read: fn(Input<'_>, Target<'_>) -> Read<()>,
    pub(crate) read_boxed: fn(Input<'_>) -> Read<Boxed>,
    pub(crate) write: fn(&dyn Any, &mut Output<'_>),
}

/// A value that has been read, and is waiting to convert.
pub(crate) type Conversion = Box<dyn FnOnce(&mut Converter<'_>) -> crate::Result<()>>;

/// How a type with `#[authoring(convert)]` is read.
pub struct ConvertRole(pub(crate) fn(Input<'_>) -> Read<Conversion>);

/// A resource that has been read, and is waiting for the rest of its scene to succeed.
pub(crate) type Insertion = Box<dyn FnOnce(&mut World)>;

/// How a resource is read and saved.
pub struct ResourceRole {
    pub(crate) read: fn(Input<'_>) -> Read<Insertion>,
    /// Returns the world's value of the resource, if it has one.
    pub(crate) get: fn(&World) -> Option<&dyn Any>,
    pub(crate) write: fn(&dyn Any, &mut Output<'_>),
    pub(crate) remove: fn(&mut World),
    pub(crate) skip_save: bool,
    pub(crate) is_outside: bool,
}

/// A type with `#[authoring(convert)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has `#[authoring(convert)]`, but nothing says what it becomes",
    label = "needs an `impl Convert`",
    note = "add `impl Convert for {Self} {{ fn convert(self, cx: &mut Converter) -> graftwork::Result<()> {{ … }} }}`"
)]
pub trait Converts {
    /// Its role.
    fn role() -> Option<Role>;
}

#[diagnostic::do_not_recommend]
impl<T: Authoring + Convert> Converts for T {
    fn role() -> Option<Role> {
        Some(Role::Convert(ConvertRole(|input| {
            let value = T::read_form(input)?;
            Ok(Box::new(move |cx| value.convert(cx)))
        })))
    }
}

impl<T: Authoring + Component> Probe<T> {
    /// The role of a component.
    pub fn component() -> Option<Role> {
        Some(Role::Component(ComponentRole {
            ty: ComponentType::of::<T>(),
            read: |input, target| {
                let value = T::read_form(input)?;
                target
                    .map_or(Ok(()), |(world, entity)| world.insert(entity, value).map_err(|error| input.refused(error)))
            },
            read_boxed: |input| T::read_form(input).map(Boxed::new),
            write: |value, output| value.downcast_ref::<T>().expect("found by its type").write_form(output),
        }))
    }
}

impl<T: Authoring + Resource> Probe<T> {
    /// The role of a resource.
    pub fn resource() -> Option<Role> {
        Some(Role::Resource(ResourceRole {
            read: |input| {
                let value = T::read_form(input)?;
                Ok(Box::new(move |world| {
                    world.insert_resource(value);
                }))
            },
            get: |world| world.has_resource::<T>().then(|| Some(world.resource::<T>().ok()? as &dyn Any))?,
            write: |value, output| value.downcast_ref::<T>().expect("found by its type").write_form(output),
            remove: |world| _ = world.remove_resource::<T>(),
            skip_save: T::REWIND.skip_save,
            is_outside: T::REWIND.outside,
        }))
    }
}

/// What [`Probe`] falls back on for the roles that a type does not have.
#[allow(missing_docs, reason = "each says no")]
pub trait RoleFallback {
    fn local() -> Option<std::rc::Rc<dyn Any>> {
        None
    }

    fn component() -> Option<Role> {
        None
    }

    fn resource() -> Option<Role> {
        None
    }

    fn behaviour() -> Option<Role> {
        None
    }

    fn condition() -> Option<Role> {
        None
    }

    fn message() -> Option<Role> {
        None
    }
}

impl<T> RoleFallback for Probe<T> {}
