//! The sockets that a game is played on. None of them blocks.

use std::io::{self, IoSliceMut};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;

use quinn_udp::{RecvMeta, UdpSocketState};
use socket2::SockRef;

use super::address::cannot_listen;
use super::sending::{Sending, SharedSocket};
use crate::net::{Outbox, Route};
use crate::{Error, ErrorKind, Result};

/// The most datagrams read in one go, so that a flood cannot keep the game from ticking.
const MAX_BURST: usize = 2048;

/// A server's receive buffer holds a tick's datagrams from 1,000 players. Linux grants at most `net.core.rmem_max`.
const RECEIVE_BUFFER_BYTES: usize = 4 << 20;

/// A server asks the system for this many reads at once. Each may be several datagrams that the system has joined.
const BATCH: usize = 8;
const READ_BYTES: usize = 64 << 10;

/// Longer than any valid datagram, so that one which was cut off here is still too long.
const DATAGRAM_BYTES: usize = 2048;

/// A server's socket. It answers each client from the address that the client dialled, which on a machine with several
/// need not be the one that the system would choose.
pub(in crate::launch) struct ServerSocket {
    socket: Arc<SharedSocket>,
    sending: Sending,
    buffer: Vec<u8>,
    /// The way to browsers, whose datagrams come and go with the others.
    #[cfg(web)]
    pub lines: Option<Arc<super::web::Lines>>,
}

impl ServerSocket {
    pub fn listen(address: SocketAddr) -> Result<Self> {
        let opened = bind(address).and_then(|udp| Ok((UdpSocketState::new((&udp).into())?, udp)));
        let (state, udp) = opened.map_err(|error| cannot_listen(address, &error))?;
        // Some systems refuse what is over their limit, and the usual size will do.
        _ = SockRef::from(&udp).set_recv_buffer_size(RECEIVE_BUFFER_BYTES);
        let socket = Arc::new(SharedSocket { udp, state });
        Ok(Self {
            sending: Sending::new(Arc::clone(&socket)),
            socket,
            buffer: vec![0; BATCH * READ_BYTES],
            #[cfg(web)]
            lines: None,
        })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.socket.udp.local_addr()?)
    }

    /// Hands over the datagrams that are waiting, and returns how many there were.
    pub fn receive(&mut self, mut take: impl FnMut(Route, &mut [u8])) -> usize {
        let (mut parts, mut reads, mut count) = (self.buffer.chunks_mut(READ_BYTES), [RecvMeta::default(); BATCH], 0);
        let mut buffers = [(); BATCH].map(|()| IoSliceMut::new(parts.next().unwrap_or_default()));
        while count < MAX_BURST {
            let filled = match self.socket.state.recv((&self.socket.udp).into(), &mut buffers, &mut reads) {
                Ok(filled) => filled,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Such an error reports that an earlier datagram was not delivered. The timeouts deal with that.
                Err(_) => 0,
            };
            count += usize::from(filled == 0);
            for (read, buffer) in reads[..filled].iter().zip(&mut buffers) {
                let (route, stride) = (Route { peer: read.addr, local: read.dst_ip }, read.stride.max(1));
                buffer[..read.len].chunks_mut(stride).for_each(|datagram| take(route, datagram));
                count += read.len.div_ceil(stride).max(1);
            }
        }
        #[cfg(web)]
        if let Some(lines) = &self.lines {
            count += lines.receive(MAX_BURST, take);
        }
        count
    }

    pub fn send(&mut self, outbox: &mut Outbox) {
        #[cfg(web)]
        self.lines.iter().for_each(|lines| lines.send(outbox));
        self.sending.send(outbox);
    }
}

/// A client's socket. Until a server has answered there is one for each of its addresses, as they are tried.
pub(in crate::launch) struct Dialler {
    tried: Vec<Dialled>,
    /// The addresses that are yet to be tried, with the next one last.
    untried: Vec<SocketAddr>,
    has_sent: bool,
}

/// A socket for one server address. It is not connected, which would tie it to this machine's present address.
struct Dialled {
    udp: UdpSocket,
    server: SocketAddr,
}

impl Dialled {
    fn new(server: SocketAddr) -> Result<Self> {
        let server = match server.ip().to_canonical() {
            IpAddr::V4(ip) => (ip, server.port()).into(),
            IpAddr::V6(_) => server,
        };
        let local: IpAddr = match server.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let open = || bind((local, 0).into());
        // Connecting sends nothing, and tells at once if no route leads there.
        let udp = open().and_then(|probe| probe.connect(server)).and_then(|()| open());
        udp.map(|udp| Self { udp, server })
            .map_err(|it| Error::new(ErrorKind::Io, format!("cannot reach {server}: {it}")))
    }

    /// The next datagram from the server, among `budget` at most.
    fn receive<'a>(&self, buffer: &'a mut [u8], budget: &mut usize) -> Option<&'a mut [u8]> {
        loop {
            *budget = budget.checked_sub(1)?;
            match self.udp.recv_from(buffer) {
                Ok((len, from)) if (from.ip(), from.port()) == (self.server.ip(), self.server.port()) => {
                    return Some(&mut buffer[..len]);
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return None,
                // This is a datagram from another sender, or the report that an earlier one was not delivered.
                _ => {}
            }
        }
    }
}

impl Dialler {
    /// The first datagram goes to the first address, and each later one to one more address. It is an error if none of
    /// them can be reached.
    pub fn dial(addresses: &[SocketAddr]) -> Result<Self> {
        let untried = addresses.iter().rev().copied().collect();
        let mut socket = Self { tried: Vec::new(), untried, has_sent: false };
        socket.try_another().map(|()| socket)
    }

    fn try_another(&mut self) -> Result<()> {
        let mut first_error = None;
        while let Some(server) = self.untried.pop() {
            match Dialled::new(server) {
                Ok(dialled) => {
                    self.tried.push(dialled);
                    return Ok(());
                }
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        first_error.map_or(Ok(()), Err)
    }

    /// Passes each datagram to `take`. Once that says that a server has accepted the client, the others are dropped.
    pub fn receive(&mut self, mut take: impl FnMut(&mut [u8]) -> bool) {
        let (mut buffer, mut budget, mut chosen) = ([0; DATAGRAM_BYTES], MAX_BURST, None);
        for (index, dialled) in self.tried.iter().enumerate() {
            while let Some(datagram) = dialled.receive(&mut buffer, &mut budget) {
                chosen = chosen.or(take(datagram).then_some(index));
            }
        }
        if let Some(index) = chosen {
            self.tried.swap(0, index);
            self.tried.truncate(1);
            self.untried.clear();
        }
    }

    /// A datagram that the system refuses is lost, as any may be.
    pub fn send(&mut self, datagram: &[u8]) {
        if std::mem::replace(&mut self.has_sent, true) {
            _ = self.try_another();
        }
        self.tried.iter().for_each(|dialled| _ = dialled.udp.send_to(datagram, dialled.server));
    }
}

pub(super) fn bind(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = socket2::Socket::new(socket2::Domain::for_address(address), socket2::Type::DGRAM, None)?;
    // Systems differ in whether `[::]` hears IPv4 too, and some cannot.
    if address.is_ipv6() {
        _ = socket.set_only_v6(false);
    }
    socket.bind(&address.into())?;
    socket.set_nonblocking(true)?;
    Ok(socket.into())
}
