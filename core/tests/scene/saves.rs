use std::fs;

use graftwork::ErrorKind;
use graftwork::prelude::*;
use graftwork::scene::{Name, SceneInstance};

use crate::forms::{EVERYTHING_RON, Everything, everything};
use crate::{Body, Door, Node, Points, spawn};

#[derive(Resource, Authoring, Clone, Debug, PartialEq)]
struct Round {
    number: u8,
    leader: Entity,
}

/// The world that a save of `world` loads to, for each format.
pub fn reloaded(world: &World) -> [(World, SceneInstance); 2] {
    let folder = tempfile::tempdir().unwrap();
    ["save.ron", "save.json"].map(|name| {
        let (path, mut loaded) = (folder.path().join(name), World::new());
        world.save(&path).unwrap();
        let instance = Scene::load(&path).unwrap().spawn(&mut loaded).unwrap();
        (loaded, instance)
    })
}

#[test]
fn every_kind_of_field_survives_a_save() {
    for (world, level) in reloaded(&spawn(EVERYTHING_RON).0) {
        let a = level.entity("a").unwrap();
        assert_eq!(world.get::<Everything>(a).unwrap(), &everything(a));
    }
}

#[test]
fn a_world_loads_to_an_equal_one() {
    let (mut world, level) = spawn(
        r#"prefabs: [(name: "gate", children: [(name: "switch", components: { "Door": (leads_to: "hall") })])],
        entities: [(name: "hall", children: [(prefab: "gate"), (prefab: "gate")])],
        resources: { "Round": (number: 3, leader: "hall") }"#,
    );
    let transform = Transform::from_xyz(0.1, -0.0, 1e-30).with_rotation(Quat::from_rotation_x(1.0));
    let gone = world.spawn(());
    let body = world.spawn((transform, Body { node: Node { height: f32::MAX, anchor: Some(gone) }, mass: 1.0 / 3.0 }));
    world.despawn(gone).unwrap();
    world.insert(level.entity("hall").unwrap(), Door { leads_to: body, delay: 0.0 }).unwrap();
    world.set_seed(9);
    world.random().u64();
    let loaded = reloaded(&world);
    let next = world.random().u64();
    for (mut loaded, level) in loaded {
        let hall = level.entity("hall").unwrap();
        let body = loaded.get::<Door>(hall).unwrap().leads_to;
        assert_eq!((loaded.len(), loaded.random().u64()), (6, next));
        assert_eq!(loaded.resource::<Round>().unwrap(), &Round { number: 3, leader: hall });
        assert_eq!(format!("{:?}", loaded.get::<Transform>(body).unwrap()), format!("{transform:?}"));
        let node = Node { height: f32::MAX, anchor: Some(Entity::PLACEHOLDER) };
        assert_eq!(loaded.get::<Body>(body).unwrap(), &Body { node, mass: 1.0 / 3.0 });
        assert!(!loaded.has::<Name>(body));
        let fresh = loaded.spawn_prefab("gate").unwrap();
        for &gate in loaded.children(hall).iter().chain([&fresh]) {
            let switch = loaded.children(gate)[0];
            assert_eq!(
                (loaded.get::<Name>(switch).unwrap().as_str(), loaded.get::<Door>(switch).unwrap().leads_to),
                ("switch", hall)
            );
        }
    }
}

#[test]
fn a_save_is_versioned_and_its_json_is_standard() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("SAVE.JSON");
    spawn(EVERYTHING_RON).0.save(&path).unwrap();
    let json: serde_json::Value = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    assert_eq!((&json["version"], &json["entities"][0]["name"]), (&2.into(), &"a".into()));
}

#[test]
fn names_that_no_scene_could_have_are_saved_too() {
    let mut world = World::new();
    let names = ["#1", "a/b", "", "..", "#despawned", "line\nbreak"];
    names.iter().for_each(|name| _ = world.spawn(Name::new(name)));
    for (loaded, level) in reloaded(&world) {
        assert!(level.entities().iter().map(|&entity| loaded.get::<Name>(entity).unwrap().as_str()).eq(names));
    }
}

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut world) = (folder.path().join("save.ron"), World::new());
    let entity = world.spawn(Points(1));
    world.save(&path).unwrap();
    let old = fs::read(&path).unwrap();

    world.insert(entity, Transform::from_xyz(f32::NAN, 0.0, 0.0)).unwrap();
    let expected = format!("cannot save {}: `Transform` of {entity}: NaN is not a finite number", path.display());
    assert_eq!(world.save(&path).unwrap_err().to_string(), expected);
    world.remove::<Transform>(entity).unwrap();

    let names_an_unknown_prefab = world.spawn(everything(entity));
    assert!(world.save(&path).unwrap_err().to_string().contains("unknown prefab `shell`"));
    world.despawn(names_an_unknown_prefab).unwrap();

    fs::create_dir(folder.path().join("taken")).unwrap();
    assert_eq!(world.save(folder.path().join("taken")).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!((fs::read(&path).unwrap(), fs::read_dir(folder.path()).unwrap().count()), (old, 2));
}

#[cfg(unix)]
#[test]
fn a_save_replaces_the_file_in_one_step_so_a_reader_keeps_the_whole_old_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save.ron");
    fs::write(&path, "old").unwrap();
    let reader = fs::File::open(&path).unwrap();
    World::new().save(&path).unwrap();
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert!(Scene::load(&path).is_ok());
}
