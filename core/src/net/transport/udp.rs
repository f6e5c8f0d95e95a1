//! The socket that a game is played on.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Instant;

use socket2::SockRef;

use super::{Link, Outbox, Pipe};
use crate::{Error, ErrorKind, Result};

/// Datagrams read in one go, so that a flood cannot keep the game from ticking.
const MAX_BURST: usize = 2048;

/// Asked of the system for a server: a tick's datagrams from 1,000 players. Linux grants at most `net.core.rmem_max`.
const RECEIVE_BUFFER_BYTES: usize = 4 << 20;

/// A UDP socket that never blocks.
pub(crate) struct Socket {
    udp: UdpSocket,
    lag: Option<Lag>,
}

/// A simulated network in front of a dialled socket.
struct Lag {
    since: Instant,
    up: Pipe,
    down: Pipe,
}

impl Socket {
    pub fn listen(address: SocketAddr) -> Result<Self> {
        let socket = Self::bind(address).map_err(|error| cannot_listen(address, &error))?;
        // Some systems refuse what is over their limit, and the usual size will do.
        _ = SockRef::from(&socket.udp).set_recv_buffer_size(RECEIVE_BUFFER_BYTES);
        Ok(socket)
    }

    /// A socket on which only `server` is heard.
    pub fn dial(server: SocketAddr) -> Result<Self> {
        let local: IpAddr = match server.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = Self::bind((local, 0).into()).and_then(|socket| socket.udp.connect(server).map(|()| socket));
        socket.map_err(|error| Error::new(ErrorKind::Io, format!("cannot reach {server}: {error}")))
    }

    fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = socket2::Socket::new(socket2::Domain::for_address(address), socket2::Type::DGRAM, None)?;
        // Systems differ in whether `[::]` hears IPv4 too, and some cannot.
        if address.is_ipv6() {
            _ = socket.set_only_v6(false);
        }
        socket.bind(&address.into())?;
        socket.set_nonblocking(true)?;
        Ok(Self { udp: socket.into(), lag: None })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.udp.local_addr()?)
    }

    /// Hands over the datagrams that are waiting, and returns how many there were.
    pub fn receive(&self, mut take: impl FnMut(SocketAddr, &mut [u8])) -> usize {
        // Longer than any valid datagram, so that one which was cut off here is still too long.
        let mut buffer = [0; 2048];
        for count in 0..MAX_BURST {
            match self.udp.recv_from(&mut buffer) {
                Ok((len, from)) => take(from, &mut buffer[..len]),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return count,
                // These report an earlier datagram that found nobody. The timeouts deal with that.
                Err(_) => {}
            }
        }
        MAX_BURST
    }

    /// Sends from a listening socket. A datagram that the system refuses is lost, as any may be.
    pub fn send(&self, outbox: &mut Outbox) {
        outbox.drain(|to, datagram| _ = self.udp.send_to(datagram, to));
    }

    /// Adds `link`'s delay and loss to a socket that was dialled. The default link takes them away again.
    pub fn set_lag(&mut self, link: Link) {
        let fresh = || Lag { since: Instant::now(), up: Pipe::new(link, 0), down: Pipe::new(link, 1) };
        let lag = self.lag.get_or_insert_with(fresh);
        (lag.up.link, lag.down.link) = (link, link);
    }

    /// Hands over what has come to a socket that was dialled.
    pub fn receive_from_server(&mut self, mut take: impl FnMut(&mut [u8])) {
        let Some(mut lag) = self.lag.take() else {
            self.receive(|_, datagram| take(datagram));
            return;
        };
        let now = lag.since.elapsed();
        self.receive(|_, datagram| lag.down.send(now, datagram));
        lag.down.receive(now, take);
        self.lag = Some(lag);
    }

    /// Sends from a socket that was dialled, on which some systems refuse a destination.
    pub fn send_to_server(&mut self, outbox: &mut Outbox) {
        let send = |datagram: &[u8]| _ = self.udp.send(datagram);
        let Some(lag) = &mut self.lag else { return outbox.drain(|_, datagram| send(datagram)) };
        let now = lag.since.elapsed();
        outbox.drain(|_, datagram| lag.up.send(now, datagram));
        lag.up.receive(now, |datagram| send(datagram));
    }

    /// Sends at once, as nothing will be sent later.
    pub fn send_last_words(&mut self, outbox: &mut Outbox) {
        self.lag = None;
        self.send_to_server(outbox);
    }
}

pub(super) fn cannot_listen(address: SocketAddr, error: &io::Error) -> Error {
    let cause = match error.kind() {
        io::ErrorKind::AddrInUse => "the port is in use".to_owned(),
        io::ErrorKind::AddrNotAvailable => "that is not an address of this machine".to_owned(),
        _ => error.to_string(),
    };
    Error::new(ErrorKind::Io, format!("cannot listen on {address}: {cause}"))
}
