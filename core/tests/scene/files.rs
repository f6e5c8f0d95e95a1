use std::fs;

use graftwork::prelude::*;

use crate::Points;

const RON: &str = "// Größe\n(\n  version: 1, /* first */\n  entities: [(name: \"café\", components: { \"Points\": 3, \"Transform\": (scale: (1, 1, 1),), },),],\n)\n";
const JSON: &str = "// Größe\n{\n  \"version\": 1.0,\n  \"entities\": [{\"name\": \"café\", \"components\": {\"Points\": 3.0,},},],\n}\n";

/// Writes the files into a new folder, and loads the first.
fn load(files: &[(&str, &[u8])]) -> Result<Scene, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let prefix = folder.path().join("").display().to_string();
    Scene::load(folder.path().join(files[0].0))
        .map_err(|error| error.to_string().replace(&prefix, "").replace('\\', "/"))
}

fn points(scene: &Scene, path: &str) -> u32 {
    let mut world = World::new();
    let entity = scene.spawn(&mut world).unwrap().entity(path).unwrap();
    world.get::<Points>(entity).unwrap().0
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn files_load_alike_as_windows_editors_save_them() {
    for (name, text) in [("LEVEL.RON", RON), ("Level.JSON", JSON)] {
        let plain = load(&[(name, text.as_bytes())]).unwrap();
        let crlf = text.replace('\n', "\r\n");
        let marked = format!("\u{feff}{crlf}");
        for bytes in [
            crlf.clone().into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            marked.clone().into_bytes(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
        ] {
            let scene = load(&[(name, &bytes)]).unwrap();
            assert_eq!((points(&scene, "café"), scene.hash()), (3, plain.hash()));
        }
    }
}

#[test]
fn lines_are_counted_alike_with_any_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        let text = format!("\u{feff}{}", RON.replace("Points", "Pionts").replace('\n', end));
        let expected = "a.ron:4:43: unknown component `Pionts`; did you mean `Points`?";
        assert_eq!(load(&[("a.ron", text.as_bytes())]).unwrap_err(), expected);
    }
}

#[test]
fn other_encodings_are_refused_with_the_cure() {
    let latin1: Vec<_> = RON.chars().map(|character| character as u8).collect();
    let expected = "a.ron:1:6: this character is not UTF-8; save the file as UTF-8";
    assert_eq!(load(&[("a.ron", &latin1)]).unwrap_err(), expected);
    let cut_short = &utf16("\u{feff}(version: 1)", u16::to_le_bytes)[..21];
    let expected = "a.ron:1:10: this character is not UTF-16LE; save the file as UTF-8";
    assert_eq!(load(&[("a.ron", cut_short)]).unwrap_err(), expected);
    let unmarked = load(&[("a.ron", &utf16("(version: 1)", u16::to_le_bytes))]).unwrap_err();
    assert!(unmarked.starts_with("a.ron:1:2: ") && unmarked.contains("save the file as UTF-8"), "{unmarked}");
}

#[test]
fn the_hash_follows_the_content_and_not_the_spacing() {
    let hash = |text: &str| Scene::from_ron(text).unwrap().hash();
    assert_eq!(hash(RON), hash(&RON.replace("/* first */", "").replace(", ", ",\n")));
    assert_ne!(hash(RON), hash(&RON.replace('3', "4")));
}

const LEVEL: (&str, &[u8]) =
    ("level.ron", br#"(version: 1, imports: ["parts\\chest.json"], entities: [(name: "a", prefab: "chest")])"#);
const CHEST: (&str, &[u8]) = (
    "parts/chest.json",
    br#"{"version": 1, "imports": ["coin.ron", "../level.ron"], "entities": [{"name": "preview"}],
    "prefabs": [{"name": "chest", "children": [{"name": "loot", "prefab": "coin"}]}]}"#,
);

#[test]
fn imports_bring_prefabs_in_either_format_and_may_import_each_other() {
    let coin = |points: u8| format!(r#"(version: 1, prefabs: [(name: "coin", components: {{ "Points": {points} }})])"#);
    let [five, six] = [5, 6].map(|points| load(&[LEVEL, CHEST, ("parts/coin.ron", coin(points).as_bytes())]).unwrap());
    assert_eq!((points(&five, "a/loot"), five.prefab_names().collect()), (5, vec!["chest", "coin"]));
    assert_eq!(five.spawn(&mut World::new()).unwrap().entities().len(), 2);
    assert_ne!(five.hash(), six.hash());
}

#[test]
fn a_fault_in_an_import_names_that_file() {
    let coin = b"(version: 1,\nprefabs: [(name: \"coin\", components: { \"Points\": -1 })])";
    let expected = "parts/coin.ron:2:50: `Points` takes a whole number from 0 to 4294967295, not the number `-1`; write it like `1`";
    assert_eq!(load(&[LEVEL, CHEST, ("parts/coin.ron", coin)]).unwrap_err(), expected);
    let expected = "parts/chest.json:1:28: there is no file `parts/coin.ron` to import; did you mean `coins.ron`?";
    assert_eq!(load(&[LEVEL, CHEST, ("parts/coins.ron", coin)]).unwrap_err(), expected);
}
