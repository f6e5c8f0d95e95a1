//! Reads which variant of an enum a value is.

use super::{Authoring, FieldNames, Input, Layer, LayerRole, Shape};
use crate::scene::faults::{Read, Reported};
use crate::scene::text::quoted;
use crate::suggest::advice;

/// A variant's name and aliases, and how to read what follows them.
type Variant<T> = (FieldNames, fn(Input<'_>) -> Read<T>);

/// The name and content of `Name`, `"Name"`, `Name(…)` or `{"Name": …}`.
#[inline]
pub(super) fn split(layer: Layer<'_>) -> Option<(&str, Layer<'_>)> {
    if let Some(name) = layer.node.name() {
        return Some((name, Layer { role: LayerRole::Bare, ..layer }));
    }
    let (name, node) = layer.node.tagged().or_else(|| {
        let mut keys = layer.node.keys();
        let key = keys.next().filter(|_| keys.next().is_none())?;
        Some((key.name()?, key.next()))
    })?;
    Some((name, Layer { node, role: LayerRole::Value, ..layer }))
}

impl<'a> Input<'a> {
    /// Reads the one of `variants` that the value names.
    pub fn variant<T: Authoring>(self, variants: &[Variant<T>]) -> Read<T> {
        let (name, top) = split(self.top).ok_or_else(|| self.mismatch(T::form_shape))?;
        let Some((names, read)) = variants.iter().find(|(names, _)| names.contains(&name)) else {
            return Err(self.unknown_choice(name, variants.iter().map(|(names, _)| names[0])));
        };
        // Fields are inherited only for as long as the variant stays the same.
        let same = |&layer| split(layer).filter(|(name, _)| names.contains(name)).map(|(_, content)| content);
        let under: Vec<_> = self.under.iter().map_while(same).collect();
        read(Input { top, under: &under, label: names[0], ..self })
    }

    /// For a choice among types that is only known at run time: the name, and what follows it.
    pub(crate) fn choice(self, shape: fn() -> Shape) -> Read<(&'a str, Self)> {
        let (label, top) = split(self.top).ok_or_else(|| self.mismatch(shape))?;
        Ok((label, Self { top, under: &[], label, ..self }))
    }

    #[cold]
    pub(crate) fn unknown_choice<'n>(self, name: &str, choices: impl Iterator<Item = &'n str> + Clone) -> Reported {
        self.fault(|| format!("`{}` cannot be {}; {}", self.label, quoted(name), advice(name, "choices", choices)))
    }
}
