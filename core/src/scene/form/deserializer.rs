//! Hands a value in a file to serde, for field types that have no `Authoring`.

use std::fmt::{self, Display};

use serde::de::value::{MapDeserializer, SeqDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

use super::{Input, LayerRole, variant};
use crate::scene::faults::Read;
use crate::scene::text::{TokenKind, quoted};
use crate::suggest::advice;

pub(super) fn read<T: DeserializeOwned>(input: Input<'_>) -> Read<T> {
    T::deserialize(Value(input)).map_err(|Fault { message, index }| {
        let node = input.node();
        input.inner(node.document.node(index.unwrap_or(node.index))).refused(message)
    })
}

/// The value of a field that is left out: `Some(None)` if `T` is an `Option`, as in serde's own derive, and otherwise
/// `None`.
pub(super) fn absent<T: DeserializeOwned>() -> Option<T> {
    T::deserialize(Absent).ok()
}

#[derive(Debug)]
struct Fault {
    message: String,
    /// The innermost value that was being read.
    index: Option<u32>,
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}

impl de::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), index: None }
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::custom(format!("unknown choice {}; {}", quoted(name), advice(name, "choices", known.iter().copied())))
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        Self::custom(format!("unknown field {}; {}", quoted(name), advice(name, "fields", known.iter().copied())))
    }
}

#[derive(Clone, Copy)]
struct Value<'a>(Input<'a>);

impl<'de> Value<'de> {
    /// Gives an error the position of this value, unless it already has a position.
    fn placed<T>(self, outcome: Result<T, Fault>) -> Result<T, Fault> {
        outcome.map_err(|fault| Fault { index: fault.index.or(Some(self.0.node().index)), ..fault })
    }

    /// The value without the name that RON allows before a struct's brackets.
    fn untagged(self, name: &str) -> Self {
        self.0.node().tagged().filter(|&(tag, _)| tag == name).map_or(self, |(_, content)| Self(self.0.inner(content)))
    }

    fn finite(self, value: f64) -> Result<f64, Fault> {
        let digits = self.0.node().digits().unwrap_or_default();
        let fault = || de::Error::custom(format!("{} is not finite; write a smaller number", quoted(digits)));
        self.placed(if value.is_finite() { Ok(value) } else { Err(fault()) })
    }

    fn number<V: Visitor<'de>>(self, digits: &str, visitor: V) -> Result<V::Value, Fault> {
        match self.0.node().integer().filter(|_| !digits.contains('.')) {
            Some(whole) => visit_whole(whole, visitor),
            None => visitor.visit_f64(self.finite(self.0.node().f64().unwrap_or(f64::NAN))?),
        }
    }

    fn whole<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let node = self.0.node();
        match node.integer().or_else(|| node.text().filter(|_| self.0.is_key)?.parse().ok()) {
            Some(whole) => self.placed(visit_whole(whole, visitor)),
            None => self.deserialize_any(visitor),
        }
    }

    fn is_foreign(self) -> bool {
        self.0.node().kind() == TokenKind::Foreign
    }

    fn foreign<T>(self, read: impl FnOnce(&mut ron::Deserializer<'de>) -> ron::Result<T>) -> Result<T, Fault> {
        let read =
            ron::Deserializer::from_str(self.0.node().source()).map_err(|error| error.code).and_then(|mut it| {
                let value = read(&mut it)?;
                it.end().map(|()| value)
            });
        self.placed(read.map_err(de::Error::custom))
    }
}

fn visit_whole<'de, V: Visitor<'de>>(whole: i128, visitor: V) -> Result<V::Value, Fault> {
    match (u64::try_from(whole), i64::try_from(whole)) {
        (Ok(unsigned), _) => visitor.visit_u64(unsigned),
        (_, Ok(signed)) => visitor.visit_i64(signed),
        _ => visitor.visit_i128(whole),
    }
}

macro_rules! forward_to_whole {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            self.whole(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Value<'de> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let (input, node) = (self.0, self.0.node());
        let inner = |node| Self(input.inner(node));
        self.placed(if let Some(items) = node.items() {
            SeqDeserializer::new(items.map(inner)).deserialize_any(visitor)
        } else if let Some((name, content)) = node.tagged() {
            match name {
                "Some" => visitor.visit_some(inner(content)),
                _ => MapDeserializer::new([(name, inner(content))].into_iter()).deserialize_any(visitor),
            }
        } else if self.is_foreign() {
            self.foreign(|ron| ron.deserialize_any(visitor))
        } else if node.kind() == TokenKind::Map {
            let entries = node.keys().map(|key| (Self(Input { is_key: true, ..input.inner(key) }), inner(key.next())));
            MapDeserializer::new(entries).deserialize_any(visitor)
        } else if let Some(digits) = node.digits().filter(|_| !input.is_key || node.word().is_none()) {
            self.number(digits, visitor)
        } else if let Some(truth) = node.word().and_then(|word| word.parse().ok()) {
            visitor.visit_bool(truth)
        } else if node.is_null() {
            visitor.visit_unit()
        } else {
            visitor.visit_str(node.name().unwrap_or_default())
        })
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0.node().f32() {
            Some(value) => self.finite(value.into()).and_then(|_| self.placed(visitor.visit_f32(value))),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0.node().f64() {
            Some(value) => self.finite(value).and_then(|_| self.placed(visitor.visit_f64(value))),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match Input::present(self.0.top) {
            Some(content) => visitor.visit_some(Self(self.0.inner(content.node))),
            None => visitor.visit_none(),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.0.node().is_empty_record() { visitor.visit_unit() } else { self.deserialize_any(visitor) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Fault> {
        if self.is_foreign() {
            return self.foreign(|ron| ron.deserialize_unit_struct(name, visitor));
        }
        if self.0.node().is(name) { visitor.visit_unit() } else { self.deserialize_unit(visitor) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Fault> {
        let Self(input) = self.untagged(name);
        // A type that holds an option of itself would otherwise recurse without reading anything.
        let input = input.deeper().map_err(|_| <Fault as de::Error>::custom("nested too deeply"))?;
        self.placed(visitor.visit_newtype_struct(Self(Input { top: super::parts::unbracketed(input.top), ..input })))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.untagged(name).deserialize_any(visitor)
    }

    /// Refuses unknown fields, which serde would skip in silence. `known` includes the aliases.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if self.is_foreign() {
            return self.foreign(|ron| ron.deserialize_struct(name, known, visitor));
        }
        let record = self.untagged(name);
        match record.0.node().keys().find(|key| !known.iter().any(|name| key.is(name))) {
            Some(key) => {
                Self(self.0.inner(key)).placed(Err(de::Error::unknown_field(key.name().unwrap_or_default(), known)))
            }
            None => record.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match variant::split(self.0.top) {
            Some((label, top)) => self.placed(visitor.visit_enum(Self(Input { top, label, is_key: false, ..self.0 }))),
            None => self.deserialize_any(visitor),
        }
    }

    forward_to_whole! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    forward_to_deserialize_any!(bool char str string bytes byte_buf seq tuple map identifier ignored_any);
}

impl<'de> IntoDeserializer<'de, Fault> for Value<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// The input's label is the variant's name.
impl<'de> de::EnumAccess<'de> for Value<'de> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Fault> {
        Ok((seed.deserialize(StrDeserializer::<Fault>::new(self.0.label))?, self))
    }
}

impl Value<'_> {
    fn content(self) -> Result<Self, Fault> {
        let lacking = || de::Error::custom(format!("{} needs its values after it", quoted(self.0.label)));
        if self.0.top.role == LayerRole::Bare { Err(lacking()) } else { Ok(self) }
    }
}

impl<'de> de::VariantAccess<'de> for Value<'de> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        self.content().map_or(Ok(()), de::Deserialize::deserialize)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self.content()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Fault> {
        self.content()?.deserialize_any(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, known: &'static [&'static str], visitor: V) -> Result<V::Value, Fault> {
        self.content()?.deserialize_struct("", known, visitor)
    }
}

/// A deserializer for a missing field, which only an `Option` accepts.
struct Absent;

impl<'de> Deserializer<'de> for Absent {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Fault> {
        Err(Fault { message: String::new(), index: None })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_none()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq
        tuple tuple_struct map struct enum identifier ignored_any
    }
}
