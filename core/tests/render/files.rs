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

/// A glTF file that is being put together.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Gltf {
    /// One node with a square of 2 m that faces +Z, with normals and texture coordinates.
    pub fn wall(material: Value) -> Self {
        let json = json!({ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }] });
        let mut file = Self { json, buffer: Vec::new() };
        let attributes = json!({
            "POSITION": file.floats(&[[-1.0, 1.0, 0.0], [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [1.0, -1.0, 0.0]]),
            "NORMAL": file.floats(&[[0.0, 0.0, 1.0]; 4]),
            "TEXCOORD_0": file.floats(&[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]),
        });
        let primitive = json!({ "attributes": attributes, "mode": 5, "material": file.add("materials", material) });
        file.add("meshes", json!({ "name": "Wall", "primitives": [primitive] }));
        file
    }

    /// A body whose bones tell how far each clip has got: `legs` and `spine` below `hips`, and `hand` below `spine`.
    pub fn body() -> Self {
        let mut file = Self::wall(json!({}));
        file.json["nodes"] = json!([
            { "name": "hips", "mesh": 0, "children": [1, 2] },
            { "name": "legs" },
            { "name": "spine", "children": [3] },
            { "name": "hand" },
        ]);
        for (name, seconds, legs, hand) in [
            ("Walk", 2.0, [[0.0; 3], [2.0, 0.0, 0.0]], [[0.0, 1.0, 0.0]; 2]),
            ("Run", 1.0, [[0.0; 3], [10.0, 0.0, 0.0]], [[0.0, 3.0, 0.0]; 2]),
            ("Swing", 0.5, [[0.0, 0.0, 9.0]; 2], [[0.0; 3], [0.0, 0.0, 0.5]]),
        ] {
            let (times, legs, hand) = (file.floats(&[[0.0], [seconds]]), file.floats(&legs), file.floats(&hand));
            file.clip(name, "LINEAR", &[(1, "translation", times, legs), (3, "translation", times, hand)]);
        }
        file
    }

    /// Appends to one of the document's lists, and returns the index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        self.json[list] = items.into();
        self.json[list].as_array().unwrap().len() - 1
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.add("bufferViews", view)
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let bytes: Vec<_> = values.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
        let shape = if N == 16 { "MAT4" } else { ["SCALAR", "VEC2", "VEC3", "VEC4"][(N - 1) % 4] };
        let accessor =
            json!({ "bufferView": self.view(&bytes), "componentType": 5126, "count": values.len(), "type": shape });
        self.add("accessors", accessor)
    }

    /// Each channel is a node, a property, and the accessors of its times and its values.
    pub fn clip(&mut self, name: &str, interpolation: &str, channels: &[(usize, &str, usize, usize)]) {
        let (channels, samplers): (Vec<_>, Vec<_>) = (channels.iter().enumerate())
            .map(|(sampler, (node, path, input, output))| {
                let channel = json!({ "sampler": sampler, "target": { "node": node, "path": path } });
                (channel, json!({ "input": input, "output": output, "interpolation": interpolation }))
            })
            .unzip();
        self.add("animations", json!({ "name": name, "channels": channels, "samplers": samplers }));
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        glb(&json, &self.buffer)
    }
}

/// Waits until `assets` has seen that a file was saved.
pub fn refresh(assets: &Assets) {
    let tries = (0..6000).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
    assert!(tries.into_iter().any(|_| assets.refresh()), "the change was not seen");
}
