//! Running Cargo, and what it knows of the workspace around the current folder.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// The Cargo that started this program.
pub fn command() -> Command {
    afresh(Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into())))
}

/// The Cargo of rustup's nightly toolchain.
pub fn nightly() -> Result<Command> {
    let command = || {
        let mut command = afresh(Command::new("rustup"));
        command.env_remove("CARGO").args(["run", "nightly", "cargo"]);
        command
    };
    let is_installed = command().arg("--version").output().is_ok_and(|it| it.status.success());
    ensure!(is_installed, "this needs a nightly toolchain; run `rustup toolchain install nightly`");
    Ok(command())
}

/// This machine's target, such as `x86_64-unknown-linux-gnu`.
pub fn host() -> Result<String> {
    let output = Command::new("rustc").args(["--print", "host-tuple"]).output().context("cannot start rustc")?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Whether this Rust has the standard library of `target`.
pub fn has_std(target: &str) -> bool {
    let output = Command::new("rustc").args(["--print", "target-libdir", "--target", target]).output();
    output.is_ok_and(|it| Path::new(String::from_utf8_lossy(&it.stdout).trim()).is_dir())
}

fn afresh(mut command: Command) -> Command {
    // `cargo run` describes this package in the environment. Build scripts that watch these names would rerun.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

/// Runs `command` with this program's input and output.
pub fn run(command: &mut Command) -> Result<()> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let status = command.status().with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}

#[derive(Deserialize)]
pub struct Workspace {
    #[serde(rename = "workspace_root")]
    pub root: PathBuf,
    pub target_directory: PathBuf,
    pub packages: Vec<Package>,
    workspace_default_members: Vec<String>,
}

#[derive(Deserialize)]
pub struct Package {
    id: String,
    pub name: String,
    pub edition: String,
    pub manifest_path: PathBuf,
    default_run: Option<String>,
    dependencies: Vec<Dependency>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
pub struct Dependency {
    pub name: String,
    /// `None` if it has a path.
    pub source: Option<String>,
    pub path: Option<PathBuf>,
    rename: Option<String>,
    /// `None` for a normal dependency, else `dev` or `build`.
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

impl Workspace {
    /// The workspace that holds `folder`.
    pub fn around(folder: &Path) -> Result<Self> {
        let mut metadata = command();
        metadata.current_dir(folder).args(["metadata", "--no-deps", "--format-version=1"]);
        let output = metadata.output().with_context(|| format!("cannot start cargo in {}", folder.display()))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{}", complaint.trim().trim_start_matches("error: "));
        serde_json::from_slice(&output.stdout).context("cannot read the output of `cargo metadata`")
    }

    /// The workspace that holds the current folder.
    pub fn current() -> Result<Self> {
        Self::around(Path::new("."))
    }

    /// The package called `name`, or else the one that a plain `cargo run` would choose here.
    pub fn package(&self, name: Option<&str>) -> Result<&Package> {
        let found = match (name, self.workspace_default_members.as_slice()) {
            (Some(name), _) => self.packages.iter().find(|package| package.name == name),
            (None, [only]) => self.packages.iter().find(|package| package.id == *only),
            (None, _) => None,
        };
        found.with_context(|| {
            let names = self.packages.iter().map(|package| package.name.as_str()).collect::<Vec<_>>().join(", ");
            let fault =
                name.map_or("there is no default package".into(), |name| format!("there is no package `{name}`"));
            format!("{fault}; give --package one of: {names}")
        })
    }

    /// `path` as a person at the workspace's root would write it.
    pub fn show<'a>(&self, path: &'a Path) -> std::path::Display<'a> {
        path.strip_prefix(&self.root).unwrap_or(path).display()
    }
}

impl Package {
    /// The root file of its library, or else of its first binary.
    pub fn root_file(&self) -> Result<&Path> {
        let of_kind = |kinds: &[&str]| self.targets.iter().find(|t| t.kind.iter().any(|kind| kinds.contains(&&**kind)));
        let target = of_kind(&["lib", "rlib", "cdylib", "dylib", "staticlib"]).or_else(|| of_kind(&["bin"]));
        Ok(&target.with_context(|| format!("`{}` has neither a library nor a binary", self.name))?.src_path)
    }

    /// The name of the binary that `cargo run` starts.
    pub fn program(&self) -> Result<&str> {
        let first = self.targets.iter().find(|target| target.kind == ["bin"]).map(|target| &target.name);
        Ok(self.default_run.as_ref().or(first).with_context(|| format!("`{}` has no binary", self.name))?)
    }

    /// Those that its library and binaries can use.
    pub fn dependencies(&self) -> impl Iterator<Item = &Dependency> {
        self.dependencies.iter().filter(|dependency| dependency.kind.is_none())
    }
}

impl Dependency {
    /// The name by which code refers to it.
    pub fn crate_name(&self) -> String {
        self.rename.as_ref().unwrap_or(&self.name).replace('-', "_")
    }
}
