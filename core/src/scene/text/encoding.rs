//! From a file's bytes to its text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::position::Position;
use crate::scene::limits::FILE_BYTES;
use crate::{Error, ErrorKind, Result};

/// Reads UTF-8 or UTF-16. The error names the file.
pub(crate) fn read_file(path: &Path) -> Result<String> {
    let name = path.display();
    let unreadable = |error| Error::new(ErrorKind::Io, format!("{name}: cannot be read: {error}"));
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > FILE_BYTES as u64 {
        return Err(too_large(name));
    }
    // A pipe has no size, so the reading is bounded too.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > FILE_BYTES {
        return Err(too_large(name));
    }
    decode(bytes).map_err(|(valid, problem)| {
        let (line, column) = Position::START.advance(&valid, valid.len()).line_and_column();
        Error::new(ErrorKind::Invalid, format!("{name}:{line}:{column}: {problem}; save the file as UTF-8"))
    })
}

pub(crate) fn too_large(name: impl std::fmt::Display) -> Error {
    let limit = format!("{} MiB ({FILE_BYTES} bytes)", FILE_BYTES >> 20);
    Error::new(ErrorKind::Limit, format!("{name}: larger than the limit of {limit} for a scene file"))
}

/// The error is the text up to the fault, and what the fault is.
fn decode(bytes: Vec<u8>) -> Result<String, (String, &'static str)> {
    // A scene starts with an ASCII character, so a zero beside it gives the encoding away even with no byte-order mark.
    match bytes[..] {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, ..] | [_, 0, 0, 0, ..] => Err((String::new(), "this is UTF-32, or not text")),
        [0xff, 0xfe, ..] | [_, 0, ..] => utf16(&bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, _, ..] => utf16(&bytes, u16::from_be_bytes),
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            (String::from_utf8_lossy(valid).into_owned(), "this character is in an encoding other than UTF-8")
        }),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, (String, &'static str)> {
    let (units, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(units.len());
    for character in char::decode_utf16(units.iter().copied().map(unit)) {
        match character {
            Ok(character) => text.push(character),
            Err(_) => return Err((text, "this UTF-16 character is damaged")),
        }
    }
    if odd.is_empty() { Ok(text) } else { Err((text, "this UTF-16 text is cut short")) }
}
