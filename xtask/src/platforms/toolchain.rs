//! Finds or installs what building for another platform needs.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, iter};

use anyhow::{Context, Result};

use crate::cargo::{self, Workspace};

pub const WASM: &str = "wasm32-unknown-unknown";

/// For where rustup cannot add a target. conda-forge has the standard library for wasm of this version, and the source
/// from which Cargo can build that for the others.
const CONDA_PACKAGES: [&str; 3] = ["rust=1.96.0", "rust-src=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];

/// Installs those of Debian's `packages` that are missing.
pub fn install(packages: &str) -> Result<()> {
    let is_there = |name: &&str| {
        let status = Command::new("dpkg-query").args(["--show", "--showformat=${db:Status-Status}", name]).output();
        status.is_ok_and(|it| it.stdout == b"installed")
    };
    let missing: Vec<_> = packages.split(' ').filter(|name| !is_there(name)).collect();
    if !missing.is_empty() {
        cargo::run(Command::new("apt-get").arg("update"))?;
        cargo::run(Command::new("apt-get").args(["install", "--yes", "--no-install-recommends"]).args(missing))?;
    }
    Ok(())
}

/// Runs `cargo xtask dist` with these `words`, for `target`.
pub fn dist(root: &Path, target: &str, words: &str, out: &Path) -> Result<()> {
    eprintln!("$ cargo xtask dist {words}");
    let mut dist = Command::new(env::current_exe()?);
    dist.envs(environment(target)?).env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    cargo::run(dist.current_dir(root).arg("dist").args(words.split(' ')).arg("--out").arg(out))
}

/// The variables under which the `cargo` on the path can build for `target`.
pub fn environment(target: &str) -> Result<Vec<(&'static str, OsString)>> {
    let rustup = || Command::new("rustup").args(["target", "add", target]).status().is_ok_and(|it| it.success());
    if cargo::has_std(target) || rustup() {
        return Ok(Vec::new());
    }
    let folder = Workspace::current()?.target_directory.join("conda");
    let bin = folder.join("rust/bin");
    if !bin.join("cargo").exists() {
        let mut create = Command::new("micromamba");
        create.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(folder.join("rust"));
        cargo::run(create.args(CONDA_PACKAGES)).with_context(|| format!("rustup cannot add {target}"))?;
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let mut variables = vec![
        ("PATH", env::join_paths(iter::once(bin.clone()).chain(env::split_paths(&path)))?),
        ("CARGO", bin.join("cargo").into()),
        ("CARGO_TARGET_DIR", folder.into()),
        // rustup has put its own libraries there.
        ("LD_LIBRARY_PATH", OsString::new()),
    ];
    if target != WASM {
        variables.extend([("RUSTC_BOOTSTRAP", "1".into()), ("CARGO_UNSTABLE_BUILD_STD", "std,panic_unwind".into())]);
    }
    Ok(variables)
}
