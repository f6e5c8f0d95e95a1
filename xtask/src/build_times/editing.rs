//! Edits one system in a copy of the demo, and builds that again.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::{median_after_first, time};
use crate::cargo::{self, Workspace};

const FILE: &str = "game/src/movement.rs";
const CODE: &str = "velocity.linear.y = jumper.speed;";

/// In the copy, the runtime is no member of the workspace, but is built as one.
const PROFILES: &str = "
[profile.dev.package.graftwork]
opt-level = 0
debug = 'line-tables-only'

[profile.dev.package.graftwork-macros]
opt-level = 0
";

pub fn measure(workspace: &Workspace, copy: &Path) -> Result<f64> {
    let root = &workspace.root;
    copy_folder(&root.join("game"), &copy.join("game"))?;
    fs::copy(root.join("Cargo.lock"), copy.join("Cargo.lock"))?;
    let manifest = fs::read_to_string(root.join("Cargo.toml"))?;
    let lines = manifest.lines().map(|line| if line.starts_with("members =") { "members = ['game']" } else { line });
    let moved =
        |text: String, name| text.replace(&format!("path = {name:?}"), &format!("path = {:?}", root.join(name)));
    let manifest = ["core", "macros"].into_iter().fold(lines.collect::<Vec<_>>().join("\n"), moved);
    fs::write(copy.join("Cargo.toml"), manifest + PROFILES)?;

    let source = fs::read_to_string(root.join(FILE))?;
    ensure!(source.contains(CODE), "{FILE} no longer has `{CODE}`, which this command edits");
    median_after_first(|run| {
        fs::write(copy.join(FILE), source.replace(CODE, &CODE.replace(';', &format!(".min({}.0);", 100 + run))))?;
        let mut build = cargo::command();
        // The optimised dependencies are already there.
        build.env("CARGO_TARGET_DIR", &workspace.target_directory).env_remove("CARGO_INCREMENTAL");
        time(build.args(["build", "--quiet"]).current_dir(copy))
    })
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_folder(&from, &to)? } else { fs::write(to, fs::read(from)?)? }
    }
    Ok(())
}
