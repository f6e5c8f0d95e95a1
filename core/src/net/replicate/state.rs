//! The words of one entity's state: a header, then one *part* for each of its replicated components.
//!
//! | words | meaning |
//! |---|---|
//! | generation, role, parent | see [`Header`] |
//! | 0 | from the scene, or made by hand |
//! | 1, name, count, indices | the root of a prefab, and which of its members are gone |
//! | 2, root, index | another member of a prefab |
//! | 3 | no entity: the parts are resources |
//! | head, count, words | a [`Part`]; repeated, in the order of the catalog |
//!
//! A `Transform`'s part holds only its scale, since the pose travels beside the words. A client that predicts the
//! entity also gets *extras*: its counted activity, and then its player's inputs.

use std::collections::BTreeSet;

use super::catalog::catalog;
use super::ids::{NULL_REFERENCE, NetIds};
use super::words::{Reader, Writer};
use crate::ecs::Entity;
use crate::net::wire::Word;
use crate::scene::FromPrefab;

/// What an entity is to the client that is being told of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::net) enum Role {
    /// This client does not own it, and it has no input component.
    Foreign,
    Owned,
    /// Owned, and has the input component.
    Steered,
    /// Another client steers it.
    RemotePlayer,
    /// It has the input component and no owner, so the game's code writes the input.
    Unowned,
}

/// The role takes the low bits of its word. The rest holds the tick of [`Header::last_mention`].
const ROLE_BITS: u32 = 3;

impl Role {
    pub fn of(is_mine: bool, has_owner: bool, has_input: bool) -> Self {
        match (is_mine, has_owner, has_input) {
            (true, _, true) => Self::Steered,
            (true, _, false) => Self::Owned,
            (false, true, true) => Self::RemotePlayer,
            (false, false, true) => Self::Unowned,
            (false, _, false) => Self::Foreign,
        }
    }

    pub fn is_mine(self) -> bool {
        matches!(self, Self::Owned | Self::Steered)
    }

    pub fn has_input(self) -> bool {
        !matches!(self, Self::Foreign | Self::Owned)
    }
}

/// How a client is to create the entity, in terms of the server's world. It is written to the header.
#[derive(Clone, Copy)]
pub(in crate::net) enum LocalOrigin<'a> {
    Plain,
    /// With the entities, of any prefab, that are sent apart from their root.
    Root(&'a FromPrefab, &'a BTreeSet<Entity>),
    Member {
        root: Entity,
        index: usize,
    },
    Resources,
}

/// A [`LocalOrigin`] as a client reads it from the header.
pub(in crate::net) enum SentOrigin<'a> {
    Plain,
    Root { name: (usize, &'a [Word]), gone: &'a [Word] },
    Member { root: Word, index: usize },
    Resources,
}

const RESOURCES: Word = 3;

/// A parsed state: its header's fields, and the words of its parts.
pub(in crate::net) struct Header<'a> {
    pub generation: u32,
    pub role: Role,
    pub parent: Word,
    pub origin: SentOrigin<'a>,
    parts: &'a [Word],
}

/// What a state says of one type.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::net) struct Part<'a> {
    /// The type's catalog index.
    pub ty: usize,
    pub renewals: Renewals,
    pub body: PartBody<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::net) enum PartBody<'a> {
    Words(&'a [Word]),
    /// A built-in component that the entity once had.
    Removed,
    /// The version of a value that is sent separately, because it is too [`large`](super::large) for a snapshot.
    Large(u64),
}

/// How often the server has removed a component, and overwritten it. When either differs, a client runs its hooks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::net) struct Renewals {
    pub removals: u16,
    pub overwrites: u16,
}

/// A part's head is, from the lowest bits: the form of its body, its type, its removals and its overwrites.
const FORM_BITS: u32 = 2;
const FIELD_BITS: u32 = 16;

pub(in crate::net) fn write_header(
    words: &mut Vec<Word>,
    ids: &NetIds,
    (generation, role, parent): (u32, Role, Option<Entity>),
    origin: LocalOrigin<'_>,
) {
    let parent = parent.map_or(NULL_REFERENCE, |parent| ids.reference(parent));
    words.extend([generation.into(), role as Word, parent]);
    match origin {
        LocalOrigin::Plain => words.push(0),
        LocalOrigin::Root(prefab, detached) => {
            words.push(1);
            Writer::new(words, ids, false).text(prefab.name());
            let members = prefab.entities().iter().enumerate().skip(1);
            let gone = members.filter(|(_, member)| ids.slot(**member).is_none() || detached.contains(member));
            counted(words, |words| words.extend(gone.map(|(index, _)| index as Word)));
        }
        LocalOrigin::Member { root, index } => words.extend([2, ids.reference(root), index as Word]),
        LocalOrigin::Resources => words.push(RESOURCES),
    }
}

/// Marks a state as that of a despawned entity, which an RPC payload sent at `tick` mentions.
pub(in crate::net) fn mark_departed(words: &mut [Word], generation: u32, tick: u64) {
    let role = Role::of(Header::role(words).is_some_and(Role::is_mine), false, false);
    if let [first, second, ..] = words {
        (*first, *second) = (generation.into(), role as Word | (tick as Word) << ROLE_BITS);
    }
}

fn head(ty: usize, renewals: Renewals, form: Word) -> Word {
    let fields = [renewals.overwrites, renewals.removals, ty as u16];
    fields.into_iter().fold(0, |head, field| head << FIELD_BITS | Word::from(field)) << FORM_BITS | form
}

/// Writes a part whose body is the words that `write` appends.
pub(in crate::net) fn write_part(
    words: &mut Vec<Word>,
    ty: usize,
    renewals: Renewals,
    write: impl FnOnce(&mut Vec<Word>),
) {
    words.push(head(ty, renewals, 0));
    counted(words, write);
}

/// Writes a count, and then the words that `write` appends.
pub(in crate::net) fn counted(words: &mut Vec<Word>, write: impl FnOnce(&mut Vec<Word>)) {
    let count_at = words.len();
    words.push(0);
    write(words);
    words[count_at] = (words.len() - count_at - 1) as Word;
}

/// Splits a state's extras into the activity and the inputs.
pub(in crate::net) fn split_extras(extras: &[Word]) -> (&[Word], &[Word]) {
    let mut from = Reader::new(extras, NetIds::NONE);
    from.counted().map(|activity| (activity, from.rest())).unwrap_or_default()
}

impl<'a> Part<'a> {
    pub fn write(&self, words: &mut Vec<Word>) {
        match self.body {
            PartBody::Words(body) => write_part(words, self.ty, self.renewals, |words| words.extend_from_slice(body)),
            PartBody::Removed => words.extend([head(self.ty, self.renewals, 1), 0]),
            PartBody::Large(version) => words.extend([head(self.ty, self.renewals, 2), version as Word]),
        }
    }

    fn read(from: &mut Reader<'a>) -> Option<Self> {
        let head = from.word()?;
        let [ty, removals, overwrites] = [0, 1, 2].map(|field| (head >> (FORM_BITS + field * FIELD_BITS)) as u16);
        let body = match head & ((1 << FORM_BITS) - 1) {
            0 => PartBody::Words(from.counted()?),
            1 => from.word().map(|_| PartBody::Removed)?,
            _ => PartBody::Large(from.word()? as u64),
        };
        Some(Self { ty: ty.into(), renewals: Renewals { removals, overwrites }, body })
    }

    /// How many words it takes.
    pub fn len(&self) -> usize {
        2 + self.words().map_or(0, <[Word]>::len)
    }

    pub fn words(&self) -> Option<&'a [Word]> {
        if let PartBody::Words(words) = self.body { Some(words) } else { None }
    }
}

impl<'a> Header<'a> {
    pub fn role(words: &[Word]) -> Option<Role> {
        let roles = [Role::Foreign, Role::Owned, Role::Steered, Role::RemotePlayer, Role::Unowned];
        roles.get((words.get(1)? & ((1 << ROLE_BITS) - 1)) as usize).copied()
    }

    /// For a despawned entity, the tick of the last RPC payload that mentions it. A client keeps the entity until it
    /// has delivered the payloads up to that tick.
    pub fn last_mention(words: &[Word]) -> Option<u64> {
        Some(*words.get(1)? as u64 >> ROLE_BITS).filter(|&tick| tick > 0)
    }

    pub fn is_of_resources(words: &[Word]) -> bool {
        words.get(3) == Some(&RESOURCES)
    }

    /// The generation and the parent. Two poses can only be blended if these are the same.
    pub fn reference_frame(words: &[Word]) -> [Option<&Word>; 2] {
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
            0 => SentOrigin::Plain,
            1 => SentOrigin::Root { name: from.packed_text()?, gone: from.counted()? },
            2 => SentOrigin::Member { root: from.word()?, index: from.index()? },
            RESOURCES => SentOrigin::Resources,
            _ => return None,
        };
        let parts = from.rest();
        while !from.rest().is_empty() {
            catalog().get(Part::read(&mut from)?.ty)?;
        }
        Some(Self { generation, role, parent, origin, parts })
    }

    pub fn parts(&self) -> impl Iterator<Item = Part<'a>> + use<'a> {
        let mut from = Reader::new(self.parts, NetIds::NONE);
        std::iter::from_fn(move || Part::read(&mut from))
    }

    pub fn part(&self, ty: usize) -> Option<Part<'a>> {
        self.parts().find(|part| part.ty == ty)
    }
}
