//! `--web`: serves a game's page, and carries the datagrams of the browsers that open it.
//!
//! The datagrams are the ones that UDP would carry, so a browser is encrypted, admitted and limited like any client.

mod http;
mod lines;
mod seats;
mod site;
#[cfg(test)]
mod tests;
mod webtransport;

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::path::Path;
use std::sync::Arc;
use std::{io, thread};

pub(in crate::launch) use lines::Lines;
use seats::Seats;
use site::Site;
use tokio::sync::oneshot;
use webtransport::WebTransport;

use super::address::{self, Host, cannot_listen};
use crate::Result;

/// What the gateway's tasks share.
struct Shared {
    site: Site,
    lines: Arc<Lines>,
    seats: Arc<Seats>,
    webtransport: WebTransport,
}

/// Runs on a thread of its own, until it is dropped.
pub(in crate::launch) struct Gateway {
    address: SocketAddr,
    shared: Arc<Shared>,
    _stop: oneshot::Sender<()>,
}

impl Gateway {
    pub fn open(address: SocketAddr, root: &Path) -> Result<Self> {
        let site = Site::open(root)?;
        let (tcp, udp) = bind(address).map_err(|error| cannot_listen(address, &error))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(4).build()?;
        let (address, (stop, stopped)) = (tcp.local_addr()?, oneshot::channel());
        let (tcp, webtransport) = {
            let _within = runtime.enter();
            (tokio::net::TcpListener::from_std(tcp)?, WebTransport::open(udp)?)
        };
        let shared = Arc::new(Shared { site, lines: Arc::default(), seats: Arc::default(), webtransport });
        runtime.spawn(http::serve(tcp, Arc::clone(&shared)));
        runtime.spawn(webtransport::serve(Arc::clone(&shared)));
        thread::Builder::new().name("web".into()).spawn(move || runtime.block_on(stopped))?;
        Ok(Self { address, shared, _stop: stop })
    }

    pub fn lines(&self) -> Arc<Lines> {
        Arc::clone(&self.shared.lines)
    }

    /// `public` is where players dial the game, if that is known.
    pub fn link(&self, public: Option<&Host>) -> String {
        let port = self.address.port();
        let at = |ip| format!("http://{}/", SocketAddr::new(ip, port));
        match public {
            Some(Host::Name(name, _)) => format!("http://{name}:{port}/"),
            Some(Host::Address(public)) => at(public.ip()),
            None => match own_address().filter(|_| self.address.ip().is_unspecified()) {
                Some(own) => format!("http://localhost:{port}/ and, from other machines, {}", at(own)),
                None => at(address::reachable(self.address).ip()),
            },
        }
    }
}

/// This machine's address on its default route. Connecting a UDP socket only chooses the route, and sends nothing.
fn own_address() -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect((Ipv4Addr::new(192, 0, 2, 1), 9)).and_then(|()| socket.local_addr()).ok().map(|own| own.ip())
}

/// With port 0 the two get different ports, which is no harm, since the page is told that of UDP.
fn bind(address: SocketAddr) -> io::Result<(TcpListener, UdpSocket)> {
    let tcp = TcpListener::bind(address)?;
    tcp.set_nonblocking(true)?;
    Ok((tcp, super::udp::bind(address)?))
}
