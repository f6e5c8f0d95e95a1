//! How a server parts with its clients. The reason is a message behind all others, so none of those is lost, and the
//! connection stays until the client has read it and says goodbye.

use std::time::Duration;

use super::Server;
use super::journal::Event;
use super::lobby::{Session, Step};
use crate::Result;
use crate::net::Connection;
use crate::net::transport::{Peer, SILENCE};
use crate::net::wire::SNAPSHOT_INTERVAL;
use crate::net::wire::control::{self, ToClient};

/// The reason when there is no other.
pub(crate) const GAME_OVER: &str = "the server has ended the game";

impl Server {
    /// [`close_because`](Self::close_because) the game is over.
    pub fn close(&mut self) -> Result<()> {
        self.close_because(GAME_OVER)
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
            if !matches!(self.sessions[peer], Session::Vacant | Session::Waiting { step: Step::Dismissed, .. }) {
                self.bid_farewell(peer, reason);
            }
        }
        captured
    }

    pub fn is_closed(&self) -> bool {
        self.endpoint.is_closing
    }

    /// Waits for nobody's goodbye any longer.
    pub fn hang_up(&mut self) {
        (0..self.sessions.len()).for_each(|peer| self.disconnect(peer));
    }

    pub(super) fn send_away(&mut self, peer: Peer, reason: &str) {
        self.end_session(peer, reason);
        self.bid_farewell(peer, reason);
    }

    fn bid_farewell(&mut self, peer: Peer, reason: &str) {
        self.sessions[peer] = Session::Waiting { step: Step::Dismissed, waited: Duration::ZERO };
        self.endpoint.send_message(peer, control::encode(&ToClient::Farewell { reason: reason.to_owned() }));
    }

    pub(super) fn disconnect(&mut self, peer: Peer) {
        self.endpoint.disconnect(peer);
        self.end_session(peer, "disconnected");
    }

    /// Sends away those whose connection the game has kicked or despawned. A message leaves the world in the tick after
    /// it was sent, and the server with the snapshot after that, so they are kept until then.
    pub(super) fn dismiss_kicked(&mut self, tick: u64) {
        for peer in 0..self.sessions.len() {
            let Some(playing) = self.sessions[peer].playing() else { continue };
            let reason = match self.authority.app.world().get_optional::<Connection>(playing.connection) {
                Some(connection) => connection.kicked.as_deref(),
                None => Some("the server has sent you away"),
            };
            if let Some(reason) = reason.map(str::to_owned)
                && std::mem::replace(&mut playing.is_leaving, true)
                && tick.is_multiple_of(SNAPSHOT_INTERVAL)
            {
                self.send_away(peer, &reason);
            }
        }
    }

    /// Disconnects those who take too long to start playing, or to say goodbye.
    pub(super) fn dismiss_loiterers(&mut self, elapsed: Duration) {
        for peer in 0..self.sessions.len() {
            if let Session::Waiting { waited, .. } = &mut self.sessions[peer] {
                *waited += elapsed;
                if *waited > SILENCE {
                    self.disconnect(peer);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests;
