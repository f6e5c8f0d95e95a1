//! The `scripts` step of `cargo xtask ci`: ESLint and TypeScript on the page's scripts.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::cargo::{self, Workspace};

/// It works on a copy, which keeps npm's packages out of the templates.
pub fn run() -> Result<()> {
    let Workspace { root, target_directory, .. } = Workspace::current()?;
    let copy = target_directory.join("scripts");
    fs::create_dir_all(&copy)?;
    for folder in ["templates/web", "templates/web/checks"] {
        for file in fs::read_dir(root.join(folder))?.flatten().filter(|file| file.path().is_file()) {
            fs::copy(file.path(), copy.join(file.file_name()))?;
        }
    }
    for words in ["install --no-audit --no-fund --ignore-scripts --no-package-lock", "run check"] {
        cargo::run(Command::new("npm").current_dir(&copy).args(words.split(' ')))?;
    }
    Ok(())
}
