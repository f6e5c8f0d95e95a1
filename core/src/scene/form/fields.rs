//! Reads named fields, each from the nearest layer that gives it.

use super::{Authoring, Codec, FieldShape, Input, Layer, LayerRole, Shape};
use crate::ErrorKind;
use crate::scene::faults::{Read, Reported, line_of};
use crate::scene::text::{Keys, Node, TokenKind, quoted};
use crate::suggest::{advice, closest};

/// A field's name, then its aliases.
pub type FieldNames = &'static [&'static str];

/// The fields of a struct or variant, each to be asked for once.
pub struct Fields<'a> {
    input: Input<'a>,
    /// The keys not yet consumed. Without overrides, fields are mostly written in the order that they are read, and so
    /// need no search.
    upcoming: Keys<'a>,
    /// How many keys have been read. If that is all of them, none is unknown or repeated.
    used: usize,
    missing: Vec<&'static str>,
}

#[inline(always)]
fn keys(layer: Layer<'_>) -> Keys<'_> {
    match layer.node.tagged() {
        _ if layer.role != LayerRole::Value => Keys::none(layer.node),
        Some((_, content)) => content.keys(),
        None => layer.node.keys(),
    }
}

#[inline]
fn field<'a>(layer: Layer<'a>, names: FieldNames) -> Option<Layer<'a>> {
    let key = keys(layer).find(|key| names.iter().any(|name| key.is(name)))?;
    Some(Layer { node: key.next(), ..layer })
}

/// Whether `node` is one of the rarer ways to write fields: none at all, or with the type's name in front.
fn is_record(node: Node<'_>, shape: fn() -> Shape) -> bool {
    match node.tagged() {
        Some((tag, content)) => {
            (content.kind() == TokenKind::Map || content.is_empty_record()) && shape().is_called(tag)
        }
        None => node.is_empty_record() || node.word().is_some_and(|word| shape().is_called(word)),
    }
}

impl<'a> Input<'a> {
    /// Reads a value with named fields, whose type has `shape`, and reports those that `read` did not ask for.
    #[inline(always)]
    pub fn record<T>(self, shape: fn() -> Shape, read: impl FnOnce(&mut Fields<'a>) -> Read<T>) -> Read<T> {
        let upcoming =
            if self.node().kind() == TokenKind::Map && self.top.role == LayerRole::Value && self.under.is_empty() {
                self.node().keys()
            } else {
                self.expect_records(shape)?;
                keys(self.top)
            };
        let mut fields = Fields { input: self.deeper()?, upcoming, used: 0, missing: Vec::new() };
        let value = read(&mut fields);
        fields.finish(shape).and(value)
    }

    fn expect_records(self, shape: fn() -> Shape) -> Read<()> {
        let wrong = |layer: &Layer<'_>| {
            layer.node.kind() != TokenKind::Map && layer.role == LayerRole::Value && !is_record(layer.node, shape)
        };
        self.layers().find(wrong).map_or(Ok(()), |top| Err(Self { top, ..self }.mismatch(shape)))
    }
}

impl Fields<'_> {
    /// Reads a field that has a default.
    #[inline(always)]
    pub fn optional<T>(&mut self, names: FieldNames, codec: Codec<T>) -> Read<Option<T>> {
        if self.input.under.is_empty() {
            let Some(key) = self.upcoming.peek() else { return Ok(None) };
            if key.is(names[0]) {
                self.upcoming.next();
                self.used += 1;
                return (codec.read)(Input { label: names[0], ..self.input.inner(key.next()) }).map(Some);
            }
        }
        self.search(names, codec.read)
    }

    #[inline(never)]
    fn search<T>(&mut self, names: FieldNames, read: fn(Input<'_>) -> Read<T>) -> Read<Option<T>> {
        let given = self.input.layers().filter_map(|layer| field(layer, names)).inspect(|_| self.used += 1);
        self.input.read_layers(names[0], given, read).transpose()
    }

    /// Reads a field that has no default.
    #[inline(always)]
    pub fn required<T>(&mut self, names: FieldNames, codec: Codec<T>) -> Read<T> {
        self.optional(names, codec)?.or_else(codec.absent).ok_or_else(|| self.lack(names))
    }

    /// Reads the `#[base]` field.
    #[inline]
    pub fn base<T>(&mut self, names: FieldNames, codec: Codec<T>) -> Read<T> {
        (codec.read_fields)(self, names)
    }

    /// A base without named fields, given under its field's name or, in a prefab, as a component.
    pub(super) fn whole_base<T: Authoring>(&mut self, names: FieldNames) -> Read<T> {
        let given = self.input.layers().filter_map(|layer| match layer.role {
            LayerRole::Base => Some(Layer { role: LayerRole::Value, ..layer }),
            _ => field(layer, names).inspect(|_| self.used += 1),
        });
        self.input.read_layers(names[0], given, T::read_form).unwrap_or_else(|| Err(self.lack(names)))
    }

    /// Passes a base through its type's `#[authoring(check = …)]`.
    pub fn checked<T>(&self, value: T, check: fn(&T) -> crate::Result<()>) -> Read<T> {
        self.input.checked(value, check)
    }

    #[cold]
    fn lack(&mut self, names: FieldNames) -> Reported {
        self.missing.push(names[0]);
        Reported
    }

    /// Reports the fields that are unknown, repeated or missing.
    #[inline(always)]
    fn finish(&mut self, shape: fn() -> Shape) -> Read<()> {
        let in_order = self.input.under.is_empty() && self.upcoming.peek().is_none();
        if self.missing.is_empty() && (in_order || self.used == self.given()) {
            Ok(())
        } else {
            Err(self.diagnose(&shape()))
        }
    }

    fn given(&self) -> usize {
        self.input.layers().map(|layer| keys(layer).count()).sum()
    }

    #[cold]
    fn diagnose(&mut self, shape: &Shape) -> Reported {
        let (owner, known, faults) = (shape.name(), shape.fields(), self.input.reader.faults);
        let names = known.iter().map(FieldShape::name);
        if let Some(name) = names.clone().find(|name| names.clone().filter(|other| other == name).count() > 1) {
            let advice = "give one of them another name with `#[authoring(rename = \"…\")]`";
            return self.input.fault(|| format!("`{owner}` and its base both have a field `{name}`; {advice}"));
        }
        for layer in self.input.layers() {
            let mut seen = vec![None; known.len()];
            for key in keys(layer).take_while(|_| !faults.is_full()) {
                let written = key.name().unwrap_or_default();
                let Some(index) = known.iter().position(|field| field.names.contains(&written)) else {
                    // A misspelt field is one fault, not an unknown one and a missing one.
                    let meant = closest(written, names.clone());
                    self.missing.retain(|name| Some(*name) != meant);
                    faults.report(key, ErrorKind::Invalid, || {
                        format!(
                            "`{owner}` has no field {}; {}",
                            quoted(written),
                            advice(written, "fields", names.clone())
                        )
                    });
                    continue;
                };
                if let Some(first) = seen[index].replace(key) {
                    faults.report(key, ErrorKind::Conflict, || {
                        format!("`{}` is also given on {}; remove one", known[index].name(), line_of(first, key))
                    });
                }
            }
        }
        self.report_missing(owner, &known)
    }

    fn report_missing(&self, owner: &str, known: &[FieldShape]) -> Reported {
        if self.missing.is_empty() || self.input.reader.partial {
            return Reported;
        }
        self.input.reader.faults.report(self.input.node(), ErrorKind::Missing, || {
            let missing = known.iter().filter(|field| self.missing.contains(&field.name()));
            let examples: Vec<_> = missing.map(|field| field.example(self.input.node().format())).collect();
            format!("`{owner}` lacks `{}`; add `{}`", self.missing.join("` and `"), examples.join(", "))
        })
    }
}
