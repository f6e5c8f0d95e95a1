//! Keeps the seat of a player who drops, and gives it back to whoever can show that it was theirs.

use super::Server;
use super::journal::Event;
use super::lobby::{Claim, PeerSession};
use crate::net::transport::Peer;

impl Server {
    /// Has the peer's seat outlast its session, which is about to end without the player or the game wanting it to.
    pub(super) fn hold_seat(&mut self, peer: Peer) {
        let ticks = self.authority.game.reconnect_within.div_duration_f64(self.tick_length).ceil() as u64;
        let until = self.ticks().saturating_add(ticks);
        if let Some(playing) = self.sessions[peer].playing().filter(|_| ticks > 0) {
            playing.held_until = until;
            self.apply_client_event(&Event::Dropped { peer });
        }
    }

    /// How many seats wait for their players.
    pub(super) fn held_seats(&self) -> usize {
        self.departed.iter().filter(|(_, playing)| playing.held_until > self.ticks()).count()
    }

    /// Frees the seat that is held for the player of `claim`, and returns its peer number.
    pub(super) fn reclaim(&mut self, claim: &Claim) -> Option<Peer> {
        if self.authority.game.reconnect_within.is_zero() || self.is_replay {
            return None;
        }
        // A player can be back before the server has noticed the silence.
        let is_theirs = |it: &PeerSession| matches!(it, PeerSession::Playing(it) if it.claim.is_of_same_player(claim));
        if let Some(old) = self.sessions.iter().position(is_theirs) {
            self.hold_seat(old);
            self.send_away(old, "you have joined from somewhere else");
        }
        let position = self.departed.iter().position(|(_, gone)| {
            gone.held_until > self.ticks()
                && gone.claim.is_of_same_player(claim)
                && self.kick_of(gone.connection).is_none()
        })?;
        let (seat, _) = self.departed.remove(position);
        self.endpoint.reserved.remove(&seat);
        Some(seat)
    }
}
