//! A model's binary data, and the accessors that read numbers from it.

use std::borrow::Cow;
use std::cell::Cell;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gltf::json::accessor::ComponentType;
use gltf::json::validation::USize64;
use gltf::json::{Accessor, Index};
use percent_encoding::percent_decode_str;

use super::document::{Document, item, known};
use crate::Result;
use crate::asset::store::MAX_FILE_BYTES;
use crate::asset::{AssetPath, Assets, invalid, over_limit};

/// The limit on what one file becomes in memory. Many accessors can share a few bytes, and a sparse one needs none.
const MAX_READ_BYTES: usize = 256 << 20;

pub(super) struct Buffers<'a> {
    pub document: &'a Document,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The memory that has been taken so far.
    pub spent: Cell<usize>,
}

/// What a URI in a model leads to.
pub(super) enum UriTarget {
    Inline(Vec<u8>),
    File(AssetPath),
}

impl UriTarget {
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
            let bytes = match buffer.uri.as_ref().map(|uri| UriTarget::of(uri, path)).transpose()? {
                None => Cow::Borrowed(own),
                Some(UriTarget::Inline(bytes)) => Cow::Owned(bytes),
                Some(UriTarget::File(file)) => {
                    assets.file(&file).map_err(|error| error.context(format_args!("its buffer `{file}`")))?
                }
            };
            total += bytes.len();
            if total > MAX_FILE_BYTES {
                return Err(over_limit("its buffers are too large", "64 MiB together"));
            }
            buffers.push(bytes);
        }
        Ok(Self { document, buffers, spent: Cell::new(0) })
    }

    /// Call it before making room for `count` values of `T`.
    pub fn spend<T>(&self, count: usize) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(count.saturating_mul(size_of::<T>())));
        if self.spent.get() > MAX_READ_BYTES { Err(over_limit("it takes too much memory", "256 MiB")) } else { Ok(()) }
    }

    pub fn view(&self, number: usize) -> Result<&[u8]> {
        let view = item(&self.document.buffer_views, number, "buffer view")?;
        let bytes =
            item(&self.buffers, view.buffer.value(), "buffer")?.get(size(view.byte_offset.unwrap_or_default())..);
        let bytes = bytes.and_then(|bytes| bytes.get(..size(view.byte_length)));
        bytes.ok_or_else(|| invalid(format_args!("buffer view {number} reaches past the end of its buffer")))
    }

    /// The elements, each of `N` numbers. Where they have fewer, the rest are 1, as the opacity of an RGB colour is.
    pub fn floats<const N: usize>(&self, accessor: Index<Accessor>) -> Result<Vec<[f32; N]>> {
        // Only one extension allows integers that are not fractions, and some exporters forget `normalized`.
        let is_fraction = item(&self.document.accessors, accessor.value(), "accessor")?.normalized
            || !self.document.uses("KHR_mesh_quantization");
        self.read(accessor.value(), 1.0, |bytes, kind| {
            let bits = little_endian(bytes);
            let (value, most) = match kind {
                ComponentType::F32 => return f32::from_bits(bits),
                ComponentType::I8 => (f32::from(bits as i8), i8::MAX.into()),
                ComponentType::I16 => (f32::from(bits as i16), i16::MAX.into()),
                _ => (bits as f32, (u32::MAX >> (32 - 8 * bytes.len())) as f32),
            };
            if is_fraction { (value / most).max(-1.0) } else { value }
        })
    }

    pub fn integers<const N: usize>(&self, accessor: Index<Accessor>) -> Result<Vec<[u32; N]>> {
        self.read(accessor.value(), 0, |bytes, _| little_endian(bytes))
    }

    fn read<T: Copy + Default, const N: usize>(
        &self,
        number: usize,
        padding: T,
        convert: impl Fn(&[u8], ComponentType) -> T,
    ) -> Result<Vec<[T; N]>> {
        let accessor = item(&self.document.accessors, number, "accessor")?;
        let fault = |what| invalid(format_args!("accessor {number} {what}"));
        let (kind, parts) = (known(&accessor.component_type, "componentType")?.0, known(&accessor.type_, "type")?);
        let (parts, count) = (parts.multiplicity(), size(accessor.count));
        if parts != N && (parts, N) != (3, 4) {
            return Err(fault("has the wrong `type` for its use"));
        }
        let element = |bytes: &[u8]| {
            let mut numbers = bytes.chunks(kind.size()).map(|bytes| convert(bytes, kind));
            std::array::from_fn(|_| numbers.next().unwrap_or(padding))
        };
        let elements = |view: usize, offset: USize64, count: usize, length: usize| {
            let bytes = self.view(view)?;
            let stride = self.document.buffer_views[view].byte_stride.map_or(length, |it| it.0).max(length);
            let span = count.checked_sub(1).and_then(|last| last.checked_mul(stride)?.checked_add(length));
            let bytes = span.and_then(|span| bytes.get(size(offset)..)?.get(..span));
            let bytes = bytes.ok_or_else(|| fault("is empty, or reaches past the end of its buffer view"))?;
            Ok::<_, crate::Error>(bytes.chunks(stride).map(move |bytes| &bytes[..length]))
        };
        let (offset, length) = (accessor.byte_offset.unwrap_or_default(), parts * kind.size());
        let dense = accessor.buffer_view.map(|view| elements(view.value(), offset, count, length)).transpose()?;
        self.spend::<[T; N]>(count)?;
        let zero = std::array::from_fn(|part| if part < parts { T::default() } else { padding });
        let mut read = dense.map_or_else(|| vec![zero; count], |dense| dense.map(element).collect());
        if let Some(sparse) = &accessor.sparse {
            let (indices, values, count) = (&sparse.indices, &sparse.values, size(sparse.count));
            self.spend::<[T; N]>(count)?;
            let index_length = known(&indices.component_type, "componentType")?.0.size();
            let indices = elements(indices.buffer_view.value(), indices.byte_offset, count, index_length)?;
            for (index, value) in indices.zip(elements(values.buffer_view.value(), values.byte_offset, count, length)?)
            {
                let place = read.get_mut(little_endian(index) as usize);
                *place.ok_or_else(|| fault("has a sparse index beyond its `count`"))? = element(value);
            }
        }
        Ok(read)
    }
}

fn size(number: USize64) -> usize {
    number.0.try_into().unwrap_or(usize::MAX)
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}
