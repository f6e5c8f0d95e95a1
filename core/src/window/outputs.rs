//! The files that a window writes as it closes. Each replaces an earlier one of its kind, and no other file.

use std::fmt::Display;
use std::fs::{self, File};
use std::path::Path;

use crate::{Error, ErrorKind, Result};

/// A kind of file.
pub(super) struct Output {
    pub name: &'static str,
    /// Whether Graftwork wrote the given file as one of this kind.
    pub is_one: fn(File) -> bool,
}

impl Output {
    /// Finds the likely mistakes, so that they can be reported before the game is played.
    pub fn check(&self, path: &Path) -> Result<()> {
        let has_content = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        match path.parent() {
            _ if path.is_dir() => Err(refusal(path, "it is a folder")),
            Some(folder) if !folder.as_os_str().is_empty() && !folder.is_dir() => {
                Err(refusal(path, "its folder does not exist"))
            }
            _ if has_content && !File::open(path).is_ok_and(self.is_one) => {
                Err(refusal(path, format_args!("that file exists and is not {}; choose another name", self.name)))
            }
            _ => Ok(()),
        }
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.check(path)?;
        fs::write(path, bytes).map_err(|error| refusal(path, error))
    }
}

pub(super) fn refusal(path: &Path, reason: impl Display) -> Error {
    Error::new(ErrorKind::Io, format!("cannot write {}: {reason}", path.display()))
}
