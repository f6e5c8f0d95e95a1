//! What is sent once, reliably and in order: messages with `net`, those of effects, and entities with a send tag.
//!
//! Each leaves its world as an [`Outgoing`], travels as an [`RpcPayload`], and enters the other world before a tick.

mod copies;
pub(super) mod effect_matching;
pub(super) mod effects;
mod inbox;
pub(super) mod rpc;
mod rpc_payload;
pub(super) mod tag;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub(super) use copies::EffectCopies;
pub(super) use inbox::{Inbox, Throttle};
pub(super) use rpc_payload::{Audience, Outgoing, RpcPayload};

use self::rpc::Enqueue;
use self::rpc_payload::Content;
use self::tag::ReceivedFrom;
use super::replicate::ids::NetIds;
use super::replicate::words::Reader;
use crate::Resource;
use crate::ecs::{Entity, Side, World};
use crate::registry::ComponentType;

/// Where a world and its connections hand things to each other.
#[derive(Resource, Default)]
#[resource(outside)]
struct Exchange {
    outgoing: Vec<Outgoing>,
    /// The received messages that wait for the next delivery.
    arrived: Vec<Enqueue>,
    /// How many payloads have been dropped since the last `take_dropped`.
    dropped: u64,
    /// Whether `exchange_messages` has already run for the coming delivery.
    is_exchanged: bool,
    /// The components that a server takes from clients.
    acceptable: Vec<&'static ComponentType>,
}

fn exchange(world: &mut World) -> &mut Exchange {
    world.resource_mut().expect("installed with the world, and no game can name it")
}

/// Makes `world` one end of a connection.
pub(super) fn install(world: &mut World, acceptable: &[&'static ComponentType]) {
    world.insert_resource(Exchange { acceptable: acceptable.to_vec(), ..Exchange::default() });
    if world.side() == Side::Server {
        world.guard_deliveries(rpc::GUARD);
    }
    world.before_each_delivery(|world| {
        if !std::mem::take(&mut exchange(world).is_exchanged) {
            exchange_messages(world);
        }
    });
}

/// Exchanges messages ahead of the next delivery, for a server, which inspects the message queue before that begins.
pub(super) fn exchange_messages_early(world: &mut World) {
    world.flush();
    exchange_messages(world);
    exchange(world).is_exchanged = true;
}

/// The one place, at the start of each delivery, where payloads leave the world and received messages enter its queue.
fn exchange_messages(world: &mut World) {
    let messages = rpc::take(world);
    exchange(world).outgoing.extend(messages);
    collect_tagged(world);
    std::mem::take(&mut exchange(world).arrived).into_iter().for_each(|enqueue| enqueue(world));
}

/// Takes the tagged entities out of the world. A server does so after each tick too, so that none is replicated.
pub(super) fn collect_tagged(world: &mut World) {
    let entities = tag::take(world);
    exchange(world).outgoing.extend(entities);
}

/// What has left the world since the last call, in order.
pub(super) fn take_outgoing(world: &mut World) -> Vec<Outgoing> {
    std::mem::take(&mut exchange(world).outgoing)
}

/// Whether an RPC waits for the next delivery to leave the world.
pub(super) fn has_waiting(world: &World) -> bool {
    world.has_waiting(rpc::is_rpc)
}

/// Like [`take_outgoing`], but also takes the RPCs that wait for a delivery, for a client that will run no more ticks.
pub(super) fn take_last_outgoing(world: &mut World) -> Vec<Outgoing> {
    // Prediction has a message queue of its own.
    for is_predicting in [true, false] {
        world.set_predicting(is_predicting);
        let messages = rpc::take(world);
        exchange(world).outgoing.extend(messages);
    }
    collect_tagged(world);
    take_outgoing(world)
}

/// How much has been dropped since the last call.
pub(super) fn take_dropped(world: &mut World) -> u64 {
    std::mem::take(&mut exchange(world).dropped)
}

pub(super) fn count_dropped(world: &mut World) {
    exchange(world).dropped += 1;
}

/// Lets RPC payloads into a world, just before one of its ticks.
pub(super) struct Admission<'a> {
    world: &'a mut World,
    ids: &'a NetIds,
    scene: u64,
    /// By connection, how many of the entities that it sent are in the world. Counted when first needed.
    held: Option<HashMap<Entity, usize>>,
}

impl<'a> Admission<'a> {
    /// `ids` are those of the scene with the number `scene`.
    pub fn new(world: &'a mut World, ids: &'a NetIds, scene: u64) -> Self {
        Self { world, ids, scene, held: None }
    }

    /// Admits a whole payload from `connection`, or drops and counts it.
    pub fn admit(&mut self, rpc_payload: &RpcPayload, connection: Entity) {
        // A payload from another scene is still delivered, but its references resolve to no entity.
        let nobody = NetIds::default();
        let mut from =
            Reader::new(&rpc_payload.words, if rpc_payload.scene == self.scene { self.ids } else { &nobody });
        from.finite_only = true;
        let admitted = match from.word() {
            Some(Content::MESSAGE) => {
                rpc::read(&mut from, self.world, connection).map(|enqueue| exchange(self.world).arrived.push(enqueue))
            }
            Some(Content::ENTITY) => self.admit_entity(&mut from, connection),
            Some(Content::EFFECT) if self.world.side() == Side::Client => {
                effects::deliver_received(&mut from, self.world)
            }
            _ => None,
        };
        if admitted.is_none() {
            count_dropped(self.world);
        }
    }

    fn admit_entity(&mut self, from: &mut Reader<'_>, connection: Entity) -> Option<()> {
        let held = self.held.get_or_insert_with(|| {
            let mut held = HashMap::new();
            self.world.view::<&ReceivedFrom>().for_each(|from| *held.entry(from.0).or_default() += 1);
            held
        });
        let count = held.entry(connection).or_default();
        (*count < tag::most_held(self.world.side())).then_some(())?;
        tag::read(from, self.world, connection).map(|()| *count += 1)
    }
}
