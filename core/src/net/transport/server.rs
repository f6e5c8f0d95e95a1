//! The server's end of all its connections.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use renetcode::{NetcodeServer, ServerResult};

use super::door::{Door, Handshake};
use super::handshake::{Nonce, Refusal, Reply, Request};
use super::lanes::{DOWN, Incoming, Lanes, UP};
use super::log::{PeerLog, shown};
use super::token::{Lock, Pass};
use super::{GOODBYES, NUDGE, Outbox, SILENCE, Stats, guard};
use crate::ecs::at_or_default;

pub(in crate::net) const MAX_PEERS: usize = 1024;

/// Payloads taken from one peer between two updates: two seconds' worth, for a server that was held up.
const FLOOD: u32 = 128;

/// Fewer dropped datagrams in one of the log's periods are a network's ordinary doing.
const DROPS_WORTH_A_LINE: u64 = 100;

/// A connection's place among those of its server. It is used again once the peer has gone.
pub(in crate::net) type Peer = usize;

/// What a datagram brought.
#[derive(Debug, PartialEq)]
pub(in crate::net) enum Arrival<'a> {
    Nothing,
    /// It may take the place of an earlier connection from the same address.
    Connected(Peer),
    Goodbye(Peer),
    /// Ask [`ServerEndpoint::next_message`].
    Messages(Peer),
    Packet(Peer, &'a [u8]),
}

struct Remote {
    id: u64,
    address: SocketAddr,
    nonce: Nonce,
    pass: Option<Pass>,
    netcode: Box<NetcodeServer>,
    lanes: Lanes,
    /// Timed here, because on an open server the client chooses renetcode's time limit.
    silent_for: Duration,
    payloads: u32,
    /// In this period of the log.
    dropped: u64,
}

pub(in crate::net) struct ServerEndpoint {
    door: Door,
    remotes: Vec<Option<Remote>>,
    peers: HashMap<SocketAddr, Peer>,
    max_peers: usize,
    /// Whether it refuses everyone new.
    pub is_closing: bool,
    /// How many requests and clients have been told no.
    pub refusals: u64,
    pub log: PeerLog,
    pub outbox: Outbox,
    pub stats: Stats,
}

impl ServerEndpoint {
    pub fn new(max_peers: usize) -> Self {
        let (door, remotes, peers, is_closing, refusals, log, outbox, stats) = Default::default();
        Self { door, remotes, peers, max_peers: max_peers.min(MAX_PEERS), is_closing, refusals, log, outbox, stats }
    }

    /// With one, only holders of tokens connect.
    pub fn lock(&mut self) -> &mut Option<Lock> {
        &mut self.door.lock
    }

    pub fn connections(&self) -> usize {
        self.peers.len()
    }

    pub fn half_open(&self) -> usize {
        self.door.half_open()
    }

    pub fn receive<'a>(&mut self, from: SocketAddr, datagram: &'a mut [u8]) -> Arrival<'a> {
        self.stats.bytes_received += datagram.len() as u64;
        self.admit(from, datagram).unwrap_or_else(|| {
            self.stats.dropped_datagrams += 1;
            if let Some(remote) = self.peer_at(from).and_then(|peer| self.remotes[peer].as_mut()) {
                remote.dropped += 1;
            }
            Arrival::Nothing
        })
    }

    fn admit<'a>(&mut self, from: SocketAddr, datagram: &'a mut [u8]) -> Option<Arrival<'a>> {
        let kind = match guard::kind(datagram)? {
            guard::REQUEST => return self.take_request(from, Request::read(datagram)?).map(|()| Arrival::Nothing),
            guard::RESPONSE => return self.take_response(from, datagram).map(Arrival::Connected),
            kind => kind,
        };
        let peer = self.peer_at(from)?;
        let Remote { netcode, id, .. } = self.remotes[peer].as_mut()?;
        netcode.update(NUDGE);
        let borrowed = &mut *netcode;
        match guard::contain(move || borrowed.process_packet(from, datagram))? {
            ServerResult::Payload { payload, .. } => self.take_payload(peer, payload),
            ServerResult::ClientDisconnected { .. } => self.remove(peer).map(|_| Arrival::Goodbye(peer)),
            _ => {
                let was_taken = netcode.time_since_last_received_packet(*id)?.is_zero();
                (kind == guard::KEEP_ALIVE && was_taken).then_some(Arrival::Nothing)
            }
        }
    }

    fn take_request(&mut self, from: SocketAddr, request: Request<'_>) -> Option<()> {
        let nonce = request.nonce;
        if self.peer_at(from).and_then(|peer| self.remotes[peer].as_ref()).is_some_and(|it| it.nonce == nonce) {
            return None;
        }
        match self.check_room(from).and_then(|()| self.door.answer(from, request)) {
            Ok(answer) => answer.map(|datagram| self.outbox.push(from, &datagram, &mut self.stats)),
            Err(refusal) => self.refuse(from, &nonce, refusal),
        }
    }

    fn take_response(&mut self, from: SocketAddr, response: &[u8]) -> Option<Peer> {
        let (Handshake { address, nonce, netcode, pass, .. }, id, datagram) = self.door.complete(from, response)?;
        if let Err(refusal) = self.check_room(from) {
            return self.refuse(from, &nonce, refusal);
        }
        self.outbox.push(from, &datagram, &mut self.stats);
        let vacant = || self.remotes.iter().position(Option::is_none);
        let peer = self.peer_at(from).or_else(vacant).unwrap_or(self.remotes.len());
        let (lanes, (silent_for, payloads, dropped)) = (Lanes::new(DOWN, UP), Default::default());
        *at_or_default(&mut self.remotes, peer) =
            Some(Remote { id, address, nonce, pass, netcode, lanes, silent_for, payloads, dropped });
        self.peers.insert(address, peer);
        Some(peer)
    }

    fn check_room(&self, from: SocketAddr) -> Result<(), Refusal> {
        match self.peers.len() < self.max_peers || self.peers.contains_key(&from) {
            _ if self.is_closing => Err(Refusal::Closing),
            true => Ok(()),
            false => Err(Refusal::Full),
        }
    }

    /// What is refused counts as dropped too, so this is always `None`.
    fn refuse<T>(&mut self, from: SocketAddr, nonce: &Nonce, refusal: Refusal) -> Option<T> {
        self.refusals += 1;
        if self.log.allows_stranger(from) {
            tracing::info!(peer = %shown(from), reason = refusal.to_string(), "refused");
        }
        self.outbox.push(from, &Reply::Refused(refusal).write(nonce), &mut self.stats);
        None
    }

    pub fn peer_at(&self, address: SocketAddr) -> Option<Peer> {
        self.peers.get(&address).copied()
    }

    /// What the peer's token says, if it has one.
    pub fn pass(&self, peer: Peer) -> Option<&Pass> {
        self.remotes.get(peer)?.as_ref()?.pass.as_ref()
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
            && let Ok((to, datagram)) =
                remote.netcode.generate_payload_packet(remote.id, remote.lanes.unreliable(packet))
        {
            self.outbox.push(to, datagram, &mut self.stats);
        }
    }

    /// Encrypts and sends any payload at all, as a hostile server could.
    pub fn send_raw(&mut self, peer: Peer, payload: &[u8]) {
        if let Some(remote) = &mut self.remotes[peer]
            && let Ok((to, datagram)) = remote.netcode.generate_payload_packet(remote.id, payload)
        {
            self.outbox.push(to, datagram, &mut self.stats);
        }
    }

    /// Sends what is due, and returns the peers that were lost to silence or to a broken lane.
    pub fn update(&mut self, elapsed: Duration) -> Vec<Peer> {
        self.door.update(elapsed);
        let is_new_period = self.log.update(elapsed);
        let mut lost = Vec::new();
        for (peer, remote) in self.remotes.iter_mut().enumerate() {
            let Some(remote) = remote else { continue };
            let dropped = if is_new_period { std::mem::take(&mut remote.dropped) } else { 0 };
            if dropped >= DROPS_WORTH_A_LINE && self.log.allows(remote.address) {
                tracing::warn!(peer = %shown(remote.address), datagrams = dropped, "dropped");
            }
            remote.netcode.update(elapsed);
            remote.payloads = 0;
            remote.silent_for += elapsed;
            remote.lanes.update(elapsed, |payload| {
                if let Ok((to, datagram)) = remote.netcode.generate_payload_packet(remote.id, payload) {
                    self.outbox.push(to, datagram, &mut self.stats);
                }
            });
            if let ServerResult::PacketToSend { addr, payload } = remote.netcode.update_client(remote.id) {
                self.outbox.push(addr, payload, &mut self.stats);
            }
            if remote.silent_for > SILENCE || remote.lanes.is_broken() || !remote.netcode.is_client_connected(remote.id)
            {
                lost.push(peer);
            }
        }
        lost.iter().for_each(|&peer| self.disconnect(peer));
        lost
    }

    fn remove(&mut self, peer: Peer) -> Option<Remote> {
        self.remotes[peer].take().inspect(|remote| _ = self.peers.remove(&remote.address))
    }

    pub fn disconnect(&mut self, peer: Peer) {
        if let Some(mut remote) = self.remove(peer)
            && let ServerResult::ClientDisconnected { addr, payload: Some(goodbye), .. } =
                remote.netcode.disconnect(remote.id)
        {
            (0..GOODBYES).for_each(|_| self.outbox.push(addr, goodbye, &mut self.stats));
        }
    }
}
