//! The files that the page has downloaded, and over them those that the game has written to the browser's storage.

use std::io;
use std::path::{Component, Path, PathBuf};

use super::page;

/// The page's name for a file, which has no `.` or `..` in it.
fn name(path: &Path) -> String {
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::Normal(part) => parts.push(part.to_string_lossy()),
            Component::ParentDir => _ = parts.pop(),
            _ => {}
        }
    }
    parts.join("/")
}

fn names_in(folder: &Path) -> Vec<String> {
    page::ask_for("list", name(folder)).unwrap_or_default()
}

pub fn read(path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let is_small = plain_size(path).ok_or(io::ErrorKind::NotFound)? <= limit as u64;
    Ok(is_small.then(|| page::ask("read", name(path))).flatten())
}

pub fn plain_size(path: &Path) -> Option<u64> {
    page::ask_for("size", name(path))
}

/// Nothing edits a page's files while it is open.
#[derive(Clone, Copy, PartialEq)]
pub struct Version;

pub fn version(path: &Path) -> Option<Version> {
    plain_size(path).map(|_| Version)
}

pub fn homes() -> Vec<PathBuf> {
    vec![PathBuf::new()]
}

pub fn settings_folder() -> Option<PathBuf> {
    Some("settings".into())
}

/// A folder is only a part of its files' names.
pub fn create_dir_all(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn rename(from: &Path, to: PathBuf) -> io::Result<()> {
    let bytes = page::ask("read", name(from)).ok_or(io::ErrorKind::NotFound)?;
    replace(&to, &String::from_utf8_lossy(&bytes))?;
    page::ask("remove", name(from));
    Ok(())
}

pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let exists = plain_size(path).is_some() || !names_in(path).is_empty();
    exists.then(|| name(path).into()).ok_or(io::ErrorKind::NotFound.into())
}

pub fn neighbours(path: &Path) -> Vec<String> {
    names_in(path.parent().unwrap_or(path))
}

pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    let refusal = page::ask("write", serde_json::to_vec(&(name(path), text))?);
    refusal.map_or(Ok(()), |why| Err(io::Error::other(String::from_utf8_lossy(&why))))
}
