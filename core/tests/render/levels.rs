//! glTF files as prefabs.
#![cfg(feature = "physics")]

use graftwork::asset::Assets;
use graftwork::physics::{CastFilter, Collider, Physics, Shape};
use graftwork::prelude::*;
use graftwork::render::{Color, Light, LightKind, Mesh};
use graftwork::scene::Name;
use serde_json::{Value, json};

use crate::files::{Gltf, refresh};

#[derive(Component, Authoring, Clone, Debug, PartialEq)]
struct Lever {
    opens: Entity,
    #[authoring(default)]
    delay: f32,
}

const SCENE: &str = r##"(version: 1,
    prefabs: [(name: "coin", components: { "Transform": (scale: (2, 2, 2)), "Mesh": Ball(radius: 1) })],
    entities: [(name: "level", prefab: "levels/yard.glb", components: { "Transform": (position: (0, 0, -10)) })],
)"##;

fn level(nodes: Value) -> Vec<u8> {
    let mut file = Gltf::wall(json!({}));
    let lamp = json!({ "type": "spot", "color": [1, 0.216, 0], "intensity": 21457, "range": 9, "spot": {} });
    (file.json["nodes"], file.json["extensions"]) = (nodes, json!({ "KHR_lights_punctual": { "lights": [lamp] } }));
    file.glb()
}

fn load(nodes: Value) -> graftwork::Result<(Scene, Assets)> {
    let assets = Assets::new("no such folder").with_file("levels/yard.glb", level(nodes));
    Ok((Scene::from_ron_with(SCENE, &assets)?, assets))
}

fn spawned(scene: &Scene, assets: &Assets) -> App {
    let mut app = App::new();
    app.add_module(Physics::default()).world_mut().insert_resource(assets.clone());
    scene.spawn(app.world_mut()).unwrap();
    app.tick().unwrap();
    app
}

fn named(app: &App, name: &str) -> Entity {
    app.world().view::<(Entity, &Name)>().iter().find(|it| it.1.as_str() == name).expect(name).0
}

fn metres_to_wall(app: &App, x: f32) -> Option<f32> {
    let physics = app.world().resource::<Physics>().unwrap();
    physics.cast_ray(Vec3::X * x, Vec3::NEG_Z, 99.0, CastFilter::default()).map(|hit| hit.distance)
}

#[test]
fn nodes_become_entities_with_their_components_prefabs_colliders_and_lights_and_a_save_needs_no_file() {
    let (scene, assets) = load(json!([
        { "name": "Gate", "translation": [5, 0, 0], "children": [1, 2, 3, 4, 5], "extras": { "cycles": { "x": 1 } } },
        { "name": "Door", "mesh": 0, "extras": { "collider": 1, "Collider.layers": 4 } },
        { "name": "Door", "mesh": 0, "translation": [4, 0, 1], "extras": { "collider": "invisible", "Collider": "(friction: 0.25)" } },
        { "name": "Lever.001", "extras": { "Lever": "(opens: \"Door\") // a note", "Lever.delay": 2.5 } },
        { "name": "Prize", "translation": [0, 1, 0], "extras": { "prefab": "coin" } },
        { "name": "Lamp", "extensions": { "KHR_lights_punctual": { "light": 0 } }, "extras": { "Light.range": 3 } },
    ]))
    .unwrap();
    let app = spawned(&scene, &assets);
    let mut loaded = App::new();
    loaded.add_module(Physics::default()).world_mut().insert_resource(assets);
    crate::copy_through_a_save(&app, &mut loaded);
    loaded.tick().unwrap();
    for app in [&app, &loaded] {
        let (world, [gate, door, other, lever, prize, lamp]) =
            (app.world(), ["Gate", "Door", "Door 2", "Lever.001", "Prize", "Lamp"].map(|name| named(app, name)));
        assert_eq!((world.parent(door), world.parent(gate)), (Some(gate), Some(named(app, "level"))));
        assert_eq!(world.get::<Mesh>(door).unwrap(), &Mesh::model("levels/yard.glb#Wall").unwrap());
        assert_eq!(world.get::<Lever>(lever).unwrap(), &Lever { opens: door, delay: 2.5 });
        assert_eq!(
            world.world_transform(prize).unwrap(),
            Transform::from_xyz(5.0, 1.0, -10.0).with_scale(Vec3::splat(2.0))
        );
        assert_eq!([5.0, 9.0, 7.0].map(|x| metres_to_wall(app, x)), [Some(10.0), Some(9.0), None]);
        let [first, second] = [door, other].map(|it| world.get::<Collider>(it).unwrap());
        assert!(first.layers == 4 && second.friction == 0.25 && !world.has::<Mesh>(other));
        let light = world.get::<Light>(lamp).unwrap();
        assert_eq!((light.color, light.intensity.round(), light.range), (Color::rgb(255, 128, 0), 10.0, 3.0));
        assert_eq!(light.kind, LightKind::Spot { inner_degrees: 0.0, outer_degrees: 45.0 });
    }
}

#[test]
fn a_fault_names_the_object() {
    for (extras, expected) in [
        (json!({ "Levr": "" }), "unknown component `Levr`; did you mean `Lever`?"),
        (json!({ "lever": "" }), "unknown property `lever`; did you mean `Lever`?"),
        (json!({ "colider": 1 }), "did you mean `collider`?"),
        (json!({ "Lever.opens": "\"Dor\"" }), "no entity is named `Dor`; did you mean `Door`?"),
        (json!({ "Lever.opens": "Door", "Lever.dealy": 1 }), "did you mean `delay`?"),
        (json!({ "Lever": "(opens: \".\")}), (components: {" }), "the property `Lever`:1:13: "),
        (json!({ "prefab": "con" }), "unknown prefab `con`; did you mean `coin`?"),
        (json!({ "prefab": "levels/yard.glb" }), "prefab cycle"),
        (json!({ "collider": "box" }), "make it 1, `convex` or `invisible`"),
        (json!({ "collider": true }), "`collider` needs a mesh"),
    ] {
        let nodes = json!([{ "name": "Door", "mesh": 0, "children": [1] }, { "name": "It", "extras": extras }]);
        let fault = load(nodes).unwrap_err().to_string();
        assert!(fault.starts_with("levels/yard.glb: the object `It`: ") && fault.contains(expected), "{fault}");
    }
    let fault = |file: Option<Vec<u8>>| {
        let assets = Assets::new("no such folder");
        let assets = file.into_iter().fold(assets, |assets, file| assets.with_file("levels/yard.glb", file));
        Scene::from_ron_with(SCENE, &assets).unwrap_err().to_string()
    };
    assert!(fault(None).starts_with("<ron>:3:40: cannot load the model `levels/yard.glb`: there is no such file"));
    assert!(fault(Some(Gltf::body().glb())).ends_with("place it with a `prefab` property"));
    let chain: Vec<_> = (1..200).map(|next| json!({ "children": [next] })).chain([json!({})]).collect();
    assert!(fault(Some(level(chain.into()))).contains("nested too deeply"));
}

#[test]
fn copies_of_a_collider_share_one_shape_and_a_new_export_rebuilds_them() {
    let folder = tempfile::tempdir().unwrap();
    let export = |depth: f32| {
        std::fs::write(folder.path().join("wall.glb"), level(json!([{ "mesh": 0, "translation": [0, 0, depth] }])))
            .unwrap();
    };
    export(-5.0);
    let (mut app, assets) = (App::new(), Assets::new(folder.path()));
    app.add_module(Physics::default()).world_mut().insert_resource(assets.clone());
    let wall = Collider::new(Shape::Model { path: "wall.glb".parse().unwrap(), convex: false });
    let walls = [0.0, 3.0].map(|x| app.world_mut().spawn((Transform::from_xyz(x, 0.0, 0.0), wall.clone())));
    for depth in [5.0, 12.25] {
        app.tick().unwrap();
        assert_eq!([0.0, 3.0].map(|x| metres_to_wall(&app, x)), [Some(depth); 2]);
        let physics = app.world().resource::<Physics>().unwrap();
        let [a, b] = walls.map(|it| physics.rapier().colliders[physics.collider_handle(it).unwrap()].shared_shape());
        assert!(std::sync::Arc::ptr_eq(&a.0, &b.0));
        export(-2.0 * depth - 2.25);
        refresh(&assets);
    }
}
