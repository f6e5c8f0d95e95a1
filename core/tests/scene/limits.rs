use std::fmt::Write;
use std::fs;

use graftwork::ErrorKind;
use graftwork::prelude::*;

use crate::forms::EVERYTHING_RON;
use crate::memory::within_mib;
use crate::{scene, spawn};

#[track_caller]
fn assert_refused(outcome: graftwork::Result<Scene>, limit: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.to_string().contains(limit), "{error}");
    assert_eq!(error.to_string().lines().count(), 1, "{error}");
}

fn nested_children(levels: usize) -> String {
    format!("entities: [{}(){}]", "(children: [".repeat(levels - 1), "])".repeat(levels - 1))
}

/// Prefabs `p0` to `p{levels}`, each made of the one before by `link`.
fn ladder(levels: usize, link: impl Fn(&str) -> String) -> String {
    let rungs = (1..=levels).map(|level| format!(r#"(name: "p{level}", {}),"#, link(&format!("p{}", level - 1))));
    format!(r#"prefabs: [{} (name: "p0")], entities: [(prefab: "p{levels}")]"#, rungs.rev().collect::<String>())
}

fn tenfold(inner: &str) -> String {
    format!("children: [{}]", format!(r#"(prefab: "{inner}"),"#).repeat(10))
}

fn spawner(prefab: &str, count: u64) -> String {
    format!(r#"components: {{ "Spawner": (prefab: "{prefab}", count: {count}, half_extents: (1, 1, 1)) }}"#)
}

#[test]
fn a_file_of_more_than_64_mib_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((64 << 20) + 1).unwrap();
    assert_refused(within_mib(1, || Scene::load(file.path())), "64 MiB (67108864 bytes)");
    assert_refused(Scene::from_json(&" ".repeat((64 << 20) + 1)), "64 MiB");
}

#[test]
fn children_nest_64_deep_and_no_deeper() {
    within_mib(16, || {
        assert_eq!(spawn(&nested_children(64)).0.len(), 64);
        assert_refused(scene(&nested_children(65)), "64 levels");
        assert_refused(Scene::from_ron(&"[".repeat(1_000_000)), "64 levels");
        assert_refused(Scene::from_ron(&"A(".repeat(1_000_000)), "64 levels");
    });
}

#[test]
fn prefabs_spawners_and_values_nest_64_deep_and_no_deeper() {
    within_mib(8, || {
        let variant = |base: &str| format!(r#"prefab: "{base}""#);
        assert_eq!(spawn(&ladder(63, variant)).0.len(), 1);
        assert_refused(scene(&ladder(64, variant)), "64 levels");
        assert_refused(scene(&ladder(5000, variant)), "64 levels");
        assert_refused(scene(&ladder(64, |inner| format!(r#"children: [(prefab: "{inner}")]"#))), "64 levels");
        assert_eq!(spawn(&ladder(63, |inner| spawner(inner, 1))).0.len(), 64);
        assert_refused(scene(&ladder(64, |inner| spawner(inner, 1))), "64 levels");
        let deep = format!("{}Point{}", "Group([".repeat(70), "])".repeat(70));
        assert_refused(scene(&EVERYTHING_RON.replace("Point,", &format!("{deep},"))), "64 levels");
    });
}

#[test]
fn prefabs_that_multiply_are_refused_without_being_expanded() {
    within_mib(1, || {
        assert_refused(scene(&ladder(30, tenfold)), "1000000 entities");
    });
}

#[test]
fn spawners_may_make_1_000_000_entities_and_no_more() {
    within_mib(1, || {
        let level = |count| format!(r#"prefabs: [(name: "dot")], entities: [({})]"#, spawner("dot", count));
        assert!(scene(&level(999_999)).is_ok());
        assert_refused(scene(&level(1_000_000)), "1000000 entities");
        assert_refused(scene(&level(u64::MAX)), "1000000 entities");
        assert_refused(scene(&ladder(2, |inner| spawner(inner, 1000))), "1000000 entities");
    });
}

#[test]
fn many_copies_of_a_large_value_are_refused() {
    within_mib(1, || {
        let name = "x".repeat(10_000);
        let large = format!(
            r#"prefabs: [(name: "a", components: {{ "graftwork::Name": "{name}" }})], entities: [({})]"#,
            spawner("a", 900_000)
        );
        assert_refused(scene(&large), "1024 MiB");
    });
}

#[test]
fn a_report_stops_after_1000_faults() {
    within_mib(8, || {
        let mut entities = String::new();
        (0..3000).for_each(|n| {
            writeln!(entities, r#"(name: "e{n}", components: {{ "Door": (leads_to: "f{n}") }}),"#).unwrap()
        });
        let report = crate::faults(&format!("entities: [{entities}]"));
        assert_eq!((report.lines().count(), report.lines().last()), (1001, Some("stopped after 1000 faults")));
    });
}

#[test]
fn unused_prefabs_cannot_make_the_check_endless() {
    let large = format!(r#"(name: "p0", components: {{ "graftwork::Name": "{}" }}),"#, "x".repeat(1_000_000));
    let variants: String = (0..50).map(|number| format!(r#"(name: "v{number}", prefab: "p3"),"#)).collect();
    let level = ladder(3, tenfold).replace(r#"(name: "p0")"#, &(large + &variants));
    assert_refused(within_mib(16, || scene(&level)), "2048 MiB");
}

/// A scene that imports `count` files, each with this text.
fn importing(count: usize, text: &str) -> graftwork::Result<Scene> {
    let folder = tempfile::tempdir().unwrap();
    let (main, import) = (folder.path().join("main.ron"), folder.path().join("import.ron"));
    let names: Vec<_> = (0..count).map(|number| format!("{number}.ron")).collect();
    fs::write(&import, text).unwrap();
    names.iter().for_each(|name| fs::hard_link(&import, folder.path().join(name)).unwrap());
    fs::write(&main, format!("(version: 1, imports: {names:?})")).unwrap();
    Scene::load(main)
}

#[test]
fn a_scene_has_1024_files_and_256_mib_at_most() {
    assert!(importing(1023, "(version: 1)").is_ok());
    assert_refused(within_mib(4, || importing(1024, "(version: 1)")), "1024 files");
    let large = format!("(version: 1) //{}", " ".repeat(8 << 20));
    assert_refused(within_mib(4, || importing(33, &large)), "256 MiB");
}
