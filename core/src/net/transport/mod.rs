//! Connections: a Noise handshake gives each its keys, and renet carries what must arrive.
//!
//! Snapshots and inputs have acknowledgements of their own, so they skip renet and its datagram of acks a tick.
//! It takes bytes and time, and leaves bytes in an [`Outbox`].

mod channels;
mod cipher;
mod client;
mod congestion;
mod guard;
mod handshake;
mod link;
mod log;
mod noise;
mod notice;
mod pending;
mod server;
#[cfg(test)]
mod tests;
mod token;
mod wiretap;

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::ops::Range;
use std::time::Duration;

pub(super) use channels::MAX_SERVER_MESSAGE_BYTES;
pub(super) use client::{ClientEndpoint, Closed};
pub use link::Link;
pub(crate) use link::Pipe;
pub(super) use log::shown;
pub(super) use server::{Arrival, MAX_PEERS, Peer, ServerEndpoint};
pub(super) use token::Pass;
pub(crate) use token::{Key, Lock, Token};
pub use wiretap::Wiretap;

use crate::Resource;

/// A peer that says nothing for this long has left.
pub(super) const SILENCE: Duration = Duration::from_secs(10);

/// An end that is parting goes on sending its last messages while it has heard from the other within this time.
const STILL_THERE: Duration = Duration::from_secs(1);

/// A goodbye is not acknowledged, so it is said several times.
const GOODBYES: usize = 3;

/// The host that an address belongs to. With IPv6, one machine commonly has a whole /64.
pub(crate) fn host_of(address: SocketAddr) -> IpAddr {
    match address.ip().to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip => ip,
    }
}

/// The remote and the local address of a datagram.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Route {
    pub peer: SocketAddr,
    /// Which of this machine's addresses the peer has dialled, where that is known.
    pub local: Option<IpAddr>,
}

impl From<SocketAddr> for Route {
    fn from(peer: SocketAddr) -> Self {
        Self { peer, local: None }
    }
}

/// Datagrams waiting to be sent.
#[derive(Default)]
pub(crate) struct Outbox {
    bytes: Vec<u8>,
    datagrams: Vec<(Route, Range<usize>)>,
}

impl Outbox {
    #[cfg(not(browser))]
    pub fn count(&self) -> usize {
        self.datagrams.len()
    }

    pub fn push(&mut self, to: Route, datagram: &[u8], stats: &mut Stats) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(datagram);
        self.datagrams.push((to, start..self.bytes.len()));
        stats.bytes_sent += datagram.len() as u64;
    }

    /// Leaves only the datagrams for which `take` returns false.
    #[cfg(web)]
    pub fn divert(&mut self, mut take: impl FnMut(SocketAddr, &[u8]) -> bool) {
        self.datagrams.retain(|(to, range)| !take(to.peer, &self.bytes[range.clone()]));
    }

    pub fn drain(&mut self, mut send: impl FnMut(SocketAddr, &[u8])) {
        self.drain_routed(|to, datagram| send(to.peer, datagram));
    }

    pub fn drain_routed(&mut self, mut send: impl FnMut(Route, &[u8])) {
        for (to, range) in self.datagrams.drain(..) {
            send(to, &self.bytes[range]);
        }
        self.bytes.clear();
    }
}

/// What a server or a client has sent, received and refused since it started. A resource in both worlds.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
#[resource(outside)]
#[non_exhaustive]
pub struct Stats {
    /// Whole UDP payloads.
    pub bytes_sent: u64,
    /// Whole UDP payloads, the dropped ones included.
    pub bytes_received: u64,
    /// Datagrams that were damaged, repeated, overtaken, unasked for or part of a flood.
    pub dropped_datagrams: u64,
    /// On a server: inputs that were out of range, not finite or too far in the future.
    pub dropped_inputs: u64,
    /// On a server: ticks for which a player's input had not arrived, once it had begun to give any.
    pub missed_inputs: u64,
    /// The round trip over about the last half second, including the wait for the server's tick. This field and the
    /// next five are set only on a client.
    pub round_trip: Duration,
    /// The share of snapshots that were lost over about the last five seconds.
    pub loss_percent: f32,
    /// How often a snapshot has differed from what was predicted.
    pub rollbacks: u64,
    /// How many ticks those rollbacks have replayed.
    pub ticks_replayed: u64,
    /// How many rollbacks moved the client's own player by more than a centimetre.
    pub corrections_over_1cm: u64,
    /// The furthest that a rollback moved the client's own player, in metres.
    pub max_correction_m: f32,
    /// RPCs and tagged entities that went the wrong way, had no receiver, were too large or not acceptable, or were
    /// part of a flood.
    pub dropped_messages: u64,
}
