//! A server: datagrams and time go in, and datagrams come out. The game itself is its [`Authority`].

mod authority;
mod farewell;
mod journal;
mod lobby;
mod offer;
mod recording;
mod sight;
mod snapshots;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use authority::Authority;
pub(crate) use farewell::GAME_OVER;
use journal::{Event, Inputs};
use lobby::Session;
use offer::Offer;
pub(crate) use recording::{Recorder, Replay, is_recording};

use super::ending::Ending;
use super::game::{Game, tick_length};
use super::remote::{self, Audience};
use super::transport::{Arrival, Lock, Outbox, Peer, ServerEndpoint, Stats};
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

pub(crate) struct ServerOptions {
    pub seed: u64,
    pub max_players: usize,
}

/// How a server stands, for those who watch over it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Census {
    pub ticks: u64,
    pub players: usize,
    /// Of players, and of those who are joining or being sent away.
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
    /// By peer.
    sessions: Vec<Session>,
    addresses: Vec<SocketAddr>,
    max_players: usize,
    manifest: Manifest,
    offer: Offer,
    tick_length: Duration,
    /// Time that has passed and is not yet a whole tick.
    unspent: Duration,
    packet: BitWriter,
    inputs: Inputs,
    /// Packets wait here on either side of the ticks, so that those can be timed apart from encryption.
    opened: Packets,
    unsealed: Packets,
    /// Whether a recording drives the game, so that clients only watch.
    is_replay: bool,
    joins: u64,
}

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
        let authority = Authority::new(game, options.seed)?;
        let max_players = game.seats(options.max_players);
        Ok(Self {
            endpoint: ServerEndpoint::new(max_players + LOBBY_SIZE),
            sessions: Vec::new(),
            addresses: Vec::new(),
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
        })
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

    /// With one, only holders of tokens get in.
    pub fn lock(&mut self) -> &mut Option<Lock> {
        self.endpoint.lock()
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

    pub(super) fn slot_of(&self, entity: Entity) -> Option<usize> {
        self.authority.capture.ids.slot(entity)
    }

    pub(super) fn reference_to(&self, entity: Entity) -> Word {
        self.authority.capture.ids.reference(entity)
    }

    /// How many snapshots to the client at `address` have had the entity.
    pub(super) fn sends(&self, address: SocketAddr, entity: Entity) -> Option<u64> {
        let Session::Playing(playing) = &self.sessions[self.endpoint.peer_at(address)?] else { return None };
        Some(playing.streams.as_ref()?.snapshots.sends(self.slot_of(entity)?))
    }

    pub fn receive(&mut self, from: SocketAddr, datagram: &mut [u8]) {
        match self.endpoint.receive(from, datagram) {
            Arrival::Nothing => {}
            Arrival::Connected(peer) => self.greet(peer, from),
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

    /// The first half of an update.
    pub fn tend_connections(&mut self, elapsed: Duration) {
        self.endpoint.update(elapsed).into_iter().for_each(|peer| self.end_session(peer, "lost"));
        self.dismiss_loiterers(elapsed);
    }

    /// The second half.
    pub(super) fn play(&mut self, elapsed: Duration) -> Result<()> {
        self.take_inputs();
        let mut errors = Vec::new();
        self.unspent += elapsed;
        while let Some(rest) = self.unspent.checked_sub(self.tick_length).filter(|_| !self.is_closed()) {
            self.unspent = rest;
            // One more tick, in which the messages that were sent along with the wish leave the world.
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

    fn take_inputs(&mut self) {
        let stats = &mut self.endpoint.stats;
        self.opened.drain(|peer, packet| {
            let streams = self.sessions.get_mut(peer).and_then(Session::streams);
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
        self.sessions.iter_mut().filter_map(Session::playing).for_each(|playing| playing.throttle.tick());
        self.send_snapshots_in_turns(tick);
        self.dismiss_kicked(tick);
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

    /// Applies an event, and tells the clients of the parcels and the scene that came of it.
    fn advance(&mut self, event: &Event) -> Result<()> {
        let scene = self.authority.level.number;
        let applied = self.authority.apply(event);
        self.send_parcels();
        if self.authority.level.number != scene {
            self.follow_scene();
        }
        applied
    }

    fn send_parcels(&mut self) {
        for (audience, parcel) in self.authority.parcels.drain(..) {
            let bytes: Rc<[u8]> = parcel.to_bytes().into();
            for (peer, session) in self.sessions.iter_mut().enumerate() {
                let hears = |connection| audience == Audience::All || audience == Audience::Connection(connection);
                if session.playing().is_some_and(|playing| hears(playing.connection)) {
                    self.endpoint.send_message(peer, Rc::clone(&bytes));
                }
            }
        }
    }
}
