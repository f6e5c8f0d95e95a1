//! A parsed file, and the values in it.

use std::sync::OnceLock;

use super::parser::{Parser, SyntaxError};
use super::position::{LineIndex, Position};
use super::{Format, literal, quoted};

/// What a token is, and with that what its `data` holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum TokenKind {
    /// A bare word, such as `true`, `None` or a field's name. `data` is its length.
    Word,
    /// Text without escapes. `data` is its length.
    Text,
    /// Text with escapes. `data` is its index in [`Document::unescaped`].
    Escaped,
    /// A whole number that fits an `i32`. `data` is its value.
    Whole,
    /// A short decimal number. `data` is the bits of its `f32`.
    Decimal,
    /// Any other number, converted when the type that it is for is known.
    Number,
    /// `[a, b]`. For this and the next three kinds, `data` is the index of the first token after the value.
    List,
    /// `(a, b)` and `()`.
    Tuple,
    /// `{"a": b}` and `(a: b)`.
    Map,
    /// `Name(…)`, followed by the brackets.
    Tagged,
    /// A range or a byte string, which `ron` reads for a serde type. `data` is its length.
    Foreign,
}

impl TokenKind {
    #[inline]
    pub(super) fn nests(self) -> bool {
        matches!(self, Self::List | Self::Tuple | Self::Map | Self::Tagged)
    }
}

/// A token is only eight bytes, because filling the list of tokens is most of the memory traffic of a load.
#[derive(Clone, Copy)]
pub(super) struct Token {
    offset_and_kind: u32,
    pub data: u32,
}

impl Token {
    /// `offset` fits its 28 bits because of the limit on a file's size.
    #[inline]
    pub fn new(kind: TokenKind, offset: usize, data: u32) -> Self {
        Self { offset_and_kind: (offset as u32) << 4 | kind as u32, data }
    }

    #[inline]
    pub fn kind(self) -> TokenKind {
        match self.offset_and_kind & 15 {
            0 => TokenKind::Word,
            1 => TokenKind::Text,
            2 => TokenKind::Escaped,
            3 => TokenKind::Whole,
            4 => TokenKind::Decimal,
            5 => TokenKind::Number,
            6 => TokenKind::List,
            7 => TokenKind::Tuple,
            8 => TokenKind::Map,
            9 => TokenKind::Tagged,
            _ => TokenKind::Foreign,
        }
    }

    #[inline]
    pub fn offset(self) -> usize {
        (self.offset_and_kind >> 4) as usize
    }

    #[inline(always)]
    fn short_float(self) -> Option<f32> {
        match self.kind() {
            TokenKind::Whole => Some(self.data as i32 as f32),
            TokenKind::Decimal => Some(f32::from_bits(self.data)),
            _ => None,
        }
    }
}

/// Who wrote a document, which decides what becomes of a quaternion whose length is not 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Provenance {
    /// A person typed it, and may have made a mistake.
    Typed,
    /// It is a save of version 2 or later, which must give back the same bits.
    Saved,
    /// It comes from an older save, a recording or a peer, so what was accepted once must be accepted again.
    Passed,
}

/// One file of a scene.
pub(crate) struct Document {
    /// Its place among the scene's files.
    pub id: u32,
    /// What messages call it.
    pub name: String,
    pub format: Format,
    pub provenance: Provenance,
    pub text: String,
    /// For text that was generated: what messages call each part of it, by the offset at which that starts.
    pub labels: Vec<(usize, String)>,
    tokens: Vec<Token>,
    unescaped: Vec<Box<str>>,
    line_index: OnceLock<LineIndex>,
}

impl Document {
    /// Parses `text`. A syntax error names the file, line and column.
    pub fn parse(id: u32, name: String, format: Format, text: String) -> crate::Result<Self> {
        match Parser::new(&text, 0).document() {
            Ok((tokens, unescaped)) => Ok(Self {
                id,
                name,
                format,
                provenance: Provenance::Passed,
                text,
                labels: Vec::new(),
                tokens,
                unescaped,
                line_index: OnceLock::new(),
            }),
            Err(error) => {
                let SyntaxError { offset, kind, message } = *error;
                let (line, column) = Position::START.advance(&text, offset).line_and_column();
                let message =
                    if text.contains('\0') { "the text holds zero bytes; save the file as UTF-8" } else { &message };
                Err(crate::Error::new(kind, format!("{name}:{line}:{column}: {message}")))
            }
        }
    }

    /// The label of the generated text at `offset`.
    pub fn label(&self, offset: usize) -> Option<&str> {
        Some(&self.labels[..self.labels.partition_point(|(start, _)| *start <= offset)].last()?.1)
    }

    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        self.line_index.get_or_init(|| LineIndex::of(&self.text)).line_and_column(&self.text, offset)
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    #[inline]
    pub fn node(&self, index: u32) -> Node<'_> {
        Node { document: self, index }
    }
}

/// A [`Node`] that borrows nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct NodeId {
    pub document: u32,
    pub index: u32,
}

/// A value in a file.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub document: &'a Document,
    pub index: u32,
}

impl<'a> Node<'a> {
    #[inline]
    fn token(self) -> Token {
        self.document.tokens[self.index as usize]
    }

    #[inline]
    pub fn id(self) -> NodeId {
        NodeId { document: self.document.id, index: self.index }
    }

    #[inline]
    pub fn kind(self) -> TokenKind {
        self.token().kind()
    }

    pub fn offset(self) -> usize {
        self.token().offset()
    }

    pub fn format(self) -> Format {
        self.document.format
    }

    /// The value after this one: for a key, its value.
    #[inline(always)]
    pub fn next(self) -> Self {
        let token = self.token();
        self.document.node(if token.kind().nests() { token.data } else { self.index + 1 })
    }

    /// The bytes from this value to the next.
    pub fn extent(self) -> usize {
        let next = self.document.tokens.get(self.next().index as usize);
        next.map_or(self.document.text.len(), |token| token.offset()) - self.offset()
    }

    /// This value as the file spells it.
    pub fn source(self) -> &'a str {
        let text = &self.document.text;
        &text[self.offset()..Parser::new(text, self.offset()).end_of_value()]
    }

    /// Text in quotes.
    #[inline]
    pub fn text(self) -> Option<&'a str> {
        if self.kind() == TokenKind::Word { None } else { self.name() }
    }

    /// A word or text.
    #[inline(always)]
    pub fn name(self) -> Option<&'a str> {
        let token = self.token();
        let start = match token.kind() {
            TokenKind::Word => token.offset(),
            TokenKind::Text => token.offset() + 1,
            TokenKind::Escaped => return Some(&self.document.unescaped[token.data as usize]),
            _ => return None,
        };
        Some(&self.document.text[start..start + token.data as usize])
    }

    /// The same as comparing [`name`](Self::name), but most mismatches never touch the text.
    #[inline(always)]
    pub fn is(self, name: &str) -> bool {
        let token = self.token();
        match token.kind() {
            kind @ (TokenKind::Word | TokenKind::Text) => {
                let start = token.offset() + usize::from(kind == TokenKind::Text);
                token.data as usize == name.len()
                    && self.document.text.as_bytes().get(start..start + name.len()) == Some(name.as_bytes())
            }
            kind => kind == TokenKind::Escaped && *self.document.unescaped[token.data as usize] == *name,
        }
    }

    /// Exactly `N` short numbers in brackets, which is how nearly every vector is written.
    #[inline(always)]
    pub fn short_floats<const N: usize>(self) -> Option<[f32; N]> {
        let (token, first) = (self.token(), self.index as usize + 1);
        if !matches!(token.kind(), TokenKind::List | TokenKind::Tuple) || token.data as usize != first + N {
            return None;
        }
        let mut floats = [0.0; N];
        for (float, token) in floats.iter_mut().zip(self.document.tokens.get(first..first + N)?) {
            *float = token.short_float()?;
        }
        Some(floats)
    }

    #[inline]
    pub fn word(self) -> Option<&'a str> {
        if self.kind() == TokenKind::Word { self.name() } else { None }
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.kind() == TokenKind::Word && (self.is("None") || self.is("null"))
    }

    /// `()` or `{}`.
    #[inline]
    pub fn is_empty_record(self) -> bool {
        matches!(self.kind(), TokenKind::Tuple | TokenKind::Map) && self.token().data == self.index + 1
    }

    /// The name and the content of `Name(…)`: the only value in the brackets, else the brackets themselves.
    #[inline]
    pub fn tagged(self) -> Option<(&'a str, Self)> {
        (self.kind() == TokenKind::Tagged)
            .then(|| (literal::identifier(&self.document.text, self.offset()), self.first().unbracketed()))
    }

    /// `(10)` as `10`.
    #[inline]
    pub fn unbracketed(self) -> Self {
        let end = self.token().data;
        let holds_one = self.kind() == TokenKind::Tuple && self.index + 1 < end && self.first().next().index == end;
        if holds_one { self.first() } else { self }
    }

    /// The elements of a list or tuple.
    #[inline]
    pub fn items(self) -> Option<Items<'a>> {
        matches!(self.kind(), TokenKind::List | TokenKind::Tuple)
            .then(|| Items { next: self.first(), end: self.token().data })
    }

    /// The keys of a map, or none for another value. Each key's [`next`](Self::next) is its value.
    #[inline(always)]
    pub fn keys(self) -> Keys<'a> {
        Keys { next: self.first(), end: if self.kind() == TokenKind::Map { self.token().data } else { 0 } }
    }

    #[inline]
    fn first(self) -> Self {
        self.document.node(self.index + 1)
    }

    /// This value and all inside it, in the file's order.
    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        (self.index..self.next().index).map(|index| self.document.node(index))
    }

    /// The spelling of a number, or of a word such as `NaN`.
    pub fn digits(self) -> Option<&'a str> {
        match self.kind() {
            TokenKind::Whole if self.document.text.as_bytes()[self.offset()] == b'b' => Some(self.source()),
            TokenKind::Whole | TokenKind::Decimal | TokenKind::Number => {
                Some(literal::number(&self.document.text, self.offset()))
            }
            _ => self.word().filter(|word| literal::names_non_finite(word)),
        }
    }

    /// A whole number. `2.0` is one, as it is in JSON.
    #[inline]
    pub fn integer(self) -> Option<i128> {
        match self.kind() {
            TokenKind::Whole => Some((self.token().data as i32).into()),
            _ => literal::integer(self.digits()?),
        }
    }

    /// The nearest `f32`, which may be infinite.
    #[inline]
    pub fn f32(self) -> Option<f32> {
        self.token().short_float().or_else(|| literal::float(self.digits()?))
    }

    /// The nearest `f64`, which may be infinite.
    pub fn f64(self) -> Option<f64> {
        literal::float(self.digits()?)
    }

    /// Describes the value for an error message.
    pub fn describe(self) -> String {
        match self.kind() {
            TokenKind::Word => quoted(self.name().unwrap_or_default()),
            TokenKind::Text | TokenKind::Escaped => format!("the text {}", quoted(self.name().unwrap_or_default())),
            TokenKind::Whole | TokenKind::Decimal | TokenKind::Number => {
                format!("the number {}", quoted(self.digits().unwrap_or_default()))
            }
            TokenKind::Tagged => quoted(&format!("{}(…)", literal::word(&self.document.text, self.offset()))),
            TokenKind::Foreign => quoted(self.source()),
            TokenKind::Map => "named fields".to_owned(),
            TokenKind::List | TokenKind::Tuple => match self.items().map_or(0, Iterator::count) {
                0 => "empty brackets".to_owned(),
                1 => "1 value in brackets".to_owned(),
                count => format!("{count} values in brackets"),
            },
        }
    }
}

/// The values inside a pair of brackets.
#[derive(Clone)]
pub(crate) struct Items<'a> {
    next: Node<'a>,
    end: u32,
}

impl<'a> Iterator for Items<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        (self.next.index < self.end).then(|| {
            let item = self.next;
            self.next = item.next();
            item
        })
    }
}

/// The keys of a map.
#[derive(Clone)]
pub(crate) struct Keys<'a> {
    next: Node<'a>,
    end: u32,
}

impl<'a> Keys<'a> {
    #[inline(always)]
    pub fn none(at: Node<'a>) -> Self {
        Self { next: at, end: 0 }
    }

    #[inline(always)]
    pub fn peek(&self) -> Option<Node<'a>> {
        (self.next.index < self.end).then_some(self.next)
    }
}

impl<'a> Iterator for Keys<'a> {
    type Item = Node<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Node<'a>> {
        self.peek().inspect(|key| self.next = key.next().next())
    }
}
