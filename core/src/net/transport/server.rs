//! The server's end of all its connections.

use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use super::lanes::{DOWN, Incoming, Lanes, UP};
use super::{GOODBYES, Outbox, PROTOCOL_ID, SILENCE, Stats, guard};

/// Renetcode panics above this.
pub(in crate::net) const MAX_PEERS: usize = 1024;

/// Payloads taken from one peer between two updates: two seconds' worth, for a server that was held up.
const FLOOD: u32 = 128;

/// A connection's place among those of its server. It is used again once the peer has gone.
pub(in crate::net) type Peer = usize;

/// What a datagram brought.
#[derive(Debug, PartialEq)]
pub(in crate::net) enum Arrival<'a> {
    Nothing,
    Connected(Peer),
    Goodbye(Peer),
    /// Ask [`ServerEndpoint::next_message`].
    Messages(Peer),
    Packet(Peer, &'a [u8]),
}

struct Remote {
    id: u64,
    address: SocketAddr,
    lanes: Lanes,
    /// Timed here, because on an open server the client chooses renetcode's time limit.
    silent_for: Duration,
    payloads: u32,
}

pub(in crate::net) struct ServerEndpoint {
    netcode: NetcodeServer,
    remotes: Vec<Option<Remote>>,
    pub outbox: Outbox,
    pub stats: Stats,
}

impl ServerEndpoint {
    /// `calendar` is the time since 1970, against which connect tokens expire.
    pub fn new(calendar: Duration, max_peers: usize) -> Self {
        let netcode = NetcodeServer::new(ServerConfig {
            current_time: calendar,
            max_clients: max_peers.min(MAX_PEERS),
            protocol_id: PROTOCOL_ID,
            public_addresses: Vec::new(),
            authentication: ServerAuthentication::Unsecure,
        });
        Self { netcode, remotes: Vec::new(), outbox: Outbox::default(), stats: Stats::default() }
    }

    pub fn receive<'a>(&mut self, from: SocketAddr, datagram: &'a mut [u8]) -> Arrival<'a> {
        self.stats.bytes_received += datagram.len() as u64;
        self.admit(from, datagram).unwrap_or_else(|| {
            self.stats.dropped_datagrams += 1;
            Arrival::Nothing
        })
    }

    fn admit<'a>(&mut self, from: SocketAddr, datagram: &'a mut [u8]) -> Option<Arrival<'a>> {
        if !guard::is_sound_datagram(datagram) {
            return None;
        }
        let housekeeping = guard::is_housekeeping(datagram);
        let peer = self.peer_at(from);
        let netcode = &mut self.netcode;
        match guard::contain(move || netcode.process_packet(from, datagram))? {
            ServerResult::None => (housekeeping && peer.is_some()).then_some(Arrival::Nothing),
            ServerResult::PacketToSend { addr, payload } => {
                self.outbox.push(addr, payload, &mut self.stats);
                Some(Arrival::Nothing)
            }
            ServerResult::ClientConnected { client_id, addr, payload, .. } => {
                self.outbox.push(addr, payload, &mut self.stats);
                Some(Arrival::Connected(self.add(client_id, addr)))
            }
            ServerResult::ClientDisconnected { .. } => {
                self.remotes[peer?] = None;
                peer.map(Arrival::Goodbye)
            }
            ServerResult::Payload { payload, .. } => self.take_payload(peer?, payload),
        }
    }

    pub fn peer_at(&self, address: SocketAddr) -> Option<Peer> {
        self.remotes.iter().position(|remote| remote.as_ref().is_some_and(|it| it.address == address))
    }

    fn add(&mut self, id: u64, address: SocketAddr) -> Peer {
        let peer = self.remotes.iter().position(Option::is_none).unwrap_or_else(|| {
            self.remotes.push(None);
            self.remotes.len() - 1
        });
        self.remotes[peer] =
            Some(Remote { id, address, lanes: Lanes::new(DOWN, UP), silent_for: Duration::ZERO, payloads: 0 });
        peer
    }

    fn take_payload<'a>(&mut self, peer: Peer, payload: &'a [u8]) -> Option<Arrival<'a>> {
        let remote = self.remotes[peer].as_mut().filter(|remote| remote.payloads < FLOOD)?;
        remote.payloads += 1;
        remote.silent_for = Duration::ZERO;
        match remote.lanes.receive(payload) {
            Incoming::Unreliable(packet) => Some(Arrival::Packet(peer, packet)),
            Incoming::Reliable => Some(Arrival::Messages(peer)),
            Incoming::Dropped => None,
        }
    }

    pub fn next_message(&mut self, peer: Peer) -> Option<Vec<u8>> {
        self.remotes[peer].as_mut()?.lanes.next_message()
    }

    /// A peer for which too many messages wait is lost at the next update.
    pub fn send_message(&mut self, peer: Peer, message: impl Into<Rc<[u8]>>) {
        if let Some(remote) = &mut self.remotes[peer] {
            remote.lanes.queue_message(message.into());
        }
    }

    /// Drops from now on the packets that belong to the peer's scene before.
    pub fn next_scene(&mut self, peer: Peer) {
        if let Some(remote) = &mut self.remotes[peer] {
            remote.lanes.next_scene();
        }
    }

    pub fn send_packet(&mut self, peer: Peer, packet: &[u8]) {
        if let Some(remote) = &mut self.remotes[peer]
            && let Ok((to, datagram)) = self.netcode.generate_payload_packet(remote.id, remote.lanes.unreliable(packet))
        {
            self.outbox.push(to, datagram, &mut self.stats);
        }
    }

    /// Sends what is due, and returns the peers that were lost to silence or to a broken lane.
    pub fn update(&mut self, elapsed: Duration) -> Vec<Peer> {
        self.netcode.update(elapsed);
        let mut lost = Vec::new();
        for (peer, remote) in self.remotes.iter_mut().enumerate() {
            let Some(remote) = remote else { continue };
            remote.payloads = 0;
            remote.silent_for += elapsed;
            remote.lanes.update(elapsed, |payload| {
                if let Ok((to, datagram)) = self.netcode.generate_payload_packet(remote.id, payload) {
                    self.outbox.push(to, datagram, &mut self.stats);
                }
            });
            if let ServerResult::PacketToSend { addr, payload } = self.netcode.update_client(remote.id) {
                self.outbox.push(addr, payload, &mut self.stats);
            }
            if remote.silent_for > SILENCE || remote.lanes.is_broken() || !self.netcode.is_client_connected(remote.id) {
                lost.push(peer);
            }
        }
        lost.iter().for_each(|&peer| self.disconnect(peer));
        lost
    }

    pub fn disconnect(&mut self, peer: Peer) {
        if let Some(remote) = self.remotes[peer].take()
            && let ServerResult::ClientDisconnected { addr, payload: Some(goodbye), .. } =
                self.netcode.disconnect(remote.id)
        {
            (0..GOODBYES).for_each(|_| self.outbox.push(addr, goodbye, &mut self.stats));
        }
    }
}
