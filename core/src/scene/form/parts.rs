//! Reads the unnamed fields of tuples, tuple structs and tuple variants.

use super::{Codec, Input, Layer, LayerRole, Shape};
use crate::scene::faults::Read;
use crate::scene::text::{Items, Node, TokenKind};

/// Unnamed fields, to be asked for in order.
pub struct Parts<'a> {
    input: Input<'a>,
    shape: fn() -> Shape,
    /// `None` for a type with one field, which is written as that field is.
    items: Option<Items<'a>>,
}

impl<'a> Input<'a> {
    /// Starts reading `count` unnamed fields. `name` may stand in front of their brackets.
    #[inline]
    pub fn parts(self, name: &str, count: usize, shape: fn() -> Shape) -> Read<Parts<'a>> {
        let mut input = self.deeper()?;
        input.top = untagged(input.top, name);
        if count == 1 {
            return Ok(Parts { input, shape, items: None });
        }
        let items = input.node().items().filter(|items| items.clone().nth(count).is_none());
        Ok(Parts { input, shape, items: Some(items.ok_or_else(|| self.mismatch(shape))?) })
    }
}

#[inline]
fn untagged<'a>(layer: Layer<'a>, name: &str) -> Layer<'a> {
    let content = layer.node.tagged().filter(|&(tag, _)| tag == name);
    content.map_or(layer, |(_, node)| Layer { node, ..layer })
}

#[inline]
pub(super) fn unbracketed(layer: Layer<'_>) -> Layer<'_> {
    Layer { node: layer.node.unbracketed(), ..layer }
}

impl Parts<'_> {
    /// Reads the next field, which has a default.
    #[inline]
    pub fn optional<T>(&mut self, codec: Codec<T>) -> Read<Option<T>> {
        match &mut self.items {
            Some(items) => items.next().map(|node| (codec.read)(self.input.inner(node))).transpose(),
            None => {
                // JSON's `{}` may be the field's own value, such as an empty map.
                let is_empty = |node: Node<'_>| {
                    node.is_empty_record()
                        && (node.kind() == TokenKind::Tuple || !(codec.shape)().takes_empty_brackets())
                };
                let given = self.input.layers().filter(|layer| layer.role != LayerRole::Bare && !is_empty(layer.node));
                self.input.read_layers(self.input.label, given.map(unbracketed), codec.read).transpose()
            }
        }
    }

    /// Reads the next field, which has no default.
    #[inline]
    pub fn required<T>(&mut self, codec: Codec<T>) -> Read<T> {
        match self.optional(codec)?.or_else(codec.absent) {
            Some(value) => Ok(value),
            // Empty brackets may still be a whole value: a struct whose fields all have defaults.
            None if self.items.is_none() && (codec.shape)().takes_empty_brackets() => (codec.read)(self.input),
            None => Err(self.input.mismatch(self.shape)),
        }
    }
}
