//! Chooses how a field's type is read and written: by its `Authoring`, else through serde.

use std::fmt::Display;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Authoring, FieldNames, Fields, Input, Output, Shape, Visit, deserializer};
use crate::scene::faults::Read;

/// The functions of [`Authoring`] as a value, so that generated code treats both kinds of field alike.
pub struct Codec<T> {
    pub(super) read: fn(Input<'_>) -> Read<T>,
    pub(super) write: fn(&T, &mut Output<'_>),
    pub(super) absent: fn() -> Option<T>,
    pub(super) shape: fn() -> Shape,
    visit: fn(&mut T, Visit<'_>),
    pub(super) read_fields: fn(&mut Fields<'_>, FieldNames) -> Read<T>,
    pub(super) write_fields: fn(&T, &str, &mut Output<'_>),
}

impl<T> Clone for Codec<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Codec<T> {}

/// The codec that uses `T`'s own `Authoring`.
#[inline]
pub(crate) fn codec<T: Authoring>() -> Codec<T> {
    Codec {
        read: T::read_form,
        write: T::write_form,
        absent: T::absent_form,
        shape: T::form_shape,
        visit: T::visit_entities,
        read_fields: T::read_form_fields,
        write_fields: T::write_form_fields,
    }
}

#[allow(missing_docs, reason = "each is the method of `Authoring` with the same name")]
impl<T> Codec<T> {
    #[inline]
    pub fn read(self, input: Input<'_>) -> Read<T> {
        (self.read)(input)
    }

    pub fn write(self, value: &T, output: &mut Output<'_>) {
        (self.write)(value, output);
    }

    #[inline]
    pub fn visit(self, value: &mut T, visit: Visit<'_>) {
        (self.visit)(value, visit);
    }

    pub fn shape(self) -> Shape {
        (self.shape)()
    }
}

/// Asks what `T` implements. An inherent function is used if its bound holds, else a trait's of the same name.
pub struct Probe<T>(PhantomData<T>);

impl<T: Authoring> Probe<T> {
    /// The codec that uses `T`'s own `Authoring`.
    #[inline]
    pub fn codec() -> Codec<T> {
        codec()
    }
}

/// A field type that serde can read and write.
#[diagnostic::on_unimplemented(
    message = "a field of type `{Self}` cannot be written in a scene",
    label = "this type has no file form",
    note = "derive `Authoring`, or serde's `Serialize` and `Deserialize`, for it or for what it holds",
    note = "or leave the field out of files with `#[authoring(skip)]`"
)]
pub trait SerdeField: Sized {
    /// Reads and writes through serde.
    fn serde_codec() -> Codec<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned> SerdeField for T {
    fn serde_codec() -> Codec<T> {
        Codec {
            read: deserializer::read,
            write: |value, output| output.serde(value),
            absent: deserializer::absent,
            shape: || Shape::Serde(std::any::type_name::<T>()),
            visit: |_, _| {},
            read_fields: |fields, names| fields.required(names, T::serde_codec()),
            write_fields: |value, name, output| output.field(name, T::serde_codec(), value),
        }
    }
}

/// What [`Probe`] falls back on for a type without `Authoring`.
pub trait SerdeFallback<T> {
    /// Reads and writes through serde.
    fn codec() -> Codec<T>
    where
        T: SerdeField,
    {
        T::serde_codec()
    }
}

impl<T> SerdeFallback<T> for Probe<T> {}

/// The codec of a type with `#[authoring(via = F)]`.
pub(super) fn through<T: TryFrom<F, Error: Display> + 'static, F: Authoring + for<'a> From<&'a T>>() -> Codec<T> {
    Codec {
        read: |input| T::try_from(F::read_form(input)?).map_err(|reason| input.refused(reason)),
        write: |value, output| F::from(value).write_form(output),
        shape: F::form_shape,
        visit: |value, visit| {
            let (mut form, mut changed) = (F::from(value), false);
            form.visit_entities(&mut |entity| {
                let before = *entity;
                visit(entity);
                changed |= *entity != before;
            });
            if changed && let Ok(rebuilt) = T::try_from(form) {
                *value = rebuilt;
            }
        },
        absent: || None,
        read_fields: |fields, names| fields.required(names, through::<T, F>()),
        write_fields: |value, name, output| output.field(name, through::<T, F>(), value),
    }
}
