//! The file forms of numbers, truth values, text and entities.

use std::sync::Arc;

use super::{Authoring, Input, Output, Shape};
use crate::ecs::Entity;
use crate::scene::faults::{Read, Reported};
use crate::scene::text::quoted;

impl Input<'_> {
    #[cold]
    pub(super) fn not_finite(self, largest: f64) -> Reported {
        let digits = quoted(self.node().digits().unwrap_or_default());
        self.fault(|| {
            format!("`{}` must be finite, and {digits} is not; write a number within ±{largest:.1e}", self.label)
        })
    }
}

macro_rules! floats {
    ($($float:ident)*) => {$(
        impl Authoring for $float {
            #[inline]
            fn read_form(input: Input<'_>) -> Read<Self> {
                match input.node().$float() {
                    Some(value) if value.is_finite() => Ok(value),
                    Some(_) => Err(input.not_finite(Self::MAX.into())),
                    None => Err(input.mismatch(Self::form_shape)),
                }
            }

            fn write_form(&self, output: &mut Output<'_>) {
                if !self.is_finite() {
                    output.refuse(format_args!("{self} is not a finite number"));
                }
                output.literal(format_args!("{self:?}"));
            }

            fn form_shape() -> Shape {
                Shape::Number
            }
        }
    )*};
}
floats!(f32 f64);

macro_rules! integers {
    ($($integer:ident)*) => {$(
        impl Authoring for $integer {
            #[inline]
            fn read_form(input: Input<'_>) -> Read<Self> {
                let node = input.node();
                let value = node.integer().or_else(|| node.text().filter(|_| input.is_key)?.parse().ok());
                value.and_then(|value| value.try_into().ok()).ok_or_else(|| input.mismatch(Self::form_shape))
            }

            fn write_form(&self, output: &mut Output<'_>) {
                output.literal(self);
            }

            fn form_shape() -> Shape {
                Shape::Integer { min: Self::MIN as i64, max: Self::MAX as u64 }
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

macro_rules! texts {
    ($($text:ty),*) => {$(
        impl Authoring for $text {
            fn read_form(input: Input<'_>) -> Read<Self> {
                input.text(Self::form_shape).map(Self::from)
            }

            fn write_form(&self, output: &mut Output<'_>) {
                output.text(self);
            }

            fn form_shape() -> Shape {
                Shape::Text
            }
        }
    )*};
}
texts!(String, Box<str>, Arc<str>);

impl Authoring for bool {
    fn read_form(input: Input<'_>) -> Read<Self> {
        input.node().word().and_then(|word| word.parse().ok()).ok_or_else(|| input.mismatch(Self::form_shape))
    }

    fn write_form(&self, output: &mut Output<'_>) {
        output.literal(self);
    }

    fn form_shape() -> Shape {
        Shape::Bool
    }
}

impl Authoring for Entity {
    fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        visit(self);
    }

    fn read_form(input: Input<'_>) -> Read<Self> {
        input.reader.names.entity(input.node(), input.top.scope, input.text(Self::form_shape)?)
    }

    fn write_form(&self, output: &mut Output<'_>) {
        output.entity(*self);
    }

    fn form_shape() -> Shape {
        Shape::Entity
    }
}
