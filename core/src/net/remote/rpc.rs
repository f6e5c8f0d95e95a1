//! Messages that are delivered on the other side.

use std::any::{Any, TypeId};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use super::count_dropped;
use super::rpc_payload::{Audience, Content, Outgoing};
use super::tag::ReceivedFrom;
use crate::ecs::{Entity, Side, World};
use crate::message::{Departure, Guard, Message, To};
use crate::net::players::{Connection, Owner};
use crate::net::replicate::words::{Reader, Writer};
use crate::net::replicate::{EXACT, Replicate, layout};
use crate::registry::TypeName;

/// What `#[message(net = …)]` implements.
#[allow(missing_docs, reason = "only generated code sees these")]
pub trait Rpc: Message {
    const DESTINATION: Side;
    /// Whether a client may send it to what another owns.
    const ANY_OWNER: bool = false;
    const FIELDS_LAYOUT: u64;

    fn write_fields(&self, out: &mut Writer<'_>);
    fn read_fields(from: &mut Reader<'_>) -> Option<Self>;
}

/// Puts a received message into the world's message queue.
pub(super) type Enqueue = Box<dyn FnOnce(&mut World)>;

/// An [`Rpc`], with the type erased.
pub struct RpcType {
    name: TypeName,
    type_id: TypeId,
    destination: Side,
    /// Whether it is withheld from entities that a client other than its sender owns.
    is_guarded: bool,
    layout: u64,
    pub(super) write: fn(&dyn Any, &mut Writer<'_>),
    read: fn(&mut Reader<'_>, Option<Entity>, To) -> Option<Enqueue>,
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
            is_guarded: matches!(M::DESTINATION, Side::Server) && !M::ANY_OWNER,
            layout: layout(direction, &[M::FIELDS_LAYOUT]),
            write: |message, out| message.downcast_ref::<M>().expect("found by its type").write_fields(out),
            read: |from, sender, to| {
                let message = M::read_fields(from)?;
                Some(Box::new(move |world| world.send(sender, to, message)))
            },
        }
    }
}

/// Every RPC type, in an order that is the same in every build.
static TYPES: LazyLock<Vec<&'static RpcType>> = LazyLock::new(|| {
    let mut types: Vec<_> = inventory::iter::<RpcType>().collect();
    types.sort_by_cached_key(|ty| (ty.name.path(), ty.layout, ty.name));
    types
});

fn find(type_id: TypeId) -> Option<(usize, &'static RpcType)> {
    TYPES.iter().copied().enumerate().find(|(_, ty)| ty.type_id == type_id)
}

pub(super) fn is_rpc(type_id: TypeId) -> bool {
    find(type_id).is_some()
}

/// Checks ownership at delivery on a server, where every message meant for the server has come from a client.
pub(super) const GUARD: Guard =
    Guard { covers: |type_id| find(type_id).is_some_and(|(_, ty)| ty.is_guarded), allows: may_reach };

/// Whether `entity` is the sender's, or no client's. The nearest owner counts, from the entity up through its parents.
fn may_reach(world: &World, sender: Option<Entity>, entity: Entity) -> bool {
    let client_of = |entity| {
        let owner = world.get_optional::<Owner>(entity).map(|owner| owner.0);
        let source = world.get_optional::<ReceivedFrom>(entity).map(|from| from.0);
        [owner, source, Some(entity)].into_iter().flatten().find(|&client| world.has::<Connection>(client))
    };
    let mut lineage = std::iter::successors(Some(entity), |&entity| world.parent(entity));
    lineage.find_map(client_of).is_none_or(|client| Some(client) == sender)
}

pub(super) fn name_of(index: i64) -> Option<&'static str> {
    Some(TYPES.get(usize::try_from(index).ok()?)?.name.short())
}

/// The name and layout of each RPC type, for the handshake.
pub(in crate::net) fn layouts() -> impl Iterator<Item = (String, u64)> {
    TYPES.iter().map(|ty| (ty.name.path(), ty.layout))
}

/// Takes every RPC out of the message queue. Those that a replay sends again are dropped.
pub(super) fn take(world: &mut World) -> Vec<Outgoing> {
    let letters = world.take_waiting(is_rpc);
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
        // A dead receiver is allowed only on a server, whose clients may still have that entity.
        Some(entity) if !world.contains(entity) && world.side() != Side::Server => return None,
        _ => (Audience::All, receiver),
    };
    let sender = sender.filter(|_| world.side() == Side::Server);
    let outgoing = Outgoing::new(audience, receiver, |out| {
        out.word(Content::MESSAGE);
        ty.0.to_words(out, EXACT);
        [sender, receiver].to_words(out, EXACT);
        (ty.1.write)(&*message, out);
    });
    outgoing.map_err(|error| world.report(error.context(format_args!("cannot send `{}`", ty.1.name)))).ok()
}

/// `None` unless the words are those of a message that is meant for this side, and its receiver is here and
/// may have it.
pub(super) fn read(from: &mut Reader<'_>, world: &World, connection: Entity) -> Option<Enqueue> {
    let ty = TYPES.get(usize::from_words(from, EXACT)?).filter(|ty| ty.destination == world.side())?;
    let [sender, receiver] = <[Option<Entity>; 2]>::from_words(from, EXACT)?;
    let sender = if world.side() == Side::Server { Some(connection) } else { sender.filter(|&it| world.contains(it)) };
    let is_reached = |entity| world.contains(entity) && (!ty.is_guarded || may_reach(world, sender, entity));
    let to = receiver.map_or(Some(To::All), |entity| is_reached(entity).then_some(To::Entity(entity)))?;
    (ty.read)(from, sender, to).filter(|_| from.rest().is_empty())
}
