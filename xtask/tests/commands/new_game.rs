//! `cargo xtask new game`, and the tutorial.
//!
//! To build a new game would be to build rapier and macroquad again. So the workspace has a member, `examples/tutorial`,
//! which it builds and tests, and here that is shown to be what a user gets.

use std::fs;
use std::path::Path;

use crate::project::{Project, repository};

/// A game in a folder whose path has spaces.
fn new_game(folder: &str, options: &str) -> Project {
    let game = Project::vacant(folder);
    game.create(options).unwrap();
    game
}

/// Makes the edit that `instruction` describes, or runs the generators that a shell block calls.
fn follow(game: &Project, instruction: &str, language: &str, block: &str) {
    let quoted: Vec<_> = instruction.split('`').skip(1).step_by(2).collect();
    match (language, instruction.split(' ').next().unwrap(), &quoted[..]) {
        ("sh", ..) => {
            let lines = block.lines().filter_map(|line| line.strip_prefix("cargo xtask "));
            lines
                .filter(|line| !line.starts_with("new game ") && !line.starts_with("dist "))
                .for_each(|line| _ = game.xtask(line).unwrap());
        }
        (_, "Replace", [file]) => {
            assert_ne!(game.read(file), block);
            game.write(file, block);
        }
        (_, "Append", [file]) => game.write(file, &format!("{}\n{block}", game.read(file))),
        (_, "In", [file, below]) => {
            game.write(file, &game.read(file).replacen(&format!("{below}\n"), &format!("{below}\n{block}"), 1));
        }
        _ => panic!("the tutorial has code that this test cannot place, after: {instruction}"),
    }
}

#[test]
fn following_the_tutorial_gives_the_example_that_is_built_and_tested() {
    let game = new_game("My Game", "");
    let tutorial = fs::read_to_string(repository().join("docs/tutorial.md")).unwrap().replace("\r\n", "\n");
    for pair in tutorial.split("```").collect::<Vec<_>>().chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        follow(&game, pair[0].trim_end().lines().last().unwrap_or_default(), language, block);
    }

    let example = Project::at(repository().join("examples/tutorial"));
    let sources = |project: &Project| {
        let mut files = project.files();
        files.retain(|path, _| path.starts_with("src") || path.starts_with("scenes"));
        files
    };
    let made = sources(&game);
    if std::env::var_os("UPDATE_TUTORIAL").is_some() {
        made.iter().for_each(|(path, text)| example.write(path.to_str().unwrap(), text));
    }
    let kept = sources(&example);
    let differing: Vec<_> = made.keys().chain(kept.keys()).filter(|path| made.get(*path) != kept.get(*path)).collect();
    assert!(differing.is_empty(), "examples/tutorial differs in {differing:?}; UPDATE_TUTORIAL=1 rewrites it");
    assert!(made[Path::new("scenes/arena.ron")].contains("\"Hill\""));
}

#[test]
fn cargo_accepts_the_workspace_and_gives_it_the_features_of_the_example() {
    let game = new_game("My Game", "");
    let tree = |options: &str| game.cargo(&format!("tree --offline --depth 1 --format {{p}}/{{f}}{options}")).unwrap();
    assert!(tree("").contains("core)/net,physics,render,"), "{}", tree(""));
    assert!(!tree(" --no-default-features").contains("render"));
    assert!(tree(" --package xtask").contains("graftwork-generators"));
    game.cargo("fmt --check --package my-game --package xtask").unwrap();
}

#[test]
fn a_git_url_and_a_name_go_into_the_manifest() {
    let manifest = new_game("2048", "--git file:///srv/graftwork --name TileGame").read("Cargo.toml");
    assert!(manifest.contains("name = \"tile-game\""), "{manifest}");
    assert_eq!(manifest.matches("= { git = \"file:///srv/graftwork\" }").count(), 2, "{manifest}");
}

#[test]
fn a_mistake_or_a_dry_run_leaves_no_folder() {
    for (folder, options, expected) in [
        ("2048", "", "give another with --name: a name starts with a letter"),
        ("xtask", "", "`xtask` already has a meaning"),
        ("game", "--git ../graftwork", "--git takes a URL"),
        ("game", "--dry-run", "would create"),
    ] {
        let game = Project::vacant(folder);
        let said = game.create(options).unwrap_or_else(|error| error);
        assert!(said.contains(expected) && !game.folder.exists(), "{folder} {options}: {said}");
    }
}

#[test]
fn a_folder_is_filled_only_if_it_has_no_files() {
    let game = Project::vacant("game");
    game.write(".git/HEAD", "");
    game.create("").unwrap();

    game.write("src/lib.rs", "// Mine.");
    let before = game.files();
    assert!(game.create("").unwrap_err().contains("is not empty"));
    assert_eq!(game.files(), before);
}

#[test]
fn every_template_is_built_in() {
    let mut files = Project::at(repository().join("templates")).files();
    files
        .retain(|path, _| !["Cargo.toml", "lib.rs", "LICENSE-APACHE", "LICENSE-MIT"].map(Path::new).contains(&&**path));
    files.retain(|path, _| !path.starts_with("web/checks"));
    let mut built_in: Vec<_> = graftwork_templates::ALL.iter().map(|(path, _)| Path::new(path)).collect();
    built_in.sort();
    assert_eq!(files.keys().collect::<Vec<_>>(), built_in);
}
