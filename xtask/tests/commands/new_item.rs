//! `cargo xtask new`, for the kinds that are one source file.

use crate::project::Project;

#[test]
fn every_kind_is_formatted_compiles_cleanly_and_passes_its_test() {
    let project = Project::new();
    let said = project.xtask("new component heavy-shield").unwrap().replace('\\', "/");
    assert_eq!(said, "created game/src/heavy_shield.rs\nadded `pub mod heavy_shield;` to game/src/lib.rs\n");
    let more = [
        "component TowerShield --base heavy_shield",
        "component Sword --base gear::Weapon",
        "component Torch --base Lamp",
        "component Tyre --base Wheel",
        "component World",
        "component Axle --package parts",
        "message round-over",
        "listener Alarm",
        "listener LoudAlarm --base Alarm",
        "listener Spear --base Weapon",
        "behaviour Rise",
        "behaviour slow_rise --base rise",
        "behaviour Slash --base Swing",
        "system CoolDown",
        "system time",
        "system app",
    ];
    for arguments in more {
        project.xtask(&format!("new {arguments}")).unwrap();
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
        ("component Match", "`match` is a Rust keyword"),
        ("component weapon", "gear.rs already has a `Weapon`"),
        ("component Gear", "lib.rs already has a `gear`"),
        ("component Stray", "stray.rs already exists"),
        ("component Parts", "would hide the dependency"),
        ("component Axe --base Wepon", "there is no base `Wepon` for `game`; it can use: Weapon, Lamp, Wheel"),
        ("component Axe --base Plain", "until it is marked #[hybrid_component]"),
        ("component Axe --base Secret", "`crate::gear::Secret` is private"),
        ("component Wheel --base Wheel", "a base of its own name"),
        ("component Axe --package gaem", "there is no package `gaem`; give --package one of: game, parts, tool"),
        ("component Axe --package tool", "`tool` does not depend on graftwork"),
        ("behaviour Status", "a behaviour needs the name `Status` for something else"),
        ("behaviour Stab --base Swng", "there is no base `Swng` for `game`; it can use: Swing"),
        ("behaviour Stab --base Weapon", "until it is marked #[behaviour]"),
        ("listener Axe --base Swing", "until it is marked #[hybrid_component]"),
        ("message Swing", "gear.rs already has a `Swing`"),
        ("message Hit --base Weapon", "a message has no base"),
        ("system loop", "`loop` is a Rust keyword"),
    ] {
        let error = project.xtask(&format!("new {arguments}")).unwrap_err();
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

#[test]
fn a_system_that_nothing_would_run_comes_with_a_hint() {
    let project = Project::new();
    assert!(project.xtask("new system Decay").unwrap().contains("`app.add_system(decay::decay)`"));
    project.write("game/src/lib.rs", "fn setup(app: &mut App) { app.discover(module_path!()); }");
    assert!(!project.xtask("new system Grow").unwrap().contains("add_system"));
}

#[test]
fn a_projects_own_template_is_used_however_it_was_saved() {
    let project = Project::new();
    project.write("templates/message.rs.in", "\u{feff}//! Ours: {{ name }}.\r\n\r\npub struct   {{Name}};");
    project.xtask("new message RoundOver").unwrap();
    assert_eq!(project.read("game/src/round_over.rs").trim_end(), "//! Ours: round_over.\n\npub struct RoundOver;");
}

#[test]
fn a_fault_in_a_template_is_named_with_its_line_and_changes_nothing() {
    let project = Project::new();
    for (text, expected) in [
        ("\npub struct {{Nmae}};", "templates/message.rs.in:2: unknown placeholder `Nmae`; this template has: Name,"),
        ("\n\npub strcut {{Name}};", "templates/message.rs.in:3: this is not Rust"),
    ] {
        project.write("templates/message.rs.in", text);
        let before = project.files();
        let error = project.xtask("new message Hit").unwrap_err();
        assert!(error.contains(expected), "{error}");
        assert_eq!(project.files(), before);
    }
}
