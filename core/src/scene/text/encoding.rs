//! From a file's bytes to its text.

use std::path::Path;

use super::position::Position;
use crate::platform::files;
use crate::scene::limits::FILE_BYTES;
use crate::{Error, ErrorKind, Result};

/// Reads UTF-8, or UTF-16 with a byte-order mark. The error names the file.
pub(crate) fn read_file(path: &Path) -> Result<String> {
    let name = path.display();
    let unreadable = |error| Error::new(ErrorKind::Io, format!("{name}: cannot be read: {error}"));
    let bytes = files::read(path, FILE_BYTES).map_err(unreadable)?.ok_or_else(|| too_large(&name))?;
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if !is_damaged {
        return Ok(text.into_owned());
    }
    let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
    let (line, column) = Position::START.advance(&text, offset).line_and_column();
    let problem = format!("this character is not {}; save the file as UTF-8", encoding.name());
    Err(Error::new(ErrorKind::Invalid, format!("{name}:{line}:{column}: {problem}")))
}

pub(crate) fn too_large(name: impl std::fmt::Display) -> Error {
    let limit = format!("{} MiB ({FILE_BYTES} bytes)", FILE_BYTES >> 20);
    Error::new(ErrorKind::Limit, format!("{name}: larger than the limit of {limit} for a scene file"))
}
