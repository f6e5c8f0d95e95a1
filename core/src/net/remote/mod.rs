//! What is sent once, reliably and in order: messages with `net`, and entities with a send tag.
//!
//! Each leaves its world as an [`Outgoing`], travels as a [`Parcel`], and is let into the other world before a tick.

mod inbox;
mod parcel;
pub(super) mod rpc;
pub(super) mod tag;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub(super) use inbox::{Inbox, Throttle};
pub(super) use parcel::{Audience, Outgoing, Parcel};

use self::parcel::Content;
use self::rpc::Posting;
use self::tag::ReceivedFrom;
use super::replicate::ids::NetIds;
use super::replicate::words::Reader;
use crate::Resource;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;

/// Where a world and its connections hand things to each other.
#[derive(Resource, Default)]
#[resource(outside)]
struct Exchange {
    outgoing: Vec<Outgoing>,
    /// Messages that have come, for the next delivery.
    arrived: Vec<Posting>,
    /// Since it was last asked.
    dropped: u64,
    /// The components that a server takes from clients.
    acceptable: Vec<&'static ComponentType>,
}

fn exchange(world: &mut World) -> &mut Exchange {
    world.resource_mut().expect("installed with the world, and no game can name it")
}

/// Makes `world` one end of a connection.
pub(super) fn install(world: &mut World, acceptable: &[&'static ComponentType]) {
    world.insert_resource(Exchange { acceptable: acceptable.to_vec(), ..Exchange::default() });
    world.before_each_delivery(clear_customs);
}

/// The one place, at the start of each delivery, where things leave the world and messages enter its post.
fn clear_customs(world: &mut World) {
    let messages = rpc::take(world);
    exchange(world).outgoing.extend(messages);
    collect_tagged(world);
    std::mem::take(&mut exchange(world).arrived).into_iter().for_each(|post| post(world));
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

/// How much has been dropped since the last call.
pub(super) fn take_dropped(world: &mut World) -> u64 {
    std::mem::take(&mut exchange(world).dropped)
}

fn count_dropped(world: &mut World) {
    exchange(world).dropped += 1;
}

/// Lets parcels into a world, just before one of its ticks.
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

    /// Takes all of a parcel from `connection`, or drops and counts it.
    pub fn admit(&mut self, parcel: &Parcel, connection: Entity) {
        // The entities of another scene are nobody here, but its words still count.
        let nobody = NetIds::default();
        let mut from = Reader::new(&parcel.words, if parcel.scene == self.scene { self.ids } else { &nobody });
        from.finite_only = true;
        let admitted = match from.word() {
            Some(Content::MESSAGE) => {
                rpc::read(&mut from, self.world, connection).map(|posting| exchange(self.world).arrived.push(posting))
            }
            Some(Content::ENTITY) => self.admit_entity(&mut from, connection),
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
