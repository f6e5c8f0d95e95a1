//! A model's binary data, and the accessors that read numbers from it.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::Vec4;
use percent_encoding::percent_decode_str;

use super::document::{Document, item};
use crate::Result;
use crate::asset::store::MAX_FILE_BYTES;
use crate::asset::{AssetPath, Assets, invalid, over_limit};

pub(super) struct Buffers<'a> {
    document: &'a Document,
    buffers: Vec<Cow<'a, [u8]>>,
}

/// What a URI in a model leads to.
pub(super) enum Source {
    Inline(Vec<u8>),
    File(AssetPath),
}

impl Source {
    pub fn of(uri: &str, model: &AssetPath) -> Result<Self> {
        if !uri.starts_with("data:") {
            return model.neighbour(&percent_decode_str(uri).decode_utf8_lossy()).map(Self::File);
        }
        let bytes = uri.split_once(";base64,").and_then(|(_, text)| STANDARD.decode(text).ok());
        bytes.map(Self::Inline).ok_or_else(|| invalid("a `data:` URI is not base64"))
    }
}

impl<'a> Buffers<'a> {
    pub fn load(document: &'a Document, own: &'a [u8], path: &AssetPath, assets: &'a Assets) -> Result<Self> {
        let (mut buffers, mut total) = (Vec::new(), 0);
        for buffer in &document.buffers {
            let bytes = match buffer.uri.as_ref().map(|uri| Source::of(uri, path)).transpose()? {
                None => Cow::Borrowed(own),
                Some(Source::Inline(bytes)) => Cow::Owned(bytes),
                Some(Source::File(file)) => {
                    assets.file(&file).map_err(|error| error.context(format_args!("its buffer `{file}`")))?
                }
            };
            total += bytes.len();
            if total > MAX_FILE_BYTES {
                return Err(over_limit("its buffers are too large", "64 MiB together"));
            }
            buffers.push(bytes);
        }
        Ok(Self { document, buffers })
    }

    pub fn view(&self, number: usize) -> Result<&[u8]> {
        let view = item(&self.document.buffer_views, number, "buffer view")?;
        let bytes = item(&self.buffers, view.buffer, "buffer")?.get(view.byte_offset..);
        let bytes = bytes.and_then(|bytes| bytes.get(..view.byte_length));
        bytes.ok_or_else(|| invalid(format_args!("buffer view {number} reaches past the end of its buffer")))
    }

    pub fn accessor(&self, number: usize) -> Result<Elements<'_>> {
        let accessor = item(&self.document.accessors, number, "accessor")?;
        let fault = |what| invalid(format_args!("accessor {number} {what}"));
        let view = accessor.buffer_view.filter(|_| accessor.sparse.is_none());
        let view = view.ok_or_else(|| fault("is sparse or has no buffer view; export the model without those"))?;
        let parts = ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|shape| *shape == accessor.shape);
        let kind = match accessor.component_type {
            5121 => Some(Kind::Byte),
            5123 => Some(Kind::Short),
            5125 => Some(Kind::Int),
            5126 => Some(Kind::Float),
            _ => None,
        };
        let (parts, kind) = parts.zip(kind).ok_or_else(|| fault("has a type that a mesh cannot use"))?;
        let (bytes, size) = (self.view(view)?, (parts + 1) * kind.size());
        let stride = self.document.buffer_views[view].byte_stride.unwrap_or(size).max(size);
        let length = accessor.count.checked_sub(1).and_then(|last| last.checked_mul(stride)?.checked_add(size));
        let bytes = length.and_then(|length| bytes.get(accessor.byte_offset..)?.get(..length));
        let bytes = bytes.ok_or_else(|| fault("is empty, or reaches past the end of its buffer view"))?;
        Ok(Elements { bytes, stride, size, kind, count: accessor.count })
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Byte,
    Short,
    Int,
    Float,
}

impl Kind {
    fn size(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Short => 2,
            Self::Int | Self::Float => 4,
        }
    }
}

/// An accessor that has been seen to lie inside its buffer.
pub(super) struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    size: usize,
    kind: Kind,
    pub count: usize,
}

impl Elements<'_> {
    /// Integers count as fractions of their greatest value, and parts that are not there are 1.
    pub fn vectors(&self) -> impl Iterator<Item = Vec4> {
        self.bytes.chunks(self.stride).map(|element| {
            let mut vector = Vec4::ONE;
            for (part, bytes) in element[..self.size].chunks(self.kind.size()).enumerate() {
                vector[part] = match self.kind {
                    Kind::Float => f32::from_bits(little_endian(bytes)),
                    kind => little_endian(bytes) as f32 / (u32::MAX >> (32 - 8 * kind.size())) as f32,
                };
            }
            vector
        })
    }

    pub fn indices(&self) -> impl Iterator<Item = u32> {
        self.bytes.chunks(self.stride).map(|element| little_endian(&element[..self.kind.size()]))
    }
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}
