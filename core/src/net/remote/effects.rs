//! The messages that `#[on(effect)]` hears. A server passes each one that it delivers on to its clients.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::LazyLock;

use super::rpc_payload::{Audience, Content, Outgoing};
use crate::ecs::{Entity, World};
use crate::message::{Envelope, Message, MessageId, To};
use crate::net::SceneChanged;
use crate::net::bodies;
use crate::net::players::Connection;
use crate::net::replicate::words::{Reader, Writer};
use crate::net::replicate::{EXACT, Replicate, layout};
use crate::net::wire::Word;

/// [`Replicate`], with the advice that suits a message which an effect hears.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot travel to the clients that are to show this effect",
    label = "this message has a field of that type",
    note = "add `#[derive(Replicate)]` to `{Self}`, or give the effect a message of its own with only what it shows",
    note = "if only clients ever send the message, write `side = Client` in place of `effect`"
)]
pub trait EffectField: Replicate {}

#[diagnostic::do_not_recommend]
impl<T: Replicate> EffectField for T {}

/// What `#[derive(Message)]` implements if all of the fields can be sent.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot travel to the clients that are to show this effect",
    note = "give the effect a message of its own, or write `side = Client` in place of `effect`"
)]
#[allow(missing_docs, reason = "only generated code sees these")]
pub trait Travels: Message {
    /// `None` for an RPC, which travels anyway.
    fn layout() -> Option<u64> {
        None
    }

    fn write_fields(&self, _: &mut Writer<'_>) {}

    fn read_fields(_: &mut Reader<'_>) -> Option<Self> {
        None
    }
}

/// Delivers a decoded message to its effects.
type EffectDelivery = Box<dyn FnOnce(&mut World)>;

/// A message that some effect hears, with the type erased.
pub struct EffectType {
    type_id: TypeId,
    name: fn() -> &'static str,
    layout: fn() -> Option<u64>,
    write: fn(&dyn Any, &mut Writer<'_>),
    read: fn(&mut Reader<'_>, [Option<Entity>; 2]) -> Option<EffectDelivery>,
}

inventory::collect!(EffectType);

impl EffectType {
    /// The entry of `M`.
    pub const fn of<M: Travels>() -> Self {
        Self {
            type_id: TypeId::of::<M>(),
            name: || crate::message::MessageType::of::<M>().first().map_or("", |it| it.path()),
            layout: M::layout,
            write: |message, out| message.downcast_ref::<M>().expect("found by its type").write_fields(out),
            read: |from, [sender, receiver]| {
                let message = M::read_fields(from)?;
                Some(Box::new(move |world| world.deliver_to_effects(sender, receiver, message)))
            },
        }
    }

    pub(super) fn entities_in(&self, envelope: Envelope<'_>) -> Vec<Entity> {
        let (_, entities) = Writer::listed(|out| (self.write)(envelope.content(), out));
        entities.into_iter().map(|(entity, _)| entity).collect()
    }
}

/// Every effect type, numbered by a hash of its name and layout. Recordings hold these numbers, so adding a type must
/// not renumber the others.
static TYPES: LazyLock<Vec<(Word, &'static EffectType)>> = LazyLock::new(|| {
    let numbered = |ty: &'static EffectType| {
        // Each side sends itself `SceneChanged`, so it never travels.
        let own = (ty.layout)().filter(|_| ty.type_id != TypeId::of::<SceneChanged>())?;
        Some(((layout((ty.name)(), &[own]) >> 37) as Word, ty))
    };
    let mut types: Vec<_> = inventory::iter::<EffectType>().filter_map(numbered).collect();
    types.sort_by_key(|(number, ty)| (*number, (ty.name)()));
    types.dedup_by_key(|(_, ty)| ty.type_id);
    (1..types.len()).for_each(|next| types[next].0 = types[next].0.max(types[next - 1].0 + 1));
    types
});

/// The number and type of this message, or `None` unless a server passes it on.
pub(super) fn find(envelope: Envelope<'_>) -> Option<(Word, &'static EffectType)> {
    let found = TYPES.iter().find(|(_, ty)| ty.type_id == envelope.content().type_id());
    found.copied().filter(|_| !bodies::is_repeated_each_tick(envelope.content()))
}

/// The name and layout of each effect type, for the handshake.
pub(in crate::net) fn layouts() -> impl Iterator<Item = (String, u64)> {
    TYPES.iter().filter_map(|(_, ty)| Some(((ty.name)().to_owned(), (ty.layout)()?)))
}

/// On a server: caches whether a type of component has an effect for a message.
#[derive(Default)]
pub(in crate::net) struct Listeners(HashMap<(TypeId, MessageId), bool>);

impl Listeners {
    /// Copies the letters of the coming delivery that an effect may hear.
    pub fn collect(&mut self, world: &World, tick: u64) -> Vec<Outgoing> {
        let mut found = Vec::new();
        let wanted = |type_id| TYPES.iter().any(|(_, ty)| ty.type_id == type_id);
        world.peek_waiting(wanted, |envelope| match self.copy(world, envelope, tick) {
            Some(Ok(outgoing)) => found.push(outgoing),
            Some(Err(error)) => {
                world
                    .report(error.context(format_args!("cannot show `{}` on clients", envelope.message_type().name())));
            }
            None => {}
        });
        found
    }

    fn copy(&mut self, world: &World, envelope: Envelope<'_>, tick: u64) -> Option<crate::Result<Outgoing>> {
        let (number, ty) = find(envelope)?;
        let receiver = if let To::Entity(receiver) = envelope.receiver() { Some(receiver) } else { None };
        if receiver
            .is_some_and(|it| !world.contains(it) || world.has::<Connection>(it) || self.is_noise(world, it, envelope))
        {
            return None;
        }
        Some(Outgoing::new(Audience::All, receiver, |out| {
            [Content::EFFECT, tick as Word, number].into_iter().for_each(|word| out.word(word));
            [receiver, envelope.sender()].to_words(out, EXACT);
            (ty.write)(envelope.content(), out);
        }))
    }

    /// Whether this is a physics event for which `receiver` has no effect. Physics sends its events to every body.
    fn is_noise(&mut self, world: &World, receiver: Entity, envelope: Envelope<'_>) -> bool {
        let mut listens = |ty: &'static crate::registry::ComponentType| {
            *self.0.entry((ty.type_id(), envelope.id())).or_insert_with(|| envelope.is_effect_of(ty))
        };
        bodies::is_event(envelope.content())
            && !world.types_of(receiver).unwrap_or_default().into_iter().any(&mut listens)
    }
}

/// The tick of an effect's words, and the reference to the entity that it belongs to, if any.
pub(super) fn timing(words: &[Word]) -> Option<(u64, Option<Word>)> {
    let [Content::EFFECT, tick, _, rest @ ..] = words else { return None };
    Some((*tick as u64, if let [1, subject, ..] | [0, 1, subject, ..] = rest { Some(*subject) } else { None }))
}

/// Reads what follows [`Content::EFFECT`], and runs the effects. Returns `None` if the words are malformed.
pub(super) fn deliver_received(from: &mut Reader<'_>, world: &mut World) -> Option<()> {
    let (tick, number) = (from.word()? as u64, from.word()?);
    let (_, ty) = TYPES.iter().find(|(own, _)| *own == number)?;
    let [receiver, sender] = <[Option<Entity>; 2]>::from_words(from, EXACT)?;
    let sender = sender.filter(|&it| it != Entity::PLACEHOLDER);
    let delivery = (ty.read)(from, [sender, receiver]).filter(|_| from.rest().is_empty())?;
    super::effect_matching::as_of(world, tick, delivery);
    Some(())
}
