//! `cargo xtask dist`: a game as its players get it.

mod archive;
mod build;
mod licences;
mod page;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::cargo::{self, Workspace};
use build::Build;

/// The folders of a package that a game reads as it runs.
const FOLDERS: [&str; 2] = ["assets", "scenes"];

#[derive(clap::Args)]
pub struct Args {
    /// `web` for a page [default: an archive with a program]
    #[arg(value_parser = ["web"])]
    kind: Option<String>,
    /// The folder to write to [default: target/dist, or target/dist/web]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Build for this system, such as x86_64-pc-windows-gnu [default: this one]
    #[arg(long, value_name = "TRIPLE", conflicts_with = "kind")]
    target: Option<String>,
    /// The game [default: the one that `cargo run` plays]
    #[arg(long, short)]
    package: Option<String>,
    /// Features to add, such as `audio,web`
    #[arg(long, value_name = "LIST")]
    features: Option<String>,
    /// Leave out the default features, as for a server
    #[arg(long)]
    no_default_features: bool,
    /// Build with this profile [default: release, made smaller for a page]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
}

/// A file for the players, with `/` in its name.
struct Entry {
    name: String,
    bytes: Vec<u8>,
}

impl Entry {
    fn read(name: impl Into<String>, path: &Path) -> Result<Self> {
        Ok(Self {
            name: name.into(),
            bytes: fs::read(path).with_context(|| format!("cannot read {}", path.display()))?,
        })
    }
}

pub fn run(args: &Args) -> Result<()> {
    let workspace = Workspace::current()?;
    let package = workspace.package(args.package.as_deref())?;
    let mut data = Vec::new();
    for folder in FOLDERS.into_iter().filter(|folder| package.manifest_path.with_file_name(folder).exists()) {
        gather(&package.manifest_path.with_file_name(folder), folder, &mut data)?;
    }
    let usual = workspace.target_directory.join(if args.kind.is_some() { "dist/web" } else { "dist" });
    let out = args.out.clone().unwrap_or(usual);
    if args.kind.is_some() {
        let stale = page::earlier_files(&out)?;
        let build = Build::run(args, package, page::TARGET, page::OPTIONS)?;
        page::write(&out, &workspace, &build, data, &stale)
    } else {
        let target = args.target.clone().map_or_else(cargo::host, Ok)?;
        let path = out.join(format!("{}-{target}.zip", package.name));
        archive::check(&path)?;
        archive::write(&path, &Build::run(args, package, &target, archive::OPTIONS)?, data)
    }
}

/// Leaves out hidden files, which are those of editors and of version control.
fn gather(path: &Path, name: &str, entries: &mut Vec<Entry>) -> Result<()> {
    let kind = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    if kind.is_file() {
        entries.push(Entry::read(name, path)?);
        return Ok(());
    }
    let mut inside = fs::read_dir(path)
        .with_context(|| format!("cannot read {}", path.display()))?
        .collect::<Result<Vec<_>, _>>()?;
    inside.sort_by_key(fs::DirEntry::file_name);
    for entry in inside {
        match entry.file_name().to_str() {
            Some(hidden) if hidden.starts_with('.') => {}
            Some(own) => gather(&entry.path(), &format!("{name}/{own}"), entries)?,
            None => bail!("the name of {} is not Unicode; rename it", entry.path().display()),
        }
    }
    Ok(())
}

#[test]
fn a_folder_is_gathered_whole_but_for_hidden_files() {
    let (folder, mut entries) = (tempfile::tempdir().unwrap(), Vec::new());
    for path in ["b.png", "a/é f.glb", ".git/HEAD", "a/.swp"].map(|name| folder.path().join(name)) {
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, "")).unwrap();
    }
    gather(folder.path(), "assets", &mut entries).unwrap();
    assert_eq!(Vec::from_iter(entries.iter().map(|it| &it.name)), ["assets/a/é f.glb", "assets/b.png"]);
}
