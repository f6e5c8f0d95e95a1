//! What is drawn, and the colours that glTF's specification or a formula gives for it.

use graftwork::prelude::*;
use serde_json::{Value, json};

use super::{Case, Probe};
use crate::files::Gltf;

const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const GREY: [u8; 3] = [128; 3];
const DARK: &str = "sun_intensity: 0, ambient_intensity: 0";

pub fn all() -> Vec<Case> {
    [colors(), textures(), opacity(), geometry(), deformed(), lit(), entities(), vec![many_textures(), many_joints()]]
        .into_iter()
        .flatten()
        .collect()
}

fn at(x: f32, y: f32, color: [u8; 3]) -> Probe {
    (Vec3::new(x, y, 0.0), color)
}

/// The middles of a wall's quarters, in reading order.
fn quarters(colors: [[u8; 3]; 4]) -> Vec<Probe> {
    [(-0.5, 0.5), (0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)]
        .into_iter()
        .zip(colors)
        .map(|((x, y), it)| at(x, y, it))
        .collect()
}

fn grey(linear: f32) -> [u8; 3] {
    [((1.055 * linear.powf(1.0 / 2.4) - 0.055) * 255.0).round() as u8; 3]
}

fn scene(name: &str, entities: &str, probes: Vec<Probe>) -> Case {
    let (name, entities) = (name.to_owned(), entities.to_owned());
    Case { name, files: Vec::new(), entities, lighting: DARK.to_owned(), probes, tolerance: 2, fault: None }
}

/// Shows `file` on an entity that has these further components.
fn model(name: &str, file: &Gltf, components: &str, probes: Vec<Probe>) -> Case {
    let entity = format!(r#"(components: {{ "Transform": (), "Mesh": Model(path: "it.glb"), {components} }}),"#);
    Case { files: vec![("it.glb".to_owned(), file.glb())], ..scene(name, &entity, probes) }
}

fn unlit(color: [f32; 4]) -> Gltf {
    let mut file = Gltf::wall(
        json!({ "pbrMetallicRoughness": { "baseColorFactor": color }, "extensions": { "KHR_materials_unlit": {} } }),
    );
    file.json["extensionsRequired"] = json!(["KHR_materials_unlit", "KHR_texture_transform", "KHR_lights_punctual"]);
    file
}

fn png(width: usize, pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    file
}

fn four(opacities: [u8; 4]) -> [[u8; 4]; 4] {
    std::array::from_fn(|n| [RED, GREEN, BLUE, GREY].map(|[r, g, b]| [r, g, b, opacities[n]])[n])
}

/// Embeds an image that is not filtered, and returns what a material says to use it.
fn texture(file: &mut Gltf, image: &[u8], wrap: [u32; 2]) -> Value {
    let view = file.view(image);
    let sampler =
        file.add("samplers", json!({ "magFilter": 9728, "minFilter": 9728, "wrapS": wrap[0], "wrapT": wrap[1] }));
    let texture = json!({ "source": file.add("images", json!({ "bufferView": view })), "sampler": sampler });
    json!({ "index": file.add("textures", texture) })
}

fn textured(image: &[u8], wrap: [u32; 2], edit: impl FnOnce(&mut Value)) -> Gltf {
    let mut file = unlit([1.0; 4]);
    let mut usage = texture(&mut file, image, wrap);
    edit(&mut usage);
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = usage;
    file
}

const REPEAT: [u32; 2] = [10497; 2];

fn colors() -> Vec<Case> {
    let mut painted = unlit([1.0, 0.5, 1.0, 1.0]);
    painted.primitive()["attributes"]["COLOR_0"] =
        painted.floats(&[[0.0, 1.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0], [1.0, 1.0, 0.0]]).into();
    let mut glowing = Gltf::wall(json!({ "emissiveFactor": [0.25, 0.25, 0.25] }));
    glowing.json["materials"][0]["emissiveTexture"] = texture(&mut glowing, &png(2, &four([255; 4])), REPEAT);
    glowing.json["materials"][0]["extensions"] =
        json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 4 } });
    let mut filtered = textured(&png(2, &[[0, 0, 0, 255], [255; 4]]), [33071; 2], |_| ());
    filtered.json["samplers"][0]["magFilter"] = 9729.into();
    let half = grey(0.5)[0];
    vec![
        model(
            "a factor is linear",
            &unlit([1.0, 0.216, 0.0, 1.0]),
            "",
            vec![at(0.0, 0.0, [255, 128, 0]), at(1.1, 0.0, BLACK)],
        ),
        model(
            "a material multiplies it",
            &unlit([1.0; 4]),
            r##""Material": (color: "#8040ff")"##,
            vec![at(0.0, 0.0, [128, 64, 255])],
        ),
        model("vertex colours mix as light does", &painted, "", vec![at(0.0, 0.0, [half, half, 0])]),
        model("so do texels", &filtered, "", vec![at(0.0, 0.0, grey(0.5))]),
        model("emission", &glowing, "", quarters([RED, GREEN, BLUE, GREY])),
    ]
}

fn textures() -> Vec<Case> {
    let (image, upright, mut webp) = (png(2, &four([255; 4])), || quarters([RED, GREEN, BLUE, GREY]), Vec::new());
    image_webp::WebPEncoder::new(&mut webp)
        .encode(four([255; 4]).as_flattened(), 2, 2, image_webp::ColorType::Rgba8)
        .unwrap();
    let mut as_webp = textured(&webp, REPEAT, |_| ());
    as_webp.json["textures"][0] = json!({ "sampler": 0, "extensions": { "EXT_texture_webp": { "source": 0 } } });
    let mut second = textured(&image, REPEAT, |usage| usage["texCoord"] = 1.into());
    second.primitive()["attributes"]["TEXCOORD_1"] =
        second.floats(&[[1.0, 1.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]).into();
    let moved = |wrap, transform: Value| {
        textured(&image, wrap, |it| it["extensions"] = json!({ "KHR_texture_transform": transform }))
    };
    let (beyond, turned) =
        (json!({ "offset": [1, 1] }), json!({ "rotation": std::f32::consts::FRAC_PI_2, "offset": [0, 1] }));
    let broken =
        model("a broken image", &textured(&image[..40], REPEAT, |_| ()), "", vec![at(-0.75, 0.75, [255, 0, 255])]);
    vec![
        model("PNG", &textured(&image, REPEAT, |_| ()), "", upright()),
        Case {
            tolerance: 5,
            ..model("JPEG", &textured(include_bytes!("quarters.jpg"), REPEAT, |_| ()), "", upright())
        },
        model("WebP", &as_webp, "", upright()),
        model("the second set of coordinates", &second, "", quarters([GREY, BLUE, GREEN, RED])),
        model("repeating", &moved(REPEAT, beyond.clone()), "", upright()),
        model("clamping and mirroring", &moved([33071, 33648], beyond), "", quarters([GREY, GREY, GREEN, GREEN])),
        model("a scale", &moved(REPEAT, json!({ "scale": [0.5, 1] })), "", quarters([RED, RED, BLUE, BLUE])),
        model("a rotation", &moved([33071; 2], turned), "", quarters([BLUE, RED, GREY, GREEN])),
        Case { fault: Some("the PNG image is broken"), ..broken },
    ]
}

fn opacity() -> Vec<Case> {
    let with = |mode: &str, cutoff: f32| {
        let mut file = textured(&png(2, &four([0, 102, 204, 255])), REPEAT, |_| ());
        (file.json["materials"][0]["alphaMode"], file.json["materials"][0]["alphaCutoff"]) =
            (mode.into(), cutoff.into());
        file
    };
    let panes = r##"
        (components: { "Transform": (position: (0, 0, 1)), "Mesh": Model(path: "it.glb"), "Material": (color: "#ff000080") }),
        (components: { "Transform": (), "Mesh": Model(path: "it.glb"), "Material": (color: "#0000ff80") })"##;
    vec![
        model("OPAQUE", &with("OPAQUE", 0.5), "", quarters([RED, GREEN, BLUE, GREY])),
        model("MASK", &with("MASK", 0.3), "", quarters([BLACK, GREEN, BLUE, GREY])),
        model("a higher cutoff", &with("MASK", 0.9), "", quarters([BLACK, BLACK, BLACK, GREY])),
        model("BLEND", &with("BLEND", 0.9), "", quarters([BLACK, [0, 102, 0], [0, 0, 204], GREY])),
        Case {
            entities: panes.to_owned(),
            ..model("far to near", &unlit([1.0; 4]), "", vec![at(0.0, 0.0, [128, 0, 64])])
        },
    ]
}

fn geometry() -> Vec<Case> {
    let with_node = |node: Value, is_two_sided: bool| {
        let mut file = unlit([1.0; 4]);
        (file.json["nodes"][0], file.json["materials"][0]["doubleSided"]) = (node, is_two_sided.into());
        file
    };
    let (turned, mirrored) =
        (json!({ "mesh": 0, "rotation": [0, 1, 0, 0] }), json!({ "mesh": 0, "scale": [-1, 1, 1] }));
    let mut sparse = unlit([1.0; 4]);
    let (indices, values) =
        (sparse.view(&[2, 3]), sparse.view(&[2f32, 1.0, 0.0, 2.0, -1.0, 0.0].map(f32::to_le_bytes).concat()));
    sparse.json["accessors"][0]["sparse"] = json!({ "count": 2.0, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    let mut coated = unlit([1.0; 4]);
    coated.json["extensionsUsed"] = json!(["KHR_materials_transmission"]);
    vec![
        model("a back", &with_node(turned.clone(), false), "", vec![at(0.0, 0.0, BLACK)]),
        model("two sides", &with_node(turned, true), "", vec![at(0.0, 0.0, WHITE)]),
        model("a mirror", &with_node(mirrored, false), "", vec![at(0.0, 0.0, WHITE)]),
        model("a sparse accessor", &sparse, "", vec![at(1.9, 0.0, WHITE), at(2.1, 0.0, BLACK)]),
        Case {
            fault: Some("use alpha blending"),
            ..model("what is not supported", &coated, "", vec![at(0.0, 0.0, WHITE)])
        },
    ]
}

/// An animator that is paused half-way through the clip `Go`.
const HALF_WAY: &str = r#""ModelAnimator": (tracks: [(playback: (clip: "Go"), is_held: false, is_retimed: false, end: Open,
    timing: (started: 0, anchor: 0, phase: 0.5, rate: 0))])"#;

/// A wall whose right edge follows the second joint, which stands at `x` and is bound at 0.5.
fn skinned(x: f32, joints: u16) -> Gltf {
    let mut file = unlit([1.0; 4]);
    let view = file.view(
        &[[0; 4], [0; 4], [joints - 1; 4], [joints - 1; 4]]
            .as_flattened()
            .iter()
            .flat_map(|it: &u16| it.to_le_bytes())
            .collect::<Vec<_>>(),
    );
    file.primitive()["attributes"]["JOINTS_0"] =
        file.add("accessors", json!({ "bufferView": view, "componentType": 5123, "count": 4, "type": "VEC4" })).into();
    file.primitive()["attributes"]["WEIGHTS_0"] = file.floats(&[[1.0, 0.0, 0.0, 0.0]; 4]).into();
    let bind = |x: f32| graftwork::glam::Mat4::from_translation(Vec3::X * -x).to_cols_array();
    let matrices = file.floats(&(1..=joints).map(|it| bind(if it == joints { 0.5 } else { 0.0 })).collect::<Vec<_>>());
    let nodes: Vec<_> = (1..=joints).map(|it| if it == joints { 2 } else { 1 }).collect();
    file.add("skins", json!({ "joints": nodes, "inverseBindMatrices": matrices }));
    // The specification ignores the transform of a skinned mesh's own node.
    file.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "translation": [0, 50, 0] }, { "children": [2] }, { "name": "edge", "translation": [x, 0, 0] }]);
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    file
}

fn reaching(x: f32) -> Vec<Probe> {
    vec![at(-0.95, 0.0, WHITE), at(x - 0.05, 0.0, WHITE), at(x + 0.05, 0.0, BLACK)]
}

fn deformed() -> Vec<Case> {
    let with_clip = |mut file: Gltf, node: usize| {
        let (times, values) = (file.floats(&[[0.0], [1.0]]), file.floats(&[[0.0; 3], [3.0, 0.0, 0.0]]));
        file.clip("Go", "LINEAR", &[(node, "translation", times, values)]);
        file
    };
    let mut morphed = unlit([1.0; 4]);
    let targets =
        [1.0, 4.0].map(|x| json!({ "POSITION": morphed.floats(&[[0.0; 3], [0.0; 3], [x, 0.0, 0.0], [x, 0.0, 0.0]]) }));
    (morphed.primitive()["targets"], morphed.json["meshes"][0]["weights"]) = (json!(targets), json!([0.5, 0]));
    let (times, values) = (morphed.floats(&[[0.0], [1.0]]), morphed.floats(&[[0.0], [0.0], [1.0], [0.5]]));
    morphed.clip("Go", "LINEAR", &[(0, "weights", times, values)]);
    vec![
        model("a skin", &skinned(1.0, 2), "", reaching(1.5)),
        model("a skin's clip", &with_clip(skinned(1.0, 2), 2), HALF_WAY, reaching(2.0)),
        model(
            "a node's clip",
            &with_clip(unlit([1.0; 4]), 0),
            HALF_WAY,
            vec![at(0.45, 0.0, BLACK), at(2.45, 0.0, WHITE)],
        ),
        model("morph targets", &morphed, "", reaching(1.5)),
        model("their clip", &morphed, HALF_WAY, reaching(2.5)),
    ]
}

fn lit() -> Vec<Case> {
    let chalk = || Gltf::wall(json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } }));
    let under = |light: &str, place: &str, case: Case| {
        let lamp = format!(r#"(components: {{ "Transform": ({place}), "Light": ({light}) }})"#);
        Case { entities: case.entities.clone() + &lamp, tolerance: 4, ..case }
    };
    // From 1 m, a lamp's light falls with the cube of the distance along the wall.
    let falling = |x: f32| at(x, 0.0, grey(0.5 / (1.0 + x * x).powf(1.5)));
    let (near, lamp, sun) = ("position: (0, 0, 1)", "intensity: 0.5, range: 50", "kind: Sun, intensity: 0.5");
    let spot = format!("{lamp}, kind: Spot(inner_degrees: 30, outer_degrees: 35)");
    let mut with_lamp = chalk();
    with_lamp.json["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": 1073 }] } });
    with_lamp.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, { "translation": [0, 0, 1], "extensions": { "KHR_lights_punctual": { "light": 0 } } }]);
    // Its quarters lean right, left, up and down by 45 degrees. The sun stands 45 degrees to the right, or above.
    let mut bumpy = chalk();
    let leaning = [[218, 128, 218, 255], [37, 128, 218, 255], [128, 218, 218, 255], [128, 37, 218, 255]];
    bumpy.json["materials"][0]["normalTexture"] = texture(&mut bumpy, &png(2, &leaning), REPEAT);
    let mut with_tangents = bumpy.clone();
    with_tangents.primitive()["attributes"]["TANGENT"] = with_tangents.floats(&[[1.0, 0.0, 0.0, 1.0]; 4]).into();
    let (full, half) = (grey(0.5), grey(0.25));
    // Its right is a mirror of metal, which shows no lamp that it does not face.
    let mut mixed = Gltf::wall(json!({}));
    let finishes = texture(&mut mixed, &png(2, &[[0, 255, 0, 255], [0, 0, 255, 255]]), REPEAT);
    mixed.json["materials"][0]["pbrMetallicRoughness"] = json!({ "metallicRoughnessTexture": finishes });
    let slab = |z: f32, size: f32, x: f32| {
        let mesh = format!("Cuboid(half_extents: ({size}, {size}, 0.01))");
        format!(
            r##"(components: {{ "Transform": (position: ({x}, 0, {z})), "Mesh": {mesh}, "Material": (color: "#ffffff") }}),"##
        )
    };
    let mut cases = vec![
        under(lamp, near, model("a point light", &chalk(), "", vec![falling(0.0), falling(0.5), falling(0.9)])),
        under(lamp, near, scene("on a shape", &slab(0.0, 1.0, 0.0), vec![falling(0.6), falling(0.9)])),
        under(&spot, near, model("a spot light", &chalk(), "", vec![falling(0.5), at(0.75, 0.0, BLACK)])),
        under(lamp, "position: (0, 0, -1)", model("a light behind", &chalk(), "", vec![at(0.0, 0.0, BLACK)])),
        Case { tolerance: 4, ..model("a model's light", &with_lamp, "", vec![falling(0.0), falling(0.9)]) },
        under(
            sun,
            "rotation: (-60, 0, 0)",
            model("metal and roughness", &mixed, "", vec![at(-0.5, 0.0, half), at(0.5, 0.0, BLACK)]),
        ),
    ];
    for (name, file) in [("a normal map", &bumpy), ("with tangents", &with_tangents)] {
        let probes = |colors| quarters(colors).into_iter().filter(|probe| probe.1 != BLACK).collect();
        cases.push(under(sun, "rotation: (0, 45, 0)", model(name, file, "", probes([full, BLACK, half, half]))));
        cases.push(under(sun, "rotation: (-45, 0, 0)", model(name, file, "", probes([half, half, full, BLACK]))));
    }
    // The caster is far out of view, and its shadow covers the wall's right half.
    for depth in [0.0, -60.0, -190.0] {
        let size = (4.0 - depth) / 2.0;
        let slabs =
            slab(depth, size, 0.0) + &slab(depth + 4.0 * size, size / 2.0, 4.0 * size * 3f32.sqrt() + size / 2.0);
        let probes = [(-0.5, half), (0.5, BLACK)].map(|(x, color)| (Vec3::new(x * size, 0.0, depth), color));
        cases.push(under(sun, "rotation: (0, 60, 0)", scene("a shadow", &slabs, probes.into())));
    }
    cases.push(floor());
    cases
}

/// A chequered floor, stood up to face the camera, with a shadow and a lamp that leave some of it alone.
fn floor() -> Case {
    let entities = r##"
        (components: { "Transform": (position: (0, 0, -0.5), rotation: (90, 0, 0)), "Mesh": Cuboid(half_extents: (4, 0.5, 2)),
            "Material": (color: "#ffffff", pattern: Checker(size: 1, contrast: 0.5), casts_shadow: false) }),
        (components: { "Transform": (position: (12, 0.7, 6)), "Mesh": Cuboid(half_extents: (0.8, 0.8, 0.01)) }),
        (components: { "Transform": (rotation: (0, 60, 0)), "Light": (kind: Sun, intensity: 0.5) }),
        (components: { "Transform": (position: (-2.5, -0.5, 0.5)), "Light": (intensity: 0.1, range: 1.6) })"##;
    let (light, dark) = (grey(0.25), grey(0.25).map(|it| it / 2));
    let probes = vec![
        at(1.6, 0.7, BLACK),
        at(-2.5, -0.5, grey(0.25 + 0.4)),
        at(-3.9, -1.9, light),
        at(-1.1, -1.9, light),
        at(-0.9, -1.9, dark),
        at(-1.1, 0.9, light),
        at(1.5, -1.5, dark),
        at(0.5, -1.5, light),
    ];
    Case { tolerance: 7, ..scene("a floor", entities, probes) }
}

fn entities() -> Vec<Case> {
    let mut pair = unlit([1.0; 4]);
    pair.json["nodes"] = json!([
        { "name": "left", "mesh": 0, "translation": [-1.5, 0, 0], "children": [1] },
        { "name": "right", "translation": [3, 0, 0], "children": [2] },
        { "mesh": 0 },
    ]);
    let sides = |left, right| vec![at(-1.5, 0.0, left), at(1.5, 0.0, right)];
    let parent = |components: &str, child: &str| {
        format!(
            r#"(components: {{ "Transform": (), {components} }}, children: [(components: {{ "Transform": (), {child} }})])"#
        )
    };
    let (mesh, ball) =
        (r#""Mesh": Model(path: "it.glb")"#, r##""Mesh": Ball(radius: 0.3), "Material": (color: "#ff0000", glow: 1)"##);
    let misspelt = model("an unknown node", &pair, r#""HiddenNodes": ["rihgt"]"#, sides(WHITE, WHITE));
    vec![
        model("hidden nodes", &pair, r#""HiddenNodes": ["right"]"#, sides(WHITE, BLACK)),
        Case { fault: Some("did you mean `right`?"), ..misspelt },
        Case { entities: parent(r#""Invisible": ()"#, mesh), ..model("invisible", &pair, "", sides(BLACK, BLACK)) },
        Case {
            entities: parent(mesh, &format!(r#"{ball}, "OnBone": "right""#)),
            ..model("on a bone", &pair, "", sides(WHITE, RED))
        },
    ]
}

/// 300 seeded images of any size, each in a draw call of its own, with one seeded texel of each checked.
fn many_textures() -> Case {
    let (random, mut case) = (Random::new(7), scene("many textures", "", Vec::new()));
    for number in 0..300u16 {
        let [width, height] = [(); 2].map(|()| 1 + random.below(5));
        let pixels: Vec<_> =
            (0..width * height).map(|_| [0, 0, 0, 1].map(|it| random.below(256) as u8 | (255 * it))).collect();
        let (chosen, middle) =
            (random.below(pixels.len()), Vec2::new(f32::from(number % 20) - 9.5, f32::from(number / 20) - 7.0) * 0.3);
        let inside = Vec2::new(
            ((chosen % width) as f32 + 0.5) / width as f32 - 0.5,
            0.5 - ((chosen / width) as f32 + 0.5) / height as f32,
        );
        let [color @ .., _] = pixels[chosen];
        case.probes.push(((middle + inside * 0.28).extend(0.0), color));
        case.files.push((format!("{number}.glb"), textured(&png(width, &pixels), REPEAT, |_| ()).glb()));
        let place = format!("(position: ({}, {}, 0), scale: (0.14, 0.14, 1))", middle.x, middle.y);
        case.entities += &format!(r#"(components: {{ "Transform": {place}, "Mesh": Model(path: "{number}.glb") }}),"#);
    }
    case
}

/// Seeded skins whose joints together fill many rows of a texture, and end anywhere in one.
fn many_joints() -> Case {
    let (random, mut case) = (Random::new(8), scene("many joints", "", Vec::new()));
    for number in 0..12u8 {
        let (x, y) = (random.range(0.0..2.5), f32::from(number) * 0.3 - 1.65);
        case.probes.extend(reaching(x + 0.5).into_iter().map(|(point, color)| (point.with_y(y), color)));
        case.files.push((format!("{number}.glb"), skinned(x, 2 + random.below(1500) as u16).glb()));
        let place = format!("(position: (0, {y}, 0), scale: (1, 0.1, 1))");
        case.entities += &format!(r#"(components: {{ "Transform": {place}, "Mesh": Model(path: "{number}.glb") }}),"#);
    }
    case
}
