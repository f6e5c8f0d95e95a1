//! When each client is sent its snapshot.

use super::Server;
use super::lobby::{PeerSession, Streams};
use crate::net::transport::Peer;
use crate::net::wire::SNAPSHOT_INTERVAL;

/// Among more players, writing all snapshots would make every third tick several times as long as the others.
const MOST_AT_ONCE: usize = 64;

/// About what the reliable channel sends in two ticks.
const MOST_BACKLOG_BYTES: usize = 8000;

impl Server {
    /// Call it after each tick. With many players, the snapshots are spread over the ticks between one capture and the
    /// next.
    pub(super) fn send_snapshots_in_turns(&mut self, tick: u64) {
        let turn = tick % SNAPSHOT_INTERVAL;
        if turn > 0 {
            self.write_owed_snapshots(|peer| (peer as u64) % (SNAPSHOT_INTERVAL - 1) < turn);
        } else if self.players() > MOST_AT_ONCE {
            self.owe_snapshots(tick);
        } else {
            self.send_snapshots(tick);
        }
    }

    pub(super) fn send_snapshots(&mut self, tick: u64) {
        self.owe_snapshots(tick);
        self.write_owed_snapshots(|_| true);
    }

    fn owe_snapshots(&mut self, tick: u64) {
        self.sessions.iter_mut().filter_map(PeerSession::streams).for_each(|streams| streams.owed = Some(tick));
    }

    fn write_owed_snapshots(&mut self, has_turn: impl Fn(Peer) -> bool) {
        let history = &self.authority.capture.history;
        for (peer, session) in self.sessions.iter_mut().enumerate().filter(|(peer, _)| has_turn(*peer)) {
            let Some(Streams { inputs, snapshots, watcher, owed, copies, .. }) = session.streams() else { continue };
            let Some(tick) = owed.take() else { continue };
            watcher.iter_mut().for_each(|interest| interest.update(history));
            if let Some(interest) = watcher.as_ref().or(self.authority.interest(peer)) {
                self.packet.rewind(0);
                inputs.receipt().write(&mut self.packet);
                snapshots.write(tick, history, interest, &mut self.packet);
                copies.append_to(&mut self.packet);
                self.unsealed.push(peer, self.packet.bytes());
                while self.endpoint.backlog(peer) < MOST_BACKLOG_BYTES
                    && let Some(message) = snapshots.write_backlog(tick, history, interest)
                {
                    self.endpoint.send_message(peer, message);
                }
            }
        }
    }

    /// Tops up each client's reliable channel, but only so far that an RPC never waits long behind large values.
    pub(super) fn send_large_values(&mut self) {
        for (peer, playing) in self.sessions.iter_mut().enumerate().filter_map(|(peer, it)| Some((peer, it.playing()?)))
        {
            let ((offers, interest), viewer) = (self.authority.offers_to(peer), playing.connection.to_bits());
            let is_hidden = |slot| interest.is_some_and(|it| !it.has_updated || it.is_hidden(slot));
            while self.endpoint.backlog(peer) < MOST_BACKLOG_BYTES
                && let Some(message) =
                    playing.streams.as_mut().and_then(|it| it.large.next_message(offers, viewer, is_hidden))
            {
                self.endpoint.send_message(peer, message);
            }
        }
    }

    pub(super) fn seal_snapshots(&mut self) {
        self.unsealed.drain(|peer, packet| self.endpoint.send_packet(peer, packet));
    }
}

#[cfg(test)]
mod tests {
    use crate::Component;
    use crate::net::{ClientId, Game, Input, Lab, Link, Player, Stats};
    use crate::scene::Scene;

    #[derive(Component, Input, Clone, Default, PartialEq)]
    struct Clap(bool);

    /// How many clients get something after each of three ticks, from a snapshot's on.
    fn served(lab: &mut Lab, clients: &[ClientId]) -> [usize; 3] {
        lab.run(62 - lab.server.ticks() % 3).unwrap();
        let received = |lab: &Lab, client| lab.client(client).world().resource::<Stats>().unwrap().bytes_received;
        lab.step_clients().unwrap();
        [(); 3].map(|()| {
            let before: Vec<_> = clients.iter().map(|&client| received(lab, client)).collect();
            lab.step_server().and_then(|()| lab.step_clients()).unwrap();
            clients.iter().zip(before).filter(|&(&client, before)| received(lab, client) > before).count()
        })
    }

    #[test]
    fn a_crowd_is_served_in_turns_and_sees_everyone() {
        let scene = Scene::from_ron(r#"(version: 1, prefabs: [(name: "player")])"#).unwrap();
        let game = Game::new("crowd", |_| {}).scene(scene).player::<Clap>("player").bot(|_, _| Clap(false));
        let mut lab = Lab::new(&game, Link::default()).unwrap();
        let mut clients = lab.join_bots(64).unwrap();
        assert_eq!(served(&mut lab, &clients), [64, 0, 0]);
        clients.extend(lab.join_bots(2).unwrap());
        assert_eq!(served(&mut lab, &clients), [0, 33, 33]);
        assert!(clients.iter().all(|&client| lab.client(client).world().view::<&Player>().iter().count() == 66));
    }
}
