//! One grammar for RON and JSON, so both take comments and trailing commas.

mod rare;
mod wording;

use super::document::{Token, TokenKind};
use super::{literal, quoted};
use crate::ErrorKind;
use crate::scene::limits::DEPTH;

/// Bounds the recursion. A level of children, or of a value, takes up to two brackets.
const BRACKETS: u32 = 4 * DEPTH + 8;

pub(super) struct SyntaxError {
    pub offset: usize,
    pub kind: ErrorKind,
    pub message: String,
}

type Parsed<T = ()> = Result<T, Box<SyntaxError>>;

pub(super) struct Parser<'a> {
    text: &'a str,
    bytes: &'a [u8],
    at: usize,
    depth: u32,
    tokens: Vec<Token>,
    unescaped: Vec<Box<str>>,
}

#[cold]
fn fault<T>(offset: usize, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(SyntaxError { offset, kind: ErrorKind::Invalid, message: message.into() }))
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, bytes: text.as_bytes(), at, depth: 0, tokens: Vec::new(), unescaped: Vec::new() }
    }

    /// The tokens of the whole text, and the strings that had escapes.
    pub fn document(mut self) -> Parsed<(Vec<Token>, Vec<Box<str>>)> {
        self.tokens.reserve(self.text.len() / 5);
        self.attributes()?;
        if self.at == self.text.len() {
            return fault(0, "the file is empty; the smallest scene is `(version: 1)`, or `{\"version\": 1}` in JSON");
        }
        self.next_value()?;
        self.peek()?;
        if self.at < self.text.len() {
            let advice = "remove it, or look for a bracket that closes too early";
            return fault(self.at, format!("{} follows the end of the scene; {advice}", self.found()));
        }
        Ok((self.tokens, self.unescaped))
    }

    /// Where a value that has been parsed before ends.
    pub fn end_of_value(mut self) -> usize {
        self.next_value().map_or(self.text.len(), |()| self.at)
    }

    /// Skips spaces and comments, and gives the next byte: 0 at the end.
    #[inline(always)]
    fn peek(&mut self) -> Parsed<u8> {
        // As a signed byte, the start of a character beyond ASCII is below the space too.
        let is_plain = |byte: u8| byte as i8 > b' ' as i8 && byte != b'/';
        match self.bytes.get(self.at..self.at + 2) {
            Some(&[byte, _]) if is_plain(byte) => Ok(byte),
            Some(&[b' ', byte]) if is_plain(byte) => {
                self.at += 1;
                Ok(byte)
            }
            _ => self.peek_past_spaces(),
        }
    }

    fn peek_past_spaces(&mut self) -> Parsed<u8> {
        let rest = &self.bytes[self.at..];
        self.at += rest.len() - rest.trim_ascii_start().len();
        match self.bytes.get(self.at) {
            Some(b'/' | 0x0b | 0x80..) => self.peek_past_comments(),
            byte => Ok(byte.copied().unwrap_or(0)),
        }
    }

    fn peek_past_comments(&mut self) -> Parsed<u8> {
        loop {
            let rest = self.text[self.at..]
                .trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200e}' | '\u{200f}'));
            self.at = self.text.len() - rest.len();
            if rest.starts_with("//") {
                self.at += rest.find(['\n', '\r']).unwrap_or(rest.len());
            } else if rest.starts_with("/*") {
                self.block_comment()?;
            } else {
                return Ok(rest.bytes().next().unwrap_or(0));
            }
        }
    }

    fn block_comment(&mut self) -> Parsed {
        let (start, mut open) = (self.at, 0);
        loop {
            match self.bytes.get(self.at..self.at + 2) {
                Some(b"/*") => (open, self.at) = (open + 1, self.at + 2),
                Some(b"*/") => (open, self.at) = (open - 1, self.at + 2),
                Some(_) => self.at += 1,
                None => return fault(start, "this comment never ends; close it with `*/`"),
            }
            if open == 0 {
                return Ok(());
            }
        }
    }

    fn next_value(&mut self) -> Parsed {
        self.peek().and_then(|first| self.value(first))
    }

    #[inline(always)]
    fn value(&mut self, first: u8) -> Parsed {
        match first {
            b'"' => self.string(),
            b'0'..=b'9' | b'-' | b'+' | b'.' => self.number(),
            b'[' => self.brackets(TokenKind::List, b']'),
            b'{' => self.brackets(TokenKind::Map, b'}'),
            b'(' => self.brackets(TokenKind::Tuple, b')'),
            _ => self.word(),
        }
    }

    /// A `Tuple` whose first element is followed by a colon turns out to be a `Map`.
    fn brackets(&mut self, mut kind: TokenKind, close: u8) -> Parsed {
        let (open, index) = (self.at, self.tokens.len());
        self.depth += 1;
        if self.depth > BRACKETS {
            let message = format!("nested too deeply; the limit is {DEPTH} levels, of children and inside a component");
            return Err(Box::new(SyntaxError { offset: open, kind: ErrorKind::Limit, message }));
        }
        self.tokens.push(Token::new(kind, open, 0));
        self.at += 1;
        let mut next = self.peek()?;
        while next != close {
            let start = self.at;
            if next == b'"' {
                self.string()?;
            } else if matches!(next, 0 | b')' | b']' | b'}') {
                return self.unclosed(open, close);
            } else {
                self.value(next)?;
            }
            let mut end = self.at;
            next = self.peek()?;
            if next == b':' && kind == TokenKind::Tuple && self.tokens.len() == index + 2 {
                kind = TokenKind::Map;
            }
            if kind == TokenKind::Map {
                if next != b':' {
                    return self.unnamed(open, start, end);
                }
                self.at += 1;
                let first = self.peek()?;
                self.value(first)?;
                end = self.at;
                next = self.peek()?;
            }
            if next == b',' {
                self.at += 1;
                next = self.peek()?;
            } else if next != close {
                return self.unseparated(open, close, end);
            }
        }
        self.at += 1;
        self.depth -= 1;
        self.tokens[index] = Token::new(kind, open, self.tokens.len() as u32);
        Ok(())
    }

    fn word(&mut self) -> Parsed {
        let rest = &self.text[self.at..];
        if let Some(raw) = rest.strip_prefix('r').filter(|raw| raw.starts_with(['#', '"'])) {
            let hashes = raw.len() - raw.trim_start_matches('#').len();
            if raw[hashes..].starts_with('"') {
                return self.raw_string(hashes);
            }
            self.at += 2;
        } else if rest.starts_with('\'') {
            return self.character();
        } else if rest.starts_with('b') && ["b'", "b\"", "br\"", "br#"].iter().any(|it| rest.starts_with(it)) {
            return self.bytes_literal();
        }
        let (start, length) = (self.at, literal::identifier(self.text, self.at).len());
        if length == 0 {
            return self.not_a_value();
        }
        self.at += length;
        let end = self.at;
        if self.peek()? != b'(' {
            self.at = end;
            self.tokens.push(Token::new(TokenKind::Word, start, length as u32));
            return Ok(());
        }
        self.tagged(start)
    }

    fn tagged(&mut self, start: usize) -> Parsed {
        let index = self.tokens.len();
        self.tokens.push(Token::new(TokenKind::Tagged, start, 0));
        self.brackets(TokenKind::Tuple, b')')?;
        self.tokens[index].data = self.tokens.len() as u32;
        Ok(())
    }

    #[inline(always)]
    fn number(&mut self) -> Parsed {
        let Some((kind, data, length)) = literal::short_number(&self.bytes[self.at..]) else {
            return self.long_number();
        };
        self.tokens.push(Token::new(kind, self.at, data));
        self.at += length;
        Ok(())
    }

    fn long_number(&mut self) -> Parsed {
        let digits = literal::number(self.text, self.at);
        if digits.contains("..") {
            return self.range();
        } else if literal::float::<f64>(digits).is_none() {
            let advice = "write one like `12`, `-0.5` or `1e-3`, with no unit, or put text in quotes";
            return fault(self.at, format!("{} is not a number; {advice}", quoted(digits)));
        }
        self.tokens.push(Token::new(TokenKind::Number, self.at, 0));
        self.at += digits.len();
        Ok(())
    }

    #[inline(always)]
    fn string(&mut self) -> Parsed {
        let content = &self.bytes[self.at + 1..];
        match literal::plain_text(content) {
            Some(length) if content[length] == b'"' => {
                self.tokens.push(Token::new(TokenKind::Text, self.at, length as u32));
                self.at += length + 2;
                Ok(())
            }
            _ => self.escaped_string(),
        }
    }

    fn escaped_string(&mut self) -> Parsed {
        let (open, mut content, mut at, mut spans_lines) = (self.at, String::new(), self.at + 1, false);
        loop {
            let rest = &self.text[at..];
            let plain = rest.find(['"', '\\', '\n', '\r']).unwrap_or(rest.len());
            content.push_str(&rest[..plain]);
            at += plain + 1;
            match rest.as_bytes().get(plain) {
                Some(b'"') => break,
                Some(b'\\') => {
                    let after = &self.text[at..];
                    if after.starts_with('\n') || after.starts_with("\r\n") {
                        at += after.len() - after.trim_start_matches([' ', '\t', '\n', '\r']).len();
                    } else if let Some((character, length)) = literal::escape(after) {
                        content.push(character);
                        at += length;
                    } else if spans_lines {
                        return Self::unended(open);
                    } else {
                        return fault(at - 1, "unknown escape; write `\\\\` for a backslash, or `/` in a path");
                    }
                }
                // A file means the same whichever line ends it is saved with.
                Some(b'\r') if self.bytes.get(at) == Some(&b'\n') => {}
                Some(&line_end) => {
                    content.push(line_end.into());
                    spans_lines = true;
                }
                None => return Self::unended(open),
            }
        }
        // Text without its closing quote runs on to the opening quote of later text. What follows is then no separator,
        // which gives the mistake away.
        self.at = at;
        if spans_lines && !matches!(self.peek(), Ok(0 | b',' | b':' | b')' | b']' | b'}')) {
            return Self::unended(open);
        }
        self.at = open;
        self.push_unescaped(content, at)
    }

    fn raw_string(&mut self, hashes: usize) -> Parsed {
        let start = self.at + hashes + 2;
        let close = format!("\"{}", "#".repeat(hashes));
        let Some(length) = self.text[start..].find(&close) else {
            return fault(self.at, format!("this text never ends; close it with {}", quoted(&close)));
        };
        self.push_unescaped(self.text[start..start + length].replace("\r\n", "\n"), start + length + close.len())
    }

    fn character(&mut self) -> Parsed {
        let rest = &self.text[self.at + 1..];
        let first = match rest.strip_prefix('\\') {
            Some(escape) => literal::escape(escape).map(|(character, length)| (character, length + 1)),
            None => rest.chars().next().map(|character| (character, character.len_utf8())),
        };
        match first.filter(|&(_, length)| rest[length..].starts_with('\'')) {
            Some((character, length)) => self.push_unescaped(character.into(), self.at + length + 2),
            None => fault(self.at, "text goes in double quotes; write `\"` in place of `'`"),
        }
    }

    fn push_unescaped(&mut self, content: String, end: usize) -> Parsed {
        self.tokens.push(Token::new(TokenKind::Escaped, self.at, self.unescaped.len() as u32));
        self.unescaped.push(content.into());
        self.at = end;
        Ok(())
    }
}
