use std::fs;

use graftwork::ErrorKind;
use graftwork::asset::{AssetPath, Assets};
use graftwork::prelude::*;
use serde_json::{Value, json};

use crate::files::{glb, load, square, square_buffer};
use crate::memory::within_mib;

fn load_changed(change: impl FnOnce(&mut Value)) -> graftwork::Result<std::sync::Arc<graftwork::asset::Model>> {
    let mut document = square();
    change(&mut document);
    load(glb(&document, &square_buffer()))
}

#[test]
fn nodes_place_their_meshes_and_a_mirror_keeps_the_outside_out() {
    let model = load_changed(|document| {
        document["nodes"] = json!([
            { "translation": [0, 5, 0], "children": [1], "mesh": 0 },
            { "scale": [-3, 1, 1], "mesh": 0 },
        ]);
    });
    let model = model.unwrap();
    assert_eq!([model.vertices()[0], model.vertices()[4]], [Vec3::new(-1.0, 5.0, 1.0), Vec3::new(3.0, 5.0, 1.0)]);
    assert_eq!(**model.triangles(), [[0, 1, 2], [0, 2, 3], [4, 6, 5], [4, 7, 6]]);
}

#[test]
fn strips_and_fans_become_triangles() {
    for (mode, expected) in [(5, [[0, 1, 2], [1, 3, 2]]), (6, [[1, 2, 0], [2, 3, 0]])] {
        let primitive = json!({ "attributes": { "POSITION": 0 }, "mode": mode });
        assert_eq!(**load_changed(|it| it["meshes"][0]["primitives"][0] = primitive).unwrap().triangles(), expected);
    }
}

#[test]
fn a_buffer_may_be_a_neighbour_or_a_data_uri_but_not_outside_the_folder() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("assets");
    fs::create_dir_all(folder.join("models")).unwrap();
    fs::write(folder.join("my data.bin"), square_buffer()).unwrap();
    fs::write(root.path().join("secret.bin"), square_buffer()).unwrap();
    let load_with = |uri: &str| {
        let mut document = square();
        document["buffers"][0]["uri"] = uri.into();
        fs::write(folder.join("models/it.gltf"), document.to_string()).unwrap();
        Assets::new(&folder).model(&"models/it.gltf".parse().unwrap()).map(|model| model.triangles().len())
    };
    let encoded = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, square_buffer());
    assert_eq!(load_with("../my%20data.bin"), Ok(2));
    assert_eq!(load_with(&format!("data:application/octet-stream;base64,{encoded}")), Ok(2));
    for uri in ["../../secret.bin", "%2e%2e%2f%2e%2e/secret.bin", root.path().join("secret.bin").to_str().unwrap()] {
        assert!(load_with(uri).unwrap_err().to_string().contains("is not an asset's path"), "{uri}");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(root.path().join("secret.bin"), folder.join("link.bin")).unwrap();
        assert!(load_with("../link.bin").unwrap_err().to_string().ends_with("leads out of the asset folder"));
    }
    assert!(load_with("../models").unwrap_err().to_string().ends_with("it is not a plain file"));
}

#[test]
fn a_path_that_could_leave_the_folder_is_a_fault_of_the_scene() {
    let long = "a".repeat(256);
    for path in ["", "/etc/x", "../x", "a/../../x", "a//b", "C:/x", "a\\b", "a\nb", "NUL.png", "a/com1", ".. /x", &long]
    {
        assert!(path.parse::<AssetPath>().is_err(), "{path:?}");
    }
    assert!(
        ["a.glb", "модели/ship 2.glb", ".hidden/..x", "common.png"].iter().all(|it| it.parse::<AssetPath>().is_ok())
    );
    let scene = "(version: 1,\nentities: [(components: { \"Mesh\": Model(path: \"../x.glb\") })])";
    let fault = Scene::from_ron(scene).unwrap_err().to_string();
    assert!(fault.contains(":2:") && fault.contains("\"../x.glb\" is not an asset's path"), "{fault}");
}

#[test]
fn a_fault_names_the_file_and_the_cause() {
    for (place, value, expected) in [
        ("/asset/version", json!("1.0"), "it is not glTF 2"),
        ("/nodes/0", json!({ "children": [0] }), "node 0 is its own ancestor"),
        ("/nodes/0", json!({}), "its scene has no triangles"),
        ("/nodes/0", json!({ "mesh": 0, "scale": [1e30, 1, 1] }), "each must be within 1000000 m"),
        ("/accessors/0/type", json!("VEC2"), "accessor 0 has the wrong `type`"),
        ("/nodes/0/mesh", json!(7), "it names mesh 7, but has 1"),
        ("/accessors/0/count", json!(u64::MAX), "accessor 0 is empty, or reaches past the end"),
        ("/accessors/0/count", json!(3), "a triangle names vertex 3, but there are 3"),
        ("/bufferViews/0/byteLength", json!(61), "buffer view 0 reaches past the end"),
    ] {
        let fault = load_changed(|document| *document.pointer_mut(place).unwrap() = value).unwrap_err().to_string();
        assert!(fault.starts_with("cannot load the model `it.glb`: ") && fault.contains(expected), "{fault}");
    }
    let compressed = load_changed(|it| it["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]));
    assert!(compressed.unwrap_err().to_string().ends_with("export it with no compression"));
    let missing = Assets::new("no such folder").model(&"it.glb".parse().unwrap()).unwrap_err();
    assert!(missing.kind() == ErrorKind::Missing && missing.to_string().ends_with("no such folder"), "{missing}");
}

#[test]
fn a_small_file_cannot_ask_for_much_memory() {
    within_mib(16, || {
        let shown = |times: usize, document: &mut Value| {
            document["scenes"][0]["nodes"] = (0..times).collect();
            document["nodes"] = vec![json!({ "mesh": 0 }); times].into();
        };
        let mut large = square();
        shown(9, &mut large);
        (large["accessors"][1]["count"], large["bufferViews"][0]["byteLength"]) = (750_003.into(), 1_600_000.into());
        let mut many_primitives = square();
        shown(300, &mut many_primitives);
        many_primitives["meshes"][0]["primitives"] = vec![square()["meshes"][0]["primitives"][0].clone(); 300].into();
        let unbacked = json!({ "componentType": 5126, "count": 30_000_000, "type": "VEC3" });
        let mut many_buffers = square();
        many_buffers["buffers"] = vec![json!({}); 100].into();
        for (loaded, limit) in [
            (load(glb(&many_primitives, &square_buffer())), "65536"),
            (load_changed(|it| it["accessors"][0] = unbacked), "256 MiB"),
            (load(glb(&large, &vec![0; 1_600_000])), "2000000"),
            (load(glb(&many_buffers, &vec![0; 1 << 20])), "64 MiB together"),
            (load(format!("{{\"nodes\": [{}]}}", "[],".repeat(200_000)).into_bytes()), "200000"),
        ] {
            let fault = loaded.unwrap_err();
            assert!(fault.kind() == ErrorKind::Limit && fault.to_string().ends_with(limit), "{fault}");
        }
    });
}

#[test]
fn no_damage_to_a_model_panics_or_leaves_a_triangle_without_its_corners() {
    let file = glb(&square(), &square_buffer());
    for place in 0..file.len() {
        assert!(load(file[..place].to_vec()).is_err(), "cut at {place}");
        for byte in [0, b'0', b'1', b'9', 0x7f, 0xff] {
            let mut damaged = file.clone();
            damaged[place] = byte;
            let Ok(model) = load(damaged) else { continue };
            let mut corners = model.triangles().as_flattened().iter();
            assert!(corners.all(|&corner| model.vertices()[corner as usize].is_finite()));
        }
    }
}

#[cfg(feature = "physics")]
#[test]
fn a_server_collides_with_a_model_or_with_the_cube_that_stands_for_it() {
    use graftwork::physics::{Collider, Physics, RigidBody, Shape};

    for (path, convex, top, fault) in [
        ("floor.glb", false, 0.0, None),
        ("floor.glb", true, 0.5, Some("the model `floor.glb`: `points` enclose no volume")),
        ("gone.glb", false, 0.5, Some("cannot load the model `gone.glb`")),
    ] {
        let mut app = App::with_side(Side::Server);
        let world = app.add_module(Physics::default()).world_mut();
        world.insert_resource(Assets::default().with_file("floor.glb", glb(&square(), &square_buffer())));
        world.spawn((Transform::default(), Collider::new(Shape::Model { path: path.parse().unwrap(), convex })));
        let ball = world.spawn((Transform::from_xyz(0.2, 1.0, 0.1), RigidBody::dynamic(), Collider::ball(0.25)));
        let faults: Vec<_> = (0..60).filter_map(|_| app.tick().err()).map(|error| error.to_string()).collect();
        assert!(
            faults.len() == fault.iter().len() && faults.iter().all(|it| it.contains(fault.unwrap())),
            "{faults:?}"
        );
        let height = app.world().get::<Transform>(ball).unwrap().position.y;
        assert!((height - top - 0.25).abs() < 0.01, "{path}: {height}");
    }
}

#[test]
fn a_relative_folder_is_found_in_the_package_and_beside_the_program() {
    let beside = tempfile::tempdir_in(std::env::current_exe().unwrap().parent().unwrap()).unwrap();
    fs::write(beside.path().join("it.glb"), glb(&square(), &square_buffer())).unwrap();
    assert!(Assets::new(beside.path().file_name().unwrap()).model(&"it.glb".parse().unwrap()).is_ok());
    let missing = Assets::new("art").model(&"it.glb".parse().unwrap()).unwrap_err().to_string();
    assert!(missing.contains(concat!("no such file in ", env!("CARGO_MANIFEST_DIR"))), "{missing}");
}

#[test]
fn what_the_specification_allows_is_read() {
    let model = load_changed(|document| {
        (document["accessors"][0]["count"], document["nodes"][0]["name"]) = (json!(4.0), json!("a \" 1.0 \\"));
        document["scenes"] = json!([{ "nodes": [0.0] }, {}]);
        document["animations"] = json!([{ "channels": [{ "sampler": 0, "target": { "path": "pointer" } }] }]);
    });
    assert_eq!(model.unwrap().triangles().len(), 2);
}
