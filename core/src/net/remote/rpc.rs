//! Messages that are delivered on the other side.

use std::any::{Any, TypeId};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use super::count_dropped;
use super::parcel::{Audience, Content, Outgoing};
use crate::ecs::{Entity, Side, World};
use crate::message::{Departure, Message, To};
use crate::net::players::Connection;
use crate::net::replicate::words::{Reader, Writer};
use crate::net::replicate::{EXACT, Replicate, layout};
use crate::registry::TypeName;

/// What `#[message(net = …)]` implements.
#[allow(missing_docs, reason = "only generated code sees these")]
pub trait Rpc: Message {
    const DESTINATION: Side;
    const FIELDS_LAYOUT: u64;

    fn write_fields(&self, out: &mut Writer<'_>);
    fn read_fields(from: &mut Reader<'_>) -> Option<Self>;
}

/// Puts a message that has come into the post.
pub(super) type Posting = Box<dyn FnOnce(&mut World)>;

/// An [`Rpc`], with the type erased.
pub struct RpcType {
    name: TypeName,
    type_id: TypeId,
    destination: Side,
    layout: u64,
    pub(super) write: fn(&dyn Any, &mut Writer<'_>),
    read: fn(&mut Reader<'_>, Option<Entity>, To) -> Option<Posting>,
}

inventory::collect!(RpcType);

impl RpcType {
    /// The entry of `M`.
    pub const fn of<M: Rpc>() -> Self {
        let direction = if matches!(M::DESTINATION, Side::Server) { "to_server" } else { "to_client" };
        Self {
            name: M::DESCRIPTION.name,
            type_id: TypeId::of::<M>(),
            destination: M::DESTINATION,
            layout: layout(direction, &[M::FIELDS_LAYOUT]),
            write: |message, out| message.downcast_ref::<M>().expect("found by its type").write_fields(out),
            read: |from, sender, to| {
                let message = M::read_fields(from)?;
                Some(Box::new(move |world| world.send(sender, to, message)))
            },
        }
    }
}

/// In an order that is the same in every build.
static TYPES: LazyLock<Vec<&'static RpcType>> = LazyLock::new(|| {
    let mut types: Vec<_> = inventory::iter::<RpcType>().collect();
    types.sort_by_cached_key(|ty| (ty.name.path(), ty.layout, ty.name));
    types
});

fn find(type_id: TypeId) -> Option<(usize, &'static RpcType)> {
    TYPES.iter().copied().enumerate().find(|(_, ty)| ty.type_id == type_id)
}

pub(super) fn name_of(index: i64) -> Option<&'static str> {
    Some(TYPES.get(usize::try_from(index).ok()?)?.name.short())
}

/// The name and layout of each, for the handshake.
pub(in crate::net) fn layouts() -> impl Iterator<Item = (String, u64)> {
    TYPES.iter().map(|ty| (ty.name.path(), ty.layout))
}

/// Takes every RPC out of the post. Those that a replay sends again are dropped.
pub(super) fn take(world: &mut World) -> Vec<Outgoing> {
    let letters = world.take_waiting(|type_id| find(type_id).is_some());
    let outgoing = letters.into_iter().filter_map(|letter| {
        let mut key = DefaultHasher::new();
        ((*letter.message).type_id(), letter.sender, letter.receiver).hash(&mut key);
        world.is_first_time(key.finish()).then_some(())?;
        let outgoing = address(world, letter);
        if outgoing.is_none() {
            count_dropped(world);
        }
        outgoing
    });
    outgoing.collect()
}

fn address(world: &World, Departure { sender, receiver, message }: Departure) -> Option<Outgoing> {
    // Logic that runs on both sides sends it on both, and it must still arrive once.
    let ty = find((*message).type_id()).filter(|(_, ty)| ty.destination != world.side())?;
    let (audience, receiver) = match receiver {
        Some(connection) if world.has::<Connection>(connection) => (Audience::Connection(connection), None),
        Some(entity) if !world.contains(entity) => return None,
        _ => (Audience::All, receiver),
    };
    let sender = sender.filter(|_| world.side() == Side::Server);
    let outgoing = Outgoing::new(audience, Content::Message { ty, sender, receiver, fields: message });
    outgoing.map_err(|error| world.report(error.context(format_args!("cannot send `{}`", ty.1.name)))).ok()
}

/// `None` unless the words are those of a message that is meant for this side, and its receiver is here.
pub(super) fn read(from: &mut Reader<'_>, world: &World, connection: Entity) -> Option<Posting> {
    let ty = TYPES.get(usize::from_words(from, EXACT)?).filter(|ty| ty.destination == world.side())?;
    let [sender, receiver] = <[Option<Entity>; 2]>::from_words(from, EXACT)?;
    let sender = if world.side() == Side::Server { Some(connection) } else { sender.filter(|&it| world.contains(it)) };
    let to = receiver.map_or(Some(To::All), |entity| world.contains(entity).then_some(To::Entity(entity)))?;
    (ty.read)(from, sender, to).filter(|_| from.rest().is_empty())
}
