//! Joining through a link that has a bandwidth and a queue, which the Lab's have not.

use std::collections::VecDeque;
use std::net::Ipv4Addr;
use std::time::Duration;

use super::{Server, ServerOptions};
use crate::ecs::Random;
use crate::net::{Client, Game, Input};
use crate::scene::Scene;
use crate::{Authoring, Component};

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Shrug(bool);

#[derive(Component, Authoring, Clone)]
struct Inscription(String);

/// The delay in each direction.
const DELAY: Duration = Duration::from_millis(25);
const IP_AND_UDP_BYTES: usize = 28;

/// Joins a server whose scene has 0.9 MB drawn from so many `letters`, through a link that drops what would wait for
/// longer than `queue`. Returns the game's seconds and the bytes that took.
fn join(letters: usize, bits_a_second: f64, queue: Duration) -> (f64, u64) {
    let level = |entities: &str| {
        Scene::from_ron(&format!(r#"(version: 1, prefabs: [(name: "player")], entities: [{entities}])"#)).unwrap()
    };
    let random = Random::new(1);
    let text: String = (0..900_000).map(|_| char::from(b'a' + random.below(letters) as u8)).collect();
    let game = Game::new("game", |_| {}).scene(level("")).player::<Shrug>("player");
    let mut server = Server::new(&game, ServerOptions { seed: 0, secret: 0, max_players: 1 }).unwrap();
    server.change_scene(level(&format!(r#"(components: {{ "Inscription": "{text}" }})"#))).unwrap();

    // A label: no socket is opened.
    let address = (Ipv4Addr::LOCALHOST, 1).into();
    let mut client = Client::new(&game, address, "ann", false, None).unwrap();
    let (mut up, mut down) = (VecDeque::<(Duration, Vec<u8>)>::new(), VecDeque::<(Duration, Vec<u8>)>::new());
    let (tick, mut now, mut busy_until) = (server.tick_length(), Duration::ZERO, Duration::ZERO);
    while !client.has_started() {
        now += tick;
        while let Some((_, mut datagram)) = down.pop_front_if(|(due, _)| *due <= now) {
            client.receive(&mut datagram);
        }
        client.update(tick).unwrap();
        assert_eq!(client.ending(), None, "after {now:?}");
        client.outbox().drain(|_, datagram| up.push_back((now + DELAY, datagram.to_vec())));
        while let Some((_, mut datagram)) = up.pop_front_if(|(due, _)| *due <= now) {
            server.receive(address, &mut datagram);
        }
        server.update(tick).unwrap();
        server.outbox().drain(|_, datagram| {
            if busy_until < now + queue {
                let bits = 8 * (datagram.len() + IP_AND_UDP_BYTES);
                busy_until = busy_until.max(now) + Duration::from_secs_f64(bits as f64 / bits_a_second);
                down.push_back((busy_until + DELAY, datagram.to_vec()));
            }
        });
    }
    assert!(client.app.world().view::<&Inscription>().iter().map(|it| &it.0).eq([&text]));
    (now.as_secs_f64(), client.stats().bytes_received)
}

#[test]
fn a_large_scene_is_sent_compressed() {
    let (_, bytes) = join(2, 1e6, Duration::from_secs(1));
    assert!(bytes < 200_000, "{bytes}");
}

#[test]
fn a_slow_link_carries_few_copies() {
    for (bits_a_second, queue_ms) in [(1e6, 20), (1e6, 1000), (256e3, 5000)] {
        let (seconds, _) = join(26, bits_a_second, Duration::from_millis(queue_ms));
        // Such text shrinks to no less than 4.7 bits a letter.
        let least = 900_000.0 * 4.7 / bits_a_second;
        assert!(seconds < 1.5 * least, "{seconds} s at {bits_a_second} bit/s, where {least} s is the least");
    }
}

#[test]
fn a_slow_link_that_makes_progress_is_not_timed_out() {
    let (seconds, _) = join(26, 64e3, Duration::from_secs(1));
    assert!(seconds > 60.0, "the link is too fast to show it: {seconds} s");
}
