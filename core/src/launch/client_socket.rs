//! A client's socket, and the simulated network that can be put in front of it.

use std::net::SocketAddr;

use super::system::udp::Dialler;
use crate::Result;
use crate::net::{Link, Outbox, Pipe};
use crate::platform::Timer;

pub(super) struct ClientSocket {
    dialler: Dialler,
    lag: Option<Lag>,
}

struct Lag {
    since: Timer,
    up: Pipe,
    down: Pipe,
    /// Whether a server had accepted the client, as of the last datagram that got through.
    has_server: bool,
}

impl ClientSocket {
    pub fn dial(addresses: &[SocketAddr]) -> Result<Self> {
        Dialler::dial(addresses).map(|dialler| Self { dialler, lag: None })
    }

    /// Adds `link`'s delay and loss. The default link takes them away again.
    pub fn set_lag(&mut self, link: Link) {
        let fresh =
            || Lag { since: Timer::start(), up: Pipe::new(link, 0), down: Pipe::new(link, 1), has_server: false };
        let lag = self.lag.get_or_insert_with(fresh);
        (lag.up.link, lag.down.link) = (link, link);
    }

    /// Forgets the lag, and what it holds back.
    pub fn end_lag(&mut self) {
        self.lag = None;
    }

    /// Passes each datagram to `take`, which says whether a server has accepted the client.
    pub fn receive(&mut self, mut take: impl FnMut(&mut [u8]) -> bool) {
        let Some(lag) = &mut self.lag else { return self.dialler.receive(take) };
        self.dialler.receive(|datagram| {
            lag.down.send(lag.since.elapsed(), datagram);
            lag.has_server
        });
        lag.down.receive(lag.since.elapsed(), |datagram| lag.has_server = take(datagram));
    }

    pub fn send(&mut self, outbox: &mut Outbox) {
        let Some(lag) = &mut self.lag else { return outbox.drain(|_, datagram| self.dialler.send(datagram)) };
        let now = lag.since.elapsed();
        outbox.drain(|_, datagram| lag.up.send(now, datagram));
        lag.up.receive(now, |datagram| self.dialler.send(datagram));
    }
}
