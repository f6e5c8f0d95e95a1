//! `cargo xtask new game`: a workspace of its own, written whole or not at all.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::cargo::{Dependency, Workspace};
use crate::name::Name;
use crate::template::Template;

/// Names that Cargo, the compiler or the new workspace has another use for.
const RESERVED: &[&str] = &[
    "build",
    "deps",
    "examples",
    "graftwork",
    "graftwork-generators",
    "graftwork-macros",
    "graftwork-templates",
    "incremental",
    "proc-macro",
    "test",
    "xtask",
];

#[derive(clap::Args)]
pub struct Args {
    /// A folder that is new or empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Take Graftwork from this repository [default: from where this workspace has it]
    #[arg(long, value_name = "URL")]
    git: Option<String>,
    /// The package's name [default: the folder's]
    #[arg(long)]
    name: Option<String>,
    /// List the files, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let (workspace, shown) = (Workspace::current()?, args.folder.display());
    let folder = std::path::absolute(&args.folder).with_context(|| format!("`{shown}` cannot be a folder"))?;
    ensure!(is_vacant(&folder)?, "{shown} is not empty; choose a new folder");
    let package = package_name(args.name.as_deref(), &folder)?;
    let files = render(&package, args.git.as_deref(), &workspace)?;
    if !args.dry_run {
        write_all(&folder, &files)?;
    }
    for (path, _) in &files {
        println!("{} {}", if args.dry_run { "would create" } else { "created" }, args.folder.join(path).display());
    }
    if !args.dry_run {
        println!("to play {package}, run `cargo run` in {shown}");
    }
    Ok(())
}

/// A repository with no files yet counts as empty.
pub fn is_vacant(folder: &Path) -> Result<bool> {
    match fs::read_dir(folder) {
        Ok(mut entries) => Ok(entries.all(|entry| entry.is_ok_and(|entry| entry.file_name() == ".git"))),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(true),
        Err(error) => bail!("cannot use {} as a folder: {error}", folder.display()),
    }
}

fn package_name(given: Option<&str>, folder: &Path) -> Result<String> {
    let of_folder = folder.file_name().unwrap_or_default().to_string_lossy();
    let typed = given.unwrap_or(&of_folder);
    let checked = Name::parse(typed).map(|name| name.module.replace('_', "-")).and_then(|name| {
        ensure!(!RESERVED.contains(&&*name), "`{name}` already has a meaning in a workspace");
        Ok(name)
    });
    checked.with_context(|| format!("`{typed}` cannot name a package, so give another with --name"))
}

/// Each file's path in the game's folder, and its text.
fn render(package: &str, git: Option<&str>, workspace: &Workspace) -> Result<Vec<(&'static str, String)>> {
    let [runtime, generators] = match git {
        Some(url) => {
            ensure!(url.contains("://"), "--git takes a URL with its scheme, such as https://, ssh:// or file://");
            [(); 2].map(|()| entry("git", url))
        }
        None => sources_like(own_dependency(workspace)?)?,
    };
    let values = [
        ("package", package),
        ("crate", &package.replace('-', "_")),
        ("graftwork_source", &runtime),
        ("generators_source", &generators),
        ("rust_version", env!("CARGO_PKG_RUST_VERSION")),
    ];
    let mut files = Vec::new();
    for (name, _) in graftwork_templates::ALL {
        if let Some(path) = name.strip_prefix("game/") {
            files.push((path.trim_end_matches(".in"), Template::load(name, workspace)?.fill(&values)?));
        }
    }
    // The game starts from the versions that are known to work here. Cargo drops those that it does not need.
    files.extend(fs::read_to_string(workspace.root.join("Cargo.lock")).ok().map(|text| ("Cargo.lock", text)));
    Ok(files)
}

/// How the workspace depends on this package, and so where it has Graftwork from.
fn own_dependency(workspace: &Workspace) -> Result<&Dependency> {
    let mut all = workspace.packages.iter().flat_map(|package| package.dependencies());
    let found = all.find(|dependency| dependency.name == env!("CARGO_PKG_NAME"));
    found.context("this workspace does not say where Graftwork comes from; give --git")
}

/// The manifest's entries for the runtime and for the generators.
fn sources_like(generators: &Dependency) -> Result<[String; 2]> {
    if let Some(path) = &generators.path {
        let checkout = path.ancestors().nth(2).filter(|checkout| checkout.join("core").is_dir());
        let checkout = checkout.with_context(|| format!("{} is not in a checkout; give --git", path.display()))?;
        return Ok([&checkout.join("core"), path].map(|path| entry("path", &path.to_string_lossy())));
    }
    let source = registry_or_git(generators.source.as_deref().unwrap_or_default());
    Ok([source.clone(), source])
}

/// From Cargo's spelling of a source, such as `git+URL?branch=NAME`.
fn registry_or_git(source: &str) -> String {
    let Some(git) = source.strip_prefix("git+") else { return entry("version", env!("CARGO_PKG_VERSION")) };
    let (url, reference) = git.split_once('?').unwrap_or((git, ""));
    let reference = reference.split_once('=').map(|(key, value)| format!(", {}", entry(key, value)));
    entry("git", url) + &reference.unwrap_or_default()
}

/// `key = "value"`. TOML reads JSON's escapes.
fn entry(key: &str, value: &str) -> String {
    format!("{key} = {}", serde_json::Value::from(value))
}

fn write_all(folder: &Path, files: &[(&str, String)]) -> Result<()> {
    let first_new = folder.ancestors().take_while(|folder| !folder.exists()).last();
    let written = files.iter().try_for_each(|(path, text)| {
        let path = folder.join(path);
        let made = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text));
        made.with_context(|| format!("cannot write {}", path.display()))
    });
    written.inspect_err(|_| {
        for top in files.iter().filter_map(|(path, _)| path.split('/').next()).map(|top| folder.join(top)) {
            _ = fs::remove_file(&top).or_else(|_| fs::remove_dir_all(&top));
        }
        let is_new = |made: &&Path| first_new.is_some_and(|first| made.starts_with(first));
        folder.ancestors().take_while(is_new).for_each(|made| _ = fs::remove_dir(made));
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_made_from_a_game_has_the_same_source() {
        assert_eq!(registry_or_git("git+file:///a%20b"), r#"git = "file:///a%20b""#);
        assert_eq!(registry_or_git("git+file:///a?tag=v1"), r#"git = "file:///a", tag = "v1""#);
        assert_eq!(registry_or_git("registry+file:///index"), format!("version = \"{}\"", env!("CARGO_PKG_VERSION")));
    }

    #[test]
    fn a_windows_path_is_escaped() {
        assert_eq!(entry("path", r"C:\Ann's games"), r#"path = "C:\\Ann's games""#);
    }
}
