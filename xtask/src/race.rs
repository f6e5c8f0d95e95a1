//! `cargo xtask race`: builds the netcode race's workspace and runs it.

use std::process::Command;

use anyhow::Result;

use crate::cargo::{self, Workspace};

#[derive(clap::Args)]
pub struct Args {
    /// Run only the cases whose names contain this, such as `swarm`, `swarm-16` or `ball`
    filter: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let race = Workspace::around(&Workspace::current()?.root.join("race"))?;
    cargo::run(cargo::command().current_dir(&race.root).args(["build", "--release"]))?;
    cargo::run(Command::new(race.target_directory.join("release/race")).args(&args.filter))
}
