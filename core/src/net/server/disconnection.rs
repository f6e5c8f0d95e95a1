//! Graceful disconnects. The reason is sent as the last reliable message, so that no earlier one is lost, and the
//! connection stays open until the client has read it and says goodbye.

use std::time::Duration;

use super::Server;
use super::journal::Event;
use super::lobby::{LobbyStep, PeerSession};
use crate::Result;
use crate::ecs::Entity;
use crate::net::transport::{Peer, SILENCE};
use crate::net::wire::SNAPSHOT_INTERVAL;
use crate::net::wire::control::{self, ToClient};
use crate::net::{Connection, remote};

/// The default reason for closing.
pub(crate) const GAME_OVER: &str = "the server has ended the game";

impl Server {
    /// Calls [`close_because`](Self::close_because) with [`GAME_OVER`].
    pub fn close(&mut self) -> Result<()> {
        self.close_because(GAME_OVER)
    }

    /// Calls [`close_because`](Self::close_because), after one more tick if messages wait in either direction.
    pub fn shut_down(&mut self, reason: &str) -> Result<()> {
        let has_mail = remote::has_waiting(self.app().world())
            || !self.departed.is_empty()
            || self.sessions.iter_mut().filter_map(PeerSession::playing).any(|playing| playing.intake.is_pending());
        let ticked = if has_mail && !self.is_closed() && !self.is_replay { self.tick() } else { Ok(()) };
        ticked.and(self.close_because(reason))
    }

    /// Sends everyone the final state and `reason`, and ticks no more. The world stays as it is, players included.
    pub fn close_because(&mut self, reason: &str) -> Result<()> {
        if std::mem::replace(&mut self.endpoint.is_closing, true) {
            return Ok(());
        }
        tracing::info!(reason, "closing");
        let captured = if self.is_replay { Ok(()) } else { self.advance(&Event::Closed) };
        self.send_snapshots((self.ticks() + 1).next_multiple_of(SNAPSHOT_INTERVAL));
        self.seal_snapshots();
        for peer in 0..self.sessions.len() {
            if !matches!(
                self.sessions[peer],
                PeerSession::Vacant | PeerSession::Waiting { step: LobbyStep::Dismissed, .. }
            ) {
                self.disconnect_gracefully(peer, reason);
            }
        }
        captured
    }

    pub fn is_closed(&self) -> bool {
        self.endpoint.is_closing
    }

    /// Whether a client that is still there has yet to get some of its messages.
    pub fn is_delivering(&self) -> bool {
        self.endpoint.is_delivering()
    }

    /// Disconnects every peer at once, without waiting for its goodbye.
    pub fn hang_up(&mut self) {
        (0..self.sessions.len()).for_each(|peer| self.disconnect(peer));
    }

    pub(super) fn send_away(&mut self, peer: Peer, reason: &str) {
        self.end_session(peer, reason);
        self.disconnect_gracefully(peer, reason);
    }

    fn disconnect_gracefully(&mut self, peer: Peer, reason: &str) {
        self.sessions[peer] = PeerSession::Waiting { step: LobbyStep::Dismissed, waited: Duration::ZERO };
        self.endpoint.send_message(peer, control::encode(&ToClient::Disconnect { reason: reason.to_owned() }));
    }

    pub(super) fn disconnect(&mut self, peer: Peer) {
        self.endpoint.disconnect(peer);
        self.end_session(peer, "disconnected");
    }

    /// Disconnects the clients whose connection the game has kicked or despawned. A message leaves the world in the
    /// tick after it was sent, and the server with the snapshot after that, so the clients are kept until then.
    pub(super) fn dismiss_kicked(&mut self, tick: u64) {
        for peer in 0..self.sessions.len() {
            let Some(connection) = self.sessions[peer].playing().map(|playing| playing.connection) else { continue };
            if let Some(reason) = self.kick_of(connection).map(str::to_owned)
                && let Some(playing) = self.sessions[peer].playing()
                && std::mem::replace(&mut playing.is_leaving, true)
                && tick.is_multiple_of(SNAPSHOT_INTERVAL)
            {
                self.send_away(peer, &reason);
            }
        }
    }

    /// Why the game wants a connection gone, if it does.
    pub(super) fn kick_of(&self, connection: Entity) -> Option<&str> {
        let connection = self.app().world().get_optional::<Connection>(connection);
        connection.map_or(Some("the server has sent you away"), |connection| connection.kicked.as_deref())
    }

    /// Disconnects the clients that take too long to start playing or to say goodbye, unless they still acknowledge
    /// messages.
    pub(super) fn disconnect_stalled(&mut self, elapsed: Duration) {
        for peer in 0..self.sessions.len() {
            if let PeerSession::Waiting { waited, .. } = &mut self.sessions[peer] {
                *waited += elapsed;
                if *waited > SILENCE && self.endpoint.since_acknowledged(peer) > SILENCE {
                    self.disconnect(peer);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests;
