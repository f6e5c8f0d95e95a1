use std::fs;

use tempfile::TempDir;

use super::*;

struct Desk {
    folder: TempDir,
    watch: SceneWatcher,
    /// The prefabs of each scene that was offered.
    offered: Vec<String>,
}

fn scene_with(prefab: &str, imports: &str) -> String {
    format!(r#"(version: 1, imports: [{imports}], prefabs: [(name: "{prefab}")])"#)
}

impl Desk {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("parts.ron"), scene_with("p", "")).unwrap();
        fs::write(folder.path().join("main.ron"), scene_with("m", r#""parts.ron""#)).unwrap();
        let watch = SceneWatcher::new(&Scene::load(folder.path().join("main.ron")).unwrap()).unwrap();
        Self { folder, watch, offered: Vec::new() }
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn look(&mut self, times: u32) {
        for _ in 0..times {
            self.watch.update(INTERVAL, &Assets::default(), |scene| {
                self.offered.push(scene.prefab_names().collect::<Vec<_>>().join(" "));
                if scene.has_prefab("refused") { Err(Error::other("no")) } else { Ok(()) }
            });
        }
    }
}

#[test]
fn saving_the_file_or_an_import_reloads_once_and_a_comment_does_not() {
    let mut desk = Desk::new();
    desk.write("parts.ron", &scene_with("p2", ""));
    desk.look(20);
    desk.write("main.ron", &scene_with("m2", ""));
    desk.look(20);
    desk.write("main.ron", &(scene_with("m2", "") + "// the same"));
    desk.look(20);
    assert_eq!(desk.offered, ["m p2", "m2"]);
}

#[test]
fn a_save_by_rename_or_in_two_writes_shows_no_fault() {
    let mut desk = Desk::new();
    let path = |desk: &Desk, name| desk.folder.path().join(name);
    let steps: [&dyn Fn(&Desk); 4] = [
        &|desk| fs::rename(path(desk, "main.ron"), path(desk, "main.ron~")).unwrap(),
        &|desk| {
            desk.write("draft", &scene_with("renamed", ""));
            fs::rename(path(desk, "draft"), path(desk, "main.ron")).unwrap();
        },
        &|desk| desk.write("main.ron", "(version: 1, pre"),
        &|desk| desk.write("main.ron", &scene_with("whole", "")),
    ];
    for (step, looks) in steps.into_iter().zip([1, 2, 1, 2]) {
        step(&desk);
        desk.look(looks);
        assert_eq!(desk.watch.fault(), None);
    }
    assert_eq!(desk.offered, ["renamed", "whole"]);
}

#[test]
fn a_fault_is_shown_until_it_is_mended_even_in_a_new_import() {
    let (mut desk, mut app) = (Desk::new(), App::new());
    crate::render::install(&mut app);
    let mut shown = |desk: &Desk| {
        show(&mut app, desk.watch.fault());
        app.draw(0.0).unwrap();
        app.world().resource::<Hud>().unwrap().lines().iter().map(|line| line.text().to_owned()).collect::<Vec<_>>()
    };
    desk.write("new.ron", "(version: 1,\nprefabz: [])");
    desk.write("main.ron", &scene_with("m", r#""new.ron""#));
    desk.look(2);
    let lines = shown(&desk);
    assert!(lines.len() == 2 && lines[1].contains("new.ron:2:1: a scene has no field `prefabz`"), "{lines:?}");
    desk.write("new.ron", &scene_with("n", ""));
    desk.look(20);
    assert_eq!((shown(&desk), desk.offered), (vec![], vec!["m n".to_owned()]));
}

#[test]
fn a_scene_that_the_server_refuses_is_offered_once() {
    let mut desk = Desk::new();
    desk.write("main.ron", &scene_with("refused", ""));
    desk.look(30);
    assert!(desk.watch.fault().unwrap().to_string().ends_with("main.ron: no"));
    desk.write("main.ron", &scene_with("m", r#""parts.ron""#));
    desk.look(2);
    assert_eq!((desk.watch.fault(), &desk.offered[..]), (None, &["refused".to_owned()][..]));
}
