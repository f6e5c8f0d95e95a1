//! Paths that stay inside a folder, on every system.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::invalid;
use crate::{Error, Result};

const MAX_BYTES: usize = 255;

/// Windows opens a device for these, in any folder and with any extension.
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];

/// A file's place among the game's [`Assets`](super::Assets), such as `models/ship.glb`.
///
/// It is relative, has `/` between its parts and at most 255 bytes, and cannot name anything outside the folder.
/// `models/ship.glb#Hull` is one mesh of a glTF file, by its name or its number.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AssetPath(Arc<str>);

impl AssetPath {
    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether `text` ends as the name of a glTF file does.
    pub(crate) fn is_gltf(text: &str) -> bool {
        text.rsplit_once('.').is_some_and(|(_, end)| ["glb", "gltf"].iter().any(|it| end.eq_ignore_ascii_case(it)))
    }

    /// The file, and the mesh in it if the path names one.
    pub(crate) fn split(&self) -> (Self, Option<&str>) {
        match self.0.rsplit_once('#').filter(|(file, mesh)| Self::is_gltf(file) && !mesh.contains('/')) {
            Some((file, mesh)) => (Self(file.into()), Some(mesh)),
            None => (self.clone(), None),
        }
    }

    /// Resolves `relative` against this file's folder. It may use `..`, but not to leave the asset folder.
    pub(super) fn neighbour(&self, relative: &str) -> Result<Self> {
        let mut parts: Vec<_> = self.0.split('/').collect();
        parts.pop();
        for part in relative.split('/').take(MAX_BYTES + 1) {
            match part {
                "." => {}
                ".." if parts.pop_if(|last| !matches!(*last, ".." | "")).is_some() => {}
                _ => parts.push(part),
            }
        }
        parts.join("/").parse()
    }
}

impl FromStr for AssetPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(super::over_limit(format_args!("an asset's path has {} bytes", text.len()), MAX_BYTES));
        }
        match text.split('/').find_map(fault) {
            Some(fault) => Err(invalid(format_args!("{text:?} is not an asset's path: {fault}"))),
            None => Ok(Self(text.into())),
        }
    }
}

fn fault(part: &str) -> Option<&'static str> {
    let stem = part.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_port = (stem.starts_with("com") || stem.starts_with("lpt"))
        && stem.chars().count() == 4
        && stem.ends_with(char::is_numeric);
    if matches!(part, "" | "." | "..") {
        Some("write it from the asset folder down, as in \"models/ship.glb\"")
    } else if part.contains(|character: char| character.is_control() || "\\:*?\"<>|".contains(character)) {
        Some("write `/` between folders, and no control character or any of \\ : * ? \" < > |")
    } else if part.ends_with(['.', ' ']) || is_port || DEVICES.contains(&stem.as_str()) {
        Some("Windows reads that name as another; rename the file")
    } else {
        None
    }
}

impl TryFrom<String> for AssetPath {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<&AssetPath> for String {
    fn from(path: &AssetPath) -> Self {
        path.to_string()
    }
}

impl fmt::Display for AssetPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
