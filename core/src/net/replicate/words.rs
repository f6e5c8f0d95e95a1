//! What a value is written to and read from.

use super::ids::{NOBODY, NetIds};
use crate::ecs::Entity;
use crate::net::wire::Word;

/// Collects the words of a value.
pub struct Writer<'a> {
    words: &'a mut Vec<Word>,
    ids: &'a NetIds,
    for_owner: bool,
    rounded: Option<&'a mut Vec<u32>>,
}

impl<'a> Writer<'a> {
    pub(in crate::net) fn new(words: &'a mut Vec<Word>, ids: &'a NetIds, for_owner: bool) -> Self {
        Self { words, ids, for_owner, rounded: None }
    }

    /// Has it list the positions of the words that are rounded.
    pub(in crate::net) fn noting(self, rounded: &'a mut Vec<u32>) -> Self {
        Self { rounded: Some(rounded), ..self }
    }

    #[inline]
    pub(super) fn rounded(&mut self, word: Word) {
        self.rounded.iter_mut().for_each(|rounded| rounded.push(self.words.len() as u32));
        self.word(word);
    }

    /// Appends one word.
    #[inline]
    pub fn word(&mut self, word: Word) {
        self.words.push(word);
    }

    /// Says, in the words too, whether an `owner_only` field follows.
    #[inline]
    pub fn owner_only(&mut self) -> bool {
        self.word(self.for_owner.into());
        self.for_owner
    }

    pub(in crate::net) fn entity(&mut self, entity: Entity) {
        self.word(self.ids.reference(entity));
    }

    pub(in crate::net) fn text(&mut self, text: &str) {
        self.word(text.len() as Word);
        for chunk in text.as_bytes().chunks(size_of::<Word>()) {
            let mut bytes = [0; size_of::<Word>()];
            bytes[..chunk.len()].copy_from_slice(chunk);
            self.word(Word::from_le_bytes(bytes));
        }
    }
}

/// Hands out the words of a value. They came from the network, so each read can fail.
pub struct Reader<'a> {
    words: &'a [Word],
    ids: &'a NetIds,
    /// Whether infinities and NaNs are refused, as they are in inputs.
    pub(in crate::net) finite_only: bool,
    /// Whether it met a reference to an entity that has not arrived yet.
    pub(super) met_stranger: bool,
}

impl<'a> Reader<'a> {
    pub(in crate::net) fn new(words: &'a [Word], ids: &'a NetIds) -> Self {
        Self { words, ids, finite_only: false, met_stranger: false }
    }

    /// The next word.
    #[inline]
    pub fn word(&mut self) -> Option<Word> {
        self.words.split_off_first().copied()
    }

    /// A word that is 0 or 1.
    #[inline]
    pub fn flag(&mut self) -> Option<bool> {
        self.word().filter(|word| matches!(word, 0 | 1)).map(|word| word == 1)
    }

    pub(in crate::net) fn index(&mut self) -> Option<usize> {
        self.word()?.try_into().ok()
    }

    /// A count, then that many words.
    pub(in crate::net) fn counted(&mut self) -> Option<&'a [Word]> {
        let count = self.index()?;
        self.words.split_off(..count)
    }

    pub(in crate::net) fn rest(&self) -> &'a [Word] {
        self.words
    }

    /// An entity that this side does not have reads as one that is not alive.
    pub(in crate::net) fn entity(&mut self) -> Option<Entity> {
        let reference = self.word()?;
        let entity = self.ids.resolve(reference);
        self.met_stranger |= entity.is_none() && reference != NOBODY;
        Some(entity.unwrap_or(Entity::PLACEHOLDER))
    }

    /// The words of a text, for [`unpack_text`].
    pub(in crate::net) fn packed_text(&mut self) -> Option<(usize, &'a [Word])> {
        let len = self.index()?;
        Some((len, self.words.split_off(..len.div_ceil(size_of::<Word>()))?))
    }
}

pub(in crate::net) fn unpack_text((len, words): (usize, &[Word])) -> Option<String> {
    String::from_utf8(words.iter().flat_map(|word| word.to_le_bytes()).take(len).collect()).ok()
}

/// Whether a client's `own` words are those that were `sent`. It starts from values that were rounded, so those at
/// the `rounded` positions, which come in order, may be one step off.
pub(in crate::net) fn agree(own: &[Word], rounded: impl IntoIterator<Item = u32>, sent: &[Word]) -> bool {
    let mut rounded = rounded.into_iter();
    let is_close = |(position, (own, sent)): (u32, (&Word, &Word))| {
        own == sent || own.abs_diff(*sent) == 1 && rounded.find(|&it| it >= position) == Some(position)
    };
    own.len() == sent.len() && (0..).zip(own.iter().zip(sent)).all(is_close)
}
