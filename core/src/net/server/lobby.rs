//! How a client becomes a player, follows the server from scene to scene, and stops being one.

use std::net::SocketAddr;
use std::time::Duration;

use super::Server;
use super::journal::Event;
use super::offer::Offer;
use crate::ecs::Entity;
use crate::net::remote::{Parcel, Throttle};
use crate::net::transport::{Peer, shown};
use crate::net::wire::control::{self, Manifest, ToClient, ToServer, check_name, printable};
use crate::net::wire::inputs::InputReceiver;
use crate::net::wire::interest::Interest;
use crate::net::wire::sender::SnapshotSender;

/// How many of the scenes that it has changed to a server still lets a client start with.
const REMEMBERED_SCENES: usize = 1024;

#[derive(Default)]
pub(super) enum Session {
    #[default]
    Vacant,
    Waiting {
        step: Step,
        waited: Duration,
    },
    Playing(Box<Playing>),
}

pub(super) enum Step {
    Connected,
    Welcomed(Guest),
    /// Stays connected until it has heard why.
    Dismissed,
}

/// What is known of a client's scenes.
#[derive(Default)]
pub(super) struct Guest {
    /// The hashes of those that it has.
    known: Vec<u64>,
    /// The number of the one that it was last welcomed to.
    offered: u64,
}

pub(super) struct Playing {
    pub connection: Entity,
    name: String,
    guest: Guest,
    /// Whether the game was seen to want it gone.
    pub is_leaving: bool,
    pub throttle: Throttle,
    /// `None` while the client has yet to answer a welcome.
    pub streams: Option<Streams>,
}

/// What flows while a client is in the server's scene.
pub(super) struct Streams {
    pub inputs: InputReceiver,
    pub snapshots: SnapshotSender,
    /// Of one who watches a replay. A player's is part of the game.
    pub watcher: Option<Interest>,
    /// The tick of a snapshot that waits for its turn.
    pub owed: Option<u64>,
}

impl Session {
    pub fn playing(&mut self) -> Option<&mut Playing> {
        if let Self::Playing(playing) = self { Some(playing) } else { None }
    }

    pub fn streams(&mut self) -> Option<&mut Streams> {
        self.playing()?.streams.as_mut()
    }
}

impl Server {
    pub(super) fn greet(&mut self, peer: Peer, address: SocketAddr) {
        self.sessions.resize_with(self.sessions.len().max(peer + 1), Session::default);
        self.end_session(peer, "connected anew");
        self.addresses.resize(self.sessions.len(), address);
        self.addresses[peer] = address;
        self.sessions[peer] = Session::Waiting { step: Step::Connected, waited: Duration::ZERO };
        // A token is one seat, and its holder need not wait until a dead connection has been silent for long enough.
        for other in (0..self.sessions.len()).filter(|&other| other != peer) {
            if self.endpoint.pass(peer).is_some_and(|pass| self.endpoint.pass(other) == Some(pass)) {
                match self.sessions[other] {
                    Session::Waiting { step: Step::Dismissed, .. } => self.disconnect(other),
                    _ => self.send_away(other, "your token has joined from somewhere else"),
                }
            }
        }
    }

    pub(super) fn players(&self) -> usize {
        self.sessions.iter().filter(|session| matches!(session, Session::Playing(_))).count()
    }

    /// The peer's address, if the log has room for a line about it.
    fn loggable(&mut self, peer: Peer) -> Option<SocketAddr> {
        Some(shown(self.addresses[peer])).filter(|&address| self.endpoint.log.allows(address))
    }

    pub(super) fn answer_messages(&mut self, peer: Peer) {
        while let Some(message) = self.endpoint.next_message(peer) {
            if Parcel::is_marked(&message) {
                self.take_parcel(peer, &message);
            } else if let Err(reason) = self.answer(peer, control::decode(&message)) {
                self.refuse(peer, reason);
            }
        }
    }

    /// Whatever comes out of turn is dropped, so asking twice to play spawns once.
    fn answer(&mut self, peer: Peer, message: Option<ToServer>) -> Result<(), String> {
        match (&mut self.sessions[peer], message) {
            (Session::Waiting { step: Step::Connected, .. }, Some(ToServer::Hello(theirs))) => self.admit(peer, theirs),
            (Session::Waiting { step: Step::Connected, .. }, None) => {
                Err("other version: the server cannot read the greeting".to_owned())
            }
            (Session::Waiting { step: Step::Welcomed(guest), .. }, Some(ToServer::Play { name })) => {
                let guest = std::mem::take(guest);
                self.seat(peer, name, guest)
            }
            (Session::Playing(playing), Some(ToServer::Ready)) if playing.streams.is_none() => self.resume(peer),
            _ => {
                self.endpoint.stats.dropped_datagrams += 1;
                Ok(())
            }
        }
    }

    fn refuse(&mut self, peer: Peer, reason: String) {
        let waited = if let Session::Waiting { waited, .. } = self.sessions[peer] { waited } else { Duration::ZERO };
        self.end_session(peer, &reason);
        self.sessions[peer] = Session::Waiting { step: Step::Dismissed, waited };
        self.endpoint.refusals += 1;
        if let Some(peer) = self.loggable(peer) {
            tracing::info!(%peer, reason = printable(&reason), "refused");
        }
        self.endpoint.send_message(peer, control::encode(&ToClient::Refused { reason }));
    }

    fn admit(&mut self, peer: Peer, theirs: Manifest) -> Result<(), String> {
        self.manifest.objection(&theirs).map_or(Ok(()), Err)?;
        if let Session::Waiting { step, .. } = &mut self.sessions[peer] {
            *step = Step::Welcomed(Guest { known: theirs.scenes, offered: 0 });
        }
        self.welcome(peer)
    }

    /// Asks a client to make the present scene. It has answered any welcome before this one.
    fn welcome(&mut self, peer: Peer) -> Result<(), String> {
        // Sealed later, they would count as being of the new scene.
        self.seal_snapshots();
        let guest = match &mut self.sessions[peer] {
            Session::Waiting { step: Step::Welcomed(guest), .. } => guest,
            Session::Playing(playing) => &mut playing.guest,
            _ => return Ok(()),
        };
        let welcome = self.offer.welcome(&self.authority.level, &guest.known);
        let welcome = welcome.ok_or("other scene: the server plays one that is too large to send")?;
        guest.offered = self.authority.level.number;
        self.endpoint.next_scene(peer);
        self.endpoint.send_message(peer, welcome);
        Ok(())
    }

    fn seat(&mut self, peer: Peer, name: String, guest: Guest) -> Result<(), String> {
        let name = self.endpoint.pass(peer).map_or(name, |pass| pass.name.clone());
        check_name(&name)?;
        let max_players = self.max_players;
        if self.players() >= max_players {
            return Err(format!("the server is full (its limit is {max_players})"));
        }
        self.tell(&Event::Joined { peer, name: name.clone() });
        let connection = if self.is_replay { Some(Entity::PLACEHOLDER) } else { self.authority.connection(peer) };
        let connection = connection.ok_or("the server could not spawn a player")?;
        self.joins += 1;
        if let Some(peer) = self.loggable(peer) {
            tracing::info!(name, %peer, "joined");
        }
        let playing = Playing { connection, name, guest, is_leaving: false, throttle: Throttle::new(), streams: None };
        self.sessions[peer] = Session::Playing(Box::new(playing));
        self.resume(peer)
    }

    /// The client has made the scene that it was offered, which may have been replaced meanwhile.
    fn resume(&mut self, peer: Peer) -> Result<(), String> {
        let number = self.authority.level.number;
        let Some(playing) = self.sessions[peer].playing().filter(|playing| playing.guest.offered == number) else {
            return self.welcome(peer);
        };
        let history = &self.authority.capture.history;
        let watcher = self.is_replay.then(|| Interest::new(playing.connection.to_bits(), history));
        playing.streams = Some(Streams {
            inputs: InputReceiver::default(),
            snapshots: SnapshotSender::new(history),
            watcher,
            owed: None,
        });
        Ok(())
    }

    /// Stops all inputs and snapshots, and welcomes every player to the scene that the game has changed to.
    pub(super) fn follow_scene(&mut self) {
        self.offer = Offer::default();
        let (scenes, hash) = (&mut self.manifest.scenes, self.authority.level.instance.scene().hash());
        if !scenes.contains(&hash) {
            let built_in = self.authority.game.scenes().count();
            if scenes.len() == built_in + REMEMBERED_SCENES {
                scenes.remove(built_in);
            }
            scenes.push(hash);
        }
        for peer in 0..self.sessions.len() {
            let was_in_scene = self.sessions[peer].playing().and_then(|playing| playing.streams.take()).is_some();
            if was_in_scene && let Err(reason) = self.welcome(peer) {
                self.refuse(peer, reason);
            }
        }
    }

    fn take_parcel(&mut self, peer: Peer, message: &[u8]) {
        let allowed = |playing: &mut Playing| Parcel::from_bytes(message).filter(|it| playing.throttle.allows(it));
        match self.sessions[peer].playing().and_then(allowed) {
            Some(parcel) => self.tell(&Event::Sent { peer, parcel }),
            None => self.endpoint.stats.dropped_messages += 1,
        }
    }

    pub(super) fn end_session(&mut self, peer: Peer, reason: &str) {
        if let Session::Playing(playing) = std::mem::take(&mut self.sessions[peer]) {
            self.tell(&Event::Left { peer });
            if let Some(peer) = self.loggable(peer) {
                tracing::info!(name = playing.name, %peer, reason, "left");
            }
        }
    }

    /// Applies what a client has done, unless it only watches. An error has no caller to go to.
    fn tell(&mut self, event: &Event) {
        if !self.is_replay
            && let Err(error) = self.authority.apply(event)
        {
            self.app().world().report(error);
        }
    }
}
