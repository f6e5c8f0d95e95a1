//! Hashes `Debug` text so that the order of each map's and set's entries does not count, however deep they lie.

use super::name::{FNV_START, fnv};

/// `Debug` puts a space after a struct's brace, and none after a map's or a set's.
pub(super) fn opens_map(byte: u8, next: u8) -> bool {
    byte == b'{' && next != b' '
}

/// A bracket that has been opened and not yet closed.
enum Open {
    Bracket,
    /// The hash of the text before it, and those of its finished entries.
    Map(u64, Vec<u64>),
}

/// Continues `hash` with `text`. Brackets may be unbalanced, since a hand-written `Debug` can print anything.
pub(super) fn hash_unordered(mut hash: u64, text: &str) -> u64 {
    let (mut rest, mut open) = (text.as_bytes(), Vec::new());
    while let [byte, after @ ..] = rest {
        let next = after.first().copied().unwrap_or(b' ');
        let token;
        (token, rest) = rest.split_at(token_length(rest));
        match (byte, open.last_mut()) {
            (b',', Some(Open::Map(_, entries))) => {
                entries.push(std::mem::replace(&mut hash, FNV_START));
                rest = rest.trim_ascii_start();
                continue;
            }
            (b'}', Some(Open::Map(before, entries))) => {
                entries.push(hash);
                entries.sort_unstable();
                hash = entries.iter().fold(fnv(*before, b"{"), |hash, entry| fnv(hash, &entry.to_le_bytes()));
                open.pop();
            }
            _ if opens_map(*byte, next) => {
                open.push(Open::Map(std::mem::replace(&mut hash, FNV_START), Vec::new()));
                continue;
            }
            (b'(' | b'[' | b'{', _) => open.push(Open::Bracket),
            (b')' | b']' | b'}', Some(Open::Bracket)) => _ = open.pop(),
            _ => {}
        }
        hash = fnv(hash, token);
    }
    let unclosed = open.into_iter().flat_map(|open| match open {
        Open::Map(before, entries) => [vec![before], entries].concat(),
        Open::Bracket => Vec::new(),
    });
    unclosed.fold(hash, |hash, part| fnv(hash, &part.to_le_bytes()))
}

/// Quoted text and characters are taken whole, since they may hold brackets. All else goes byte by byte.
fn token_length(text: &[u8]) -> usize {
    let quote = text[0];
    if quote != b'"' && quote != b'\'' {
        return 1;
    }
    // The longest character is `'\u{10ffff}'`, so an apostrophe that opens none is soon given up.
    let (mut at, reach) = (1, if quote == b'"' { text.len() } else { text.len().min(12) });
    while at < reach {
        if text[at] == quote {
            return at + 1;
        }
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    1
}
