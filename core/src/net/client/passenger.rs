//! A bot that thinks in another client's world, so that one core can run hundreds.
//!
//! To the server it is a client like any other: it acknowledges each snapshot, and gives an input a tick. It reads
//! them only until it knows its entity.

use std::time::Duration;

use super::Client;
use crate::Result;
use crate::net::replicate::ids::NetIds;
use crate::net::replicate::state::{Header, Role};
use crate::net::replicate::words::Writer;
use crate::net::wire::Word;
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::clock::InputClock;
use crate::net::wire::control::{self, ToServer};
use crate::net::wire::inputs::{InputSender, Receipt};
use crate::net::wire::receiver::SnapshotReceiver;

/// Of one scene.
#[derive(Default)]
pub(super) struct Passenger {
    /// The scene's number, once it has been welcomed.
    scene: Option<u64>,
    /// That of the entity that it steers.
    slot: Option<usize>,
    snapshots: SnapshotReceiver,
    inputs: InputSender,
    clock: InputClock,
    words: Vec<Word>,
    packet: BitWriter,
}

impl Passenger {
    pub fn take_snapshot(&mut self, packet: &[u8], now: f64) -> Option<()> {
        let mut from = BitReader::new(packet);
        let receipt = Receipt::read(&mut from)?;
        if self.slot.is_some() { self.snapshots.skip(&mut from) } else { self.find_slot(&mut from) }?;
        self.inputs.acknowledge(receipt.newest);
        if let Some(echo) = receipt.echo {
            self.clock.observe(now, echo);
        }
        Some(())
    }

    fn find_slot(&mut self, snapshot: &mut BitReader<'_>) -> Option<()> {
        let tick = self.snapshots.read(snapshot)?;
        let role = |slot: &usize| Header::role(&self.snapshots.latest(*slot)?.words);
        self.slot = self.snapshots.arrivals.iter().copied().find(|slot| role(slot) == Some(Role::Steered));
        self.snapshots.arrivals.clear();
        // That lets it forget what it no longer needs.
        self.snapshots.play(tick as f64, |_, _| ());
        Some(())
    }
}

impl Client {
    /// Makes a passenger of a new client. It then needs a [`ride`](Self::ride) after each update.
    pub fn give_up_world(&mut self) {
        self.passenger = Some(Passenger::default());
    }

    pub(super) fn board(&mut self, scene: u64) {
        let last = self.passenger.replace(Passenger { scene: Some(scene), ..Passenger::default() });
        let is_playing = last.is_some_and(|last| last.scene.is_some());
        let answer = if is_playing { ToServer::Ready } else { ToServer::Play { name: self.name.clone() } };
        self.endpoint.next_scene();
        self.endpoint.send_message(&control::encode(&answer));
    }

    /// If it is a passenger, gives the inputs that are due, as thought out in the world of `driver`.
    pub fn ride(&mut self, elapsed: Duration, driver: &mut Self) -> Result<()> {
        let now = self.now();
        let is_seated = |it: &&mut Passenger| it.snapshots.tick() > 0 && self.ending.is_none();
        let Some(passenger) = self.passenger.as_mut().filter(is_seated) else { return Ok(()) };
        let mut thought = Ok(());
        for tick in passenger.clock.advance(now, elapsed.div_duration_f64(self.tick_length)) {
            self.ticks += 1;
            passenger.words.clear();
            thought = thought.and(driver.think_for(passenger.scene.zip(passenger.slot), &mut passenger.words));
            // It shows nothing, so it claims no lag.
            passenger.words.push(0);
            passenger.inputs.push(tick, &passenger.words);
        }
        passenger.inputs.write(InputClock::stamp(now), passenger.snapshots.ack(), &mut passenger.packet);
        self.endpoint.send_packet(passenger.packet.bytes());
        thought
    }

    /// Writes a bot's input for the entity in a slot of a scene, or the neutral one while it has no such entity.
    fn think_for(&mut self, seat: Option<(u64, usize)>, words: &mut Vec<Word>) -> Result<()> {
        let nobody = NetIds::default();
        let is_current = |scene| self.session.as_ref().is_some_and(|session| session.level.number == scene);
        let slot = seat.filter(|&(scene, _)| self.has_started() && is_current(scene)).map(|(_, slot)| slot);
        let (ids, world) = (self.session.as_ref().map_or(&nobody, |it| &it.mirror.ids), self.app.world_mut());
        let entity = slot.and_then(|slot| ids.entity(slot)).filter(|&entity| world.contains(entity));
        let thought = entity.zip(self.game.bot.as_deref()).map_or(Ok(()), |(entity, think)| {
            if !(self.input.has)(world, entity) {
                (self.input.insert)(world, entity)?;
            }
            think(world, entity)
        });
        (self.input.write)(world, entity, &mut Writer::new(words, ids, true));
        thought
    }
}
