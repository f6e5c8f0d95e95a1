//! The types that scenes may name, for tools.

use std::fmt;

use super::catalog::{Entry, Section, catalog};
use super::form::{Body, FieldShape, Shape};

/// Every type that a scene can name in this program, sorted by name.
pub fn types() -> impl Iterator<Item = TypeInfo> {
    let in_sections = |entry: &'static Entry| {
        Section::ALL.into_iter().filter(|&section| entry.is_in(section)).map(move |section| TypeInfo { entry, section })
    };
    catalog().entries.iter().flat_map(in_sections)
}

/// A type that scenes can name. It displays as its name, with a line for each field.
#[derive(Clone, Copy)]
pub struct TypeInfo {
    entry: &'static Entry,
    section: Section,
}

impl TypeInfo {
    /// What a file calls it: with its module, if another type has the same name.
    pub fn name(&self) -> &'static str {
        &self.entry.key
    }

    /// Where a file may name it.
    pub fn section(&self) -> Section {
        self.section
    }

    /// The first paragraph of its doc comment.
    pub fn docs(&self) -> &'static str {
        if let Shape::Named { docs, .. } = self.entry.shape { docs } else { "" }
    }

    /// Its named fields, those of its bases included. None for a tuple struct or an enum.
    pub fn fields(&self) -> Vec<FieldInfo> {
        self.entry.shape.fields().into_iter().map(FieldInfo).collect()
    }
}

impl fmt::Display for TypeInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = self.fields();
        write!(f, "{} ({})", self.name(), self.section.noun())?;
        if fields.is_empty() && !matches!(self.entry.shape.body(), Some(Body::Fields(_))) {
            write!(f, ": {}", self.entry.shape.describe())?;
        }
        fields.iter().try_for_each(|field| {
            write!(f, "\n  {}: {}{}", field.name(), field.takes(), if field.is_required() { "" } else { " (optional)" })
        })
    }
}

impl fmt::Debug for TypeInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TypeInfo").field(&self.name()).finish()
    }
}

/// A field of a [`TypeInfo`].
#[derive(Clone)]
pub struct FieldInfo(FieldShape);

impl FieldInfo {
    /// What a file calls it.
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    /// The first paragraph of its doc comment.
    pub fn docs(&self) -> &'static str {
        self.0.docs
    }

    /// Its values in words, such as "3 numbers". [`json_schema`](super::json_schema) has them for programs.
    pub fn takes(&self) -> String {
        self.0.shape.describe()
    }

    /// Whether a scene, or its prefab, must give it.
    pub fn is_required(&self) -> bool {
        self.0.required
    }
}

impl fmt::Debug for FieldInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FieldInfo").field(&self.name()).finish()
    }
}
