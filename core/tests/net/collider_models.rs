//! Both sides collide with the same models, or do not play together.

use graftwork::asset::Assets;
use graftwork::net::{Game, Lab, Link};
use graftwork::physics::{Collider, Physics, Shape};
use graftwork::prelude::*;

use crate::walkers::*;

const FLOOR: &str =
    r#"(name: "floor", components: { "Transform": (), "Collider": (shape: Model(path: "floor.gltf")) })"#;

/// One triangle, whose corners are in `floor.bin`.
const GLTF: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "floor.bin", "byteLength": 36}]}"#;

fn floor_at(height: f32) -> Assets {
    let corners = [-9.0, height, -9.0, 0.0, height, 9.0, 9.0, height, -9.0].map(f32::to_le_bytes).concat();
    Assets::new("no such folder").with_file("floor.gltf", GLTF.as_bytes()).with_file("floor.bin", corners)
}

fn level(prefab: &str, entity: &str) -> String {
    format!(
        r#"(version: 1, prefabs: [(name: "player", components: {{ "Transform": () }}), {prefab}], entities: [{entity}])"#
    )
}

fn with_assets(level: &str, assets: Assets) -> Game {
    game_with(level, move |app| app.add_module(Physics::default()).world_mut().insert_resource(assets.clone()))
}

const DIFFERS: &str = "refused: other level: the model `floor.gltf` differs from the server's";

#[test]
fn a_client_whose_collider_model_differs_or_is_missing_is_refused_with_its_name() {
    for level in [level("", FLOOR), level(FLOOR, "")] {
        let mut lab = Lab::new(&with_assets(&level, floor_at(0.0)), bad_link()).unwrap();
        let mut join = |assets| lab.join_with(&with_assets(&level, assets), "ann").map_err(|error| error.to_string());
        assert_eq!(join(floor_at(1.6)).unwrap_err(), DIFFERS);
        let missing = join(Assets::new("no such folder")).unwrap_err();
        assert!(missing.starts_with("refused: other level: cannot load the model `floor.gltf`"), "{missing}");
        // Only its triangles count.
        join(floor_at(0.0).with_file("floor.gltf", GLTF.replace('\n', "\r\n").into_bytes())).unwrap();
        assert_eq!(player_names(lab.server()), ["ann"]);
    }
}

#[test]
fn a_collider_model_that_code_has_added_is_compared_too() {
    let level = level("", "");
    let mut lab = Lab::new(&with_assets(&level, floor_at(0.0)), Link::default()).unwrap();
    let shape = Shape::Model { path: "floor.gltf".parse().unwrap(), convex: false };
    lab.server_mut().world_mut().spawn((Transform::default(), Collider::new(shape)));
    assert_eq!(lab.join_with(&with_assets(&level, floor_at(1.6)), "ann").unwrap_err().to_string(), DIFFERS);
}

#[test]
fn a_collider_model_that_code_adds_during_play_is_compared_too() {
    let level = level("", "");
    let mut lab = Lab::new(&with_assets(&level, floor_at(0.0)), Link::default()).unwrap();
    let other = lab.join_with(&with_assets(&level, floor_at(1.6)), "other").unwrap();
    lab.join("same").unwrap();
    let shape = Shape::Model { path: "floor.gltf".parse().unwrap(), convex: false };
    lab.server_mut().world_mut().spawn((Transform::default(), Collider::new(shape)));
    lab.run(40).unwrap();
    assert_eq!((lab.is_connected(other), player_names(lab.server())), (false, vec!["same".to_owned()]));
}

#[test]
fn a_client_whose_collider_model_differs_does_not_follow_into_that_scene() {
    let mut lab = Lab::new(&with_assets(&level("", ""), floor_at(0.0)), Link::default()).unwrap();
    let other = lab.join_with(&with_assets(&level("", ""), floor_at(1.6)), "other").unwrap();
    lab.join("same").unwrap();
    lab.server_mut().world_mut().change_scene_to(Scene::from_ron(&level("", FLOOR)).unwrap()).unwrap();
    settle(&mut lab);
    assert_eq!((lab.is_connected(other), player_names(lab.server())), (false, vec!["same".to_owned()]));
}

#[test]
fn a_server_that_cannot_load_a_collider_model_neither_starts_nor_changes_to_that_scene() {
    let lacking = |level: &str| with_assets(level, Assets::new("no such folder"));
    let (empty, floored) = (level("", ""), Scene::from_ron(&level("", FLOOR)).unwrap());
    let later = lacking(&empty).named_scene("later", floored.clone());
    for game in [lacking(&level("", FLOOR)), lacking(&level(FLOOR, "")), later] {
        let error = Lab::new(&game, Link::default()).expect_err("it has started").to_string();
        assert!(error.contains("cannot load the model `floor.gltf`"), "{error}");
    }
    let (mut lab, _) = lab(&lacking(&empty), Link::default());
    lab.server_mut().world_mut().change_scene_to(floored).unwrap();
    let error = lab.run(1).unwrap_err().to_string();
    assert!(error.contains("cannot change the scene: cannot load the model `floor.gltf`"), "{error}");
    assert_eq!(named(lab.server(), "floor"), None);
}
