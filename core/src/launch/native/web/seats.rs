//! How many connections the gateway holds, in all and for each host.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::net::host_of;

pub(super) const MAX_CONNECTIONS: usize = 2048;
/// A browser opens six to download, so this is a classroom behind one router.
pub(super) const MAX_FOR_A_HOST: usize = 256;

#[derive(Default)]
pub(super) struct Seats(Mutex<HashMap<IpAddr, usize>>);

/// One connection's share, until it is dropped.
pub(super) struct Seat(Arc<Seats>, IpAddr);

impl Seats {
    fn taken(&self) -> MutexGuard<'_, HashMap<IpAddr, usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A proxy on this machine speaks for many hosts, so loopback has no limit of its own.
    pub fn take(self: &Arc<Self>, peer: SocketAddr) -> Option<Seat> {
        let (mut taken, host) = (self.taken(), host_of(peer));
        let is_greedy = !is_local(peer) && taken.get(&host).is_some_and(|&count| count >= MAX_FOR_A_HOST);
        (!is_greedy && taken.values().sum::<usize>() < MAX_CONNECTIONS).then(|| {
            *taken.entry(host).or_default() += 1;
            Seat(Arc::clone(self), host)
        })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut taken = self.0.taken();
        if let Some(count @ 2..) = taken.remove(&self.1) {
            taken.insert(self.1, count - 1);
        }
    }
}

pub(super) fn is_local(peer: SocketAddr) -> bool {
    peer.ip().to_canonical().is_loopback()
}
