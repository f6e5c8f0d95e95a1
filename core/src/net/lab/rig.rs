//! For fuzzing: a real server or client whose other end holds the connection's keys and sends whatever it is told to.

#![expect(missing_docs, reason = "only the fuzz targets use it")]

use std::io::{Cursor, Write};
use std::time::Duration;

use super::{Lab, SERVER_ADDRESS, address_of};
use crate::Result;
use crate::app::App;
use crate::net::transport::{Arrival, ClientEndpoint, ServerEndpoint};
use crate::net::wire::clock::InputClock;
use crate::net::wire::control::{self, ToClient};
use crate::net::wire::inputs::Receipt;
use crate::net::wire::receiver::SnapshotReceiver;
use crate::net::wire::{SNAPSHOT_INTERVAL, forgery};
use crate::net::{Client, Game, Link, Recorder, Replay, Server};

/// The layer of the protocol that some bytes belong to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layer {
    /// A whole datagram, as a socket delivers it.
    Datagram,
    /// The plaintext inside the encryption.
    Payload,
    /// A whole message of the reliable channel.
    Message,
    /// Inputs, or a snapshot.
    Packet,
}

/// What the real end has sent: each datagram, and each message and packet in those.
pub type Heard = Vec<(Layer, Vec<u8>)>;

/// Ample for a request, a challenge, its response and the answer.
const HANDSHAKE_STEPS: usize = 8;

fn is_welcome(message: &[u8]) -> bool {
    matches!(control::decode_from_server(message), Some(ToClient::Welcome(_)))
}

/// A real server whose clients are impostors, which are numbered from 0.
pub struct ServerRig {
    server: Server,
    impostors: Vec<(ClientEndpoint, Heard)>,
}

impl ServerRig {
    pub fn new(game: &Game) -> Result<Self> {
        Ok(Self { server: Lab::new(game, Link::default())?.server, impostors: Vec::new() })
    }

    pub fn app(&mut self) -> &mut App {
        self.server.app_mut()
    }

    /// Adds an impostor that has its keys and has said nothing yet.
    pub fn connect(&mut self) -> Result<usize> {
        self.impostors.push((ClientEndpoint::new(SERVER_ADDRESS, None)?, Heard::new()));
        (0..HANDSHAKE_STEPS).for_each(|_| self.carry(Duration::ZERO));
        Ok(self.impostors.len() - 1)
    }

    pub fn is_connected(&self, impostor: usize) -> bool {
        self.impostors[impostor].0.closed().is_none()
    }

    pub fn send(&mut self, impostor: usize, layer: Layer, bytes: &[u8]) {
        let endpoint = &mut self.impostors[impostor].0;
        match layer {
            Layer::Datagram => self.server.receive(address_of(impostor), &mut bytes.to_vec()),
            Layer::Payload => endpoint.send_raw(bytes),
            Layer::Message => _ = endpoint.send_message(bytes),
            Layer::Packet => endpoint.send_packet(bytes),
        }
    }

    pub fn leave(&mut self, impostor: usize) {
        self.impostors[impostor].0.disconnect();
    }

    pub fn tick(&mut self) -> Result<()> {
        let length = self.server.tick_length();
        self.carry(length);
        let ticked = self.server.update(length);
        self.carry(Duration::ZERO);
        ticked
    }

    pub fn take_heard(&mut self, impostor: usize) -> Heard {
        std::mem::take(&mut self.impostors[impostor].1)
    }

    fn carry(&mut self, elapsed: Duration) {
        for (number, (endpoint, _)) in self.impostors.iter_mut().enumerate() {
            endpoint.update(elapsed);
            endpoint.outbox.drain(|_, datagram| self.server.receive(address_of(number), &mut datagram.to_vec()));
        }
        self.server.outbox().drain(|to, datagram| {
            let (endpoint, heard) = &mut self.impostors[super::number_at(to)];
            heard.push((Layer::Datagram, datagram.to_vec()));
            heard.extend(endpoint.receive(&mut datagram.to_vec()).map(|packet| (Layer::Packet, packet.to_vec())));
            while let Some(message) = endpoint.next_message() {
                if is_welcome(&message) {
                    endpoint.next_scene();
                }
                heard.push((Layer::Message, message));
            }
        });
    }
}

/// A client, connected to an impostor.
pub struct ClientRig {
    client: Client,
    impostor: ServerEndpoint,
    heard: Heard,
    ticks: u64,
}

impl ClientRig {
    pub fn new(game: &Game) -> Result<Self> {
        let client = Client::new(game, SERVER_ADDRESS, "subject", game.bot.is_some(), None)?;
        let mut rig = Self { client, impostor: ServerEndpoint::new(1), heard: Heard::new(), ticks: 0 };
        (0..HANDSHAKE_STEPS).try_for_each(|_| rig.carry(Duration::ZERO))?;
        Ok(rig)
    }

    pub fn app(&mut self) -> &mut App {
        &mut self.client.app
    }

    /// How many ticks the client has predicted.
    pub fn ticks_played(&self) -> u64 {
        self.client.ticks()
    }

    pub fn send(&mut self, layer: Layer, bytes: &[u8]) {
        match layer {
            Layer::Datagram => self.client.receive(&mut bytes.to_vec()),
            Layer::Payload => self.impostor.send_raw(0, bytes),
            Layer::Message => {
                if is_welcome(bytes) {
                    self.impostor.next_scene(0);
                }
                self.impostor.send_message(0, bytes);
            }
            Layer::Packet => self.impostor.send_packet(0, bytes),
        }
    }

    /// Sends a well-formed, well-timed snapshot that holds these records, and runs until the next snapshot is due.
    pub fn play_snapshot(&mut self, records: &[Vec<i64>]) -> Result<()> {
        const LATENCY_TICKS: u64 = 4;
        let number = self.ticks / SNAPSHOT_INTERVAL + 1;
        let sent = InputClock::stamp(self.ticks.saturating_sub(LATENCY_TICKS) as f64);
        let receipt = Receipt { newest: 0, echo: Some((sent, number * SNAPSHOT_INTERVAL)) };
        self.send(Layer::Packet, &forgery::forge(receipt, number, records));
        (0..SNAPSHOT_INTERVAL).map(|_| self.tick()).fold(Ok(()), Result::and)
    }

    /// The client says goodbye, and makes its world what it was last sent.
    pub fn leave(&mut self) {
        self.client.leave();
    }

    pub fn tick(&mut self) -> Result<()> {
        self.ticks += 1;
        self.carry(self.client.tick_length())
    }

    pub fn take_heard(&mut self) -> Heard {
        std::mem::take(&mut self.heard)
    }

    fn carry(&mut self, elapsed: Duration) -> Result<()> {
        self.impostor.update(elapsed);
        self.impostor.outbox.drain(|_, datagram| self.client.receive(&mut datagram.to_vec()));
        let played = self.client.update(elapsed);
        self.client.outbox().drain(|_, datagram| {
            self.heard.push((Layer::Datagram, datagram.to_vec()));
            match self.impostor.receive(address_of(0), &mut datagram.to_vec()) {
                Arrival::Packet(_, packet) => self.heard.push((Layer::Packet, packet.to_vec())),
                Arrival::Messages(peer) => {
                    let messages = std::iter::from_fn(|| self.impostor.next_message(peer));
                    self.heard.extend(messages.map(|message| (Layer::Message, message)));
                }
                _ => {}
            }
        });
        played
    }
}

/// The records of each of a server's snapshots to one client, as [`ClientRig::play_snapshot`] takes them.
pub fn unpack_snapshots<'a>(packets: impl Iterator<Item = &'a [u8]>) -> Vec<Vec<Vec<i64>>> {
    let mut receiver = SnapshotReceiver::default();
    packets.filter_map(|packet| forgery::unpack(&mut receiver, packet)).collect()
}

/// Adds bots that have no world, and think in that of the lab's first client. To the server they are like any other.
pub fn join_lightweight_bots(lab: &mut Lab, count: usize) -> Result<()> {
    let game = lab.game.clone();
    let add = |it| {
        let number = lab.add_client(&game, &format!("light-{it}"), true)?;
        lab.seat_mut(super::ClientId(number)).client.give_up_world();
        Ok(number)
    };
    let added: Result<Vec<_>> = (1..=count).map(add).collect();
    added?.into_iter().try_for_each(|number| lab.wait_for(number).map(drop))
}

/// Has the lab's server check, until its scene changes, that it captures every entity that has changed.
pub fn audit_capture(lab: &mut Lab) {
    lab.server.audit_capture();
}

/// Writes a recording of what `play` does in a new lab.
pub fn record(game: &Game, file: impl Write + 'static, play: impl FnOnce(&mut Lab) -> Result<()>) -> Result<()> {
    let mut lab = Lab::new(game, Link::default())?;
    let mut recorder = Recorder::start(&mut lab.server, file)?;
    play(&mut lab)?;
    lab.server.close()?;
    recorder.catch_up(&mut lab.server)
}

/// Plays a recording to its end, and returns its ticks.
pub fn replay(game: &Game, file: Vec<u8>) -> Result<u64> {
    let (mut replay, mut server, _) = Replay::open(game, Cursor::new(file))?;
    while !replay.is_over() {
        replay.step(&mut server)?;
    }
    Ok(server.ticks())
}

/// A lab whose server shows a recording.
pub struct ReplayRig {
    /// Its server does not tick by itself.
    pub lab: Lab,
    replay: Replay,
}

opaque_debug!([] ReplayRig);

impl ReplayRig {
    /// Opens a recording, with the server in the state in which the recorded one started.
    pub fn new(game: &Game, file: Vec<u8>) -> Result<Self> {
        let (replay, server, game) = Replay::open(game, Cursor::new(file))?;
        let mut lab = Lab::new(&game, Link::default())?;
        lab.server = server;
        Ok(Self { lab, replay })
    }

    /// Adds a client that starts to connect with the next step.
    pub fn add_watcher(&mut self) -> Result<super::ClientId> {
        self.lab.add_client(&self.lab.game.clone(), "watcher", false).map(super::ClientId)
    }

    /// Plays one tick, and says whether there was one. An error may be the game's own.
    pub fn step(&mut self) -> Result<bool> {
        self.replay.step(&mut self.lab.server)?;
        self.lab.run(1).and(self.replay.take_faults()).map(|()| !self.replay.is_over())
    }

    /// Whether replaying the recorded inputs has been found to give a different match.
    pub fn has_diverged(&self) -> bool {
        self.replay.divergence().is_some()
    }
}
