//! A server: datagrams and time go in, and datagrams come out.

mod lobby;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::time::Duration;

use lobby::{Playing, Session};

use super::game::{Game, tick_length};
use super::input::InputType;
use super::players::{Connection, Owner};
use super::replicate::capture::{Capture, optional};
use super::replicate::words::Reader;
use super::transport::{Arrival, Outbox, Peer, ServerEndpoint, Stats};
use super::wire::SNAPSHOT_INTERVAL;
use super::wire::bits::BitWriter;
use super::wire::control::Manifest;
use super::wire::inputs::Rejected;
use crate::app::App;
use crate::ecs::{Entity, Side};
use crate::{Error, Result};

/// The most players that a server can be set to take.
pub(crate) const MAX_PLAYERS: usize = 1000;

/// Connections beyond the players', for clients that are still shaking hands or being refused.
const LOBBY_SIZE: usize = 24;

pub(crate) struct ServerOptions {
    pub seed: u64,
    pub max_players: usize,
    /// The time since 1970.
    pub calendar: Duration,
}

pub(crate) struct Server {
    pub app: App,
    endpoint: ServerEndpoint,
    /// By peer.
    sessions: Vec<Session>,
    options: ServerOptions,
    manifest: Manifest,
    player_prefab: String,
    input: InputType,
    capture: Capture,
    /// How many ticks have run.
    tick: u64,
    tick_length: Duration,
    /// Time that has passed and is not yet a whole tick.
    unspent: Duration,
    packet: BitWriter,
    steered: Vec<(Entity, Owner)>,
}

impl Server {
    pub fn new(game: &Game, options: ServerOptions) -> Result<Self> {
        let (player_prefab, input) = game.checked_player()?;
        let mut app = game.app(Side::Server, options.seed);
        let capture =
            game.spawn_scene(app.world_mut(), options.seed, |world, scene| Capture::new(world, scene, input))?;
        Ok(Self {
            endpoint: ServerEndpoint::new(options.calendar, options.max_players + LOBBY_SIZE),
            sessions: Vec::new(),
            options,
            manifest: game.manifest(&app, input),
            player_prefab: player_prefab.to_owned(),
            input,
            capture,
            tick: 0,
            tick_length: tick_length(&app),
            unspent: Duration::ZERO,
            packet: BitWriter::default(),
            steered: Vec::new(),
            app,
        })
    }

    pub fn ticks(&self) -> u64 {
        self.tick
    }

    pub fn tick_length(&self) -> Duration {
        self.tick_length
    }

    pub fn outbox(&mut self) -> &mut Outbox {
        &mut self.endpoint.outbox
    }

    pub fn receive(&mut self, from: SocketAddr, datagram: &mut [u8]) {
        match self.endpoint.receive(from, datagram) {
            Arrival::Nothing => {}
            Arrival::Connected(peer) => self.greet(peer),
            Arrival::Goodbye(peer) => self.end_session(peer),
            Arrival::Messages(peer) => self.answer_messages(peer),
            Arrival::Packet(peer, packet) => self.take_inputs(peer, packet),
        }
    }

    /// Runs the ticks that are due. An error is the game's own, and the server can go on after it.
    pub fn update(&mut self, elapsed: Duration) -> Result<()> {
        self.endpoint.update(elapsed).into_iter().for_each(|peer| self.end_session(peer));
        self.dismiss_loiterers(elapsed);
        let mut errors = Vec::new();
        self.unspent += elapsed;
        while let Some(rest) = self.unspent.checked_sub(self.tick_length) {
            self.unspent = rest;
            self.tick += 1;
            errors.extend(self.apply_inputs().err());
            errors.extend(self.app.tick().err());
            if self.tick.is_multiple_of(SNAPSHOT_INTERVAL) {
                errors.extend(self.send_snapshots(self.tick).err());
            }
        }
        if let Ok(stats) = self.app.world_mut().resource_mut::<Stats>() {
            *stats = self.endpoint.stats;
        }
        Error::all(errors)
    }

    /// Sends the final state and a goodbye to everyone. The world stays as it is, players included.
    pub fn close(&mut self) -> Result<()> {
        let sent = self.send_snapshots((self.tick + 1).next_multiple_of(SNAPSHOT_INTERVAL));
        (0..self.sessions.len()).for_each(|peer| self.endpoint.disconnect(peer));
        self.sessions.clear();
        sent
    }

    fn take_inputs(&mut self, peer: Peer, packet: &[u8]) {
        let stats = &mut self.endpoint.stats;
        let Some(playing) = self.sessions[peer].playing() else { return stats.dropped_datagrams += 1 };
        match playing.inputs.read(packet, self.tick + 1) {
            Ok(ack) => playing.snapshots.acknowledge(ack),
            Err(Rejected::TooEarly(ack)) => {
                stats.dropped_inputs += 1;
                playing.snapshots.acknowledge(ack);
            }
            Err(Rejected::Malformed) => stats.dropped_datagrams += 1,
        }
    }

    /// An input names no entity: it goes to whatever its connection owns, so nobody can steer another's.
    fn apply_inputs(&mut self) -> Result<()> {
        let (world, stats) = (self.app.world_mut(), &mut self.endpoint.stats);
        self.steered.clear();
        self.steered.extend(world.view::<(Entity, &Owner)>().iter().map(|(entity, owner)| (entity, *owner)));
        self.steered.retain(|&(entity, _)| (self.input.has)(world, entity));
        for &(entity, owner) in &self.steered {
            let session = optional::<Connection>(world, owner.0).and_then(|it| self.sessions.get_mut(it.peer));
            let mut inputs = session.and_then(Session::playing).map(|playing| &mut playing.inputs);
            let has_begun = inputs.as_ref().is_some_and(|inputs| inputs.has_begun(self.tick));
            let input = inputs.as_mut().and_then(|inputs| inputs.at(self.tick));
            let on_time = input.is_some_and(|(meant_for, _)| meant_for == self.tick);
            let acceptable =
                (self.input.set)(world, entity, input.map(|(_, words)| Reader::new(words, &self.capture.ids)))?;
            stats.missed_inputs += u64::from(has_begun && !on_time);
            stats.dropped_inputs += u64::from(on_time && !acceptable);
        }
        Ok(())
    }

    fn send_snapshots(&mut self, tick: u64) -> Result<()> {
        if !self.sessions.iter().any(Session::is_playing) {
            return Ok(());
        }
        let captured = self.capture.update(self.app.world());
        for (peer, session) in self.sessions.iter_mut().enumerate() {
            if let Some(Playing { inputs, snapshots, .. }) = session.playing() {
                self.packet.rewind(0);
                inputs.receipt().write(&mut self.packet);
                snapshots.write(tick, &self.capture.history, &mut self.packet);
                self.endpoint.send_packet(peer, self.packet.bytes());
            }
        }
        captured
    }
}
