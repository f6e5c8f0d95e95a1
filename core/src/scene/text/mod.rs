//! RON and JSON as text: reading with a position for every value, and writing.
//!
//! `ron` and `serde_json` keep no positions and stop at the first fault, and `ron`'s untyped value drops the names of
//! variants. So one parser reads both formats into a flat list of tokens, and its tests compare it with those crates.

mod document;
mod encoding;
mod literal;
mod parser;
mod position;
#[cfg(test)]
mod tests;

pub(crate) use document::{Document, Items, Keys, Node, NodeId, Provenance, TokenKind};
pub(crate) use encoding::{read_file, too_large};

/// The two ways to write a scene.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Format {
    Ron,
    Json,
}

impl Format {
    /// JSON for `.json` in any case, else RON.
    pub(crate) fn of(path: &std::path::Path) -> Self {
        let json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        if json { Self::Json } else { Self::Ron }
    }

    /// Whichever of two spellings belongs to this format.
    pub(crate) fn pick<T>(self, ron: T, json: T) -> T {
        if self == Self::Ron { ron } else { json }
    }
}

pub(crate) use crate::suggest::quoted;
