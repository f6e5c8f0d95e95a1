//! A server: datagrams and time go in, and datagrams come out. The game itself is its [`Authority`].

mod authority;
mod disconnection;
mod intake;
mod journal;
mod lobby;
mod offer;
mod payloads;
mod reconnection;
mod recording;
mod saved_level;
pub(super) mod secret;
#[cfg(test)]
mod slow_link;
mod snapshots;
#[cfg(test)]
mod tests;
mod view_time;
mod visibility_filter;

use std::net::SocketAddr;
use std::time::Duration;

use authority::Authority;
pub(crate) use disconnection::GAME_OVER;
use journal::{Event, Inputs};
use lobby::{PeerSession, Playing};
use offer::Offer;
pub(crate) use recording::{Recorder, Replay, is_recording};

use super::ending::Ending;
use super::game::{Game, tick_length};
use super::models::Models;
use super::remote;
use super::replicate::ids::NetIds;
use super::transport::{Arrival, Lock, Outbox, Peer, Route, ServerEndpoint, Stats};
use super::wire::bits::BitWriter;
use super::wire::control::Manifest;
use super::wire::inputs::Rejected;
use super::wire::{SNAPSHOT_INTERVAL, Word};
use crate::app::App;
use crate::ecs::{Entity, at_or_default};
use crate::scene::Scene;
use crate::{Error, Result};

/// The most players that a server can be set to take.
pub(crate) const MAX_PLAYERS: usize = 1000;

/// Connections beyond the players', for clients that are still shaking hands or being refused.
const LOBBY_SIZE: usize = 24;

/// A search for new models visits every collider, so it does not run every tick.
const TICKS_BETWEEN_MODEL_SEARCHES: u64 = 30;

pub(crate) struct ServerOptions {
    pub seed: u64,
    /// For the random numbers that no client may know.
    pub secret: u64,
    pub max_players: usize,
}

/// A server's counters, for monitoring.
#[derive(Clone, Copy, Default)]
pub(crate) struct Census {
    pub ticks: u64,
    pub players: usize,
    /// Counts the players, and the clients that are joining or being sent away.
    pub connections: usize,
    pub half_open: usize,
    pub entities: usize,
    pub joins: u64,
    pub refusals: u64,
    pub stats: Stats,
}

pub(crate) struct Server {
    authority: Authority,
    endpoint: ServerEndpoint,
    /// The sessions, by peer.
    sessions: Vec<PeerSession>,
    addresses: Vec<SocketAddr>,
    /// The disconnected players who stay in the game until it has had their last messages, or while they may reconnect.
    departed: Vec<(Peer, Box<Playing>)>,
    max_players: usize,
    manifest: Manifest,
    offer: Offer,
    tick_length: Duration,
    /// Time that has passed and is not yet a whole tick.
    unspent: Duration,
    packet: BitWriter,
    inputs: Inputs,
    /// Decrypted inputs and unencrypted snapshots wait here, so that ticks can be timed apart from encryption.
    opened: Packets,
    unsealed: Packets,
    /// Whether a recording drives the game, so that clients only watch.
    is_replay: bool,
    joins: u64,
}

/// Packets from or to many peers, in one buffer.
#[derive(Default)]
struct Packets {
    bytes: Vec<u8>,
    ends: Vec<(Peer, usize)>,
}

impl Packets {
    fn push(&mut self, peer: Peer, packet: &[u8]) {
        self.bytes.extend_from_slice(packet);
        self.ends.push((peer, self.bytes.len()));
    }

    fn drain(&mut self, mut take: impl FnMut(Peer, &[u8])) {
        let mut start = 0;
        self.ends.drain(..).for_each(|(peer, end)| take(peer, &self.bytes[std::mem::replace(&mut start, end)..end]));
        self.bytes.clear();
    }
}

impl Server {
    pub fn new(game: &Game, options: ServerOptions) -> Result<Self> {
        let authority = Authority::new(game, options.seed, options.secret)?;
        game.scenes().try_for_each(|scene| offer::check(&authority, scene))?;
        Models::of_world(authority.app.world()).check(authority.app.world())?;
        let max_players = game.seats(options.max_players);
        let mut server = Self {
            endpoint: ServerEndpoint::new(max_players + LOBBY_SIZE),
            sessions: Vec::new(),
            addresses: Vec::new(),
            departed: Vec::new(),
            max_players,
            manifest: game.manifest(&authority.app, authority.input),
            offer: Offer::default(),
            tick_length: tick_length(&authority.app),
            unspent: Duration::ZERO,
            packet: BitWriter::default(),
            inputs: Inputs::default(),
            opened: Packets::default(),
            unsealed: Packets::default(),
            is_replay: false,
            joins: 0,
            authority,
        };
        server.remember_scene();
        Ok(server)
    }

    pub fn app(&self) -> &App {
        &self.authority.app
    }

    pub fn app_mut(&mut self) -> &mut App {
        &mut self.authority.app
    }

    pub fn ticks(&self) -> u64 {
        self.authority.tick
    }

    pub fn tick_length(&self) -> Duration {
        self.tick_length
    }

    /// The lock that checks tokens. While there is one, only holders of tokens can connect.
    pub fn lock(&mut self) -> &mut Option<Lock> {
        self.endpoint.lock()
    }

    /// An error for each collider in the world whose model cannot be loaded.
    pub fn check_models(&self) -> Result<()> {
        Models::of_world(self.app().world()).check(self.app().world())
    }

    pub fn census(&self) -> Census {
        Census {
            ticks: self.ticks(),
            players: self.players(),
            connections: self.endpoint.connections(),
            half_open: self.endpoint.half_open(),
            entities: self.app().world().len(),
            joins: self.joins,
            refusals: self.endpoint.refusals,
            stats: self.endpoint.stats,
        }
    }

    pub fn outbox(&mut self) -> &mut Outbox {
        self.seal_snapshots();
        &mut self.endpoint.outbox
    }

    pub(super) fn ids(&self) -> &NetIds {
        &self.authority.capture.ids
    }

    pub(super) fn audit_capture(&mut self) {
        self.authority.capture.is_audited = true;
    }

    /// The connection of the client at `address`.
    pub(super) fn connection_at(&self, address: SocketAddr) -> Option<Entity> {
        self.authority.connection(self.endpoint.peer_at(address)?)
    }

    /// The slots that are hidden from the client at `address`.
    pub(super) fn hidden_from(&self, address: SocketAddr) -> impl Iterator<Item = usize> {
        self.endpoint
            .peer_at(address)
            .and_then(|peer| self.authority.interest(peer))
            .into_iter()
            .flat_map(|it| it.hidden())
    }

    pub(super) fn slot_of(&self, entity: Entity) -> Option<usize> {
        self.authority.capture.ids.slot(entity)
    }

    pub(super) fn reference_to(&self, entity: Entity) -> Word {
        self.authority.capture.ids.reference(entity)
    }

    /// How many snapshots to the client at `address` have had the entity.
    pub(super) fn sends(&self, address: SocketAddr, entity: Entity) -> Option<u64> {
        let PeerSession::Playing(playing) = &self.sessions[self.endpoint.peer_at(address)?] else { return None };
        Some(playing.streams.as_ref()?.snapshots.sends(self.slot_of(entity)?))
    }

    pub fn receive(&mut self, from: impl Into<Route>, datagram: &mut [u8]) {
        match self.endpoint.receive(from, datagram) {
            Arrival::Nothing => {}
            Arrival::Connected(peer, address) => self.greet(peer, address),
            Arrival::Moved(peer, address) => self.note_move(peer, address),
            Arrival::Goodbye(peer) => self.end_session(peer, "goodbye"),
            Arrival::Messages(peer) => self.answer_messages(peer),
            Arrival::Packet(peer, packet) => self.opened.push(peer, packet),
        }
    }

    /// Runs the ticks that are due. An error is the game's own, and the server can go on after it.
    pub fn update(&mut self, elapsed: Duration) -> Result<()> {
        self.tend_connections(elapsed);
        self.play(elapsed)
    }

    /// The first half of an update: sends what is due, and drops the connections that have timed out.
    pub fn tend_connections(&mut self, elapsed: Duration) {
        for peer in self.endpoint.update(elapsed) {
            self.hold_seat(peer);
            self.end_session(peer, "lost");
        }
        self.disconnect_stalled(elapsed);
    }

    /// The second half of an update: reads the inputs and runs the ticks that are due.
    pub(super) fn play(&mut self, elapsed: Duration) -> Result<()> {
        self.take_inputs();
        let mut errors = Vec::new();
        self.unspent += elapsed;
        while let Some(rest) =
            self.unspent.checked_sub(self.tick_length).filter(|_| !self.is_closed() && !self.is_replay)
        {
            self.unspent = rest;
            // The game ends one tick after it asks to, so that the messages that it sent until then leave the world.
            let ending = self.app().world().has_resource::<Ending>();
            errors.extend(self.tick().err());
            if ending && let Ok(Ending(reason)) = self.authority.app.world_mut().remove_resource() {
                errors.extend(self.close_because(&reason).err());
            }
        }
        let world = self.authority.app.world_mut();
        self.endpoint.stats.dropped_messages += remote::take_dropped(world);
        if let Ok(stats) = world.resource_mut::<Stats>() {
            *stats = self.endpoint.stats;
        }
        Error::all(errors)
    }

    /// Replaces the scene at once. After an error the game is as it was.
    pub fn change_scene(&mut self, scene: Scene) -> Result<()> {
        self.advance(&Event::Scene(scene))
    }

    /// Replaces the scene with an edited one. The players stay as they are, unless their prefab is what changed.
    pub fn reload(&mut self, scene: Scene) -> Result<()> {
        self.advance(&Event::Reload(scene))
    }

    fn take_inputs(&mut self) {
        let stats = &mut self.endpoint.stats;
        self.opened.drain(|peer, packet| {
            let streams = self.sessions.get_mut(peer).and_then(PeerSession::streams);
            let Some(streams) = streams else { return stats.dropped_datagrams += 1 };
            match streams.inputs.read(packet, self.authority.tick + 1) {
                Ok(ack) => streams.snapshots.acknowledge(ack),
                Err(Rejected::TooEarly(ack)) => {
                    stats.dropped_inputs += 1;
                    streams.snapshots.acknowledge(ack);
                }
                Err(Rejected::Malformed) => stats.dropped_datagrams += 1,
            }
        });
    }

    fn tick(&mut self) -> Result<()> {
        let tick = self.ticks() + 1;
        let event = Event::Tick(self.gather_inputs(tick));
        let ticked = self.advance(&event);
        if let Event::Tick(inputs) = event {
            self.inputs = inputs;
        }
        for &peer in &self.authority.refused_inputs {
            let input = self.sessions[peer].streams().and_then(|streams| streams.inputs.at(tick));
            self.endpoint.stats.dropped_inputs += u64::from(input.is_some_and(|(meant_for, _)| meant_for == tick));
        }
        self.send_snapshots_in_turns(tick);
        self.dismiss_kicked(tick);
        self.release_payloads();
        if tick.is_multiple_of(TICKS_BETWEEN_MODEL_SEARCHES) {
            self.announce_models();
        }
        ticked
    }

    fn gather_inputs(&mut self, tick: u64) -> Inputs {
        let mut gathered = std::mem::take(&mut self.inputs);
        for (peer, session) in self.sessions.iter_mut().enumerate() {
            let inputs = session.streams().map(|streams| &mut streams.inputs);
            let has_begun = inputs.as_ref().is_some_and(|inputs| inputs.has_begun(tick));
            let input = inputs.and_then(|inputs| inputs.at(tick));
            let on_time = input.is_some_and(|(meant_for, _)| meant_for == tick);
            self.endpoint.stats.missed_inputs += u64::from(has_begun && !on_time);
            gathered.set(peer, input.map(|(_, words)| words));
            if tick.is_multiple_of(SNAPSHOT_INTERVAL) {
                let upcoming = at_or_default(&mut self.authority.upcoming, peer);
                upcoming.clear();
                session.streams().into_iter().for_each(|streams| streams.inputs.upcoming(tick, upcoming));
            }
        }
        gathered
    }

    /// Applies an event, and sends the clients the RPC payloads and the scene change that result from it.
    fn advance(&mut self, event: &Event) -> Result<()> {
        let scene = self.authority.level.number;
        let applied = self.authority.apply(event);
        self.send_payloads();
        if self.authority.level.number != scene {
            self.follow_scene();
        }
        self.send_large_values();
        applied
    }
}
