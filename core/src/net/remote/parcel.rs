//! A message or an entity on its way: first as values, then as words, then as bytes.

use std::any::Any;

use super::rpc::RpcType;
use super::tag::Part;
use crate::ecs::Entity;
use crate::net::replicate::ids::NetIds;
use crate::net::replicate::words::Writer;
use crate::net::replicate::{EXACT, Replicate};
use crate::net::varint;
use crate::net::wire::Word;
use crate::{Error, ErrorKind, Result};

/// The most words in one parcel.
pub(super) const MAX_WORDS: usize = 4096;

/// No message of the handshake starts with this byte, as they are JSON.
const MARK: u8 = 0;

/// Which of a server's clients get something.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::net) enum Audience {
    All,
    Connection(Entity),
}

pub(super) enum Content {
    Message { ty: (usize, &'static RpcType), sender: Option<Entity>, receiver: Option<Entity>, fields: Box<dyn Any> },
    Entity(Vec<Part>),
}

impl Content {
    pub const MESSAGE: Word = 0;
    pub const ENTITY: Word = 1;

    fn words(&self, ids: &NetIds) -> Vec<Word> {
        let mut words = Vec::new();
        let out = &mut Writer::new(&mut words, ids, true);
        match self {
            Self::Message { ty: (index, ty), sender, receiver, fields } => {
                out.word(Self::MESSAGE);
                index.to_words(out, EXACT);
                [*sender, *receiver].to_words(out, EXACT);
                (ty.write)(&**fields, out);
            }
            Self::Entity(parts) => {
                out.word(Self::ENTITY);
                parts.iter().for_each(|part| part.write(out));
            }
        }
        words
    }
}

/// Something that has left its world. It stays a value until the entities that it mentions have their network ids.
pub(in crate::net) struct Outgoing {
    pub audience: Audience,
    content: Content,
    /// Its words with every entity as nobody. Wherever other words of it differ from these, they name an entity.
    blank: Vec<Word>,
    words: Vec<Word>,
}

/// Refuses a count of words that is over the limit.
pub(super) fn check_size(words: usize) -> Result<()> {
    if words <= MAX_WORDS {
        return Ok(());
    }
    let message = format!("it holds {words} values, and the limit is {MAX_WORDS}; text takes one for eight bytes");
    Err(Error::new(ErrorKind::Limit, message))
}

impl Outgoing {
    pub(super) fn new(audience: Audience, content: Content) -> Result<Self> {
        let blank = content.words(&NetIds::default());
        check_size(blank.len()).map(|()| Self { audience, content, words: blank.clone(), blank })
    }

    /// Fills in the entities that `ids` knows. Called before a snapshot and after, it gets both those that go with
    /// that snapshot and those that come with it.
    pub fn name_entities(&mut self, ids: &NetIds) {
        for ((word, blank), named) in self.words.iter_mut().zip(&self.blank).zip(self.content.words(ids)) {
            if named != *blank {
                *word = named;
            }
        }
    }

    /// Its last form. `ids` are the newest, and belong to the scene with the number `scene`.
    pub fn seal(mut self, ids: &NetIds, scene: u64) -> Parcel {
        self.name_entities(ids);
        let living = self.content.words(ids).into_iter().zip(self.blank).filter(|(named, blank)| named != blank);
        let mut mentioned: Vec<_> = living.map(|(named, _)| named).collect();
        mentioned.sort_unstable();
        mentioned.dedup();
        Parcel { scene, mentioned, words: self.words }
    }
}

/// What travels.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::net) struct Parcel {
    /// The number of the scene whose entities it speaks of.
    pub(super) scene: u64,
    /// The references in it to entities that were alive when it was sent.
    mentioned: Vec<Word>,
    pub(super) words: Vec<Word>,
}

impl Parcel {
    /// What it counts as in a client's traffic.
    pub(in crate::net) fn label(&self) -> &'static str {
        match self.words[..] {
            [Content::MESSAGE, ty, ..] => super::rpc::name_of(ty).unwrap_or_default(),
            _ => "send tag",
        }
    }

    /// Whether a reliable message is meant to be a parcel.
    pub(in crate::net) fn is_marked(message: &[u8]) -> bool {
        message.first() == Some(&MARK)
    }

    pub(in crate::net) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![MARK];
        varint::write(&mut bytes, self.scene);
        varint::write_words(&mut bytes, &self.mentioned);
        varint::write_words(&mut bytes, &self.words);
        bytes
    }

    pub(in crate::net) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let from = &mut bytes.strip_prefix(&[MARK])?;
        let (scene, mentioned) = (varint::read(from)?, varint::read_words(from, MAX_WORDS)?);
        let words = varint::read_words(from, MAX_WORDS)?;
        from.is_empty().then_some(Self { scene, mentioned, words })
    }

    /// About how many words of memory it takes.
    pub(super) fn weight(&self) -> usize {
        self.words.len() + self.mentioned.len() + size_of::<Self>() / size_of::<Word>()
    }

    /// Whether it mentions an entity that `ids` lacks.
    pub(super) fn mentions_stranger(&self, ids: &NetIds) -> bool {
        self.mentioned.iter().any(|&reference| ids.is_yet_to_come(reference))
    }
}
