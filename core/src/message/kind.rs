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
        &MessageKind::of::<M>().types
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

    pub(super) fn kind(&self) -> &'static MessageKind {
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

/// What `#[derive(Message)]` records about a message type.
#[derive(Clone, Copy)]
pub struct MessageDescription {
    /// The type's name.
    pub name: TypeName,
    /// For an enum, each variant's name in the code and in its path.
    pub variants: Option<&'static [(&'static str, &'static str)]>,
    /// Whether its paths need its generic arguments to tell instantiations apart.
    pub is_generic: bool,
}

/// Caches a message type's `MessageKind`.
pub type MessageSlot = Slot<MessageKind>;

/// The registration of a message type that is not generic.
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
pub struct MessageKind {
    /// A dense index. For generic types it depends on the order of first use, so nothing may be ordered by it.
    pub(super) index: usize,
    /// The dense index of the first of `types`, among those of all kinds.
    pub(super) first_type: u16,
    pub(super) type_id: TypeId,
    pub(super) full_name: &'static str,
    pub(super) types: Vec<MessageType>,
    description: MessageDescription,
}

impl MessageKind {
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

impl PartialEq for MessageKind {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl fmt::Debug for MessageKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.full_name)
    }
}

type Kinds = HashMap<TypeId, &'static MessageKind>;

fn kinds() -> MutexGuard<'static, Kinds> {
    static KINDS: LazyLock<Mutex<Kinds>> = LazyLock::new(|| {
        let mut kinds = Kinds::new();
        inventory::iter::<MessageEntry>.into_iter().for_each(|entry| _ = register(&mut kinds, entry));
        Mutex::new(kinds)
    });
    KINDS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn register(kinds: &mut Kinds, entry: &MessageEntry) -> &'static MessageKind {
    let (index, type_id, description, full_name) = (kinds.len(), entry.type_id, entry.description, (entry.full_name)());
    let first_type: usize = kinds.values().map(|kind| kind.types.len()).sum();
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
        let types: Vec<_> = match description.variants {
            Some(variants) => variants.iter().map(|(_, name)| message(format!("::{name}"))).collect(),
            None => vec![message(String::new())],
        };
        assert!(first_type + types.len() < u16::MAX.into(), "a program has at most 65534 message structs and variants");
        let first_type = first_type as u16;
        Box::leak(Box::new(MessageKind { index, first_type, type_id, full_name, types, description }))
    })
}
