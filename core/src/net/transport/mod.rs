//! Connections: renetcode encrypts them and keeps them alive, and renet carries what must arrive.
//!
//! Snapshots and inputs have acknowledgements of their own, so they skip renet and its datagram of acks a tick.
//! Only `udp` and `http` touch a socket; the rest takes bytes and time, and leaves bytes in an [`Outbox`].

mod client;
mod door;
mod guard;
mod handshake;
mod http;
mod lanes;
mod link;
mod log;
mod server;
#[cfg(test)]
mod tests;
mod token;
mod udp;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4};
use std::ops::Range;
use std::time::Duration;

pub(super) use client::{ClientEndpoint, Closed};
pub(crate) use http::serve_page;
pub(super) use lanes::MAX_SERVER_MESSAGE_BYTES;
pub use link::Link;
pub(super) use link::Pipe;
pub(super) use log::shown;
pub(super) use server::{Arrival, MAX_PEERS, Peer, ServerEndpoint};
pub(crate) use token::{Key, Lock, Token};
pub(crate) use udp::Socket;

use crate::Resource;

/// The same for every game and version: renetcode ignores a stranger in silence, where our handshake says why.
const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"graftwrk");

/// The server's address in renetcode's tokens. The true one is in the ticket, where it may be a host's name.
const TOKEN_ADDRESS: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0));

/// Renetcode does not say whether it took a datagram with no payload, only how long ago it last took any. So its
/// clock is moved on by this much first.
const NUDGE: Duration = Duration::from_nanos(1);

/// A peer that says nothing for this long has left.
pub(super) const SILENCE: Duration = Duration::from_secs(10);

/// A goodbye is not acknowledged, so it is said several times.
const GOODBYES: usize = 3;

/// Who is behind an address. With IPv6, one machine commonly has a whole /64.
fn host_of(address: SocketAddr) -> IpAddr {
    match address.ip().to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip => ip,
    }
}

/// Datagrams waiting to be sent.
#[derive(Default)]
pub(crate) struct Outbox {
    bytes: Vec<u8>,
    datagrams: Vec<(SocketAddr, Range<usize>)>,
}

impl Outbox {
    fn push(&mut self, to: SocketAddr, datagram: &[u8], stats: &mut Stats) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(datagram);
        self.datagrams.push((to, start..self.bytes.len()));
        stats.bytes_sent += datagram.len() as u64;
    }

    pub fn drain(&mut self, mut send: impl FnMut(SocketAddr, &[u8])) {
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
    /// On a client, like all that follow: of the last half second or so, with the wait for the server's tick.
    pub round_trip: Duration,
    /// Of the snapshots of about the last five seconds.
    pub loss_percent: f32,
    /// How often a snapshot has differed from what was predicted.
    pub rollbacks: u64,
    /// By those rollbacks.
    pub ticks_replayed: u64,
    /// How many of them moved the client's own player by more than a centimetre.
    pub corrections_over_1cm: u64,
    /// The furthest that one did, in metres.
    pub max_correction_m: f32,
    /// RPCs and tagged entities that went the wrong way, had no receiver, were too large or not acceptable, or were
    /// part of a flood.
    pub dropped_messages: u64,
}
