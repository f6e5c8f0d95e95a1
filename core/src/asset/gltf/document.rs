//! glTF's JSON, and the GLB container around it.
//!
//! The objects are the `gltf` crate's. Its reader, its validation and its GLB parser are not used, because each can
//! panic on a damaged file.

use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use serde::Deserialize;

use crate::asset::{invalid, over_limit};
use crate::{Error, Result};

/// The limit on JSON objects and lists. Each costs some hundred bytes once parsed, however short its text.
const MAX_OBJECTS: usize = 200_000;

const SUPPORTED: [&str; 6] = [
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// Extensions that cannot be drawn, and how to export instead.
const UNSUPPORTED: [(&str, &str); 12] = [
    ("EXT_mesh_gpu_instancing", "export it with GPU instances turned off"),
    ("EXT_meshopt_compression", "export it with no compression"),
    ("KHR_animation_pointer", "animate only nodes and shape keys"),
    ("KHR_draco_mesh_compression", "export it with no compression"),
    ("KHR_materials_anisotropy", "set the material's anisotropy to 0"),
    ("KHR_materials_clearcoat", "set the material's coat to 0, and lower its roughness"),
    ("KHR_materials_diffuse_transmission", "use alpha blending in place of transmission"),
    ("KHR_materials_iridescence", "set the material's iridescence to 0"),
    ("KHR_materials_pbrSpecularGlossiness", "export its materials as metallic-roughness"),
    ("KHR_materials_sheen", "set the material's sheen to 0"),
    ("KHR_materials_transmission", "use alpha blending in place of transmission"),
    ("KHR_texture_basisu", "export its images as PNG, JPEG or WebP"),
];

/// As `gltf::json::Root`, which refuses the empty scenes and the channels with no node that the specification allows.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    asset: Option<json::Asset>,
    extensions_required: Vec<String>,
    extensions_used: Vec<String>,
    pub extensions: json::extensions::Root,
    pub scene: usize,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<json::Node>,
    pub meshes: Vec<json::Mesh>,
    pub skins: Vec<json::Skin>,
    pub animations: Vec<Animation>,
    pub accessors: Vec<json::Accessor>,
    pub buffer_views: Vec<json::buffer::View>,
    pub buffers: Vec<json::Buffer>,
    pub materials: Vec<json::Material>,
    pub textures: Vec<json::Texture>,
    pub samplers: Vec<json::texture::Sampler>,
    pub images: Vec<json::Image>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub nodes: Vec<Index<json::Node>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Animation {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    pub samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub sampler: Index<json::animation::Sampler>,
    pub target: Target,
}

#[derive(Deserialize)]
pub(super) struct Target {
    pub node: Option<Index<json::Node>>,
    pub path: Checked<json::animation::Property>,
}

/// Parses the JSON document, and returns it with a GLB file's binary chunk.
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
    let document: Document = serde_json::from_slice(&with_plain_integers(json))
        .map_err(|error| invalid(format_args!("it is not glTF ({:.200})", error.to_string())))?;
    if !document.asset.as_ref().is_some_and(|asset| asset.version.starts_with("2.")) {
        return Err(invalid("it is not glTF 2: its `asset.version` must be \"2.0\""));
    }
    match document.extensions_required.iter().find(|name| !SUPPORTED.contains(&name.as_str())) {
        Some(name) => Err(unsupported("needs", name)),
        None => Ok((document, binary)),
    }
}

impl Document {
    /// A fault for each optional extension that the picture would need.
    pub fn omissions(&self) -> impl Iterator<Item = Error> {
        let has_fallback = |name: &str| name.ends_with("compression") || name.ends_with("basisu");
        let names = UNSUPPORTED.iter().map(|(name, _)| *name).filter(move |name| !has_fallback(name));
        names.filter(|name| self.uses(name)).map(|name| unsupported("is drawn without", name))
    }

    pub fn uses(&self, extension: &str) -> bool {
        self.extensions_used.iter().chain(&self.extensions_required).any(|name| name == extension)
    }
}

fn unsupported(verb: &str, name: &str) -> Error {
    let advice = UNSUPPORTED.iter().find(|it| it.0 == name).map_or("export it without", |it| it.1);
    invalid(format_args!("it {verb} the extension {:?}; {advice}", format!("{name:.60}")))
}

/// Rewrites numbers such as `3.0` as `3`. glTF allows either for an integer, and serde only the second.
fn with_plain_integers(mut json: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(json.len());
    while let Some(first) = json.first() {
        let length = match first {
            b'"' => {
                let mut is_escaped = true;
                let is_end = |&byte: &u8| {
                    let is_end = byte == b'"' && !is_escaped;
                    is_escaped = byte == b'\\' && !is_escaped;
                    is_end
                };
                json.iter().position(is_end).map_or(json.len(), |end| end + 1)
            }
            b'-' | b'0'..=b'9' => json.iter().take_while(|it| it.is_ascii_digit() || b"+-.eE".contains(it)).count(),
            _ => 1,
        };
        let (token, rest) = json.split_at(length);
        let is_decimal = first.is_ascii_digit() && !token.iter().all(u8::is_ascii_digit);
        let value = is_decimal.then(|| str::from_utf8(token).ok()?.parse::<f64>().ok()).flatten();
        match value.filter(|value| value.fract() == 0.0 && *value <= u32::MAX.into()) {
            Some(whole) => plain.extend(format!("{whole:length$}").bytes()),
            None => plain.extend(token),
        }
        json = rest;
    }
    plain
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

/// The value of a field that must be one of a few.
pub(super) fn known<T: Copy>(value: &Checked<T>, field: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(invalid(format_args!("its `{field}` is none that glTF has"))),
    }
}
