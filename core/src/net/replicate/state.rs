//! The words of one entity: a header, then a part for each replicated component.
//!
//! | words | meaning |
//! |---|---|
//! | generation, role, parent | see [`Header`] |
//! | 0 | from the scene, or made by hand |
//! | 1, name, count, indices | the root of a prefab, and which of its members are gone |
//! | 2, root, index | another member of a prefab |
//! | type, count, words | a component, by its place in the catalog; repeated, in that order |
//!
//! A `Transform`'s part holds only its scale, since the pose travels beside the words. A client that predicts the
//! entity also gets *extras*: its counted activity, and then its player's inputs.

use super::catalog::catalog;
use super::ids::{NOBODY, NetIds};
use super::words::{Reader, Writer};
use crate::ecs::Entity;
use crate::net::wire::Word;
use crate::scene::FromPrefab;

/// What an entity is to the client that is being told of it.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::net) enum Role {
    Foreign,
    Owned,
    /// Owned, and has the input component.
    Steered,
}

/// How a client comes by the entity, as the server knows it.
#[derive(Clone, Copy)]
pub(in crate::net) enum Source<'a> {
    Plain,
    Root(&'a FromPrefab),
    Member { root: Entity, index: usize },
}

/// The same, as a client reads it.
pub(in crate::net) enum Origin<'a> {
    Plain,
    Root { name: (usize, &'a [Word]), gone: &'a [Word] },
    Member { root: Word, index: usize },
}

pub(in crate::net) struct Header<'a> {
    pub generation: u32,
    pub role: Role,
    pub parent: Word,
    pub origin: Origin<'a>,
    parts: &'a [Word],
}

pub(in crate::net) fn write_header(
    words: &mut Vec<Word>,
    ids: &NetIds,
    slot: usize,
    role: Role,
    parent: Option<Entity>,
    source: Source<'_>,
) {
    let parent = parent.map_or(NOBODY, |parent| ids.reference(parent));
    words.extend([ids.generation(slot).into(), role as Word, parent]);
    match source {
        Source::Plain => words.push(0),
        Source::Root(prefab) => {
            words.push(1);
            Writer::new(words, ids, false).text(prefab.name());
            let gone = prefab.entities().iter().enumerate().filter(|(_, member)| ids.slot(**member).is_none());
            counted(words, |words| words.extend(gone.map(|(index, _)| index as Word)));
        }
        Source::Member { root, index } => words.extend([2, ids.reference(root), index as Word]),
    }
}

pub(in crate::net) fn write_part(words: &mut Vec<Word>, ty: usize, write: impl FnOnce(&mut Vec<Word>)) {
    words.push(ty as Word);
    counted(words, write);
}

pub(in crate::net) fn counted(words: &mut Vec<Word>, write: impl FnOnce(&mut Vec<Word>)) {
    let count_at = words.len();
    words.push(0);
    write(words);
    words[count_at] = (words.len() - count_at - 1) as Word;
}

/// The activity, and the inputs.
pub(in crate::net) fn split_extras(extras: &[Word]) -> (&[Word], &[Word]) {
    let mut from = Reader::new(extras, NetIds::NONE);
    from.counted().map(|activity| (activity, from.rest())).unwrap_or_default()
}

impl<'a> Header<'a> {
    pub fn role(words: &[Word]) -> Option<Role> {
        [Role::Foreign, Role::Owned, Role::Steered].get(usize::try_from(*words.get(1)?).ok()?).copied()
    }

    /// The generation and the parent, without which two poses cannot be blended.
    pub fn frame(words: &[Word]) -> [Option<&Word>; 2] {
        [words.first(), words.get(2)]
    }

    pub fn all_parts(&self) -> &'a [Word] {
        self.parts
    }

    /// `None` unless the header is sound, and the parts are whole and of known types.
    pub fn read(words: &'a [Word]) -> Option<Self> {
        let mut from = Reader::new(words, NetIds::NONE);
        let generation = from.word()?.try_into().ok()?;
        let role = from.word().and(Self::role(words))?;
        let parent = from.word()?;
        let origin = match from.word()? {
            0 => Origin::Plain,
            1 => Origin::Root { name: from.packed_text()?, gone: from.counted()? },
            2 => Origin::Member { root: from.word()?, index: from.index()? },
            _ => return None,
        };
        let parts = from.rest();
        while !from.rest().is_empty() {
            catalog().get(from.index()?)?;
            from.counted()?;
        }
        Some(Self { generation, role, parent, origin, parts })
    }

    /// Each component's place in the catalog, and its words.
    pub fn parts(&self) -> impl Iterator<Item = (usize, &'a [Word])> + use<'a> {
        let mut from = Reader::new(self.parts, NetIds::NONE);
        std::iter::from_fn(move || Some((from.index()?, from.counted()?)))
    }

    pub fn part(&self, ty: usize) -> Option<&'a [Word]> {
        self.parts().find(|part| part.0 == ty).map(|part| part.1)
    }
}
