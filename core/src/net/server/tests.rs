//! What only a client that breaks the protocol can try.

use std::net::Ipv4Addr;

use super::*;
use crate::Component;
use crate::memory::within_mib;
use crate::net::replicate::ids::NetIds;
use crate::net::replicate::words::Writer;
use crate::net::replicate::{EXACT, Replicate};
use crate::net::transport::{ClientEndpoint, Closed};
use crate::net::wire::control::{self, ToClient, ToServer};
use crate::net::wire::inputs::InputSender;
use crate::net::{Input, Player};
use crate::scene::Scene;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Press(#[input(range = 0..=1)] u8, f32);

struct Rogue {
    server: Server,
    endpoint: ClientEndpoint,
    /// A label: no socket is opened.
    address: SocketAddr,
}

impl Rogue {
    fn new() -> Self {
        let scene = Scene::from_ron(r#"(version: 1, prefabs: [(name: "player")])"#).unwrap();
        let game = Game::new("game", |_| {}).scene(scene).player::<Press>("player");
        let server = Server::new(&game, ServerOptions { seed: 0, secret: 0, max_players: 4 }).unwrap();
        let address = (Ipv4Addr::LOCALHOST, 1).into();
        Self { server, endpoint: ClientEndpoint::new(address, None).unwrap(), address }
    }

    fn greet(&mut self) {
        self.endpoint.send_message(&control::encode(&ToServer::Hello(self.server.manifest.clone())));
        self.endpoint.next_scene();
    }

    fn ask_to_play(&mut self, name: &str) {
        self.endpoint.send_message(&control::encode(&ToServer::Play { name: name.to_owned(), credential: [0; 32] }));
    }

    /// Returns how many snapshots came.
    fn run(&mut self, ticks: u32) -> usize {
        let (tick, mut snapshots) = (self.server.tick_length, 0);
        for _ in 0..ticks {
            self.endpoint.update(tick);
            self.endpoint.outbox.drain(|_, datagram| self.server.receive(self.address, &mut datagram.to_vec()));
            self.server.update(tick).unwrap();
            self.server
                .outbox()
                .drain(|_, datagram| snapshots += self.endpoint.receive(&mut datagram.to_vec()).iter().count());
        }
        snapshots
    }

    fn refusal(&mut self) -> Option<String> {
        std::iter::from_fn(|| self.endpoint.next_message()).find_map(|message| match control::decode(&message)? {
            ToClient::Refused { reason } => Some(reason),
            _ => None,
        })
    }

    fn players(&self) -> usize {
        self.server.app().world().view::<&Player>().iter().count()
    }
}

#[test]
fn snapshots_flow_only_after_asking_to_play_and_asking_twice_spawns_once() {
    let mut rogue = Rogue::new();
    rogue.greet();
    assert_eq!((rogue.run(30), rogue.players()), (0, 0));
    rogue.ask_to_play("once");
    rogue.ask_to_play("twice");
    assert_eq!((rogue.run(30), rogue.players()), (10, 1));
}

#[test]
fn playing_without_a_greeting_or_after_a_refusal_spawns_nothing() {
    let mut rogue = Rogue::new();
    rogue.ask_to_play("early");
    rogue.endpoint.send_message(b"{\"Howdy\": 2}");
    rogue.greet();
    rogue.ask_to_play("refused");
    assert_eq!((rogue.run(30), rogue.players()), (0, 0));
    assert_eq!(rogue.refusal().unwrap(), "other version: the server cannot read the greeting");
}

#[test]
fn the_server_checks_names_for_itself() {
    let mut rogue = Rogue::new();
    rogue.greet();
    rogue.ask_to_play("a\nforged line");
    rogue.run(30);
    assert_eq!((rogue.refusal().as_deref(), rogue.players()), (Some("a name has no control characters"), 0));
}

#[test]
fn a_client_that_never_asks_to_play_is_sent_away() {
    within_mib(4, || {
        let mut rogue = Rogue::new();
        for _ in 0..11 {
            assert_eq!(rogue.endpoint.closed(), None);
            rogue.run(59);
            rogue.endpoint.send_packet(b"still here");
        }
        assert_eq!(rogue.endpoint.closed(), Some(Closed::ByServer));
    });
}

#[test]
fn inputs_that_make_no_sense_are_counted_and_the_player_stays() {
    let mut rogue = Rogue::new();
    rogue.greet();
    rogue.ask_to_play("rogue");
    rogue.run(30);
    (0..10).for_each(|len| rogue.endpoint.send_packet(&vec![0; len]));
    assert_eq!((rogue.run(3), rogue.players(), rogue.server.endpoint.stats.dropped_datagrams), (1, 1, 10));
}

#[test]
fn a_long_name_or_a_full_server_is_refused_with_the_limit() {
    for (name, max_players, limit) in
        [("a".repeat(33), 4, "32"), ("a".repeat(60_000), 4, "32"), ("a".into(), 0, "is 0")]
    {
        let mut rogue = Rogue::new();
        rogue.server.max_players = max_players;
        within_mib(1, || {
            rogue.greet();
            rogue.ask_to_play(&name);
            rogue.run(90);
        });
        let refusal = rogue.refusal().unwrap();
        assert!(refusal.contains(limit) && refusal.len() < 100 && rogue.players() == 0, "{refusal}");
    }
}

#[test]
fn inputs_that_are_out_of_range_or_not_finite_are_dropped_and_counted() {
    for (press, is_good) in [(Press(1, 0.5), true), (Press(2, 0.0), false), (Press(1, f32::INFINITY), false)] {
        let mut rogue = Rogue::new();
        rogue.greet();
        rogue.run(30);
        rogue.ask_to_play("rogue");
        rogue.run(30);
        let (mut inputs, mut packet, mut words) = (InputSender::default(), BitWriter::default(), Vec::new());
        let out = &mut Writer::new(&mut words, NetIds::NONE, true);
        press.0.to_words(out, EXACT);
        press.1.to_words(out, EXACT);
        // The last word claims no lag.
        words.push(0);
        (1..=10).for_each(|ahead| inputs.push(rogue.server.authority.tick + 2 + ahead, &words));
        inputs.write(0, Default::default(), &mut packet);
        rogue.endpoint.send_packet(packet.bytes());
        rogue.run(12);
        let acted = rogue.server.app().world().view::<&Press>().iter().any(|it| *it != Press::default());
        assert_eq!((acted, rogue.server.endpoint.stats.dropped_inputs), (is_good, if is_good { 0 } else { 10 }));
    }
}
