//! Writes values as RON or JSON.

use std::fmt::{Display, Write};

use super::{Authoring, Codec, Shape};
use crate::ecs::Entity;
use crate::scene::text::Format;
use crate::{Error, ErrorKind};

/// The text of a save, so far.
pub struct Output<'a> {
    text: String,
    format: Format,
    name_of: &'a dyn Fn(Entity) -> &'a str,
    /// Whether the open brackets hold nothing yet.
    first: bool,
    refusal: Option<String>,
}

impl<'a> Output<'a> {
    pub(crate) fn new(format: Format, name_of: &'a dyn Fn(Entity) -> &'a str) -> Self {
        Self { text: String::new(), format, name_of, first: true, refusal: None }
    }

    pub(crate) fn len(&self) -> usize {
        self.text.len()
    }

    pub(crate) fn into_text(self) -> String {
        self.text
    }

    /// Notes that a value cannot be saved.
    pub(crate) fn refuse(&mut self, reason: impl Display) {
        self.refusal.get_or_insert_with(|| reason.to_string());
    }

    /// Returns an error that names `what` if a value has been refused since the last call.
    pub(crate) fn refusal(&mut self, what: impl FnOnce() -> String) -> crate::Result<()> {
        self.refusal.take().map_or(Ok(()), |reason| Err(Error::new(ErrorKind::Invalid, reason).context(what())))
    }

    pub(crate) fn literal(&mut self, literal: impl Display) {
        write!(self.text, "{literal}").expect("a String takes any text");
    }

    pub(crate) fn text(&mut self, text: &str) {
        if text.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
            self.serde(&text);
        } else {
            self.text.extend(["\"", text, "\""]);
        }
    }

    pub(crate) fn name_of(&self, entity: Entity) -> &'a str {
        (self.name_of)(entity)
    }

    pub(crate) fn entity(&mut self, entity: Entity) {
        self.text(self.name_of(entity));
    }

    pub(super) fn serde(&mut self, value: &impl serde::Serialize) {
        let written = match self.format {
            Format::Ron => ron::to_string(value).map_err(|error| error.to_string()),
            Format::Json => serde_json::to_string(value).map_err(|error| error.to_string()),
        };
        match written {
            Ok(text) => self.text.push_str(&text),
            Err(reason) => self.refuse(reason),
        }
    }

    fn brackets<R>(&mut self, [open, close]: [char; 2], content: impl FnOnce(&mut Self) -> R) -> R {
        self.text.push(open);
        self.first = true;
        let outcome = content(self);
        self.first = false;
        self.text.push(close);
        outcome
    }

    /// Starts the next value in the open brackets.
    fn separate(&mut self) {
        if !std::mem::take(&mut self.first) {
            self.text.push_str(", ");
        }
    }

    /// Starts the next value in the open brackets on a line of its own.
    pub(crate) fn line(&mut self, indent: usize) {
        if !std::mem::replace(&mut self.first, true) {
            self.text.push(',');
        }
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", indent));
    }

    /// Starts the next value in the open brackets, and leaves the writing to the caller.
    pub(crate) fn item(&mut self) -> &mut Self {
        self.separate();
        self
    }

    /// A field's or variant's name: in RON without quotes, if it is a word.
    fn word(&mut self, name: &str) {
        if self.format == Format::Ron && is_word(name) { self.text.push_str(name) } else { self.text(name) }
    }

    /// Starts a field of the open record.
    pub(crate) fn key(&mut self, name: &str) -> &mut Self {
        self.item().word(name);
        self.text.push_str(": ");
        self
    }

    /// Starts an entry of the open table.
    pub(crate) fn quoted_key(&mut self, name: &str) -> &mut Self {
        self.item().text(name);
        self.text.push_str(": ");
        self
    }

    pub(crate) fn list<R>(&mut self, items: impl FnOnce(&mut Self) -> R) -> R {
        self.brackets(['[', ']'], items)
    }

    pub(crate) fn table<R>(&mut self, entries: impl FnOnce(&mut Self) -> R) -> R {
        self.brackets(['{', '}'], entries)
    }

    /// Brackets for calls of [`field`](Self::field).
    pub fn record<R>(&mut self, fields: impl FnOnce(&mut Self) -> R) -> R {
        self.brackets(self.format.pick(['(', ')'], ['{', '}']), fields)
    }

    /// A named field.
    pub fn field<T>(&mut self, name: &str, codec: Codec<T>, value: &T) {
        (codec.write)(value, self.key(name));
    }

    /// The `#[base]` field.
    pub fn base<T>(&mut self, name: &str, codec: Codec<T>, value: &T) {
        (codec.write_fields)(value, name, self);
    }

    /// Brackets for calls of [`part`](Self::part).
    pub fn tuple(&mut self, parts: impl FnOnce(&mut Self)) {
        self.brackets(self.format.pick(['(', ')'], ['[', ']']), parts);
    }

    /// An unnamed field.
    pub fn part<T>(&mut self, codec: Codec<T>, value: &T) {
        (codec.write)(value, self.item());
    }

    /// Brackets, if the format has them, for one call of [`part`](Self::part).
    pub fn newtype(&mut self, part: impl FnOnce(&mut Self)) {
        if self.format == Format::Ron {
            return self.tuple(part);
        }
        self.first = true;
        part(self);
    }

    /// A variant without fields.
    pub fn unit_variant(&mut self, name: &str) {
        self.word(name);
    }

    /// A variant whose `content` is one record, tuple or newtype.
    pub fn variant(&mut self, name: &str, content: impl FnOnce(&mut Self)) {
        if self.format == Format::Ron && is_word(name) {
            self.text.push_str(name);
            content(self);
        } else {
            self.table(|output| content(output.quoted_key(name)));
        }
    }

    pub(super) fn option(&mut self, content: Option<impl FnOnce(&mut Self)>) {
        match content {
            None => self.text.push_str(self.format.pick("None", "null")),
            Some(content) if self.format == Format::Json => content(self),
            Some(content) => self.variant("Some", |output| output.tuple(content)),
        }
    }

    /// Writes a map with its entries sorted by their text, so that a hash map's order does not reach the file.
    pub(super) fn map<'m, K: Authoring, V: Authoring>(&mut self, entries: impl Iterator<Item = (&'m K, &'m V)>) {
        let as_table = self.format == Format::Ron || matches!(K::form_shape(), Shape::Text | Shape::Entity);
        let mut written: Vec<_> = entries
            .map(|(key, value)| {
                let start = self.text.len();
                self.text.push_str(if as_table { "" } else { "[" });
                key.write_form(self);
                self.text.push_str(if as_table { ": " } else { ", " });
                value.write_form(self);
                self.text.push_str(if as_table { "" } else { "]" });
                self.text.split_off(start)
            })
            .collect();
        written.sort_unstable();
        self.brackets(if as_table { ['{', '}'] } else { ['[', ']'] }, |output| output.literal(written.join(", ")));
    }
}

fn is_word(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}
