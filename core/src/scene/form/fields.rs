//! Reads named fields, each from the nearest layer that gives it.

use super::{Authoring, Codec, FieldShape, Input, Layer, Role, Shape, codec};
use crate::ErrorKind;
use crate::scene::faults::{Read, Reported, line_of};
use crate::scene::suggest::{advice, closest};
use crate::scene::text::{Kind, Node, quoted};

/// A field's name, then its aliases.
pub type FieldNames = &'static [&'static str];

/// The fields of a struct or variant, each to be asked for once.
pub struct Fields<'a> {
    input: Input<'a>,
    /// Keys that were asked for. If that is all of them, none is unknown or repeated.
    used: usize,
    missing: Vec<&'static str>,
}

#[inline]
fn keys(layer: Layer<'_>) -> impl Iterator<Item = Node<'_>> {
    let record = layer.node.tagged().map_or(layer.node, |(_, content)| content);
    (layer.role == Role::Value).then(|| record.keys()).into_iter().flatten()
}

#[inline]
fn field<'a>(layer: Layer<'a>, names: FieldNames) -> Option<Layer<'a>> {
    let key = keys(layer).find(|key| names.iter().any(|name| key.is(name)))?;
    Some(Layer { node: key.next(), ..layer })
}

/// Whether `node` is one of the rarer ways to write fields: none at all, or with the type's name in front.
fn is_record(node: Node<'_>, shape: fn() -> Shape) -> bool {
    match node.tagged() {
        Some((tag, content)) => (content.kind() == Kind::Map || content.is_empty_record()) && shape().is_called(tag),
        None => node.is_empty_record() || node.word().is_some_and(|word| shape().is_called(word)),
    }
}

impl<'a> Input<'a> {
    /// Reads a value with named fields, whose type has `shape`, and reports those that `read` did not ask for.
    #[inline]
    pub fn record<T>(self, shape: fn() -> Shape, read: impl FnOnce(&mut Fields<'a>) -> Read<T>) -> Read<T> {
        for layer in self.layers() {
            if layer.node.kind() != Kind::Map && layer.role == Role::Value && !is_record(layer.node, shape) {
                return Err(Self { top: layer, ..self }.mismatch(shape));
            }
        }
        let mut fields = Fields { input: self.deeper()?, used: 0, missing: Vec::new() };
        let value = read(&mut fields);
        fields.finish(shape).and(value)
    }
}

impl Fields<'_> {
    /// A field that has a default.
    #[inline]
    pub fn optional<T>(&mut self, names: FieldNames, codec: Codec<T>) -> Read<Option<T>> {
        let given = self.input.layers().filter_map(|layer| field(layer, names)).inspect(|_| self.used += 1);
        self.input.read_layers(names[0], given, codec).transpose()
    }

    /// A field that has none.
    #[inline]
    pub fn required<T>(&mut self, names: FieldNames, codec: Codec<T>) -> Read<T> {
        self.optional(names, codec)?.or_else(codec.absent).ok_or_else(|| self.lack(names))
    }

    /// The `#[base]` field.
    #[inline]
    pub fn base<T>(&mut self, names: FieldNames, codec: Codec<T>) -> Read<T> {
        (codec.read_fields)(self, names)
    }

    /// A base without named fields, given under its field's name or, in a prefab, as a component.
    pub(super) fn whole_base<T: Authoring>(&mut self, names: FieldNames) -> Read<T> {
        let given = self.input.layers().filter_map(|layer| match layer.role {
            Role::Base => Some(Layer { role: Role::Value, ..layer }),
            _ => field(layer, names).inspect(|_| self.used += 1),
        });
        self.input.read_layers(names[0], given, codec()).unwrap_or_else(|| Err(self.lack(names)))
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
    #[inline]
    fn finish(self, shape: fn() -> Shape) -> Read<()> {
        let given: usize = self.input.layers().map(|layer| keys(layer).count()).sum();
        if given == self.used && self.missing.is_empty() { Ok(()) } else { Err(self.diagnose(&shape())) }
    }

    #[cold]
    fn diagnose(mut self, shape: &Shape) -> Reported {
        let (owner, known, faults) = (shape.name(), shape.fields(), self.input.reader.faults);
        let names = known.iter().map(FieldShape::name);
        if let Some(name) = names.clone().find(|name| names.clone().filter(|other| other == name).count() > 1) {
            let advice = "give one of them another name with `#[authoring(rename = \"…\")]`";
            return self.input.fault(|| format!("`{owner}` and its base both have a field `{name}`; {advice}"));
        }
        for layer in self.input.layers() {
            let mut seen = vec![None; known.len()];
            for key in keys(layer) {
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
