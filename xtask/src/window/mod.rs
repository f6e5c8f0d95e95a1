//! The demo in a real window, on a display of its own: a check, the README's picture, and the cost of a frame.

pub mod check;
pub mod display;
pub mod frames;
pub mod screenshot;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::cargo::{self, Workspace};

/// The built demo, and a folder for what its runs write.
struct Demo {
    root: PathBuf,
    binary: PathBuf,
    scratch: PathBuf,
}

impl Demo {
    /// Built as `cargo test --workspace` builds it, so that after the tests there is nothing to do.
    fn unoptimised() -> Result<Self> {
        Self::build("test --workspace --no-run --test command_line", "debug")
    }

    fn optimised() -> Result<Self> {
        Self::build("build --release --package capsules", "release")
    }

    fn build(arguments: &str, folder: &str) -> Result<Self> {
        let Workspace { root, target_directory, .. } = Workspace::current()?;
        eprintln!("$ cargo {arguments}");
        cargo::run(cargo::command().current_dir(&root).args(arguments.split(' ')))?;
        let scratch = target_directory.join("window");
        fs::create_dir_all(&scratch)?;
        Ok(Self { root, binary: target_directory.join(folder).join("capsules"), scratch })
    }
}
