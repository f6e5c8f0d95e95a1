//! What the parser says when it cannot go on.

use super::{Parsed, Parser, fault};
use crate::scene::text::position::Position;
use crate::scene::text::{literal, quoted};

impl Parser<'_> {
    #[cold]
    pub(super) fn found(&self) -> String {
        let word = literal::word(self.text, self.at);
        match self.text[self.at..].chars().next() {
            None => "the end of the file".to_owned(),
            Some(character) if word.is_empty() => quoted(character.encode_utf8(&mut [0; 4])),
            Some(_) => quoted(word),
        }
    }

    #[cold]
    fn opener(&self, open: usize) -> String {
        let (line, column) = Position::START.advance(self.text, open).line_and_column();
        format!("the `{}` of line {line}, column {column}", char::from(self.bytes[open]))
    }

    #[cold]
    pub(super) fn not_a_value(&self) -> Parsed {
        let rest = &self.text[self.at..];
        let advice = match rest.chars().next() {
            _ if rest.starts_with("<<<<<<<") => "this is a merge conflict: keep one side, and remove the markers",
            Some('“' | '”' | '„' | '‘' | '’' | '«' | '»') => "write plain quotes, `\"`",
            Some('−' | '–' | '—') => "write a plain minus, `-`",
            _ if rest.starts_with("```") => "this is a code fence from Markdown: remove its line, and the closing one",
            Some('#') => "a comment starts with `//`",
            Some(',' | ')' | ']' | '}') | None => "write one, or remove what is left over",
            Some(_) => "text goes in double quotes",
        };
        fault(self.at, format!("expected a value, found {}; {advice}", self.found()))
    }

    #[cold]
    pub(super) fn unended(open: usize) -> Parsed {
        fault(open, "this text does not end on its line; add the closing `\"`")
    }

    #[cold]
    pub(super) fn unclosed(&self, open: usize, close: u8) -> Parsed {
        let (opener, close) = (self.opener(open), char::from(close));
        fault(self.at, format!("found {} while {opener} is still open; close that with `{close}`", self.found()))
    }

    /// The value in `start..end` stands where a name and a colon should, inside the bracket at `open`.
    #[cold]
    pub(super) fn unnamed(&self, open: usize, start: usize, end: usize) -> Parsed {
        let (before, value) = (&self.text[..start], &self.text[start..end]);
        let after_digit = before.strip_suffix(',').is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
        match value.as_bytes()[0] {
            b'0'..=b'9' if after_digit && self.bytes.get(self.at) != Some(&b',') => {
                fault(start - 1, "a comma ends the number here; write decimals with a point, like `2.5`")
            }
            b'0'..=b'9' | b'-' => fault(
                start,
                "expected a name, found a number; put several numbers in brackets, and write decimals with a point",
            ),
            first @ (b'(' | b'[' | b'{') => fault(
                start,
                format!("expected a name, found `{}`; close {} before it", char::from(first), self.opener(open)),
            ),
            _ if self.bytes.get(self.at).is_some_and(|byte| b",)}".contains(byte)) => fault(
                end,
                format!("{} has no value; add `:` and one, or empty brackets if it takes none", quoted(value)),
            ),
            _ => fault(end, format!("expected `:` after a name, found {}; write `name: value`", self.found())),
        }
    }

    /// The value that ends at `end` is followed by neither a comma nor its closing bracket.
    #[cold]
    pub(super) fn unseparated(&self, open: usize, close: u8, end: usize) -> Parsed {
        let after_text = end == self.at && self.bytes[end - 1] == b'"';
        let advice = match self.bytes.get(self.at) {
            None | Some(b')' | b']' | b'}') => return self.unclosed(open, close),
            Some(b':') if close == b']' => {
                format!("a list has no names: close {} first, or put brackets around these fields", self.opener(open))
            }
            Some(b':') => "name every value in these brackets or none, and look for a missing comma".to_owned(),
            Some(b'=') => "write `name: value`".to_owned(),
            Some(b';') => "write a comma in its place".to_owned(),
            Some(byte) if after_text && byte.is_ascii_alphanumeric() => {
                "look for a missing `\"` on this line".to_owned()
            }
            Some(_) => "add a comma here".to_owned(),
        };
        fault(end, format!("expected `,` or `{}`, found {}; {advice}", char::from(close), self.found()))
    }
}
