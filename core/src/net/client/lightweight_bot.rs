//! A bot that has no world and computes its input in another client's, so that one core can run hundreds.
//!
//! To the server it is a client like any other: it acknowledges each snapshot, and sends one input per tick. It decodes
//! snapshots only until it knows its entity.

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

/// A lightweight bot's state in one scene.
#[derive(Default)]
pub(super) struct LightweightBot {
    /// The scene's number, once the server has welcomed the bot.
    scene: Option<u64>,
    /// The slot of the entity that the bot steers.
    slot: Option<usize>,
    snapshots: SnapshotReceiver,
    inputs: InputSender,
    clock: InputClock,
    words: Vec<Word>,
    packet: BitWriter,
}

impl LightweightBot {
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
        // Playing the snapshot lets the receiver drop the samples that it no longer needs.
        self.snapshots.play(tick as f64, |_, _| ());
        Some(())
    }
}

impl Client {
    /// Turns a new client into a lightweight bot. It then needs a [`ride`](Self::ride) after each update.
    pub fn give_up_world(&mut self) {
        self.lightweight_bot = Some(LightweightBot::default());
    }

    pub(super) fn answer_welcome_as_bot(&mut self, scene: u64) {
        let last = self.lightweight_bot.replace(LightweightBot { scene: Some(scene), ..LightweightBot::default() });
        let is_playing = last.is_some_and(|last| last.scene.is_some());
        let answer = if is_playing {
            ToServer::Ready
        } else {
            ToServer::Play { name: self.name.clone(), credential: self.credential }
        };
        self.endpoint.next_scene();
        self.endpoint.send_message(&control::encode(&answer));
    }

    /// If this client is a lightweight bot, computes the inputs that are due in the world of `driver`, and sends them.
    pub fn ride(&mut self, elapsed: Duration, driver: &mut Self) -> Result<()> {
        let now = self.now();
        let is_seated = |it: &&mut LightweightBot| it.snapshots.tick() > 0 && self.ending.is_none();
        let Some(bot) = self.lightweight_bot.as_mut().filter(is_seated) else { return Ok(()) };
        let mut thought = Ok(());
        for tick in bot.clock.advance(now, elapsed.div_duration_f64(self.tick_length)) {
            self.ticks += 1;
            bot.words.clear();
            thought = thought.and(driver.write_bot_input(bot.scene.zip(bot.slot), &mut bot.words));
            // The bot draws nothing, so it reports no lag.
            bot.words.push(0);
            bot.inputs.push(tick, &bot.words);
        }
        bot.inputs.write(InputClock::stamp(now), bot.snapshots.ack(), &mut bot.packet);
        self.endpoint.send_packet(bot.packet.bytes());
        thought
    }

    /// Writes a bot's input for the entity in a slot of a scene, or the neutral one while it has no such entity.
    fn write_bot_input(&mut self, seat: Option<(u64, usize)>, words: &mut Vec<Word>) -> Result<()> {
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
