//! A server and its clients on a network that repeats, reorders, damages and readdresses as it is told to. For fuzzing.
//!
//! It panics if the server breaks one of its promises.

use std::collections::HashSet;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use super::{Arrival, ClientEndpoint, Key, Lock, ServerEndpoint, Token, notice};

const CLIENTS: usize = 3;

// Addresses are only labels here, and are told apart by their ports.
/// The port of a client on a perfect link. What it sends can be repeated, but what is sent to it is not taped.
const BYSTANDER: u16 = 0;
/// A port that can be forged as a source, but where nobody listens.
const NOBODY: u16 = 1;
const PORTS: u16 = 8;

fn address(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

/// Each step is a byte that chooses what to do, and the bytes that it needs.
pub struct Wiretap {
    server: ServerEndpoint,
    token: Option<Token>,
    bystander: ClientEndpoint,
    /// The clients, each with its port.
    clients: [(ClientEndpoint, u16); CLIENTS],
    /// Every datagram that has been seen, with the port that it is from or for, and whether it is for the server.
    tape: Vec<(Vec<u8>, u16, bool)>,
    /// How much of the tape has been delivered or lost.
    passed: usize,
    /// Bytes from `NOBODY`, less those to it.
    balance: i64,
    /// The messages that have been sent and have not arrived.
    under_way: HashSet<Vec<u8>>,
    sent: u32,
}

impl Wiretap {
    /// With a key, all clients have the same token.
    pub fn new(has_key: bool) -> Self {
        let mut server = ServerEndpoint::new(CLIENTS + 1);
        *server.lock() = has_key.then(|| Lock::new(Key::generate(), None));
        let token = server.lock().as_ref().map(|lock| lock.own_token("ann"));
        let mut wiretap = Self {
            server,
            bystander: connect(token.as_ref()),
            clients: [2, 3, 4].map(|port| (connect(token.as_ref()), port)),
            token,
            tape: Vec::new(),
            passed: 0,
            balance: 0,
            under_way: HashSet::new(),
            sent: 0,
        };
        (0..2).for_each(|_| wiretap.pass_time(Duration::ZERO));
        wiretap
    }

    /// How many of the clients' messages have arrived.
    pub fn messages(&self) -> usize {
        self.sent as usize - self.under_way.len()
    }

    /// Does one step.
    pub fn step(&mut self, kind: u8, bytes: &[u8]) {
        let [first, second, third] = [0, 1, 2].map(|place| bytes.get(place).copied().unwrap_or(0));
        let (number, rest) = (usize::from(first) % CLIENTS, bytes.get(3..).unwrap_or_default());
        let (client, port) = &mut self.clients[number];
        let chosen_port = u16::from(second) % PORTS;
        match kind % 12 {
            0 => self.pass_time(Duration::from_millis(16 * u64::from(first))),
            1 => self.deliver(),
            2 => self.passed = self.tape.len(),
            3 => *port = chosen_port.max(NOBODY + 1),
            4 => *client = connect(self.token.as_ref().filter(|_| second != 1)),
            5 => client.leave(),
            6 => {
                self.sent += 1;
                let message = [&self.sent.to_le_bytes()[..], &vec![third; 8 * usize::from(second)]].concat();
                client.send_message(&message);
                self.under_way.insert(message);
            }
            7 => client.send_raw(&[&[notice::MARK], bytes.get(1..).unwrap_or_default()].concat()),
            8 => self.give_server(chosen_port, rest.to_vec()),
            9 => _ = client.receive(&mut rest.to_vec()),
            // A datagram from the tape, counted from its end: cut short by `second / 8` bytes, and XORed with the rest.
            kind => {
                let Some((taped, ..)) = self.tape.iter().nth_back(third.into()) else { return };
                let mut datagram = taped[..taped.len().saturating_sub(usize::from(second / 8))].to_vec();
                datagram.iter_mut().zip(rest).for_each(|(byte, mask)| *byte ^= mask);
                if kind == 10 { self.give_server(chosen_port, datagram) } else { _ = client.receive(&mut datagram) }
            }
        }
    }

    fn pass_time(&mut self, elapsed: Duration) {
        self.server.update(elapsed);
        self.collect_from_server();
        self.bystander.update(elapsed);
        let mut said = Vec::new();
        self.bystander.outbox.drain(|_, datagram| said.push(datagram.to_vec()));
        for datagram in said {
            self.tape.push((datagram.clone(), BYSTANDER, true));
            self.give_server(BYSTANDER, datagram);
        }
        for (client, port) in &mut self.clients {
            client.update(elapsed);
            client.outbox.drain(|_, datagram| self.tape.push((datagram.to_vec(), *port, true)));
        }
        assert_eq!(self.bystander.closed(), None, "the bystander has lost its connection");
    }

    /// Does as an honest network would with what is new on the tape, and with the server's answers to that.
    fn deliver(&mut self) {
        while let Some((datagram, port, is_up)) = self.tape.get(self.passed).cloned() {
            self.passed += 1;
            if is_up {
                self.give_server(port, datagram);
            } else {
                let there = self.clients.iter_mut().filter(|(_, own)| *own == port);
                there.for_each(|(client, _)| _ = client.receive(&mut datagram.clone()));
            }
        }
    }

    fn give_server(&mut self, port: u16, mut datagram: Vec<u8>) {
        self.balance += if port == NOBODY { datagram.len() as i64 } else { 0 };
        let bystander = self.server.peer_at(address(BYSTANDER));
        match self.server.receive(address(port), &mut datagram) {
            Arrival::Connected(peer, to) | Arrival::Moved(peer, to) => {
                assert!(to != address(NOBODY) && Some(peer) != bystander, "a connection has been redirected");
            }
            Arrival::Messages(peer) => {
                while let Some(message) = self.server.next_message(peer) {
                    assert!(self.under_way.remove(&message), "a message has been forged or repeated");
                }
            }
            _ => {}
        }
        self.collect_from_server();
    }

    fn collect_from_server(&mut self) {
        self.server.outbox.drain(|to, datagram| match to.port() {
            BYSTANDER => _ = self.bystander.receive(&mut datagram.to_vec()),
            NOBODY => self.balance -= datagram.len() as i64,
            port => self.tape.push((datagram.to_vec(), port, false)),
        });
        assert!(self.balance >= 0, "a forged address has been sent more than came from it");
    }
}

fn connect(token: Option<&Token>) -> ClientEndpoint {
    ClientEndpoint::new(address(0), token).expect("the token is sound")
}
