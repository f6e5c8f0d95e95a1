//! A server's pending handshakes, from a stranger's first request until its first sealed datagram.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use super::cipher::{Cipher, ConnectionId, ID_COUNT};
use super::handshake::{Cookie, Fingerprint, Refusal, Reply, Request};
use super::noise::Responder;
use super::token::{Lock, Pass, Secret};
use super::{Route, SILENCE, host_of};

pub(super) const MAX_HALF_OPEN: usize = 256;
const MAX_FROM_ONE_ADDRESS: usize = 4;

/// How many handshakes a second are accepted without a cookie, which costs a round trip. They cannot fill the table.
const TRUSTED_A_SECOND: u32 = 16;

/// The most handshakes a second from one host, since each costs the server two multiplications on a curve.
const FROM_A_HOST_A_SECOND: u32 = 512;

/// In a full table, a handshake that is this old gives way to any other.
const STALE: Duration = Duration::from_secs(1);

/// A cookie stays valid for one to two periods of this length.
const COOKIE_SECONDS: u64 = 10;

pub(super) struct Handshake {
    pub route: Route,
    pub request: Fingerprint,
    pub cipher: Cipher,
    pub pass: Option<Pass>,
    /// A repeated request gets these bytes again.
    reply: Vec<u8>,
    since: Duration,
}

/// Proof that somebody receives what is sent to an address, for which the server keeps nothing.
#[derive(Default)]
pub(super) struct Cookies {
    /// SipHash under a random key.
    hasher: RandomState,
    period: u64,
}

impl Cookies {
    pub fn of(&self, address: SocketAddr) -> Cookie {
        self.hasher.hash_one((address, self.period)).to_le_bytes()
    }

    pub fn is_good(&self, address: SocketAddr, cookie: Cookie) -> bool {
        let periods = [self.period, self.period.wrapping_sub(1)];
        periods.into_iter().any(|period| self.hasher.hash_one((address, period)) == u64::from_le_bytes(cookie))
    }
}

#[derive(Default)]
pub(super) struct PendingHandshakes {
    pub lock: Option<Lock>,
    pub cookies: Cookies,
    /// The unconfirmed handshakes, oldest first.
    half_open: Vec<Handshake>,
    last_id: ConnectionId,
    now: Duration,
    /// Handshakes in this second: without a cookie, and by host.
    trusted: u32,
    started: HashMap<IpAddr, u32>,
}

impl PendingHandshakes {
    pub fn half_open(&self) -> usize {
        self.half_open.len()
    }

    pub fn update(&mut self, elapsed: Duration) {
        if (self.now + elapsed).as_secs() != self.now.as_secs() {
            (self.trusted, self.started) = (0, HashMap::new());
        }
        self.now += elapsed;
        self.cookies.period = self.now.as_secs() / COOKIE_SECONDS;
        self.half_open.retain(|handshake| self.now - handshake.since <= SILENCE);
    }

    /// The datagram that answers a request, or `None` if it is dropped. `is_taken` knows the ids of connections.
    pub fn answer(
        &mut self,
        route: Route,
        request: &Request<'_>,
        fingerprint: Fingerprint,
        is_taken: impl Fn(ConnectionId) -> bool,
    ) -> Result<Option<Vec<u8>>, Refusal> {
        if let Some(known) = self.half_open.iter().find(|it| it.request == fingerprint && it.route == route) {
            return Ok(Some(known.reply.clone()));
        }
        let (ticket, noise) = request.contents()?;
        let (secret, pass) = self.check(ticket)?.unzip();
        if !self.cookies.is_good(route.peer, request.cookie) {
            if self.trusted == TRUSTED_A_SECOND {
                return Ok(Some(Reply::Cookie(self.cookies.of(route.peer)).write(fingerprint)));
            }
            self.trusted += 1;
        }
        let responder = Responder::new(secret.as_ref(), ticket, noise).filter(|_| self.admits(route.peer));
        let Some((cipher, noise)) = responder.and_then(|responder| responder.finish(self.free_id(is_taken))) else {
            return Ok(None);
        };
        let reply = Reply::Accepted(&noise).write(fingerprint);
        let (request, since) = (fingerprint, self.now);
        self.half_open.push(Handshake { route, request, cipher, pass, reply: reply.clone(), since });
        Ok(Some(reply))
    }

    /// The handshake whose client has sealed this datagram, and so has had the reply.
    pub fn confirm(&mut self, id: ConnectionId, datagram: &mut [u8]) -> Option<&Handshake> {
        let handshake = self.half_open.iter_mut().find(|it| it.cipher.id() == id)?;
        handshake.cipher.open(datagram).map(|_| &*handshake)
    }

    pub fn take(&mut self, id: ConnectionId) -> Option<Handshake> {
        self.half_open.iter().position(|it| it.cipher.id() == id).map(|index| self.half_open.remove(index))
    }

    fn check(&self, ticket: &[u8]) -> Result<Option<(Secret, Pass)>, Refusal> {
        match &self.lock {
            None if ticket.is_empty() => Ok(None),
            None => Err(Refusal::NoKey),
            Some(_) if ticket.is_empty() => Err(Refusal::NoToken),
            Some(lock) => lock.open(ticket).map(Some),
        }
    }

    /// Finds an unused id. The search ends, because there are many times more ids than connections and handshakes.
    fn free_id(&mut self, is_taken: impl Fn(ConnectionId) -> bool) -> ConnectionId {
        loop {
            let id = (self.last_id + 1) % ID_COUNT;
            self.last_id = id;
            if !is_taken(id) && self.half_open.iter().all(|it| it.cipher.id() != id) {
                return id;
            }
        }
    }

    /// Counts one more handshake from that address and makes room for it, if the limits allow.
    fn admits(&mut self, from: SocketAddr) -> bool {
        let started = self.started.get(&host_of(from)).copied().unwrap_or(0);
        let is_admitted = started < FROM_A_HOST_A_SECOND && self.make_room(from);
        if is_admitted {
            self.started.insert(host_of(from), started + 1);
        }
        is_admitted
    }

    /// In a full table the host with the most handshakes gives way, so that no host can keep another out.
    fn make_room(&mut self, from: SocketAddr) -> bool {
        if self.half_open.iter().filter(|it| it.route.peer == from).count() >= MAX_FROM_ONE_ADDRESS {
            return false;
        } else if self.half_open.len() < MAX_HALF_OPEN {
            return true;
        }
        let mut counts = HashMap::new();
        self.half_open.iter().for_each(|it| *counts.entry(host_of(it.route.peer)).or_insert(0) += 1);
        let count = |address| counts.get(&host_of(address)).copied().unwrap_or(0);
        let most = counts.values().copied().max().unwrap_or(0);
        let is_unfair = most > count(from) + 1;
        let gives_way = |it: &Handshake| count(it.route.peer) == most && (is_unfair || self.now - it.since >= STALE);
        self.half_open.iter().position(gives_way).map(|index| self.half_open.remove(index)).is_some()
    }
}

#[cfg(test)]
mod tests;
