//! Finds or installs what building for another platform needs.

use std::path::Path;
use std::process::Command;
use std::{env, iter};

use anyhow::{Context, Result};

use crate::cargo::{self, Workspace};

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

/// Runs `cargo xtask dist` with these `words`, and a Rust that can build for `target`.
pub fn dist(root: &Path, target: &str, words: &str, out: &Path) -> Result<()> {
    let mut dist = Command::new(env::current_exe()?);
    dist.current_dir(root).arg("dist").args(words.split(' ')).arg("--out").arg(out);
    dist.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    let is_added =
        || Command::new("rustup").args(["target", "add", target]).output().is_ok_and(|it| it.status.success());
    if !cargo::has_std(target) && !is_added() {
        let folder = Workspace::current()?.target_directory.join("conda");
        let bin = folder.join("rust/bin");
        if !bin.join("cargo").exists() {
            let mut create = Command::new("micromamba");
            create
                .args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"])
                .arg(folder.join("rust"));
            cargo::run(create.args(CONDA_PACKAGES)).with_context(|| format!("rustup cannot add {target}"))?;
        }
        let path = env::var_os("PATH").unwrap_or_default();
        dist.env("PATH", env::join_paths(iter::once(bin.clone()).chain(env::split_paths(&path)))?);
        // rustup's Cargo has put its own libraries on this path.
        dist.env("CARGO", bin.join("cargo")).env("CARGO_TARGET_DIR", &folder).env_remove("LD_LIBRARY_PATH");
        if !target.starts_with("wasm") {
            dist.env("RUSTC_BOOTSTRAP", "1").env("CARGO_UNSTABLE_BUILD_STD", "std,panic_unwind");
        }
    }
    eprintln!("$ cargo xtask dist {words}");
    cargo::run(&mut dist)
}
