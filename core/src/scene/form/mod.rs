//! The file form of a value: how it is read, written and described.

mod bounds;
mod codec;
mod collections;
mod deserializer;
mod fields;
mod input;
mod math;
mod output;
mod parts;
mod scalars;
mod shape;
mod variant;

pub use bounds::{BaseField, FormOf, LeftOut};
pub(crate) use codec::codec;
pub use codec::{Codec, Probe, SerdeFallback};
pub use fields::{FieldNames, Fields};
pub use input::Input;
pub(crate) use input::{Layer, LayerRole, Names, ReadContext};
pub use output::Output;
pub use shape::{Body, FieldShape, Shape};

use super::faults::Read;
use crate::ecs::Entity;

/// What [`Authoring::visit_entities`] calls.
pub(crate) type Visit<'a> = &'a mut dyn FnMut(&mut Entity);

/// A type that can be written in a scene and in a save. Implement it with [`derive(Authoring)`](derive@crate::Authoring).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written in a scene",
    label = "this type has no file form",
    note = "add `#[derive(Authoring)]` to `{Self}`"
)]
pub trait Authoring: Sized + 'static {
    /// Calls `visit` on each [`Entity`] in this value, also those in options, lists, nested types and bases.
    fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        let _ = visit;
    }

    #[doc(hidden)]
    fn read_form(input: Input<'_>) -> Read<Self>;

    #[doc(hidden)]
    fn write_form(&self, output: &mut Output<'_>);

    #[doc(hidden)]
    fn form_shape() -> Shape;

    /// The value of a field that is left out, if it may be.
    #[doc(hidden)]
    fn absent_form() -> Option<Self> {
        None
    }

    /// Reads this type as the base of another. One without named fields stands under the name of the base field.
    #[doc(hidden)]
    fn read_form_fields(fields: &mut Fields<'_>, names: FieldNames) -> Read<Self> {
        fields.whole_base(names)
    }

    #[doc(hidden)]
    fn write_form_fields(&self, name: &str, output: &mut Output<'_>) {
        output.field(name, codec(), self);
    }
}
