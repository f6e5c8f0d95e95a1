//! How a client becomes a player, follows the server from scene to scene, and stops being one.

use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use super::Server;
use super::intake::Intake;
use super::journal::Event;
use super::offer::Offer;
use crate::ecs::Entity;
use crate::net::remote::{EffectCopies, RpcPayload};
use crate::net::replicate::large::LargeSender;
use crate::net::transport::{Pass, Peer, shown};
use crate::net::wire::control::{self, Credential, Manifest, ToClient, ToServer, check_name, printable};
use crate::net::wire::inputs::InputReceiver;
use crate::net::wire::interest::Interest;
use crate::net::wire::sender::SnapshotSender;

/// How many of its most recent scenes, beyond the game's own, a server accepts as a client's starting scene.
const REMEMBERED_SCENES: usize = 1024;

#[derive(Default)]
pub(super) enum PeerSession {
    #[default]
    Vacant,
    Waiting {
        step: LobbyStep,
        waited: Duration,
    },
    Playing(Box<Playing>),
}

pub(super) enum LobbyStep {
    Connected,
    Welcomed(ClientScenes),
    /// The client has been refused or sent away, and stays connected until it has received the reason.
    Dismissed,
}

/// What is known of a client's scenes.
#[derive(Default)]
pub(super) struct ClientScenes {
    /// The hashes of the scenes that the client has.
    known: Vec<u64>,
    /// The number of the scene that the client was last welcomed to.
    offered: u64,
}

/// What a client has shown to get its seat.
pub(super) struct Claim {
    pub name: String,
    pub credential: Credential,
    pub pass: Option<Pass>,
}

impl Claim {
    pub fn is_of_same_player(&self, other: &Self) -> bool {
        (self.name == other.name && self.credential == other.credential)
            || self.pass.is_some() && self.pass == other.pass
    }
}

pub(super) struct Playing {
    pub connection: Entity,
    pub claim: Claim,
    /// After the client has dropped, the tick until which it may reconnect.
    pub held_until: u64,
    client_scenes: ClientScenes,
    /// Whether an earlier tick has already seen that the game kicked this client.
    pub is_leaving: bool,
    pub intake: Intake,
    /// The tick of the latest [mark](RpcPayload::mark) that the client was sent.
    pub marked: u64,
    /// How many effects it has been sent.
    pub effects: u64,
    /// `None` while the client has yet to answer a welcome.
    pub streams: Option<Streams>,
}

/// The state of a client's inputs, snapshots and large values while it is in the server's scene.
pub(super) struct Streams {
    pub inputs: InputReceiver,
    pub snapshots: SnapshotSender,
    pub large: LargeSender,
    /// The interest of a replay's spectator. A player's interest is kept by the `Authority`.
    pub watcher: Option<Interest>,
    /// The tick of a snapshot that waits for its turn.
    pub owed: Option<u64>,
    pub copies: EffectCopies,
}

impl PeerSession {
    pub fn playing(&mut self) -> Option<&mut Playing> {
        if let Self::Playing(playing) = self { Some(playing) } else { None }
    }

    pub fn streams(&mut self) -> Option<&mut Streams> {
        self.playing()?.streams.as_mut()
    }
}

impl Server {
    pub(super) fn greet(&mut self, peer: Peer, address: SocketAddr) {
        self.sessions.resize_with(self.sessions.len().max(peer + 1), PeerSession::default);
        self.hold_seat(peer);
        self.end_session(peer, "connected anew");
        self.addresses.resize(self.sessions.len(), address);
        self.addresses[peer] = address;
        self.sessions[peer] = PeerSession::Waiting { step: LobbyStep::Connected, waited: Duration::ZERO };
        // A token is one seat, and its holder need not wait until a dead connection has been silent for long enough.
        for other in (0..self.sessions.len()).filter(|&other| other != peer) {
            if self.endpoint.pass(peer).is_some_and(|pass| self.endpoint.pass(other) == Some(pass)) {
                self.hold_seat(other);
                match self.sessions[other] {
                    PeerSession::Waiting { step: LobbyStep::Dismissed, .. } => self.disconnect(other),
                    _ => self.send_away(other, "your token has joined from somewhere else"),
                }
            }
        }
    }

    pub(super) fn note_move(&mut self, peer: Peer, to: SocketAddr) {
        if let Some(from) = self.loggable(peer) {
            tracing::info!(peer = %from, to = %shown(to), "moved");
        }
        self.addresses[peer] = to;
    }

    pub(super) fn players(&self) -> usize {
        self.sessions.iter().filter(|session| matches!(session, PeerSession::Playing(_))).count()
    }

    /// The peer's address, if the log has room for a line about it.
    fn loggable(&mut self, peer: Peer) -> Option<SocketAddr> {
        Some(shown(self.addresses[peer])).filter(|&address| self.endpoint.log.allows(address))
    }

    pub(super) fn answer_messages(&mut self, peer: Peer) {
        while let Some(message) = self.endpoint.next_message(peer) {
            if RpcPayload::is_marked(&message) {
                self.take_payload(peer, message);
            } else if let Err(reason) = self.answer(peer, control::decode(&message)) {
                self.refuse(peer, reason);
            }
        }
    }

    /// Handles a handshake message. One that comes out of turn is dropped, so asking twice to play spawns one player.
    fn answer(&mut self, peer: Peer, message: Option<ToServer>) -> Result<(), String> {
        match (&mut self.sessions[peer], message) {
            (PeerSession::Waiting { step: LobbyStep::Connected, .. }, Some(ToServer::Hello(theirs))) => {
                self.admit(peer, theirs)
            }
            (PeerSession::Waiting { step: LobbyStep::Connected, .. }, None) => {
                Err("other version: the server cannot read the greeting".to_owned())
            }
            (
                PeerSession::Waiting { step: LobbyStep::Welcomed(client_scenes), .. },
                Some(ToServer::Play { name, credential }),
            ) => {
                let client_scenes = std::mem::take(client_scenes);
                self.seat(peer, name, credential, client_scenes)
            }
            (PeerSession::Playing(playing), Some(ToServer::Ready)) if playing.streams.is_none() => self.resume(peer),
            _ => {
                self.endpoint.stats.dropped_datagrams += 1;
                Ok(())
            }
        }
    }

    fn refuse(&mut self, peer: Peer, reason: String) {
        let waited =
            if let PeerSession::Waiting { waited, .. } = self.sessions[peer] { waited } else { Duration::ZERO };
        self.end_session(peer, &reason);
        self.sessions[peer] = PeerSession::Waiting { step: LobbyStep::Dismissed, waited };
        self.endpoint.refusals += 1;
        if let Some(peer) = self.loggable(peer) {
            tracing::info!(%peer, reason = printable(&reason), "refused");
        }
        self.endpoint.send_message(peer, control::encode(&ToClient::Refused { reason }));
    }

    fn admit(&mut self, peer: Peer, theirs: Manifest) -> Result<(), String> {
        self.manifest.objection(&theirs).map_or(Ok(()), Err)?;
        if let PeerSession::Waiting { step, .. } = &mut self.sessions[peer] {
            *step = LobbyStep::Welcomed(ClientScenes { known: theirs.scenes, offered: 0 });
        }
        self.welcome(peer)
    }

    /// Asks a client to build the current scene. The client must have answered every earlier welcome.
    fn welcome(&mut self, peer: Peer) -> Result<(), String> {
        // Snapshots that were sealed after the welcome would be labelled with the new scene.
        self.seal_snapshots();
        self.announce_models();
        let client_scenes = match &mut self.sessions[peer] {
            PeerSession::Waiting { step: LobbyStep::Welcomed(client_scenes), .. } => client_scenes,
            PeerSession::Playing(playing) => &mut playing.client_scenes,
            _ => return Ok(()),
        };
        let welcome = self.offer.welcome(&self.authority, &client_scenes.known);
        let welcome = welcome.ok_or("other scene: the server plays one that is too large to send")?;
        client_scenes.offered = self.authority.level.number;
        self.endpoint.next_scene(peer);
        self.endpoint.send_message(peer, welcome);
        Ok(())
    }

    /// Has the clients that were welcomed to this scene compare the models that colliders have come to use since.
    pub(super) fn announce_models(&mut self) {
        let models = self.offer.new_models(self.authority.app.world());
        if models.is_empty() {
            return;
        }
        let message: Rc<[u8]> = control::encode(&ToClient::Models(models)).into();
        for (peer, session) in self.sessions.iter().enumerate() {
            if matches!(session, PeerSession::Playing(_) | PeerSession::Waiting { step: LobbyStep::Welcomed(_), .. }) {
                self.endpoint.send_message(peer, Rc::clone(&message));
            }
        }
    }

    fn seat(
        &mut self,
        peer: Peer,
        name: String,
        credential: Credential,
        client_scenes: ClientScenes,
    ) -> Result<(), String> {
        let pass = self.endpoint.pass(peer).cloned();
        let name = pass.as_ref().map_or(name, |pass| pass.name.clone());
        check_name(&name)?;
        let claim = Claim { name: name.clone(), credential, pass };
        let (max_players, old_seat) = (self.max_players, self.reclaim(&claim));
        if old_seat.is_none() && self.players() + self.held_seats() >= max_players {
            return Err(format!("the server is full (its limit is {max_players})"));
        }
        // Departed players are unseated now if the server is crowded and their hold has expired, or if they have this
        // peer number.
        let (is_crowded, now) = (self.players() + self.departed.len() >= max_players, self.ticks());
        let gives_way = |(gone, it): &mut (Peer, Box<Playing>)| (is_crowded && it.held_until <= now) || *gone == peer;
        for (gone, _) in Vec::from_iter(self.departed.extract_if(.., gives_way)) {
            self.unseat(gone);
        }
        self.apply_client_event(&match old_seat {
            Some(from) => Event::Returned { peer, from },
            None => Event::Joined { peer, name: name.clone() },
        });
        let connection = if self.is_replay { Some(Entity::PLACEHOLDER) } else { self.authority.connection(peer) };
        let connection = connection.ok_or("the server could not spawn a player")?;
        self.joins += 1;
        if let Some(peer) = self.loggable(peer) {
            tracing::info!(name, %peer, "joined");
        }
        let playing = Playing {
            connection,
            claim,
            held_until: 0,
            client_scenes,
            is_leaving: false,
            intake: Intake::new(),
            marked: 0,
            effects: 0,
            streams: None,
        };
        self.sessions[peer] = PeerSession::Playing(Box::new(playing));
        self.resume(peer)
    }

    /// The client has made the scene that it was offered, which may have been replaced meanwhile.
    fn resume(&mut self, peer: Peer) -> Result<(), String> {
        let number = self.authority.level.number;
        let Some(playing) = self.sessions[peer].playing().filter(|playing| playing.client_scenes.offered == number)
        else {
            return self.welcome(peer);
        };
        let history = &self.authority.capture.history;
        let watcher = self.is_replay.then(|| Interest::new(playing.connection.to_bits(), history));
        playing.streams = Some(Streams {
            inputs: InputReceiver::default(),
            snapshots: SnapshotSender::new(history),
            large: LargeSender::default(),
            watcher,
            owed: None,
            copies: EffectCopies::default(),
        });
        Ok(())
    }

    /// Stops all inputs and snapshots, and welcomes every player to the scene that the game has changed to.
    pub(super) fn follow_scene(&mut self) {
        self.offer = Offer::default();
        self.remember_scene();
        for peer in 0..self.sessions.len() {
            let was_in_scene = self.sessions[peer].playing().and_then(|playing| playing.streams.take()).is_some();
            if was_in_scene && let Err(reason) = self.welcome(peer) {
                self.refuse(peer, reason);
            }
        }
    }

    /// From now on, admits the clients that start with the scene which the game is in.
    pub(super) fn remember_scene(&mut self) {
        let (scenes, hash) = (&mut self.manifest.scenes, self.authority.level.shared.hash());
        if !scenes.contains(&hash) {
            let built_in = self.authority.game.scenes().count();
            if scenes.len() == built_in + REMEMBERED_SCENES {
                scenes.remove(built_in);
            }
            scenes.push(hash);
        }
    }

    fn take_payload(&mut self, peer: Peer, message: Vec<u8>) {
        let intake = self.sessions[peer].playing().map(|playing| &mut playing.intake);
        match intake.and_then(|intake| intake.push(message).then(|| intake.release())) {
            Some(rpc_payloads) => self.pass_on(peer, rpc_payloads),
            None => self.endpoint.stats.dropped_messages += 1,
        }
    }

    fn pass_on(&mut self, peer: Peer, rpc_payloads: Vec<Option<RpcPayload>>) {
        for rpc_payload in rpc_payloads {
            match rpc_payload {
                Some(rpc_payload) => self.apply_client_event(&Event::Sent { peer, rpc_payload }),
                None => self.endpoint.stats.dropped_messages += 1,
            }
        }
    }

    /// After a tick: hands the game the payloads that are due, and unseats the departed players who have none left.
    pub(super) fn release_payloads(&mut self) {
        for peer in 0..self.sessions.len() {
            if let Some(Playing { intake, .. }) = self.sessions[peer].playing() {
                intake.tick();
                let rpc_payloads = intake.release();
                self.pass_on(peer, rpc_payloads);
            }
        }
        for (peer, mut playing) in std::mem::take(&mut self.departed) {
            playing.intake.tick();
            if self.kick_of(playing.connection).is_none() {
                self.pass_on(peer, playing.intake.release());
            }
            self.depart(peer, playing);
        }
    }

    pub(super) fn end_session(&mut self, peer: Peer, reason: &str) {
        if let PeerSession::Playing(playing) = std::mem::take(&mut self.sessions[peer]) {
            if let Some(peer) = self.loggable(peer) {
                tracing::info!(name = playing.claim.name, %peer, reason, "left");
            }
            self.depart(peer, playing);
        }
    }

    /// Keeps a departed player seated while their messages are pending or they may reconnect, unless they were kicked.
    fn depart(&mut self, peer: Peer, playing: Box<Playing>) {
        let stays = playing.intake.is_pending() || playing.held_until > self.ticks();
        if stays && !self.is_replay && self.kick_of(playing.connection).is_none() {
            self.endpoint.reserved.insert(peer);
            self.departed.push((peer, playing));
        } else {
            self.unseat(peer);
        }
    }

    fn unseat(&mut self, peer: Peer) {
        self.endpoint.reserved.remove(&peer);
        self.apply_client_event(&Event::Left { peer });
    }

    /// Applies what a client has done, except in a replay. An error is reported to the world, as no caller could handle
    /// it.
    pub(super) fn apply_client_event(&mut self, event: &Event) {
        if !self.is_replay
            && let Err(error) = self.authority.apply(event)
        {
            self.app().world().report(error);
        }
    }
}
