//! Builds a game's program, and notes what went into it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{Args, Entry, licences};
use crate::cargo::{self, Package};

/// How a kind of distribution is built.
#[derive(Clone, Copy)]
pub(super) struct Options {
    pub profile: &'static str,
    /// Each is given to Cargo's `--config`.
    pub settings: &'static [&'static str],
    pub link_arguments: &'static [&'static str],
}

pub(super) struct Build {
    pub package: String,
    pub profile: String,
    pub program: PathBuf,
    pub licences: Entry,
    artifacts: Vec<Artifact>,
}

#[derive(Deserialize)]
struct Artifact {
    manifest_path: PathBuf,
    target: Target,
    executable: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
}

impl Build {
    pub fn run(args: &Args, package: &Package, target: &str, options: Options) -> Result<Self> {
        let builds_std = std::env::var_os("CARGO_UNSTABLE_BUILD_STD").is_some();
        ensure!(
            builds_std || cargo::has_std(target),
            "Rust lacks the target {target}; run `rustup target add {target}`"
        );
        let command = |verb: &str| {
            let mut command = cargo::command();
            command.args([verb, "--package", &package.name, "--target", target]).stderr(Stdio::inherit());
            command.args(args.features.iter().flat_map(|list| ["--features", list]));
            command.args(args.no_default_features.then_some("--no-default-features"));
            command
        };
        let (mut rustc, profile) = (command("rustc"), args.profile.as_deref().unwrap_or(options.profile));
        rustc.args(["--bin", package.program()?, "--profile", profile, "--message-format=json-render-diagnostics"]);
        rustc.args(options.settings.iter().flat_map(|setting| ["--config", setting])).arg("--");
        rustc.args(options.link_arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
        let artifacts: Vec<Artifact> =
            output(&mut rustc)?.lines().filter_map(|message| serde_json::from_str(message).ok()).collect();
        let program = artifacts.iter().find_map(|it| it.executable.clone()).context("Cargo has built no program")?;
        let tree = output(command("tree").args(licences::TREE))?;
        let licences = licences::gather(&tree, |library| folders(&artifacts, library).collect())?;
        Ok(Self { package: package.name.clone(), profile: profile.to_owned(), program, licences, artifacts })
    }

    /// Where the source of one of the program's libraries is.
    pub fn folder_of(&self, library: &str) -> Option<&Path> {
        folders(&self.artifacts, library).next()
    }
}

fn folders<'a>(artifacts: &'a [Artifact], library: &str) -> impl Iterator<Item = &'a Path> {
    artifacts.iter().filter(move |it| it.target.name == library).filter_map(|it| it.manifest_path.parent())
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.output().context("cannot start cargo")?;
    ensure!(output.status.success(), "Cargo has failed");
    Ok(String::from_utf8(output.stdout)?)
}
