//! Writes `robot.glb` and `robot.png`: a few boxes, and four tiles to cover them with.

use graftwork::prelude::Vec3;
use serde_json::json;

/// Side by side: plating, face, chest, tracks.
const TILES: [&str; 8] = [
    "OOOOOOOO WWWWWWWW OOOOOOOO DDDDDDDD",
    "OWWWWWWO WDDDDDDW OWWWWWWO GGGGGGGG",
    "OWWWWWWO DDCDDCDD OWDDDDWO DDDDDDDD",
    "OWOOOOWO DDCDDCDD OWDCCDWO GGGGGGGG",
    "OWOOOOWO DDDDDDDD OWDCCDWO DDDDDDDD",
    "OWWWWWWO WDDDDDDW OWDDDDWO GGGGGGGG",
    "OWWWWWWO WWGWWGWW OWWWWWWO DDDDDDDD",
    "OOOOOOOO WWWGGWWW OOOOOOOO GGGGGGGG",
];
const PIXELS_A_LETTER: usize = 8;

/// Each box: its middle, its half extents, the tile on its front (-Z), and the tile on its other sides.
const BOXES: [([f32; 3], [f32; 3], u8, u8); 7] = [
    ([0.0, -0.1, 0.0], [0.38, 0.36, 0.3], 2, 0),    // body
    ([0.0, 0.54, 0.0], [0.3, 0.25, 0.27], 1, 0),    // head
    ([-0.36, -0.62, 0.0], [0.16, 0.18, 0.5], 3, 3), // tracks
    ([0.36, -0.62, 0.0], [0.16, 0.18, 0.5], 3, 3),
    ([-0.5, -0.02, -0.1], [0.11, 0.12, 0.32], 3, 0), // arms
    ([0.5, -0.02, -0.1], [0.11, 0.12, 0.32], 3, 0),
    ([0.0, 0.0, -0.58], [0.09, 0.09, 0.3], 2, 3), // gun
];

fn main() -> std::io::Result<()> {
    files().into_iter().try_for_each(|(path, bytes)| std::fs::write(path, bytes))
}

/// Each file's path, and what belongs in it.
pub fn files() -> [(String, Vec<u8>); 2] {
    [("robot.glb", model()), ("robot.png", texture())]
        .map(|(name, bytes)| (format!("{}/assets/{name}", env!("CARGO_MANIFEST_DIR")), bytes))
}

fn texture() -> Vec<u8> {
    let color = |letter| match letter {
        'W' => [240, 243, 248],
        'O' => [255, 140, 40],
        'C' => [110, 245, 255],
        'G' => [110, 116, 130],
        _ => [38, 42, 56],
    };
    let row =
        |letters: &str| letters.replace(' ', "").chars().flat_map(|it| color(it).repeat(PIXELS_A_LETTER)).collect();
    let pixels = TILES.map(row).map(|row: Vec<u8>| row.repeat(PIXELS_A_LETTER)).concat();

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 32 * PIXELS_A_LETTER as u32, 8 * PIXELS_A_LETTER as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().and_then(|mut png| png.write_image_data(&pixels)).expect("the pixels fill the picture");
    file
}

/// Position, normal and place in the texture, for two triangles a side.
fn vertices() -> Vec<(Vec3, Vec3, [f32; 2])> {
    let mut vertices = Vec::new();
    for (middle, half_extents, front, sides) in BOXES {
        for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z };
            let tile = f32::from(if normal == Vec3::NEG_Z { front } else { sides });
            for (x, y) in [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)] {
                let position = Vec3::from(middle) + (normal + up.cross(normal) * x + up * y) * Vec3::from(half_extents);
                // Just inside the tile, so that its neighbours do not bleed in.
                vertices.push((position, normal, [(tile + 0.5 + x * 0.48) / 4.0, 0.5 - y * 0.48]));
            }
        }
    }
    vertices
}

fn model() -> Vec<u8> {
    let vertices = vertices();
    let floats =
        vertices.iter().flat_map(|(at, normal, [u, v])| [at.x, at.y, at.z, normal.x, normal.y, normal.z, *u, *v]);
    let data: Vec<u8> = floats.flat_map(f32::to_le_bytes).collect();
    let bound = |pick: fn(Vec3, Vec3) -> Vec3| vertices.iter().map(|vertex| vertex.0).reduce(pick);
    let (count, float) = (vertices.len(), 5126);
    let mut text = json!({
        "asset": { "version": "2.0" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{
            "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 }, "material": 0 }]
        }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "metallicFactor": 0 } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "robot.png" }],
        "buffers": [{ "byteLength": data.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": data.len(), "byteStride": 32 }],
        "accessors": [
            { "bufferView": 0, "componentType": float, "count": count, "type": "VEC3",
              "min": bound(Vec3::min), "max": bound(Vec3::max) },
            { "bufferView": 0, "componentType": float, "count": count, "type": "VEC3", "byteOffset": 12 },
            { "bufferView": 0, "componentType": float, "count": count, "type": "VEC2", "byteOffset": 24 },
        ],
    });
    text.sort_all_objects();
    let mut text = text.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');

    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let chunks = [&length(text.len())[..], b"JSON", &text, &length(data.len()), b"BIN\0", &data].concat();
    [b"glTF", &2u32.to_le_bytes()[..], &length(12 + chunks.len()), &chunks].concat()
}
