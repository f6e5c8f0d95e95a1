//! A line of text as it is typed or shown: bounded, and free of control characters.

use std::fmt::{self, Display, Write};

pub(crate) const MAX_CHARS: usize = 200;

/// Appends at most [`MAX_CHARS`] characters of `text`, with control characters replaced.
pub(crate) fn append(string: &mut String, text: impl Display) {
    // An error comes from the user's own `Display`; what it wrote until then is shown.
    let _ = write!(Printable { string, room: MAX_CHARS }, "{text}");
}

struct Printable<'a> {
    string: &'a mut String,
    room: usize,
}

impl Write for Printable<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars().take(self.room) {
            self.string.push(if character.is_control() { char::REPLACEMENT_CHARACTER } else { character });
            self.room -= 1;
        }
        Ok(())
    }
}
