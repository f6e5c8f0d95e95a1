//! Scenes and saves. One that loads is also spawned and played, since its values are the file's too.

use std::fs;

use graftwork::prelude::*;
use serde_json::Value;

use crate::game::{YARD, setup};
use crate::{NUMBERS, Subject, words_of};

/// Scenes in RON.
pub const SCENE_RON: Subject =
    Subject { run: |input| run_text(input, Scene::from_ron), seeds: || SCENES.map(Vec::from).into(), words };

/// Scenes in JSON.
pub const SCENE_JSON: Subject = Subject { run: |input| run_text(input, Scene::from_json), seeds: json_seeds, words };

/// Saves, as files in any encoding. What is saved again must load again.
pub const SAVE: Subject = Subject { run: run_save, seeds: save_seeds, words };

const SCENES: [&str; 5] = [
    YARD,
    include_str!("../scenes/behaviours.ron"),
    include_str!("../scenes/bodies.ron"),
    include_str!("../scenes/prefabs.ron"),
    include_str!("../scenes/values.ron"),
];

const JSON: &str = r#"{"$schema": "x", "version": 1, "prefabs": [
    {"name": "gate", "components": {"Transform": {}}, "children": [{"name": "switch", "components": {"Purse": {"coins": 1}}}]}
], "entities": [
    {"prefab": "gate", "without": ["Transform"], "overrides": {"switch": {"Purse": {"coins": 2}}}}, // a comment
    {"name": "\u00e9\ud83d\ude00", "components": {"Spawner": {"prefab": "gate", "count": 2, "half_extents": [1, 0, 1]}}},
]}"#;

/// A larger world is within the limits, and would only be slow.
const MOST_ENTITIES_PLAYED: usize = 200;

/// An import would read whatever file the fuzzer names. The zeros are those of UTF-16.
fn has_imports(input: &[u8]) -> bool {
    let letters: Vec<_> = input.iter().copied().filter(|&byte| byte != 0).collect();
    letters.windows(7).any(|window| window == b"imports")
}

/// The app after a few ticks, if the scene spawns and is small.
fn play(scene: &Scene) -> Option<App> {
    let mut app = App::new();
    setup(&mut app);
    if scene.spawn(app.world_mut()).is_err() {
        assert!(app.world().is_empty(), "a spawn is all or nothing");
        return None;
    }
    scene.prefab_names().take(3).for_each(|name| _ = app.world_mut().spawn_prefab(name));
    if app.world().len() > MOST_ENTITIES_PLAYED {
        return None;
    }
    (0..4).for_each(|_| _ = app.tick());
    _ = app.draw(0.5);
    Some(app)
}

fn run_text(input: &[u8], read: fn(&str) -> graftwork::Result<Scene>) -> bool {
    !has_imports(input) && read(&String::from_utf8_lossy(input)).is_ok_and(|scene| play(&scene).is_some())
}

fn run_save(input: &[u8]) -> bool {
    let Some((choice, file)) = input.split_first().filter(|_| !has_imports(input)) else { return false };
    let folder = tempfile::tempdir().unwrap();
    let [first, second] =
        [choice & 1, choice >> 1 & 1].map(|bit| folder.path().join(["a.ron", "a.json"][bit as usize]));
    fs::write(&first, file).unwrap();
    let Some(app) = Scene::load(&first).ok().and_then(|scene| play(&scene)) else { return false };
    if app.world().save(&second).is_err() {
        return false;
    }
    let mut loaded = World::new();
    Scene::load(&second).unwrap().spawn(&mut loaded).unwrap();
    assert_eq!(loaded.len(), app.world().len());
    true
}

fn saves(name: &str) -> impl Iterator<Item = String> {
    let folder = tempfile::tempdir().unwrap();
    SCENES.into_iter().map(move |text| {
        let path = folder.path().join(name);
        play(&Scene::from_ron(text).unwrap()).unwrap().world().save(&path).unwrap();
        fs::read_to_string(path).unwrap()
    })
}

fn json_seeds() -> Vec<Vec<u8>> {
    saves("a.json").chain([JSON.to_owned()]).map(Vec::from).collect()
}

fn save_seeds() -> Vec<Vec<u8>> {
    let wide = "\u{feff}(version: 1, entities: [(name: \"é\")])".encode_utf16().flat_map(u16::to_le_bytes);
    let ron = saves("a.ron").map(|text| (2, text.into())).chain([(0, wide.collect())]);
    ron.chain(saves("a.json").map(|text| (1, text.into())))
        .map(|(choice, file)| [vec![choice], file].concat())
        .collect()
}

/// Every name that a scene can use is a key or a string of the schema.
fn words() -> Vec<Vec<u8>> {
    fn gather<'a>(value: &'a Value, names: &mut Vec<&'a str>) {
        match value {
            Value::String(name) => names.push(name),
            Value::Array(items) => items.iter().for_each(|item| gather(item, names)),
            Value::Object(fields) => fields.iter().for_each(|(name, field)| {
                names.push(name);
                gather(field, names);
            }),
            _ => {}
        }
    }
    let (schema, mut names) = (serde_json::from_str(&graftwork::scene::json_schema()).unwrap(), Vec::new());
    gather(&schema, &mut names);
    names.retain(|name| (1..30).contains(&name.len()) && name.chars().all(|it| it.is_alphanumeric() || it == '_'));
    names.sort_unstable();
    names.dedup();
    let marks = r##"() [] {} ( ) [ ] { } , : " ' /* */ // r#" "# \u{ \u \x Some( None null true 0x 0b _ / .. # ::"##;
    names.into_iter().map(Vec::from).chain(words_of(marks)).chain(words_of(NUMBERS)).collect()
}
