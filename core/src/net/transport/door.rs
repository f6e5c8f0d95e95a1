//! A server's handshakes, from a stranger's first request until it is connected.
//!
//! Renetcode keeps a half-open handshake for as long as the client's token says, and has no way to drop one. So each
//! connection gets a renetcode server of its own, and the table of those that are half open is ours.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddr;
use std::time::Duration;

use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use super::handshake::{Cookie, Nonce, Refusal, Reply, Request};
use super::token::{Lock, Pass, Secret};
use super::{PROTOCOL_ID, SILENCE, TOKEN_ADDRESS, guard, host_of};

/// Each takes 128 KiB.
pub(super) const MAX_HALF_OPEN: usize = 256;
const MAX_FROM_ONE_ADDRESS: usize = 4;

/// A client asks four times a second, for ten seconds.
const MAX_CHALLENGES: u32 = 64;

/// Renetcode sends a keep-alive after this long.
const KEEP_ALIVE_AFTER: Duration = Duration::from_millis(250);

/// Handshakes a second for which no cookie is asked, since one costs a round trip. They cannot fill the table.
const TRUSTED_A_SECOND: u32 = 16;

/// In a full table, a handshake that is this old gives way to any other.
const STALE: Duration = Duration::from_secs(1);

/// A cookie is good for one to two of these.
const COOKIE_SECONDS: u64 = 10;

pub(super) struct Handshake {
    pub address: SocketAddr,
    pub nonce: Nonce,
    pub netcode: Box<NetcodeServer>,
    pub pass: Option<Pass>,
    since: Duration,
    challenges: u32,
}

#[derive(Default)]
pub(super) struct Door {
    pub lock: Option<Lock>,
    /// The oldest first.
    half_open: Vec<Handshake>,
    /// SipHash under a random key.
    cookies: RandomState,
    now: Duration,
    /// In this second.
    trusted: u32,
}

impl Door {
    pub fn half_open(&self) -> usize {
        self.half_open.len()
    }

    pub fn update(&mut self, elapsed: Duration) {
        if (self.now + elapsed).as_secs() != self.now.as_secs() {
            self.trusted = 0;
        }
        self.now += elapsed;
        self.half_open.retain(|handshake| self.now - handshake.since <= SILENCE);
    }

    /// The datagram that answers a request, or `None` if it is dropped.
    pub fn answer(&mut self, from: SocketAddr, request: Request<'_>) -> Result<Option<Vec<u8>>, Refusal> {
        let Request { netcode: datagram, nonce, cookie, ticket } = request;
        let known = self.half_open.iter().position(|it| it.address == from && it.nonce == nonce);
        if known.is_none() {
            let (secret, pass) = self.check(ticket)?.unzip();
            let period = self.now.as_secs() / COOKIE_SECONDS;
            if ![period, period.wrapping_sub(1)].iter().any(|&period| self.cookie(from, period) == cookie) {
                if self.trusted == TRUSTED_A_SECOND {
                    return Ok(Some(Reply::Cookie(self.cookie(from, period)).write(&nonce)));
                }
                self.trusted += 1;
            }
            if !self.make_room(from) {
                return Ok(None);
            }
            let (netcode, since) = (netcode(secret), self.now);
            self.half_open.push(Handshake { address: from, nonce, netcode, pass, since, challenges: 0 });
        }
        let index = known.unwrap_or(self.half_open.len() - 1);
        let Handshake { netcode, challenges: challenges @ ..MAX_CHALLENGES, .. } = &mut self.half_open[index] else {
            return Ok(None);
        };
        Ok(match guard::contain(move || netcode.process_packet(from, datagram)) {
            Some(ServerResult::PacketToSend { payload, .. }) => {
                *challenges += 1;
                Some(payload.to_vec())
            }
            _ => None,
        })
    }

    /// The handshake that a response completes, with the client's id and the datagram that tells it so.
    pub fn complete(&mut self, from: SocketAddr, response: &[u8]) -> Option<(Handshake, u64, Vec<u8>)> {
        let mut candidates = self.half_open.iter_mut().enumerate().filter(|(_, it)| it.address == from);
        let (index, id) = candidates.find_map(|(index, handshake)| {
            guard::contain(|| match handshake.netcode.process_packet(from, &mut response.to_vec()) {
                ServerResult::ClientConnected { client_id, .. } => Some((index, client_id)),
                _ => None,
            })?
        })?;
        let mut handshake = self.half_open.remove(index);
        // Renetcode numbers its challenges from 0 and then the connection's datagrams from 0 again, under one key. A
        // number is a nonce, so those that the challenges had are used up on datagrams that are never sent.
        (1..handshake.challenges).for_each(|_| _ = handshake.netcode.generate_payload_packet(id, &[]));
        handshake.netcode.update(KEEP_ALIVE_AFTER);
        let ServerResult::PacketToSend { payload, .. } = handshake.netcode.update_client(id) else { return None };
        let datagram = payload.to_vec();
        Some((handshake, id, datagram))
    }

    fn check(&self, ticket: &[u8]) -> Result<Option<(Secret, Pass)>, Refusal> {
        match &self.lock {
            None if ticket.is_empty() => Ok(None),
            None => Err(Refusal::NoKey),
            Some(_) if ticket.is_empty() => Err(Refusal::NoToken),
            Some(lock) => lock.open(ticket).map(Some),
        }
    }

    fn cookie(&self, address: SocketAddr, period: u64) -> Cookie {
        self.cookies.hash_one((address, period)).to_le_bytes()
    }

    /// In a full table the host with the most handshakes gives way, so that no host can keep another out.
    fn make_room(&mut self, from: SocketAddr) -> bool {
        if self.half_open.iter().filter(|it| it.address == from).count() >= MAX_FROM_ONE_ADDRESS {
            return false;
        } else if self.half_open.len() < MAX_HALF_OPEN {
            return true;
        }
        let mut counts = HashMap::new();
        self.half_open.iter().for_each(|it| *counts.entry(host_of(it.address)).or_insert(0) += 1);
        let count = |address| counts.get(&host_of(address)).copied().unwrap_or(0);
        let most = counts.values().copied().max().unwrap_or(0);
        let is_unfair = most > count(from) + 1;
        let gives_way = |it: &Handshake| count(it.address) == most && (is_unfair || self.now - it.since >= STALE);
        self.half_open.iter().position(gives_way).map(|index| self.half_open.remove(index)).is_some()
    }
}

/// Its clock starts at 0, as does the client's, so neither machine's calendar plays a part.
fn netcode(secret: Option<Secret>) -> Box<NetcodeServer> {
    Box::new(NetcodeServer::new(ServerConfig {
        current_time: Duration::ZERO,
        max_clients: 1,
        protocol_id: PROTOCOL_ID,
        public_addresses: vec![TOKEN_ADDRESS],
        authentication: secret
            .map_or(ServerAuthentication::Unsecure, |private_key| ServerAuthentication::Secure { private_key }),
    }))
}

#[cfg(test)]
mod tests;
