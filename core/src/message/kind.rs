//! Message types and their ids.

use std::any::{TypeId, type_name};
use std::collections::HashMap;
use std::fmt;
use std::hash::Hasher;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crate::registry::generated::Slot;
use crate::registry::{Digest, Rewind, TypeName};
use crate::{Error, ErrorKind, Result};

/// A value that can be sent. Implement it with `#[derive(Message)]` or `#[messages]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a message",
    label = "not a message",
    note = "write `#[derive(Message)]` above it; a handler takes its message first, after `self`"
)]
pub trait Message: Sized + Send + Sync + 'static {
    #[doc(hidden)]
    const DESCRIPTION: MessageDescription;
    #[doc(hidden)]
    const REWIND: Rewind<Self>;

    #[doc(hidden)]
    fn __slot() -> &'static MessageSlot;

    /// The position of this value's variant; 0 for a struct.
    #[doc(hidden)]
    #[inline(always)]
    fn __variant(&self) -> usize {
        0
    }

    /// The id of this struct, or of this variant of an enum.
    fn message_id(&self) -> MessageId {
        MessageType::of::<Self>()[self.__variant()].id
    }
}

/// Names one message struct, or one variant of a message enum, alike in every build: the 64-bit FNV-1a hash of its
/// [path](MessageType::path).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MessageId(u64);

impl MessageId {
    /// The id as a number.
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// One message struct, or one variant of a message enum.
#[derive(Debug)]
pub struct MessageType {
    id: MessageId,
    name: String,
    path: String,
    type_id: TypeId,
}

impl MessageType {
    /// Every message of the program, by path. A generic one is listed once it has been used.
    pub fn all() -> Vec<&'static Self> {
        let mut all: Vec<_> = kinds().values().flat_map(|kind| &kind.types).collect();
        all.sort_by_key(|message| &message.path);
        all
    }

    /// The struct `M`, or the variants of the enum `M`.
    pub fn of<M: Message>() -> &'static [Self] {
        &Kind::of::<M>().types
    }

    /// The message with this path, or else the only one with this name.
    pub fn find(name: &str) -> Result<&'static Self> {
        let all = Self::all();
        let is_path = all.iter().any(|message| message.path == name);
        let found: Vec<_> = all.into_iter().filter(|it| name == if is_path { &it.path } else { &it.name }).collect();
        match found[..] {
            [only] => Ok(only),
            [] => Err(Error::new(ErrorKind::Missing, format!("there is no message `{name}`"))),
            _ => {
                let paths = found.iter().map(|message| message.path()).collect::<Vec<_>>().join("` or `");
                Err(Error::new(ErrorKind::Conflict, format!("the message `{name}` could be `{paths}`")))
            }
        }
    }

    pub(super) fn kind(&self) -> &'static Kind {
        kinds()[&self.type_id]
    }

    /// Its id.
    pub fn id(&self) -> MessageId {
        self.id
    }

    /// `Damage`, or `Msg::Heal`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name with its module's path in front; or what `#[message(name = "…")]` says.
    pub fn path(&self) -> &str {
        &self.path
    }
}

/// What the derive says of a message.
#[derive(Clone, Copy)]
pub struct MessageDescription {
    /// The type's name.
    pub name: TypeName,
    /// For an enum, each variant's name in the code and in its path.
    pub variants: Option<&'static [(&'static str, &'static str)]>,
    /// Whether its paths need its generic arguments to tell instantiations apart.
    pub is_generic: bool,
}

/// Remembers a message's `Kind`.
pub type MessageSlot = Slot<Kind>;

/// A message type that is not generic.
pub struct MessageEntry {
    type_id: TypeId,
    description: MessageDescription,
    full_name: fn() -> &'static str,
}

inventory::collect!(MessageEntry);

impl MessageEntry {
    /// The entry of `M`.
    pub const fn of<M: Message>() -> Self {
        Self { type_id: TypeId::of::<M>(), description: M::DESCRIPTION, full_name: type_name::<M> }
    }
}

/// One Rust type of message, with all its variants.
pub struct Kind {
    /// Dense, but for generic types it follows the order of first use: nothing may be ordered by it.
    pub(super) index: usize,
    pub(super) type_id: TypeId,
    pub(super) full_name: &'static str,
    pub(super) types: Vec<MessageType>,
    description: MessageDescription,
}

impl Kind {
    #[inline(always)]
    pub(super) fn entry<M: Message>() -> (usize, &'static Self) {
        M::__slot().get(TypeId::of::<M>(), || {
            let kind = register(&mut kinds(), &MessageEntry::of::<M>());
            (kind.index, kind)
        })
    }

    pub(super) fn of<M: Message>() -> &'static Self {
        Self::entry::<M>().1
    }

    /// The variant's name as it stands in the code.
    pub(super) fn variant_name(&self, variant: usize) -> Option<&'static str> {
        Some(self.description.variants?.get(variant)?.0)
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl fmt::Debug for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.full_name)
    }
}

type Kinds = HashMap<TypeId, &'static Kind>;

fn kinds() -> MutexGuard<'static, Kinds> {
    static KINDS: LazyLock<Mutex<Kinds>> = LazyLock::new(|| {
        let mut kinds = Kinds::new();
        inventory::iter::<MessageEntry>.into_iter().for_each(|entry| _ = register(&mut kinds, entry));
        Mutex::new(kinds)
    });
    KINDS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn register(kinds: &mut Kinds, entry: &MessageEntry) -> &'static Kind {
    let (index, type_id, description, full_name) = (kinds.len(), entry.type_id, entry.description, (entry.full_name)());
    kinds.entry(type_id).or_insert_with(|| {
        let arguments = full_name.find('<').filter(|_| description.is_generic).map_or("", |start| &full_name[start..]);
        let message = |suffix: String| {
            let (path, mut hash) = (format!("{}{arguments}{suffix}", description.name.path()), Digest::default());
            hash.write(path.as_bytes());
            MessageType {
                id: MessageId(hash.finish()),
                name: format!("{}{arguments}{suffix}", description.name),
                path,
                type_id,
            }
        };
        let types = match description.variants {
            Some(variants) => variants.iter().map(|(_, name)| message(format!("::{name}"))).collect(),
            None => vec![message(String::new())],
        };
        Box::leak(Box::new(Kind { index, type_id, full_name, types, description }))
    })
}
