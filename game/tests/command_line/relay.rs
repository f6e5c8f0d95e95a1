//! A bad network between two real processes on this machine.

use std::io::ErrorKind;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use graftwork::prelude::Random;

/// The same in each direction.
#[derive(Clone, Copy)]
pub struct Conditions {
    pub rtt_ms: f32,
    pub jitter_ms: f32,
    pub loss_percent: f32,
}

/// What a relay has done with the datagrams that it was given.
#[derive(Debug, Default)]
pub struct Tally {
    pub passed: u32,
    pub lost: u32,
    /// Of those that it passed on.
    pub total_delay: Duration,
}

/// Passes datagrams between a server and one client, late or not at all.
pub struct Relay {
    pub address: SocketAddr,
    is_over: Arc<AtomicBool>,
    thread: Option<JoinHandle<Tally>>,
}

impl Relay {
    pub fn start(server: SocketAddr, conditions: Conditions) -> Self {
        assert!(server.ip().is_loopback());
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        let (address, is_over) = (socket.local_addr().unwrap(), Arc::<AtomicBool>::default());
        let seen = Arc::clone(&is_over);
        Self { address, is_over, thread: Some(thread::spawn(move || run(&socket, server, conditions, &seen))) }
    }

    pub fn stop(mut self) -> Tally {
        self.is_over.store(true, Ordering::Relaxed);
        self.thread.take().unwrap().join().unwrap()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Relaxed);
    }
}

struct Held {
    since: Instant,
    due: Instant,
    to: SocketAddr,
    bytes: Vec<u8>,
}

fn run(socket: &UdpSocket, server: SocketAddr, conditions: Conditions, is_over: &AtomicBool) -> Tally {
    let (random, mut buffer) = (Random::new(1), [0; 2048]);
    let (mut held, mut client, mut tally) = (Vec::<Held>::new(), None, Tally::default());
    while !is_over.load(Ordering::Relaxed) {
        match socket.recv_from(&mut buffer) {
            Ok(_) if random.f32() * 100.0 < conditions.loss_percent => tally.lost += 1,
            Ok((length, from)) => {
                client = if from == server { client } else { Some(from) };
                let to = if from == server { client } else { Some(server) };
                let delay_ms = conditions.rtt_ms / 2.0 + random.range(-conditions.jitter_ms..conditions.jitter_ms);
                let since = Instant::now();
                let due = since + Duration::from_secs_f32(delay_ms.max(0.0) / 1000.0);
                held.extend(to.map(|to| Held { since, due, to, bytes: buffer[..length].to_vec() }));
            }
            // A socket's own time limit is only as fine as the system's tick, which may be 10 ms.
            Err(error) if error.kind() == ErrorKind::WouldBlock => thread::sleep(Duration::from_micros(500)),
            // These report an earlier datagram that found nobody.
            Err(_) => {}
        }
        for datagram in held.extract_if(.., |datagram| datagram.due <= Instant::now()) {
            _ = socket.send_to(&datagram.bytes, datagram.to);
            tally.passed += 1;
            tally.total_delay += datagram.since.elapsed();
        }
    }
    tally
}
