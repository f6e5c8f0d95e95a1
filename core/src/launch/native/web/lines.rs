//! The datagrams that pass between the game's thread and the browsers' connections. Each connection is a line.

use std::collections::{HashMap, VecDeque};
use std::net::{IpAddr, SocketAddr, SocketAddrV6};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use crate::net::{Outbox, Route};

/// More than any datagram of the game's.
pub(super) const MAX_DATAGRAM_BYTES: usize = 1400;
/// How many of one line's datagrams may wait in each direction. More are lost, as a router would lose them.
pub(super) const MAX_WAITING: usize = 128;
/// A client sends at least four times a second, and a page opens a new line when it has something to send again.
pub(super) const SILENCE: Duration = Duration::from_secs(30);

/// Marks the address of a line. A real one has only 28 bits here.
const FLOW: u32 = u32::MAX;

#[derive(Default)]
pub(in crate::launch) struct Lines(Mutex<State>);

#[derive(Default)]
struct State {
    arrived: VecDeque<(SocketAddr, Vec<u8>, OwnedSemaphorePermit)>,
    open: HashMap<SocketAddr, mpsc::Sender<Vec<u8>>>,
    opened: u32,
}

impl Lines {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Hands over at most `most` of the datagrams that are waiting, and returns how many.
    pub fn receive(&self, most: usize, mut take: impl FnMut(Route, &mut [u8])) -> usize {
        let arrived = std::iter::from_fn(|| self.state().arrived.pop_front());
        arrived.take(most).map(|(from, mut datagram, _)| take(from.into(), &mut datagram)).count()
    }

    /// Takes the datagrams that are for browsers out of `outbox`.
    pub fn send(&self, outbox: &mut Outbox) {
        let state = self.state();
        outbox.divert(|to, datagram| {
            let is_line = matches!(to, SocketAddr::V6(to) if to.flowinfo() == FLOW);
            if let Some(line) = is_line.then(|| state.open.get(&to)).flatten() {
                _ = line.try_send(datagram.to_vec());
            }
            is_line
        });
    }

    /// The game sees the peer's own host and port, for its limits and its log. The scope makes the address unique,
    /// since a client on UDP, or another behind the same proxy, may have the same two.
    pub(super) fn open(self: &Arc<Self>, peer: SocketAddr) -> (Line, mpsc::Receiver<Vec<u8>>) {
        let ip = match peer.ip() {
            IpAddr::V4(ip) => ip.to_ipv6_mapped(),
            IpAddr::V6(ip) => ip,
        };
        let (mut state, (sender, outgoing)) = (self.state(), mpsc::channel(MAX_WAITING));
        state.opened = state.opened.wrapping_add(1);
        let address = SocketAddrV6::new(ip, peer.port(), FLOW, state.opened).into();
        state.open.insert(address, sender);
        (Line { lines: Arc::clone(self), address, room: Arc::new(Semaphore::new(MAX_WAITING)) }, outgoing)
    }
}

pub(super) struct Line {
    lines: Arc<Lines>,
    address: SocketAddr,
    room: Arc<Semaphore>,
}

impl Line {
    /// Passes a browser's datagram on to the game.
    pub fn deliver(&self, datagram: &[u8]) {
        if let (..=MAX_DATAGRAM_BYTES, Ok(room)) = (datagram.len(), Arc::clone(&self.room).try_acquire_owned()) {
            self.lines.state().arrived.push_back((self.address, datagram.to_vec(), room));
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.lines.state().open.remove(&self.address);
    }
}
