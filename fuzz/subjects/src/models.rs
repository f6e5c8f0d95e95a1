//! glTF models.

use graftwork::asset::Assets;
use graftwork::prelude::*;
use graftwork::render::{Mesh, ModelAnimator, Playback};
use serde_json::{Value, json};

use crate::{NUMBERS, Subject, script, words_of};

/// glTF models. An input is a file, or a document, the mark and a buffer, which are put into a sound GLB file.
pub const GLTF: Subject = Subject { run, seeds, words };

fn glb(document: &[u8], buffer: &[u8]) -> Vec<u8> {
    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes()[..], kind, bytes].concat();
    let chunks = [chunk(b"JSON", document), chunk(b"BIN\0", buffer)].concat();
    [b"glTF", &2u32.to_le_bytes(), &(chunks.len() as u32 + 12).to_le_bytes(), &chunks[..]].concat()
}

/// Four corners, then six indices.
fn buffer() -> Vec<u8> {
    let corners = [[-1f32, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 0.0, -1.0]];
    let indices = [0u16, 1, 2, 0, 2, 3].into_iter().flat_map(u16::to_le_bytes);
    corners.as_flattened().iter().flat_map(|number| number.to_le_bytes()).chain(indices).collect()
}

fn document() -> Value {
    let attributes =
        json!({ "POSITION": 0, "NORMAL": 0, "COLOR_0": 2, "TEXCOORD_0": 3, "JOINTS_0": 4, "WEIGHTS_0": 2 });
    let sparse = json!({ "count": 1, "indices": { "bufferView": 0, "componentType": 5121 }, "values": { "bufferView": 0, "byteOffset": 4 } });
    let channel = |sampler, path| json!({ "sampler": sampler, "target": { "node": 1, "path": path } });
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [
            { "name": "a", "children": [1, 2], "translation": [0, 1, 0], "rotation": [0, 0, 0, 1], "scale": [-1, 1, 1] },
            { "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], "skin": 0 },
            { "extensions": { "KHR_lights_punctual": { "light": 0 } }, "extras": { "Light.range": 2, "Name": "\"b\"" } },
        ],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "spot", "spot": {} }] } },
        "meshes": [{ "weights": [0.5], "primitives": [
            { "attributes": attributes, "indices": 1, "material": 0, "targets": [{ "POSITION": 0 }] },
            { "attributes": { "POSITION": 0 }, "mode": 5 },
        ] }],
        "skins": [{ "joints": [0] }],
        "animations": [{
            "channels": [channel(0, "rotation"), channel(1, "weights")],
            "samplers": [{ "input": 5, "output": 2 }, { "input": 5, "output": 5, "interpolation": "STEP" }],
        }],
        "materials": [{ "alphaMode": "BLEND", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0, "sampler": 0 }],
        "samplers": [{ "wrapS": 33071 }],
        "images": [{ "bufferView": 0 }, { "uri": "data:image/png;base64,AAAA" }, { "uri": "../a%20b.png" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5123, "count": 6, "type": "SCALAR" },
            { "bufferView": 1, "componentType": 5121, "count": 4, "type": "VEC4" },
            { "bufferView": 1, "componentType": 5122, "count": 4, "type": "VEC2" },
            { "componentType": 5121, "count": 4, "type": "VEC4", "sparse": sparse },
            { "componentType": 5126, "count": 4.0, "type": "SCALAR" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 60 },
            { "buffer": 1, "byteOffset": 4, "byteLength": 40, "byteStride": 8 },
        ],
        "buffers": [{}, { "uri": "./square.bin" }],
    })
}

/// The same with nothing that moves.
fn level() -> Value {
    let mut document = document();
    (document["skins"], document["animations"]) = (json!([]), json!([]));
    document["nodes"][1] = json!({ "mesh": 0, "extras": { "collider": 1 } });
    document["buffers"][1] = json!({});
    document
}

/// A model that needs no other file.
pub fn square() -> Vec<u8> {
    static FILE: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| {
        let mut document = level();
        document["meshes"][0]["weights"] = json!([0]);
        glb(document.to_string().as_bytes(), &buffer())
    });
    FILE.clone()
}

fn run(input: &[u8]) -> bool {
    let mark = input.windows(script::MARK.len()).position(|window| window == script::MARK);
    let file = mark.map_or_else(|| input.to_vec(), |at| glb(&input[..at], &input[at + script::MARK.len()..]));
    let assets = Assets::new("no folder").with_file("models/it.glb", file).with_file("models/square.bin", buffer());
    let Ok(model) = assets.model(&"models/it.glb".parse().unwrap()) else { return false };
    // Physics and the renderer rely on these.
    assert!(model.vertices().iter().all(|vertex| vertex.is_finite()));
    assert!(model.triangles().as_flattened().iter().all(|&corner| (corner as usize) < model.vertices().len()));

    let mut app = App::new();
    if let Ok(scene) = Scene::from_ron_with(r#"(version: 1, entities: [(prefab: "models/it.glb")])"#, &assets) {
        _ = scene.spawn(app.world_mut());
    }
    app.world_mut().insert_resource(assets);
    let animator = ModelAnimator::new(Playback::blend([("0", 0.0), ("0", 1.0)], 0.5).from_bone("a"));
    let body = app.world_mut().spawn((Transform::IDENTITY, Mesh::model("models/it.glb").unwrap(), animator));
    _ = app.tick();
    _ = app.world().bone_transform(body, "a");
    true
}

fn seeds() -> Vec<Vec<u8>> {
    let mut alone = document();
    alone["buffers"][0] = json!({ "uri": "../models/square.bin" });
    let packed = |document: Value| [document.to_string().as_bytes(), script::MARK, &buffer()].concat();
    vec![square(), alone.to_string().into(), packed(document()), packed(level())]
}

fn words() -> Vec<Vec<u8>> {
    let names = r#""scene":1, "sparse":{}, "extensionsRequired":["a"], "doubleSided":true, "baseColorFactor":[1,1,1,1],
        "byteStride": "byteOffset": "mode":6, "mesh":0, "children":[0], "VEC2" 5125 data:;base64, %2e%2e/ %00 null {},
        "CUBICSPLINE" "inverseBindMatrices":0, "MAT4" "JOINTS_1":4, "WEIGHTS_1":2, "texCoord":1, "prefab":"a", "scale""#;
    let floats = [f32::NAN, f32::INFINITY, f32::MAX].map(|number| number.to_le_bytes().into());
    words_of(names).chain(words_of(NUMBERS)).chain(floats).collect()
}
