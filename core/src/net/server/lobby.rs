//! How a client becomes a player, and stops being one.

use std::time::Duration;

use super::Server;
use crate::Result;
use crate::ecs::{Entity, World};
use crate::message::To;
use crate::net::players::{Connection, Joined, Left, Owner, Player};
use crate::net::transport::{Peer, SILENCE};
use crate::net::wire::control::{self, ToClient, ToServer, check_name};
use crate::net::wire::inputs::InputReceiver;
use crate::net::wire::sender::SnapshotSender;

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

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    Connected,
    Welcomed,
    /// Stays connected until it has heard why.
    Refused,
}

pub(super) struct Playing {
    connection: Entity,
    name: String,
    pub inputs: InputReceiver,
    pub snapshots: SnapshotSender,
}

impl Session {
    pub fn is_playing(&self) -> bool {
        matches!(self, Self::Playing(_))
    }

    pub fn playing(&mut self) -> Option<&mut Playing> {
        if let Self::Playing(playing) = self { Some(playing) } else { None }
    }
}

impl Server {
    pub(super) fn greet(&mut self, peer: Peer) {
        self.sessions.resize_with(self.sessions.len().max(peer + 1), Session::default);
        self.sessions[peer] = Session::Waiting { step: Step::Connected, waited: Duration::ZERO };
    }

    /// Whatever comes out of turn is dropped, so asking twice to play spawns once.
    pub(super) fn answer_messages(&mut self, peer: Peer) {
        while let Some(message) = self.endpoint.next_message(peer) {
            let step = if let Session::Waiting { step, .. } = self.sessions[peer] { Some(step) } else { None };
            let answer = match (step, control::decode(&message)) {
                (Some(Step::Connected), Some(ToServer::Hello(theirs))) => self
                    .manifest
                    .objection(&theirs)
                    .map_or(Ok(Some(ToClient::Welcome { seed: self.options.seed })), Err),
                (Some(Step::Connected), None) => Err("other version: the server cannot read the greeting".to_owned()),
                (Some(Step::Welcomed), Some(ToServer::Play { name })) => self.seat(peer, name).map(|()| None),
                _ => {
                    self.endpoint.stats.dropped_datagrams += 1;
                    continue;
                }
            };
            if let Session::Waiting { step, .. } = &mut self.sessions[peer] {
                *step = if answer.is_ok() { Step::Welcomed } else { Step::Refused };
            }
            if let Some(answer) = answer.unwrap_or_else(|reason| Some(ToClient::Refused { reason })) {
                self.endpoint.send_message(peer, &control::encode(&answer));
            }
        }
    }

    fn seat(&mut self, peer: Peer, name: String) -> Result<(), String> {
        check_name(&name)?;
        let max_players = self.options.max_players;
        if self.sessions.iter().filter(|session| session.is_playing()).count() >= max_players {
            return Err(format!("the server is full (its limit is {max_players})"));
        }
        let connection = self.app.world_mut().spawn(Connection { peer, name: name.clone() });
        match self.spawn_player(connection, &name) {
            Ok(player) => self.app.world_mut().send(None, To::All, Joined { connection, player }),
            Err(error) => {
                despawn_belongings(self.app.world_mut(), connection);
                self.app.world_mut().report(error.context("spawning a player"));
                return Err("the server could not spawn a player".to_owned());
            }
        }
        tracing::info!("{name} joined");
        let snapshots = SnapshotSender::new(connection.to_bits(), &self.capture.history);
        self.sessions[peer] =
            Session::Playing(Box::new(Playing { connection, name, inputs: InputReceiver::default(), snapshots }));
        Ok(())
    }

    /// Hooks and `#[start]` wait until the player has its name, its owner and its input.
    fn spawn_player(&mut self, connection: Entity, name: &str) -> Result<Entity> {
        self.app.world_mut().postpone_hooks(|world| {
            let player = world.spawn_prefab(&self.player_prefab)?;
            world.insert(player, (Player { name: name.to_owned() }, Owner(connection)))?;
            (self.input.insert)(world, player).map(|()| player)
        })
    }

    pub(super) fn end_session(&mut self, peer: Peer) {
        if let Session::Playing(playing) = std::mem::take(&mut self.sessions[peer]) {
            let Playing { connection, name, .. } = *playing;
            tracing::info!("{name} left");
            despawn_belongings(self.app.world_mut(), connection);
            self.app.world_mut().send(None, To::All, Left { connection, name });
        }
    }

    /// Disconnects those who take too long to start playing, and those whose connection the game has despawned.
    pub(super) fn dismiss_loiterers(&mut self, elapsed: Duration) {
        for peer in 0..self.sessions.len() {
            let unwanted = match &mut self.sessions[peer] {
                Session::Vacant => false,
                Session::Waiting { waited, .. } => {
                    *waited += elapsed;
                    *waited > SILENCE
                }
                Session::Playing(playing) => !self.app.world().contains(playing.connection),
            };
            if unwanted {
                self.endpoint.disconnect(peer);
                self.end_session(peer);
            }
        }
    }
}

/// Despawns a connection and its players. Whatever else it owned is the game's to deal with.
fn despawn_belongings(world: &mut World, connection: Entity) {
    let players = world.view::<(Entity, &Owner, &Player)>().into_iter();
    let owned: Vec<_> = players.filter(|(_, owner, _)| owner.0 == connection).map(|(entity, ..)| entity).collect();
    for entity in owned.into_iter().chain([connection]) {
        world.commands().despawn_if_alive(entity);
    }
    world.flush();
}
