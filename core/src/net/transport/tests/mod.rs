mod moving;
pub(super) mod nonces;

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;

use super::channels::MAX_MESSAGE_BYTES;
use super::*;
use crate::memory::within_mib;

/// A label: these tests open no socket.
const ADDRESS: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::LOCALHOST, 1));
const TICK: Duration = Duration::from_millis(16);

struct Ends {
    server: ServerEndpoint,
    client: ClientEndpoint,
    /// The client's address.
    address: SocketAddr,
    up: Pipe,
    down: Pipe,
    now: Duration,
    messages: Vec<Vec<u8>>,
    packets: usize,
    lost: usize,
}

impl Ends {
    fn connected(link: Link) -> Self {
        let (server, client) = (ServerEndpoint::new(4), ClientEndpoint::new(ADDRESS, None).unwrap());
        let (up, down) = (Pipe::new(link, 0), Pipe::new(link, 1));
        let mut ends = Self {
            server,
            client,
            address: ADDRESS,
            up,
            down,
            now: Duration::ZERO,
            messages: Vec::new(),
            packets: 0,
            lost: 0,
        };
        while ends.client.is_connecting() {
            ends.run(1);
        }
        ends
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.now += TICK;
            self.down.receive(self.now, |datagram| _ = self.client.receive(datagram));
            self.client.update(TICK);
            self.client.outbox.drain(|_, datagram| self.up.send(self.now, datagram));
            self.up.receive(self.now, |datagram| match self.server.receive(self.address, datagram) {
                Arrival::Messages(peer) => self.messages.extend(std::iter::from_fn(|| self.server.next_message(peer))),
                Arrival::Packet(..) => self.packets += 1,
                _ => {}
            });
            self.lost += self.server.update(TICK).len();
            self.server.outbox.drain(|to, datagram| {
                if to == self.address {
                    self.down.send(self.now, datagram);
                }
            });
        }
    }

    #[track_caller]
    fn assert_still_talking(&mut self) {
        self.client.send_message(b"still here");
        self.run(3);
        assert_eq!((self.messages.pop().as_deref(), self.lost), (Some(&b"still here"[..]), 0));
    }
}

#[test]
fn the_longest_message_arrives_whole_and_in_order_over_a_bad_link() {
    let mut ends =
        Ends::connected(Link::default().rtt_ms(100).jitter_ms(30).loss_percent(20.0).duplicate_percent(10.0));
    let messages = [(0..MAX_MESSAGE_BYTES).map(|index| (index % 251) as u8).collect(), Vec::new(), vec![7; 1000]];
    messages.iter().for_each(|message| _ = ends.client.send_message(message));
    ends.run(300);
    assert_eq!(ends.messages, messages);
}

#[test]
fn the_lane_regains_its_rate_when_the_way_becomes_longer() {
    let mut ends = Ends::connected(Link::default());
    ends.assert_still_talking();
    (ends.up.link, ends.down.link) = (Link::default().rtt_ms(300), Link::default().rtt_ms(300));
    (0..8).for_each(|_| _ = ends.client.send_message(&vec![7; 32_000]));
    // The smallest window would take 26 s.
    ends.run(750);
    assert_eq!(ends.messages.len(), 8);
}

#[test]
fn a_longer_message_ends_that_connection() {
    within_mib(2, || {
        let mut ends = Ends::connected(Link::default());
        ends.client.send_message(&vec![0; MAX_MESSAGE_BYTES + 1]);
        ends.run(90);
        assert_eq!((ends.messages.len(), ends.lost, ends.client.closed()), (0, 1, Some(Closed::ByServer)));
    });
}

#[test]
fn an_idle_connection_sends_only_keep_alives() {
    let mut ends = Ends::connected(Link::default());
    ends.assert_still_talking();
    let before = ends.server.stats.bytes_sent;
    ends.run(125);
    assert!(ends.server.stats.bytes_sent - before <= 8 * 20);
}

#[test]
fn datagrams_of_every_prefix_and_awkward_length_are_dropped_on_both_ends() {
    let mut ends = Ends::connected(Link::default());
    for prefix in 0..=u8::MAX {
        for len in [0, 1, 2, 4, 19, 20, 59, 320, 1320, 1321] {
            let mut datagram: Vec<_> = [prefix].into_iter().chain([0xff; 1400]).take(len).collect();
            assert_eq!(ends.server.receive(ADDRESS, &mut datagram.clone()), Arrival::Nothing);
            assert_eq!(ends.client.receive(&mut datagram), None);
        }
    }
    assert_eq!((ends.server.stats.dropped_datagrams, ends.client.stats.dropped_datagrams), (2560, 2560));
    ends.assert_still_talking();
}

#[test]
fn neither_a_message_nor_a_packet_travels_as_it_is_and_no_changed_bit_is_taken() {
    let (mut ends, secret) = (Ends::connected(Link::default()), b"the password");
    let mut sent = Vec::new();
    ends.client.send_message(secret);
    ends.client.send_packet(secret);
    ends.client.update(TICK);
    ends.client.outbox.drain(|_, datagram| sent.push(datagram.to_vec()));
    for datagram in &mut sent {
        assert!(!datagram.windows(secret.len()).any(|window| window == secret));
        for bit in 0..8 * datagram.len() {
            let mut changed = datagram.clone();
            changed[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(ends.server.receive(ADDRESS, &mut changed), Arrival::Nothing);
        }
    }
    let arrivals: Vec<_> = sent.iter_mut().map(|datagram| ends.server.receive(ADDRESS, datagram)).collect();
    assert_eq!(arrivals, [Arrival::Packet(0, secret), Arrival::Messages(0)]);
}

#[test]
fn slices_and_empty_messages_never_reach_renet() {
    let mut ends = Ends::connected(Link::default());
    // Each payload starts with our channel's byte, then renet's kind, sequence and channel.
    let slice_beyond_its_count = [&[0, 2, 0, 0, 0, 5, 1, 0x44, 0xb0][..], &[0; 1200]].concat();
    let empty_message = [0, 0, 0, 0, 0, 1, 9, 0];
    for payload in [&slice_beyond_its_count[..], &empty_message, &[9]] {
        ends.client.send_raw(payload);
    }
    ends.run(1);
    assert_eq!(ends.server.stats.dropped_datagrams, 3);
    ends.assert_still_talking();
}

#[test]
fn a_flood_is_dropped_and_counted() {
    within_mib(2, || {
        let mut ends = Ends::connected(Link::default());
        (0..1000).for_each(|_| ends.client.send_packet(b"again"));
        ends.run(1);
        assert_eq!((ends.packets, ends.server.stats.dropped_datagrams), (128, 872));
        ends.assert_still_talking();
    });
}

#[test]
fn a_link_loses_and_delays_as_it_was_told() {
    let mut pipe = Pipe::new(Link::default().rtt_ms(100).jitter_ms(10).loss_percent(25.0), 0);
    (0..4000).for_each(|_| pipe.send(Duration::ZERO, b"x"));
    let arrived = [39, 50, 60, 1000].map(|ms| {
        let mut count = 0;
        pipe.receive(Duration::from_millis(ms), |_| count += 1);
        count
    });
    assert!(matches!(arrived, [0, 1400..1600, 1400..1600, 0]), "{arrived:?}");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn whatever_a_connected_client_sends_the_server_takes_the_next(payloads in vec((0..5_u8, vec(0..6_u8, 0..16)), 1..100)) {
        let mut ends = Ends::connected(Link::default());
        for (kind, rest) in payloads {
            ends.client.send_raw(&[&[0, kind], &rest[..]].concat());
        }
        ends.run(2);
        ends.client.disconnect();
        ends.run(1);
        ends.client = ClientEndpoint::new(ADDRESS, None).unwrap();
        ends.lost = 0;
        ends.run(5);
        ends.assert_still_talking();
    }
}
