//! A value being read, with the values of the prefabs that it overrides.

use super::Shape;
use crate::ErrorKind;
use crate::ecs::Entity;
use crate::scene::faults::{Faults, Read, Reported};
use crate::scene::limits::DEPTH;
use crate::scene::text::{Node, quoted};

/// Resolves the entity and prefab names in a file. Both methods report their own faults.
pub(crate) trait Names {
    fn entity(&self, node: Node<'_>, scope: u32, path: &str) -> Read<Entity>;
    fn prefab(&self, node: Node<'_>, name: &str) -> Read<()>;
}

/// What every value of one entity is read with.
pub(crate) struct ReadContext<'a> {
    pub faults: &'a Faults,
    pub names: &'a dyn Names,
    /// Whether missing fields are allowed, as in a prefab that is checked alone and that its users may complete.
    pub partial: bool,
}

/// One of the places that give a value.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub node: Node<'a>,
    /// Where its names are looked up first.
    pub scope: u32,
    pub role: LayerRole,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LayerRole {
    /// The value, or some of its fields.
    Value,
    /// The value of a base that has no named fields.
    Base,
    /// A variant's name with nothing after it.
    Bare,
}

/// A value in a file, over those that it overrides.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub(super) top: Layer<'a>,
    /// The layers that `top` overrides, nearest first.
    pub(super) under: &'a [Layer<'a>],
    pub(super) reader: &'a ReadContext<'a>,
    /// The name of the field or type, for messages.
    pub(super) label: &'a str,
    pub(super) depth: u8,
    /// Whether the value is a map's key, which JSON puts in quotes even if it is a number.
    pub(super) is_key: bool,
}

impl<'a> Input<'a> {
    #[inline]
    pub(crate) fn new(top: Layer<'a>, under: &'a [Layer<'a>], reader: &'a ReadContext<'a>, label: &'a str) -> Self {
        Self { top, under, reader, label, depth: 0, is_key: false }
    }

    #[inline]
    pub(crate) fn node(self) -> Node<'a> {
        self.top.node
    }

    #[inline]
    pub(super) fn layers(self) -> impl Iterator<Item = Layer<'a>> + Clone {
        std::iter::once(self.top).chain(self.under.iter().copied())
    }

    /// A value inside this one, which overrides nothing.
    #[inline(always)]
    pub(crate) fn inner(self, node: Node<'a>) -> Self {
        Self { top: Layer { node, role: LayerRole::Value, ..self.top }, under: &[], is_key: false, ..self }
    }

    /// Counts a level of nesting.
    #[inline(always)]
    pub(super) fn deeper(self) -> Read<Self> {
        if u32::from(self.depth) >= DEPTH {
            let message = || format!("nested too deeply; the limit is {DEPTH} levels inside a component");
            return Err(self.reader.faults.report(self.node(), ErrorKind::Limit, message));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }

    /// Reads the first of `layers` over the others; `None` if there are none.
    #[inline]
    pub(super) fn read_layers<T>(
        self,
        label: &'a str,
        mut layers: impl Iterator<Item = Layer<'a>>,
        read: fn(Input<'_>) -> Read<T>,
    ) -> Option<Read<T>> {
        let top = layers.next()?;
        let under: Vec<_> = if self.under.is_empty() { Vec::new() } else { layers.collect() };
        Some(read(Input { top, under: &under, label, is_key: false, ..self }))
    }

    #[cold]
    pub(crate) fn fault(self, message: impl FnOnce() -> String) -> Reported {
        self.reader.faults.report(self.node(), ErrorKind::Invalid, message)
    }

    /// Reports that the value does not have the `shape` of its type.
    #[cold]
    pub(crate) fn mismatch(self, shape: fn() -> Shape) -> Reported {
        self.fault(|| {
            let (node, shape) = (self.node(), shape());
            let unquoted = |text: &str| match shape {
                Shape::Bool => matches!(text, "true" | "false"),
                Shape::Number | Shape::Integer { .. } => text.parse::<f64>().is_ok(),
                _ => false,
            };
            let advice = match (&shape, node.word().or(node.digits())) {
                _ if node.text().is_some_and(unquoted) => "remove the quotes".to_owned(),
                (Shape::Text | Shape::Entity | Shape::Prefab, Some(bare)) if !node.is_null() => {
                    format!("put it in quotes: {}", quoted(&format!("\"{bare}\"")))
                }
                (Shape::Bool, Some(word)) if unquoted(&word.to_lowercase()) => "write it in lower case".to_owned(),
                _ => format!("write it like `{}`", shape.example(node.format())),
            };
            format!("`{}` takes {}, not {}; {advice}", self.label, shape.describe(), node.describe())
        })
    }

    /// Passes `value` through its type's `#[authoring(check = …)]`.
    pub fn checked<T>(self, value: T, check: fn(&T) -> crate::Result<()>) -> Read<T> {
        check(&value).map(|()| value).map_err(|error| self.refused(error))
    }

    /// Reports the reason that a type's own code gave for refusing the value.
    #[cold]
    pub(crate) fn refused(self, reason: impl std::fmt::Display) -> Reported {
        self.fault(|| format!("`{}`: {reason}", self.label))
    }

    #[inline]
    pub(crate) fn text(self, shape: fn() -> Shape) -> Read<&'a str> {
        let text = if self.is_key { self.node().name() } else { self.node().text() };
        text.ok_or_else(|| self.mismatch(shape))
    }

    pub(crate) fn prefab_name(self) -> Read<&'a str> {
        let name = self.text(|| Shape::Prefab)?;
        self.reader.names.prefab(self.node(), name).map(|()| name)
    }

    /// The value inside an optional `Some(…)` wrapper, or `None` if the layer is null.
    pub(super) fn present(layer: Layer<'a>) -> Option<Layer<'a>> {
        match layer.node.tagged() {
            Some(("Some", node)) => Some(Layer { node, ..layer }),
            _ => (!layer.node.is_null()).then_some(layer),
        }
    }
}
