//! The server's end of all its connections.

use std::collections::{HashMap, HashSet};
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use super::channels::{Channels, DOWN, Incoming, UP};
use super::cipher::{self, Cipher, ConnectionId, OVERHEAD_BYTES};
use super::handshake::{Fingerprint, Refusal, Reply, Request};
use super::log::{PeerLog, shown};
use super::notice::Notice;
use super::pending::{Handshake, PendingHandshakes};
use super::token::{Lock, Pass};
use super::{GOODBYES, Outbox, Route, SILENCE, STILL_THERE, Stats};
use crate::ecs::at_or_default;

pub(in crate::net) const MAX_PEERS: usize = 1024;

/// The most payloads taken from one peer between two updates: two seconds' worth, for a server that was held up.
const FLOOD: u32 = 128;

/// Fewer dropped datagrams than this in one period of the log are normal, and are not logged.
const DROPS_WORTH_A_LINE: u64 = 100;

/// A connection's index in its server. It is reused once the peer has gone.
pub(in crate::net) type Peer = usize;

/// What a datagram brought.
#[derive(Debug, PartialEq)]
pub(in crate::net) enum Arrival<'a> {
    Nothing,
    /// A new connection, which may replace an earlier one from the same address.
    Connected(Peer, SocketAddr),
    /// The peer is now at this address.
    Moved(Peer, SocketAddr),
    Goodbye(Peer),
    /// Reliable data has arrived, and [`ServerEndpoint::next_message`] may have new messages.
    Messages(Peer),
    Packet(Peer, &'a [u8]),
}

/// The server's state of one connection.
struct Remote {
    /// Where the client has shown that it receives. Nothing but a challenge goes anywhere else.
    route: Route,
    /// The highest number of a datagram that came by `route`. An older one from elsewhere is no sign of a move.
    newest_on_route: u64,
    /// The other address that the client was last heard from, and the bytes received from there since the last
    /// challenge. A challenge is sent only once they cover its length, so that a forged address amplifies nothing.
    credit: (SocketAddr, usize),
    request: Fingerprint,
    pass: Option<Pass>,
    cipher: Cipher,
    channels: Channels,
    payloads: u32,
    /// The datagrams dropped in this period of the log.
    dropped: u64,
}

pub(in crate::net) struct ServerEndpoint {
    pending: PendingHandshakes,
    remotes: Vec<Option<Remote>>,
    by_id: HashMap<ConnectionId, Peer>,
    /// The peer that most recently proved to be at each address.
    by_address: HashMap<SocketAddr, Peer>,
    max_peers: usize,
    /// The vacant peer numbers that the game still uses. A new client gets one only if there is no other.
    pub reserved: HashSet<Peer>,
    /// Whether it refuses everyone new.
    pub is_closing: bool,
    /// How many requests and clients have been refused.
    pub refusals: u64,
    pub log: PeerLog,
    pub outbox: Outbox,
    pub stats: Stats,
}

impl ServerEndpoint {
    pub fn new(max_peers: usize) -> Self {
        Self {
            pending: PendingHandshakes::default(),
            remotes: Vec::new(),
            by_id: HashMap::new(),
            by_address: HashMap::new(),
            max_peers: max_peers.min(MAX_PEERS),
            reserved: HashSet::new(),
            is_closing: false,
            refusals: 0,
            log: PeerLog::default(),
            outbox: Outbox::default(),
            stats: Stats::default(),
        }
    }

    /// The lock that checks tokens. While there is one, only holders of tokens can connect.
    pub fn lock(&mut self) -> &mut Option<Lock> {
        &mut self.pending.lock
    }

    pub fn connections(&self) -> usize {
        self.by_id.len()
    }

    pub fn half_open(&self) -> usize {
        self.pending.half_open()
    }

    /// Whether a peer that is still there has yet to get some of its messages.
    pub fn is_delivering(&self) -> bool {
        self.remotes.iter().flatten().any(|it| it.channels.has_undelivered() && it.cipher.silence() < STILL_THERE)
    }

    /// How long ago the peer last acknowledged a part of a message.
    pub fn since_acknowledged(&self, peer: Peer) -> Duration {
        self.remotes[peer].as_ref().map_or(Duration::MAX, |remote| remote.channels.since_acknowledged())
    }

    pub fn receive<'a>(&mut self, from: impl Into<Route>, datagram: &'a mut [u8]) -> Arrival<'a> {
        let from = from.into();
        self.stats.bytes_received += datagram.len() as u64;
        self.admit(from, datagram).unwrap_or_else(|| {
            self.stats.dropped_datagrams += 1;
            if let Some(remote) = self.peer_at(from.peer).and_then(|peer| self.remotes[peer].as_mut()) {
                remote.dropped += 1;
            }
            Arrival::Nothing
        })
    }

    fn admit<'a>(&mut self, from: Route, datagram: &'a mut [u8]) -> Option<Arrival<'a>> {
        let Some(id) = cipher::id_of(datagram) else {
            return self.take_request(from, &Request::read(datagram)?).map(|()| Arrival::Nothing);
        };
        match self.by_id.get(&id) {
            Some(&peer) => self.take_sealed(peer, from, datagram),
            None => self.connect(id, datagram),
        }
    }

    fn take_request(&mut self, from: Route, request: &Request<'_>) -> Option<()> {
        let fingerprint = request.fingerprint();
        if self
            .peer_at(from.peer)
            .and_then(|peer| self.remotes[peer].as_ref())
            .is_some_and(|it| it.request == fingerprint)
        {
            return None;
        }
        let room = self.check_room(from.peer);
        match room.and_then(|()| self.pending.answer(from, request, fingerprint, |id| self.by_id.contains_key(&id))) {
            Ok(answer) => answer.map(|datagram| self.outbox.push(from, &datagram, &mut self.stats)),
            Err(refusal) => self.refuse(from, fingerprint, refusal),
        }
    }

    /// A client's first sealed datagram completes its handshake. It holds nothing else.
    fn connect<'a>(&mut self, id: ConnectionId, datagram: &mut [u8]) -> Option<Arrival<'a>> {
        let &Handshake { route, request, .. } = self.pending.confirm(id, datagram)?;
        if let Err(refusal) = self.check_room(route.peer) {
            return self.refuse(route, request, refusal);
        }
        let Handshake { mut cipher, pass, .. } = self.pending.take(id)?;
        cipher.keep_alive(route, &mut self.outbox, &mut self.stats);
        let replaced = self.peer_at(route.peer).inspect(|&peer| _ = self.remove(peer));
        let mut vacant = (0..MAX_PEERS).filter(|&peer| self.remotes.get(peer).is_none_or(Option::is_none));
        let peer =
            replaced.or_else(|| vacant.clone().find(|peer| !self.reserved.contains(peer))).or_else(|| vacant.next())?;
        *at_or_default(&mut self.remotes, peer) = Some(Remote {
            route,
            newest_on_route: 0,
            credit: (route.peer, 0),
            request,
            pass,
            cipher,
            channels: Channels::new(DOWN, UP),
            payloads: 0,
            dropped: 0,
        });
        self.by_id.insert(id, peer);
        self.by_address.insert(route.peer, peer);
        Some(Arrival::Connected(peer, route.peer))
    }

    fn check_room(&self, from: SocketAddr) -> Result<(), Refusal> {
        match self.connections() < self.max_peers || self.by_address.contains_key(&from) {
            _ if self.is_closing => Err(Refusal::Closing),
            true => Ok(()),
            false => Err(Refusal::Full),
        }
    }

    /// Sends a refusal. A refused datagram also counts as dropped, so this always returns `None`.
    fn refuse<T>(&mut self, from: Route, request: Fingerprint, refusal: Refusal) -> Option<T> {
        self.refusals += 1;
        if self.log.allows_stranger(from.peer) {
            tracing::info!(peer = %shown(from.peer), reason = refusal.to_string(), "refused");
        }
        self.outbox.push(from, &Reply::Refused(refusal).write(request), &mut self.stats);
        None
    }

    pub fn peer_at(&self, address: SocketAddr) -> Option<Peer> {
        self.by_address.get(&address).copied()
    }

    /// What the peer's token says, if it has one.
    pub fn pass(&self, peer: Peer) -> Option<&Pass> {
        self.remotes.get(peer)?.as_ref()?.pass.as_ref()
    }

    /// A client's sealed datagram is accepted from any address, but the connection moves only on the answer to a
    /// challenge.
    fn take_sealed<'a>(&mut self, peer: Peer, from: Route, datagram: &'a mut [u8]) -> Option<Arrival<'a>> {
        let remote = self.remotes[peer].as_mut().filter(|remote| remote.payloads < FLOOD)?;
        let (number, payload) = remote.cipher.open(datagram)?;
        remote.payloads += 1;
        let incoming = remote.channels.receive(payload);
        if from == remote.route {
            remote.newest_on_route = remote.newest_on_route.max(number);
        } else if number > remote.newest_on_route {
            let cookies = &self.pending.cookies;
            if matches!(incoming, Incoming::Notice(Notice::Response(cookie)) if cookies.is_good(from.peer, cookie)) {
                let old = std::mem::replace(&mut remote.route, from);
                remote.newest_on_route = number;
                self.vacate(old.peer, peer);
                self.by_address.insert(from.peer, peer);
                return Some(Arrival::Moved(peer, from.peer));
            }
            let challenge = Notice::Challenge(cookies.of(from.peer)).to_payload();
            let earlier = if remote.credit.0 == from.peer { remote.credit.1 } else { 0 };
            remote.credit = (from.peer, earlier + OVERHEAD_BYTES + payload.len());
            if remote.credit.1 >= OVERHEAD_BYTES + challenge.len() {
                remote.credit.1 = 0;
                remote.cipher.send(&challenge, from, &mut self.outbox, &mut self.stats);
            }
        }
        match incoming {
            Incoming::Unreliable(packet) => Some(Arrival::Packet(peer, packet)),
            Incoming::Reliable => Some(Arrival::Messages(peer)),
            Incoming::Notice(Notice::KeepAlive | Notice::Response(_)) => Some(Arrival::Nothing),
            Incoming::Notice(Notice::Goodbye) => self.remove(peer).map(|_| Arrival::Goodbye(peer)),
            Incoming::Notice(Notice::Challenge(_)) | Incoming::Dropped => None,
        }
    }

    pub fn next_message(&mut self, peer: Peer) -> Option<Vec<u8>> {
        self.remotes[peer].as_mut()?.channels.next_message()
    }

    /// A peer for which too many messages wait is lost at the next update.
    pub fn send_message(&mut self, peer: Peer, message: impl Into<Rc<[u8]>>) {
        if let Some(remote) = &mut self.remotes[peer] {
            remote.channels.queue_message(message.into());
        }
    }

    /// The bytes of the peer's messages that have yet to leave.
    pub fn backlog(&self, peer: Peer) -> usize {
        self.remotes[peer].as_ref().map_or(usize::MAX, |remote| remote.channels.backlog_bytes())
    }

    /// From now on, drops the packets that belong to the peer's previous scene.
    pub fn next_scene(&mut self, peer: Peer) {
        if let Some(remote) = &mut self.remotes[peer] {
            remote.channels.next_scene();
        }
    }

    pub fn send_packet(&mut self, peer: Peer, packet: &[u8]) {
        if let Some(Remote { route, cipher, channels, .. }) = &mut self.remotes[peer] {
            cipher.send(channels.unreliable(packet), *route, &mut self.outbox, &mut self.stats);
        }
    }

    /// Seals and sends any payload at all, as a hostile server could.
    pub fn send_raw(&mut self, peer: Peer, payload: &[u8]) {
        if let Some(Remote { route, cipher, .. }) = &mut self.remotes[peer] {
            cipher.send(payload, *route, &mut self.outbox, &mut self.stats);
        }
    }

    /// Sends what is due, and returns the peers that were lost to silence or to a broken channel.
    pub fn update(&mut self, elapsed: Duration) -> Vec<Peer> {
        self.pending.update(elapsed);
        let is_new_period = self.log.update(elapsed);
        let mut lost = Vec::new();
        for (peer, remote) in self.remotes.iter_mut().enumerate() {
            let Some(Remote { route, cipher, channels, payloads, dropped, .. }) = remote else { continue };
            let dropped = if is_new_period { std::mem::take(dropped) } else { 0 };
            if dropped >= DROPS_WORTH_A_LINE && self.log.allows(route.peer) {
                tracing::warn!(peer = %shown(route.peer), datagrams = dropped, "dropped");
            }
            *payloads = 0;
            cipher.advance(elapsed);
            channels.update(elapsed, |payload| cipher.send(payload, *route, &mut self.outbox, &mut self.stats));
            cipher.keep_alive(*route, &mut self.outbox, &mut self.stats);
            if cipher.silence() > SILENCE || channels.is_broken() {
                lost.push(peer);
            }
        }
        lost.iter().for_each(|&peer| self.disconnect(peer));
        lost
    }

    fn remove(&mut self, peer: Peer) -> Option<Remote> {
        let remote = self.remotes[peer].take()?;
        self.by_id.remove(&remote.cipher.id());
        self.vacate(remote.route.peer, peer);
        Some(remote)
    }

    /// Forgets the peer's address, unless a router has meanwhile given it to another client.
    fn vacate(&mut self, address: SocketAddr, peer: Peer) {
        if self.peer_at(address) == Some(peer) {
            self.by_address.remove(&address);
        }
    }

    pub fn disconnect(&mut self, peer: Peer) {
        (0..GOODBYES).for_each(|_| self.send_raw(peer, &Notice::Goodbye.to_payload()));
        self.remove(peer);
    }
}
