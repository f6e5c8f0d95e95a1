//! What a value is written to and read from.

use super::Replicate;
use super::ids::{NULL_REFERENCE, NetIds};
use crate::ecs::Entity;
use crate::net::wire::Word;

/// An element may take no words at all, so a value can hold this many more elements than it has words.
const FREE_ELEMENTS: usize = 4096;

/// An element may take far more memory than words. This is the most that the elements of one value may take.
const MAX_ELEMENT_BYTES: usize = 256 << 20;

/// Collects the words of a value.
pub struct Writer<'a> {
    words: &'a mut Vec<Word>,
    ids: &'a NetIds,
    for_owner: bool,
    /// If set, collects the positions of the words that are rounded.
    rounded: Option<&'a mut Vec<u32>>,
    /// If set, collects the entities that are written, each with the position of its word.
    entities: Option<&'a mut Vec<(Entity, usize)>>,
    /// The positions of the references to entities that this side lacks.
    pub(in crate::net) null_references: Vec<usize>,
    /// Whether infinities and NaNs are written as 0.
    pub(super) finite_only: bool,
    /// Whether the words refer to an entity, and so can change while the value does not.
    pub(in crate::net) has_reference: bool,
}

impl<'a> Writer<'a> {
    pub(in crate::net) fn new(words: &'a mut Vec<Word>, ids: &'a NetIds, for_owner: bool) -> Self {
        Self {
            words,
            ids,
            for_owner,
            rounded: None,
            entities: None,
            null_references: Vec::new(),
            finite_only: false,
            has_reference: false,
        }
    }

    /// Makes the writer list the positions of the words that are rounded.
    pub(in crate::net) fn noting(self, rounded: &'a mut Vec<u32>) -> Self {
        Self { rounded: Some(rounded), ..self }
    }

    /// Returns the words that `write` appends, with every entity as a null reference, and those entities, each with its
    /// word's position.
    pub(in crate::net) fn listed(write: impl FnOnce(&mut Writer<'_>)) -> (Vec<Word>, Vec<(Entity, usize)>) {
        let (mut words, mut entities) = (Vec::new(), Vec::new());
        write(&mut Writer { entities: Some(&mut entities), ..Writer::new(&mut words, NetIds::NONE, true) });
        (words, entities)
    }

    /// Runs `write` with infinities and NaNs written as 0. The server would drop a whole input for one of them.
    pub(in crate::net) fn finitely(&mut self, write: impl FnOnce(&mut Self)) {
        self.finite_only = true;
        write(self);
        self.finite_only = false;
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

    /// Writes and returns whether an `owner_only` field follows.
    #[inline]
    pub fn owner_only(&mut self) -> bool {
        self.word(self.for_owner.into());
        self.for_owner
    }

    pub(in crate::net) fn entity(&mut self, entity: Entity) {
        self.has_reference = true;
        self.entities.iter_mut().for_each(|entities| entities.push((entity, self.words.len())));
        let reference = self.ids.reference(entity);
        self.null_references
            .extend((reference == NULL_REFERENCE && self.rounded.is_some()).then_some(self.words.len()));
        self.word(reference);
    }

    pub(in crate::net) fn text(&mut self, text: &str) {
        self.word(text.len() as Word);
        for chunk in text.as_bytes().chunks(size_of::<Word>()) {
            let mut bytes = [0; size_of::<Word>()];
            bytes[..chunk.len()].copy_from_slice(chunk);
            self.word(Word::from_le_bytes(bytes));
        }
    }

    /// Writes a count, and then the words that `write` appends.
    pub(super) fn counted(&mut self, write: impl FnOnce(&mut Self)) {
        let count_at = self.words.len();
        self.word(0);
        write(self);
        self.words[count_at] = (self.words.len() - count_at - 1) as Word;
    }

    /// Sorts a map's entries by the words of their keys. Its own order depends on its hasher, or on this side's
    /// entities.
    pub(super) fn in_order<'v, K: Replicate, V>(&self, entries: impl Iterator<Item = (&'v K, V)>) -> Vec<(&'v K, V)> {
        let (mut words, mut entities) = (Vec::new(), Vec::new());
        let describe = |entry: (&'v K, V)| {
            let start = (words.len(), entities.len());
            entry.0.to_words(
                &mut Writer { entities: Some(&mut entities), ..Writer::new(&mut words, self.ids, true) },
                super::EXACT,
            );
            (start.0..words.len(), start.1..entities.len(), entry)
        };
        let mut described: Vec<_> = entries.map(describe).collect();
        described.sort_unstable_by_key(|(own, mentioned, _)| (&words[own.clone()], &entities[mentioned.clone()]));
        described.into_iter().map(|(.., entry)| entry).collect()
    }
}

/// Hands out the words of a value. They came from the network, so each read can fail.
pub struct Reader<'a> {
    words: &'a [Word],
    ids: &'a NetIds,
    elements_left: usize,
    bytes_left: usize,
    /// Whether infinities and NaNs are refused, as they are in inputs.
    pub(in crate::net) finite_only: bool,
    /// Whether it met a reference to an entity that has not arrived yet.
    pub(super) has_unresolved_reference: bool,
}

impl<'a> Reader<'a> {
    pub(in crate::net) fn new(words: &'a [Word], ids: &'a NetIds) -> Self {
        let (elements_left, bytes_left) = (words.len() + FREE_ELEMENTS, MAX_ELEMENT_BYTES);
        Self { words, ids, elements_left, bytes_left, finite_only: false, has_unresolved_reference: false }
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

    /// Reads a count, then that many elements.
    pub(super) fn elements<T, C: FromIterator<T>>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<C> {
        let count = self.index()?;
        self.elements_left = self.elements_left.checked_sub(count)?;
        self.bytes_left = self.bytes_left.checked_sub(count.checked_mul(size_of::<T>())?)?;
        (0..count).map(|_| read(self)).collect()
    }

    /// Reads a count, then that many words.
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
        self.has_unresolved_reference |= entity.is_none() && reference != NULL_REFERENCE;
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
pub(in crate::net) fn agree(own: &[Word], rounded: &[u32], sent: &[Word]) -> bool {
    let mut rounded = rounded.iter().copied();
    let is_close = |(position, (own, sent)): (u32, (&Word, &Word))| {
        own == sent || own.abs_diff(*sent) == 1 && rounded.find(|&it| it >= position) == Some(position)
    };
    own == sent || own.len() == sent.len() && (0..).zip(own.iter().zip(sent)).all(is_close)
}
