//! What has happened in a match, as changes to its replicated state. `docs/recordings.md` states the bytes.
//!
//! They are independent of the wire protocol, and must stay as they are when that changes.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use crate::net::replicate::catalog::{ReplicatedType, ReplicationKind};
use crate::net::varint;
use crate::net::wire::{MAX_SLOTS, MAX_VALUE_WORDS, Word};
use crate::spatial::Transform;

const _: () = assert!(MAX_SLOTS == 1 << 20, "recorded references depend on it, so playback must now convert them");

/// What a change is about: 0 for the resources, else 1 more than an entity's slot.
pub(super) type Subject = usize;

pub(super) const RESOURCES: Subject = 0;

/// A type is given by its number: how many were declared before it.
pub(super) enum Change {
    Declare(Declaration),
    Spawn {
        subject: Subject,
        generation: u32,
        origin: SpawnOrigin,
    },
    Despawn {
        subject: Subject,
    },
    /// The parent's subject, or 0.
    Parent {
        subject: Subject,
        parent: Subject,
    },
    /// The differences from the last [`Baseline::transform`].
    Transform {
        subject: Subject,
        differences: Vec<Word>,
    },
    Words {
        subject: Subject,
        ty: usize,
        splice: Splice,
    },
    /// A value as a scene would have it, and the references to the entities in it.
    Text {
        subject: Subject,
        ty: usize,
        text: String,
        references: Vec<Word>,
    },
    Remove {
        subject: Subject,
        ty: usize,
    },
    /// The component has left and come back.
    Renew {
        subject: Subject,
        ty: usize,
    },
    /// An RPC or a tagged entity for every client, and the positions of the references among its words.
    RpcPayload {
        words: Vec<Word>,
        positions: Vec<Word>,
    },
    /// The world is now as a snapshot had it.
    Complete,
}

#[derive(PartialEq)]
pub(super) struct Declaration {
    pub name: String,
    /// 0 for a component in words, 1 for a resource in words, 2 for a component as text.
    form: u64,
    /// The hash of the type's layout if it is stored in words, and otherwise 0.
    pub layout: u64,
}

impl Declaration {
    pub fn of(ty: &ReplicatedType, is_transform: bool) -> Self {
        // Graftwork's components may gain fields, which their text allows for.
        let form = if ty.is_built_in() || is_transform { 2 } else { (ty.kind == ReplicationKind::Resource).into() };
        Self { name: ty.name.stored(), form, layout: if form == 2 { 0 } else { ty.layout } }
    }
}

pub(super) enum SpawnOrigin {
    Plain,
    Prefab(String),
    Member {
        root: Subject,
        index: usize,
    },
    /// The scene's entity whose place in it is the slot.
    Scene,
}

/// An edit to a value's words: `ends` counts the first and the last words that stay, and `middle` replaces the rest.
pub(super) struct Splice {
    ends: [usize; 2],
    middle: Vec<Word>,
}

impl Splice {
    pub fn between(old: &[Word], new: &[Word]) -> Self {
        let first = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let rests = old[first..].iter().rev().zip(new[first..].iter().rev());
        let last = rests.take_while(|(old, new)| old == new).count();
        Self { ends: [first, last], middle: new[first..new.len() - last].to_vec() }
    }

    pub fn apply(self, words: &mut Vec<Word>) -> Option<()> {
        let [first, last] = self.ends;
        let end = words.len().checked_sub(last).filter(|&end| end >= first)?;
        (first + self.middle.len() + last <= MAX_VALUE_WORDS).then(|| drop(words.splice(first..end, self.middle)))
    }
}

/// What later changes to a subject are relative to.
pub(super) struct Baseline {
    /// The bits of its position, rotation and scale.
    pub transform: [Word; 10],
    /// The words of each value, by its type's index in the catalog.
    pub values: BTreeMap<usize, Vec<Word>>,
}

impl Default for Baseline {
    fn default() -> Self {
        Self { transform: to_bits(&Transform::IDENTITY), values: BTreeMap::new() }
    }
}

pub(super) fn to_bits(transform: &Transform) -> [Word; 10] {
    let ([a, b, c], [d, e, f, g]) = (transform.position.to_array(), transform.rotation.to_array());
    let [h, i, j] = transform.scale.to_array();
    [a, b, c, d, e, f, g, h, i, j].map(|number| number.to_bits().into())
}

pub(super) fn from_bits(bits: [Word; 10]) -> Transform {
    let numbers = bits.map(|bits| f32::from_bits(bits as u32));
    let (position, scale) = (Vec3::from_slice(&numbers), Vec3::from_slice(&numbers[7..]));
    Transform { position, rotation: Quat::from_slice(&numbers[3..]), scale }
}

impl Change {
    pub fn write(&self, out: &mut Vec<u8>) {
        let mut put = |numbers: &[usize], text: Option<&str>, lists: &[&[Word]]| {
            numbers.iter().for_each(|&number| varint::write(out, number as u64));
            if let Some(text) = text {
                varint::write(out, text.len() as u64);
                out.extend(text.as_bytes());
            }
            lists.iter().for_each(|words| varint::write_words(out, words));
        };
        match self {
            Self::Declare(Declaration { name, form, layout }) => {
                put(&[0, *form as usize], Some(name), &[]);
                varint::write(out, *layout);
            }
            Self::Spawn { subject, generation, origin } => {
                put(&[1, *subject, *generation as usize], None, &[]);
                match origin {
                    SpawnOrigin::Plain => put(&[0], None, &[]),
                    SpawnOrigin::Prefab(name) => put(&[1], Some(name), &[]),
                    SpawnOrigin::Member { root, index } => put(&[2, *root, *index], None, &[]),
                    SpawnOrigin::Scene => put(&[3], None, &[]),
                }
            }
            Self::Despawn { subject } => put(&[2, *subject], None, &[]),
            Self::Parent { subject, parent } => put(&[3, *subject, *parent], None, &[]),
            Self::Transform { subject, differences } => put(&[4, *subject], None, &[differences]),
            Self::Words { subject, ty, splice: Splice { ends: [first, last], middle } } => {
                put(&[5, *subject, *ty, *first, *last], None, &[middle]);
            }
            Self::Text { subject, ty, text, references } => put(&[6, *subject, *ty], Some(text), &[references]),
            Self::Remove { subject, ty } => put(&[7, *subject, *ty], None, &[]),
            Self::Renew { subject, ty } => put(&[8, *subject, *ty], None, &[]),
            Self::RpcPayload { words, positions } => put(&[9], None, &[words, positions]),
            Self::Complete => put(&[10], None, &[]),
        }
    }

    pub fn read(from: &mut &[u8]) -> Option<Self> {
        fn number(from: &mut &[u8]) -> Option<usize> {
            varint::read(from)?.try_into().ok()
        }
        fn text(from: &mut &[u8]) -> Option<String> {
            let length = number(from)?;
            str::from_utf8(from.split_off(..length)?).ok().map(str::to_owned)
        }
        let subject = |from: &mut &[u8]| number(from).filter(|&subject| subject <= MAX_SLOTS);
        let words = |from: &mut &[u8]| varint::read_words(from, MAX_VALUE_WORDS);
        Some(match number(from)? {
            0 => {
                Self::Declare(Declaration { form: varint::read(from)?, name: text(from)?, layout: varint::read(from)? })
            }
            1 => Self::Spawn {
                subject: subject(from)?,
                generation: number(from)?.try_into().ok()?,
                origin: match number(from)? {
                    0 => SpawnOrigin::Plain,
                    1 => SpawnOrigin::Prefab(text(from)?),
                    2 => SpawnOrigin::Member { root: subject(from)?, index: number(from)? },
                    3 => SpawnOrigin::Scene,
                    _ => return None,
                },
            },
            2 => Self::Despawn { subject: subject(from)? },
            3 => Self::Parent { subject: subject(from)?, parent: subject(from)? },
            4 => Self::Transform { subject: subject(from)?, differences: words(from)? },
            5 => Self::Words {
                subject: subject(from)?,
                ty: number(from)?,
                splice: Splice { ends: [number(from)?, number(from)?], middle: words(from)? },
            },
            6 => Self::Text { subject: subject(from)?, ty: number(from)?, text: text(from)?, references: words(from)? },
            7 => Self::Remove { subject: subject(from)?, ty: number(from)? },
            8 => Self::Renew { subject: subject(from)?, ty: number(from)? },
            9 => Self::RpcPayload { words: words(from)?, positions: words(from)? },
            10 => Self::Complete,
            _ => return None,
        })
    }
}
