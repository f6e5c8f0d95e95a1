//! A page's sockets: its line to the server that it came from, and queues to a server of its own.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddr};
use std::rc::{Rc, Weak};

use crate::Result;
use crate::launch::native::address::ANY_LOOPBACK_PORT;
use crate::net::{Outbox, Route};
use crate::platform::page;

type Queue<T> = RefCell<VecDeque<T>>;

/// What lies between the page's own server and its clients, whose ports are their places in `to_clients`.
#[derive(Default)]
struct Loopback {
    to_server: Queue<(u16, Vec<u8>)>,
    to_clients: RefCell<Vec<VecDeque<Vec<u8>>>>,
}

thread_local! {
    static OWN_SERVER: RefCell<Weak<Loopback>> = const { RefCell::new(Weak::new()) };
}

pub(in crate::launch) struct ServerSocket(Rc<Loopback>);

impl ServerSocket {
    pub fn listen(_: SocketAddr) -> Result<Self> {
        let loopback = Rc::default();
        OWN_SERVER.set(Rc::downgrade(&loopback));
        Ok(Self(loopback))
    }

    /// No other server has port 0.
    pub fn address(&self) -> Result<SocketAddr> {
        Ok(ANY_LOOPBACK_PORT)
    }

    pub fn receive(&mut self, mut take: impl FnMut(Route, &mut [u8])) -> usize {
        let mut waiting = self.0.to_server.take();
        for (port, datagram) in &mut waiting {
            take(SocketAddr::from((Ipv4Addr::LOCALHOST, *port)).into(), datagram);
        }
        waiting.len()
    }

    pub fn send(&mut self, outbox: &mut Outbox) {
        let mut queues = self.0.to_clients.borrow_mut();
        outbox.drain(|to, datagram| queues[usize::from(to.port())].push_back(datagram.to_vec()));
    }
}

/// Holds the way to the page's own server and the client's port there, or nothing for the page's line.
pub(in crate::launch) struct Dialler(Option<(Rc<Loopback>, u16)>);

impl Dialler {
    pub fn dial(addresses: &[SocketAddr]) -> Result<Self> {
        let own = OWN_SERVER.with_borrow(Weak::upgrade).filter(|_| addresses == [ANY_LOOPBACK_PORT]);
        Ok(Self(own.map(|loopback| {
            let port = loopback.to_clients.borrow().len() as u16;
            loopback.to_clients.borrow_mut().push(VecDeque::new());
            (loopback, port)
        })))
    }

    pub fn receive(&mut self, mut take: impl FnMut(&mut [u8]) -> bool) {
        let next = || match &self.0 {
            Some((loopback, port)) => loopback.to_clients.borrow_mut()[usize::from(*port)].pop_front(),
            None => page::ask("receive", []),
        };
        std::iter::from_fn(next).for_each(|mut datagram| _ = take(&mut datagram));
    }

    pub fn send(&mut self, datagram: &[u8]) {
        match &self.0 {
            Some((loopback, port)) => loopback.to_server.borrow_mut().push_back((*port, datagram.to_vec())),
            None => _ = page::ask("send", datagram),
        }
    }
}
