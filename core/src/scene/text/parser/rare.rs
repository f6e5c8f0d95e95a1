//! The parts of RON that scenes seldom use: attributes, ranges and bytes. The `ron` crate says what they mean.

use super::{Parsed, Parser, Token, TokenKind, fault, literal, quoted};

impl Parser<'_> {
    /// Passes over `#![enable(…)]`, which switches on spellings that are always taken here, and `#![type = "…"]`.
    pub(super) fn attributes(&mut self) -> Parsed {
        while self.peek()? == b'#' {
            let start = self.at;
            if !(self.take(b'#')? && self.take(b'!')? && self.take(b'[')?) {
                self.at = start;
                break;
            }
            let open = self.at - 1;
            self.next_value()?;
            if self.take(b'=')? {
                self.next_value()?;
            }
            if !self.take(b']')? {
                return self.unclosed(open, b']');
            }
            self.tokens.clear();
        }
        Ok(())
    }

    fn take(&mut self, byte: u8) -> Parsed<bool> {
        let is_next = self.peek()? == byte;
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    /// `1..5`, `1..=5`, `1..`, `..5` or `..`.
    pub(super) fn range(&mut self) -> Parsed {
        let written = literal::number(self.text, self.at);
        let (first, _) = written.split_once("..").unwrap_or_default();
        let dots = self.at + first.len() + 2;
        let second_at = dots + usize::from(self.bytes.get(dots) == Some(&b'='));
        let second = literal::number(self.text, second_at);
        let end = second_at + second.len();
        if [first, second].iter().any(|it| !it.is_empty() && !literal::float(it).is_some_and(f64::is_finite)) {
            let message = format!("{} is not a number, nor a range like `1..5`", quoted(&self.text[self.at..end]));
            return fault(self.at, message);
        }
        self.push_foreign(end)
    }

    /// `b'a'`, `b"abc"` or `br"abc"`.
    pub(super) fn bytes_literal(&mut self) -> Parsed {
        let (start, prefix) = (self.at, &self.bytes[self.at + 1..]);
        let (hashes, is_raw) = (prefix[1..].iter().take_while(|&&it| it == b'#').count(), prefix[0] == b'r');
        let close = if is_raw { format!("\"{}", "#".repeat(hashes)) } else { char::from(prefix[0]).into() };
        let mut at = start + 2 + if is_raw { hashes + 1 } else { usize::from(prefix.starts_with(b"'''")) };
        while self.bytes.get(at..).is_some_and(|rest| !rest.starts_with(close.as_bytes())) {
            at += if !is_raw && self.bytes.get(at) == Some(&b'\\') { 2 } else { 1 };
        }
        let Some(written) = self.text.get(start..at + close.len()) else {
            return fault(start, format!("these bytes never end; close them with {}", quoted(&close)));
        };
        if close != "'" {
            return self.push_foreign(start + written.len());
        }
        let Ok(byte) = ron::from_str::<u8>(written) else {
            return fault(start, format!("{} is not a byte; write one like `b'a'` or `97`", quoted(written)));
        };
        self.tokens.push(Token::new(TokenKind::Whole, start, byte.into()));
        self.at += written.len();
        Ok(())
    }

    fn push_foreign(&mut self, end: usize) -> Parsed {
        self.tokens.push(Token::new(TokenKind::Foreign, self.at, (end - self.at) as u32));
        self.at = end;
        Ok(())
    }
}
