//! `cargo xtask new component`.

use crate::project::Project;

#[test]
fn generated_components_are_formatted_compile_cleanly_and_pass_their_tests() {
    let project = Project::new();
    let said = project.xtask("new component heavy-shield").unwrap().replace('\\', "/");
    assert_eq!(said, "created game/src/heavy_shield.rs\nadded `pub mod heavy_shield;` to game/src/lib.rs\n");
    let more = [
        "TowerShield --base heavy_shield",
        "Sword --base gear::Weapon",
        "Torch --base Lamp",
        "Tyre --base Wheel",
        "World",
        "Axle --package parts",
    ];
    for arguments in more {
        project.xtask(&format!("new component {arguments}")).unwrap();
    }

    project.cargo("fmt --check --package game --package parts").unwrap_or_else(|diff| panic!("{diff}"));
    let report = project.cargo("test --offline --workspace --lib").unwrap_or_else(|errors| panic!("{errors}"));
    assert_eq!(report.matches("... ok").count(), 1 + more.len(), "{report}");
}

#[test]
fn a_mistake_is_one_clear_line_and_changes_nothing() {
    let project = Project::new();
    project.write("game/src/stray.rs", "// Not declared yet.");
    let before = project.files();
    for (arguments, expected) in [
        ("Match", "`match` is a Rust keyword"),
        ("weapon", "gear.rs already has a `Weapon`"),
        ("Gear", "lib.rs already has a `gear`"),
        ("Stray", "stray.rs already exists"),
        ("Parts", "would hide the dependency"),
        ("Axe --base Wepon", "there is no base `Wepon` for `game`; it can use: Weapon, Lamp, Wheel"),
        ("Axe --base Plain", "until it is marked #[hybrid_component]"),
        ("Axe --base Secret", "`crate::gear::Secret` is private"),
        ("Wheel --base Wheel", "a base of its own name"),
        ("Axe --package gaem", "there is no package `gaem`; give --package one of: game, parts, tool"),
        ("Axe --package tool", "`tool` does not depend on graftwork"),
    ] {
        let error = project.xtask(&format!("new component {arguments}")).unwrap_err();
        assert!(error.contains(expected) && error.lines().count() == 1, "{arguments}: {error}");
        assert_eq!(project.files(), before, "{arguments}");
    }
}

#[test]
fn two_bases_of_one_name_are_told_apart_by_their_paths() {
    let project = Project::new();
    project.xtask("new component Wheel").unwrap();
    let error = project.xtask("new component Tyre --base Wheel").unwrap_err();
    assert!(error.contains("one of: crate::wheel::Wheel, parts::Wheel"), "{error}");
    assert!(project.xtask("new component Tyre --base parts::Wheel --dry-run").unwrap().contains("use parts::Wheel;"));
}

#[test]
fn a_dry_run_prints_the_file_and_changes_nothing() {
    let project = Project::new();
    let before = project.files();
    assert!(project.xtask("new component Axe --dry-run").unwrap().contains("pub struct Axe"));
    assert_eq!(project.files(), before);
}
