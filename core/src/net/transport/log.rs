//! Keeps peers from filling the log.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use super::host_of;

const PERIOD: Duration = Duration::from_secs(10);

/// The most lines in a period about one host, and about all unconnected peers together, whose addresses may be forged.
const LINES_A_HOST: u32 = 20;
const LINES_OF_STRANGERS: u32 = 20;

/// The most hosts that get a line in one period.
const MAX_HOSTS: usize = 1024;

#[derive(Default)]
pub(in crate::net) struct PeerLog {
    lines: HashMap<IpAddr, u32>,
    strangers: Vec<IpAddr>,
    left_out: u64,
    elapsed: Duration,
}

impl PeerLog {
    /// Whether to write a line about a peer that has connected.
    pub fn allows(&mut self, peer: SocketAddr) -> bool {
        let host = host_of(peer);
        let lines = self.lines.get(&host).copied();
        let is_allowed = lines.map_or(self.lines.len() < MAX_HOSTS, |lines| lines < LINES_A_HOST);
        if is_allowed {
            self.lines.insert(host, lines.unwrap_or(0) + 1);
        }
        self.left_out += u64::from(!is_allowed);
        is_allowed
    }

    /// Whether to write a line about a peer that has not connected, whose address anybody can forge. Each host gets
    /// one.
    pub(super) fn allows_stranger(&mut self, peer: SocketAddr) -> bool {
        let host = host_of(peer);
        let is_allowed = self.strangers.len() < LINES_OF_STRANGERS as usize && !self.strangers.contains(&host);
        self.strangers.extend(is_allowed.then_some(host));
        self.left_out += u64::from(!is_allowed);
        is_allowed
    }

    /// Returns whether a new period has begun.
    pub(super) fn update(&mut self, elapsed: Duration) -> bool {
        self.elapsed += elapsed;
        if self.elapsed < PERIOD {
            return false;
        } else if self.left_out > 0 {
            tracing::warn!(lines = self.left_out, "left out of the log");
        }
        *self = Self::default();
        true
    }
}

/// One spelling for an IPv4 peer, which a socket for both kinds reports as IPv6.
pub(in crate::net) fn shown(peer: SocketAddr) -> SocketAddr {
    (peer.ip().to_canonical(), peer.port()).into()
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    fn peer(host: u32, port: u16) -> SocketAddr {
        (Ipv4Addr::from_bits(host), port).into()
    }

    #[test]
    fn neither_one_host_s_ports_nor_forged_addresses_use_up_the_lines_of_another() {
        let mut log = PeerLog::default();
        for _ in 0..2 {
            assert_eq!((0..1000).filter(|&port| log.allows(peer(1, port))).count(), 20);
            assert_eq!((0..1000).filter(|&host| log.allows_stranger(peer(host / 2, 1))).count(), 20);
            assert!(log.allows(peer(2, 1)));
            assert_eq!((log.left_out, log.update(PERIOD / 2), log.update(PERIOD / 2)), (1960, false, true));
        }
        assert_eq!((0..5000).filter(|&host| log.allows(peer(host, 1))).count(), MAX_HOSTS);
    }
}
