//! The part of glTF 2.0's JSON that is used, and the GLB container around it.

use serde::Deserialize;

use crate::Result;
use crate::asset::{invalid, over_limit};

/// Each costs about 200 bytes once parsed, however short its text.
const MAX_OBJECTS: usize = 200_000;

macro_rules! objects {
    ($($name:ident { $($(#[$option:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$option])* pub $field: $type),* }
    )*};
}

objects! {
    Document {
        asset: Provenance,
        extensions_required: Vec<String>,
        scene: usize,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        images: Vec<Image>,
    }
    Provenance { version: String }
    Scene { nodes: Vec<usize> }
    Node {
        children: Vec<usize>,
        mesh: Option<usize>,
        matrix: Option<[f32; 16]>,
        translation: [f32; 3],
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
    }
    Mesh { primitives: Vec<Primitive> }
    Primitive { attributes: Attributes, indices: Option<usize>, material: Option<usize>, mode: Option<u32> }
    Attributes {
        #[serde(rename = "POSITION")] position: Option<usize>,
        #[serde(rename = "NORMAL")] normal: Option<usize>,
        #[serde(rename = "TEXCOORD_0")] coordinates: Option<usize>,
        #[serde(rename = "COLOR_0")] color: Option<usize>,
    }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        count: usize,
        #[serde(rename = "type")] shape: String,
        sparse: Option<serde::de::IgnoredAny>,
    }
    BufferView { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: Option<usize> }
    Buffer { uri: Option<String> }
    Material { pbr_metallic_roughness: Paint, alpha_mode: String, double_sided: bool }
    Paint { base_color_factor: Option<[f32; 4]>, base_color_texture: Option<TextureUse> }
    TextureUse { index: usize }
    Texture { source: Option<usize> }
    Image { uri: Option<String>, buffer_view: Option<usize> }
}

/// The document, and a GLB file's own buffer.
pub(super) fn parse(file: &[u8]) -> Result<(Document, &[u8])> {
    let (json, binary) = match file.strip_prefix(b"glTF") {
        Some(rest) => split_glb(rest).ok_or_else(|| invalid("the GLB file is cut short, or not of version 2"))?,
        None => (file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file), &[][..]),
    };
    // Commas count the items of lists, which cost less than objects do.
    let count = |marks: &[u8]| json.iter().filter(|byte| marks.contains(byte)).count();
    if count(b"{[") > MAX_OBJECTS || count(b",") > 10 * MAX_OBJECTS {
        return Err(over_limit("its JSON has too many objects and lists", MAX_OBJECTS));
    }
    let document: Document = serde_json::from_slice(json)
        .map_err(|error| invalid(format_args!("it is not glTF ({:.200})", error.to_string())))?;
    if !document.asset.version.starts_with("2.") {
        return Err(invalid("it is not glTF 2: its `asset.version` must be \"2.0\""));
    }
    match document.extensions_required.first() {
        Some(name) => {
            Err(invalid(format_args!("it needs the extension {:?}; export it without", format!("{name:.60}"))))
        }
        None => Ok((document, binary)),
    }
}

fn split_glb(after_magic: &[u8]) -> Option<(&[u8], &[u8])> {
    let (_length, chunks) = after_magic.strip_prefix(&2u32.to_le_bytes())?.split_first_chunk::<4>()?;
    let (json, rest) = chunk(chunks, b"JSON")?;
    let has_binary = rest.get(4..8) == Some(b"BIN\0");
    Some((json, if has_binary { chunk(rest, b"BIN\0")?.0 } else { &[] }))
}

fn chunk<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<(&'a [u8], &'a [u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.strip_prefix(kind)?.split_at_checked(u32::from_le_bytes(*length) as usize)
}

/// The item that a document refers to by number.
pub(super) fn item<'a, T>(list: &'a [T], number: usize, noun: &str) -> Result<&'a T> {
    list.get(number).ok_or_else(|| invalid(format_args!("it names {noun} {number}, but has {}", list.len())))
}
