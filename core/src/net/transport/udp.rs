//! The only real socket.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use super::Outbox;
use crate::{Error, ErrorKind, Result};

/// Datagrams read in one go, so that a flood cannot keep the game from ticking.
const MAX_BURST: usize = 4096;

/// A UDP socket that never blocks.
pub(crate) struct Socket(UdpSocket);

impl Socket {
    pub fn listen(address: SocketAddr) -> Result<Self> {
        Self::bind(address).map_err(|error| {
            let cause = match error.kind() {
                io::ErrorKind::AddrInUse => "the port is in use".to_owned(),
                io::ErrorKind::AddrNotAvailable => "that is not an address of this machine".to_owned(),
                _ => error.to_string(),
            };
            Error::new(ErrorKind::Io, format!("cannot listen on {address}: {cause}"))
        })
    }

    /// A socket on which only `server` is heard.
    pub fn dial(server: SocketAddr) -> Result<Self> {
        let local: IpAddr = match server.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = Self::bind((local, 0).into()).and_then(|socket| socket.0.connect(server).map(|()| socket));
        socket.map_err(|error| Error::new(ErrorKind::Io, format!("cannot reach {server}: {error}")))
    }

    fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        Ok(Self(socket))
    }

    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.0.local_addr()?)
    }

    /// Hands over the datagrams that are waiting.
    pub fn receive(&self, mut take: impl FnMut(SocketAddr, &mut [u8])) {
        // Longer than any valid datagram, so that one which was cut off here is still too long.
        let mut buffer = [0; 2048];
        for _ in 0..MAX_BURST {
            match self.0.recv_from(&mut buffer) {
                Ok((len, from)) => take(from, &mut buffer[..len]),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return,
                // These report an earlier datagram that found nobody. The timeouts deal with that.
                Err(_) => {}
            }
        }
    }

    /// Sends from a listening socket. A datagram that the system refuses is lost, as any may be.
    pub fn send(&self, outbox: &mut Outbox) {
        outbox.drain(|to, datagram| _ = self.0.send_to(datagram, to));
    }

    /// Sends from a socket that was dialled, on which some systems refuse a destination.
    pub fn send_to_server(&self, outbox: &mut Outbox) {
        outbox.drain(|_, datagram| _ = self.0.send(datagram));
    }
}
