//! Four bots play beside one that floods its server and one that has stopped acknowledging.

use std::collections::{HashMap, VecDeque};
use std::net::{SocketAddr, UdpSocket};
use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

use graftwork::prelude::Random;

use crate::process::{Run, names};
use crate::scrape::Monitor;

/// Of the server's resident memory. A flood that it kept would pass this within a second.
pub const MOST_GROWTH_BYTES: f64 = 8e6;

pub struct Siege {
    pub datagrams_sent: u64,
    /// The metrics as it began, and after each second.
    pub readings: Vec<HashMap<String, f64>>,
    /// Of the four.
    pub still_playing: usize,
}

pub fn measure(seconds: u32) -> Siege {
    let (server, address, monitor) = Monitor::server(&["--json"]);
    let mut bystanders = Run::start(&["swarm", &address, "--clients", "4", "--json"]);
    let (sockets, end) = ([(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap()), OnceLock::new());
    let _rogues = sockets.each_ref().map(|socket| {
        Run::start(&["join", &socket.local_addr().unwrap().to_string(), "--bot", "--headless", "--name", "rogue"])
    });
    let relay = |socket| Relay { socket, server: address.parse().unwrap(), client: None, end: &end };
    let (datagrams_sent, readings) = thread::scope(|scope| {
        let (flooder, deaf) = (relay(&sockets[0]), relay(&sockets[1]));
        let flooder = scope.spawn(|| flooder.flood());
        scope.spawn(|| deaf.withhold());
        bystanders.wait_for("the swarm plays");
        let mut readings = vec![monitor.wait_for("players", 6.0)];
        end.get_or_init(|| Instant::now() + Duration::from_secs(seconds.into()));
        for _ in 0..seconds {
            thread::sleep(Duration::from_secs(1));
            readings.push(monitor.read());
        }
        (flooder.join().unwrap(), readings)
    });
    server.signal("TERM");
    // A swarm fails if any of its bots has lost its connection.
    bystanders.json();
    let still_playing = names(&server.json()["players"]).iter().filter(|name| name.starts_with("swarm")).count();
    Siege { datagrams_sent, readings, still_playing }
}

/// Stands between a real client and the server, to which it is that client. It behaves until `end` is set.
struct Relay<'a> {
    socket: &'a UdpSocket,
    server: SocketAddr,
    client: Option<SocketAddr>,
    end: &'a OnceLock<Instant>,
}

impl Relay<'_> {
    /// Passes on each datagram for which `passes`, told whether it is the client's, says so.
    fn run(&mut self, mut passes: impl FnMut(&Self, Option<(bool, &[u8])>) -> bool) {
        self.socket.set_nonblocking(true).unwrap();
        let (mut buffer, start) = ([0; 2048], Instant::now());
        while Instant::now() < self.end.get().copied().unwrap_or(start + Duration::from_secs(60)) {
            let Ok((length, from)) = self.socket.recv_from(&mut buffer) else {
                passes(self, None);
                continue;
            };
            let is_up = from != self.server;
            self.client = self.client.or(is_up.then_some(from));
            if passes(self, Some((is_up, &buffer[..length]))) {
                self.send(is_up, &buffer[..length]);
            }
        }
    }

    fn send(&self, is_up: bool, datagram: &[u8]) -> bool {
        let to = if is_up { Some(self.server) } else { self.client };
        to.is_some_and(|to| self.socket.send_to(datagram, to).is_ok())
    }

    /// Sends what the client has sent again, its handshake too: as it was, damaged, cut short and overlong.
    fn flood(mut self) -> u64 {
        let (random, mut seen, mut sent) = (Random::new(1), Vec::<Vec<u8>>::new(), 0);
        self.run(|relay, datagram| {
            match datagram {
                Some((true, bytes)) if seen.len() < 16 => seen.push(bytes.to_vec()),
                Some((true, bytes)) => seen[8 + random.below(8)] = bytes.to_vec(),
                Some((false, _)) => {}
                None if relay.end.get().is_none() => thread::sleep(Duration::from_millis(1)),
                None => (0..64).for_each(|turn| {
                    let mut bytes = seen[random.below(seen.len())].clone();
                    let place = random.below(bytes.len());
                    match turn % 4 {
                        0 => bytes[place] ^= 1 << random.below(8),
                        1 => bytes.truncate(place),
                        2 => bytes.resize(if turn == 2 { 65_000 } else { 1401 + random.below(1000) }, 0xff),
                        _ => {}
                    }
                    sent += u64::from(relay.send(true, &bytes));
                }),
            }
            true
        });
        sent
    }

    /// Lets the client have one old snapshot every two seconds, so that it stays, but acknowledges nothing recent.
    fn withhold(mut self) {
        let (mut held, mut last) = (VecDeque::new(), Instant::now());
        self.run(|relay, datagram| match datagram {
            Some((false, bytes)) if relay.end.get().is_some() => {
                held.push_back(bytes.to_vec());
                if last.elapsed() > Duration::from_secs(2) {
                    last = Instant::now();
                    held.pop_front().map(|oldest| relay.send(false, &oldest));
                }
                false
            }
            Some(_) => true,
            None => {
                thread::sleep(Duration::from_millis(2));
                false
            }
        });
    }
}
