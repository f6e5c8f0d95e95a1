//! A message or an entity on its way: first as words that lack their entities, then with them, then as bytes.

use std::borrow::Cow;

use crate::ecs::Entity;
use crate::net::replicate::ids::{NULL_REFERENCE, NetIds, split_reference};
use crate::net::replicate::words::Writer;
use crate::net::varint;
use crate::net::wire::Word;
use crate::{Error, ErrorKind, Result};

/// The most words in one RPC payload.
pub(super) const MAX_WORDS: usize = 4096;

/// No message of the handshake starts with this byte, as they are JSON.
const MARK: u8 = 0;

/// Which of a server's clients get something.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::net) enum Audience {
    All,
    Connection(Entity),
}

/// The kinds of RPC payload, as given by its first word.
pub(super) enum Content {}

impl Content {
    pub const MESSAGE: Word = 0;
    pub const ENTITY: Word = 1;
    pub const EFFECT: Word = 2;
}

/// Something that has left its world, and waits until the entities that it mentions have their network ids.
pub(in crate::net) struct Outgoing {
    pub audience: Audience,
    receiver: Option<Entity>,
    /// The entities that it mentions, each with the position of its word.
    entities: Vec<(Entity, usize)>,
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
    pub(super) fn new(
        audience: Audience,
        receiver: Option<Entity>,
        write: impl FnOnce(&mut Writer<'_>),
    ) -> Result<Self> {
        let (words, entities) = Writer::listed(write);
        check_size(words.len()).map(|()| Self { audience, receiver, entities, words })
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.entities.iter().map(|(entity, _)| *entity)
    }

    pub fn is_effect(&self) -> bool {
        self.words.first() == Some(&Content::EFFECT)
    }

    /// Fills in the references of the entities that `ids` knows. Calling it before a snapshot and after covers both the
    /// entities that the snapshot removes and those that it adds.
    pub fn name_entities(&mut self, ids: &NetIds) {
        for &(entity, position) in self.entities.iter().filter(|(entity, _)| ids.slot(*entity).is_some()) {
            self.words[position] = ids.reference(entity);
        }
    }

    /// Its words, and the positions of the references among them.
    pub fn with_references(&mut self, ids: &NetIds) -> (Vec<Word>, Vec<Word>) {
        self.name_entities(ids);
        (self.words.clone(), self.entities.iter().map(|&(_, position)| position as Word).collect())
    }

    /// The inverse of [`with_references`](Self::with_references). The result is addressed to every client.
    pub fn recorded(words: &[Word], positions: &[Word], ids: &NetIds) -> Option<Self> {
        let (mut words, mut entities) = (words.to_vec(), Vec::new());
        for &position in positions {
            let position = usize::try_from(position).ok()?;
            let reference = std::mem::replace(words.get_mut(position)?, NULL_REFERENCE);
            entities.extend(ids.resolve(reference).map(|entity| (entity, position)));
        }
        check_size(words.len()).ok().map(|()| Self { audience: Audience::All, receiver: None, entities, words })
    }

    /// Whether it is a message to an entity that `ids` lacks, which nobody on the other side could hear.
    pub fn is_to_stranger(&self, ids: &NetIds) -> bool {
        self.receiver.is_some_and(|receiver| ids.slot(receiver).is_none())
    }

    /// Makes the payload that is sent. `ids` must be up to date, and belong to the scene with the number `scene`.
    pub fn seal(mut self, ids: &NetIds, scene: u64) -> RpcPayload {
        self.name_entities(ids);
        let mut mentioned: Vec<_> =
            self.entities().map(|it| ids.reference(it)).filter(|&it| it != NULL_REFERENCE).collect();
        mentioned.sort_unstable();
        mentioned.dedup();
        let (places, receiver) =
            (self.entities.iter().map(|it| it.1).collect(), self.receiver.map(|it| ids.reference(it)));
        RpcPayload { scene, mentioned, words: self.words, tick: 0, places, receiver }
    }
}

/// A message, effect or tagged entity in the form in which it travels.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::net) struct RpcPayload {
    /// The number of the scene whose entities it speaks of.
    pub(super) scene: u64,
    /// The references in it to entities that were alive when it was sent.
    pub(super) mentioned: Vec<Word>,
    pub(super) words: Vec<Word>,
    /// The tick of the snapshot with which a server sent it, or 0 if a client sent it.
    pub(in crate::net) tick: u64,
    /// These two fields are not sent: the positions of the references in `words`, and the reference to the receiver.
    places: Vec<usize>,
    receiver: Option<Word>,
}

impl RpcPayload {
    /// A payload with no words, which tells the client that every payload up to `tick` has been sent before it.
    pub(in crate::net) fn mark(scene: u64, tick: u64) -> Self {
        Self { scene, mentioned: Vec::new(), words: Vec::new(), tick, places: Vec::new(), receiver: None }
    }

    pub(in crate::net) fn is_effect(&self) -> bool {
        self.words.first() == Some(&Content::EFFECT)
    }

    pub(in crate::net) fn mentions_any(&self) -> bool {
        !self.mentioned.is_empty()
    }

    /// The payload as one client may see it. If it is addressed to that client, or to an entity that the client sees,
    /// references to hidden entities are blanked. Any other payload that mentions a hidden entity gives `None`.
    pub(in crate::net) fn censored(
        &self,
        audience: Audience,
        is_hidden: impl Fn(usize) -> bool,
    ) -> Option<Cow<'_, Self>> {
        let is_secret = |reference: Word| split_reference(reference).is_some_and(|(slot, _)| is_hidden(slot));
        if !self.places.iter().any(|&position| is_secret(self.words[position])) {
            return Some(Cow::Borrowed(self));
        } else if self.receiver.map_or(audience == Audience::All, is_secret) {
            return None;
        }
        let mut censored = self.clone();
        censored.mentioned.retain(|&reference| !is_secret(reference));
        self.places.iter().filter(|&&it| is_secret(self.words[it])).for_each(|&it| censored.words[it] = NULL_REFERENCE);
        Some(Cow::Owned(censored))
    }

    /// The name under which a client's `Traffic` counts it.
    pub(in crate::net) fn label(&self) -> &'static str {
        match self.words[..] {
            [Content::MESSAGE, ty, ..] => super::rpc::name_of(ty).unwrap_or_default(),
            [Content::ENTITY, ..] => "send tag",
            _ => "effects",
        }
    }

    /// Whether a reliable message is marked as an RPC payload.
    pub(in crate::net) fn is_marked(message: &[u8]) -> bool {
        message.first() == Some(&MARK)
    }

    pub(in crate::net) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![MARK];
        varint::write(&mut bytes, self.scene);
        varint::write_words(&mut bytes, &self.mentioned);
        varint::write_words(&mut bytes, &self.words);
        if self.tick > 0 {
            varint::write(&mut bytes, self.tick);
        }
        bytes
    }

    pub(in crate::net) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let from = &mut bytes.strip_prefix(&[MARK])?;
        let (scene, mentioned) = (varint::read(from)?, varint::read_words(from, MAX_WORDS)?);
        let words = varint::read_words(from, MAX_WORDS)?;
        let tick = if from.is_empty() { 0 } else { varint::read(from)? };
        from.is_empty().then_some(Self { mentioned, words, ..Self::mark(scene, tick) })
    }

    /// About how many words of memory it takes.
    pub(super) fn weight(&self) -> usize {
        self.words.len() + self.mentioned.len() + size_of::<Self>() / size_of::<Word>()
    }
}
