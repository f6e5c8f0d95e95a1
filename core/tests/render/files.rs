//! Models and images for the tests, made in code.

use graftwork::asset::{Assets, Model};
use serde_json::{Value, json};

/// A square of 2 m that faces up: four corners, then six indices.
pub fn square_buffer() -> Vec<u8> {
    let corners = [[-1f32, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 0.0, -1.0]];
    let indices = [0u16, 1, 2, 0, 2, 3].into_iter().flat_map(u16::to_le_bytes);
    corners.as_flattened().iter().flat_map(|number| number.to_le_bytes()).chain(indices).collect()
}

pub fn square() -> Value {
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "material": 0 }] }],
        "materials": [{}],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5123, "count": 6, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 60 }],
        "buffers": [{ "byteLength": 60 }],
    })
}

pub fn glb(document: &Value, buffer: &[u8]) -> Vec<u8> {
    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes()[..], kind, bytes].concat();
    let chunks = [chunk(b"JSON", document.to_string().as_bytes()), chunk(b"BIN\0", buffer)].concat();
    [b"glTF", &2u32.to_le_bytes(), &(chunks.len() as u32 + 12).to_le_bytes(), &chunks[..]].concat()
}

pub fn load(file: Vec<u8>) -> graftwork::Result<std::sync::Arc<Model>> {
    Assets::default().with_file("it.glb", file).model(&"it.glb".parse()?)
}

#[cfg(feature = "render")]
pub fn png(width: u32, height: u32) -> Vec<u8> {
    let mut file = Vec::new();
    let pixels = vec![200; (width * height) as usize];
    png::Encoder::new(&mut file, width, height).write_header().unwrap().write_image_data(&pixels).unwrap();
    file
}
