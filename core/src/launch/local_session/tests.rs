use std::collections::VecDeque;
use std::sync::OnceLock;

use super::*;
use crate::Component;
use crate::net::{Player, ServerOptions};
use crate::scene::Scene;

#[derive(Component, crate::net::Input, Clone, Default, PartialEq)]
struct Press(bool);

const TICK: Duration = Duration::from_millis(17);

fn local_session(name: &str) -> LocalSession {
    let scene = Scene::from_ron(r#"(version: 1, prefabs: [(name: "player")])"#).unwrap();
    LocalSession::new(Game::new(name, |_| {}).scene(scene).player::<Press>("player"))
}

/// Runs both until the guest's status changes.
fn next_status(host: &mut LocalSession, guest: &mut LocalSession) -> Status {
    let before = guest.status();
    for _ in 0..2000 {
        host.pass_time(TICK);
        guest.pass_time(TICK);
        if guest.status() != before {
            break;
        }
    }
    guest.status()
}

fn hosting() -> (LocalSession, Host) {
    let mut host = local_session("game");
    host.host(address::ANY_LOOPBACK_PORT, 4, Some(("host", false)), 0).unwrap();
    let address = Host::Address(host.listening_address().unwrap());
    (host, address)
}

#[test]
fn one_party_can_join_leave_and_join_again_until_the_host_leaves() {
    let ((mut host, address), mut guest) = (hosting(), local_session("game"));
    for _ in 0..2 {
        guest.leave();
        assert_eq!(guest.status(), Status::Idle);
        guest.join(&address, "guest", false).unwrap();
        assert_eq!((guest.status(), next_status(&mut host, &mut guest)), (Status::Connecting, Status::Playing));
    }
    host.leave();
    assert_eq!(next_status(&mut host, &mut guest), Status::Closed("the server has ended the game".to_owned()));
}

#[test]
fn a_refusal_a_silent_host_and_a_lost_connection_are_told_apart() {
    let ((mut host, address), mut stranger, mut guest) = (hosting(), local_session("chess"), local_session("game"));
    stranger.join(&address, "stranger", false).unwrap();
    assert!(
        matches!(next_status(&mut host, &mut stranger), Status::Refused(why) if why.to_string().contains("other game"))
    );

    guest.join(&address, "guest", false).unwrap();
    assert_eq!(next_status(&mut host, &mut guest), Status::Playing);
    guest.set_lag(Link::default().loss_percent(100.0)).unwrap();
    assert!(matches!(next_status(&mut host, &mut guest), Status::Lost(_)));

    guest.join(&address, "guest", false).unwrap();
    assert!(matches!(next_status(&mut host, &mut guest), Status::Unreachable(_)));
}

#[test]
fn a_client_tries_each_address_of_a_name() {
    static ADDRESSES: OnceLock<Vec<SocketAddr>> = OnceLock::new();
    let ((mut host, _), mut guest) = (hosting(), local_session("game"));
    let deaf = [(); 2].map(|()| crate::launch::native::udp::ServerSocket::listen(address::ANY_LOOPBACK_PORT).unwrap());
    let addresses = deaf.iter().map(|it| it.address()).chain([host.listening_address()]);
    ADDRESSES.set(addresses.map(Result::unwrap).collect()).unwrap();
    guest.resolver = |_, _| Ok(ADDRESSES.get().unwrap().clone());
    guest.join(&"home".parse().unwrap(), "guest", false).unwrap();
    while guest.joining.is_some() {
        guest.poll_lookup(Duration::ZERO);
    }
    assert_eq!(next_status(&mut host, &mut guest), Status::Playing);
}

#[test]
fn a_passenger_steers_its_own_player_in_each_scene() {
    let think = |world: &mut crate::ecs::World, me| Press(world.get::<Player>(me).unwrap().name().ends_with('7'));
    let (mut host, mut swarm) = (local_session("game"), local_session("game"));
    swarm.game = swarm.game.clone().bot(think);
    host.host(address::ANY_LOOPBACK_PORT, 20, None, 0).unwrap();
    swarm.swarm(&Host::Address(host.listening_address().unwrap()), MAX_WORLDS + 1).unwrap();
    for _ in 0..2 {
        (0..90).for_each(|_| assert!(host.pass_time(TICK) && swarm.pass_time(TICK)));
        let server = &mut host.hosting.as_mut().unwrap().server;
        let players = server.app().world().view::<(&Player, &Press)>();
        let mut pressing: Vec<_> = players.iter().filter(|(_, it)| it.0).map(|(player, _)| player.name()).collect();
        pressing.sort_unstable();
        assert_eq!((pressing, players.iter().count()), (vec!["swarm-17", "swarm-7"], 17));
        server
            .change_scene(Scene::from_ron(r#"(version: 1, prefabs: [(name: "player"), (name: "b")])"#).unwrap())
            .unwrap();
    }
    assert_eq!(swarm.clients().filter(|client| !client.app.world().is_empty()).count(), 1);
    swarm.leave();
}

#[test]
fn after_a_stall_only_a_quarter_of_a_second_is_caught_up() {
    let (mut host, _) = hosting();
    host.pass_time(Duration::from_secs(60));
    assert_eq!(host.server().unwrap().ticks(), 15);
}

#[test]
fn the_ping_is_the_same_at_any_frame_rate() {
    for frame in [Duration::from_millis(7), Duration::from_millis(97), Duration::from_millis(130)] {
        // The address is a label, and the link runs on the test's clock.
        let (game, address) = (local_session("game").game.clone(), address::ANY_LOOPBACK_PORT);
        let mut server = Server::new(&game, ServerOptions { seed: 0, secret: 0, max_players: 1 }).unwrap();
        let mut client = Client::new(&game, address, "guest", false, None).unwrap();
        let (step, delay) = (Duration::from_millis(1), Duration::from_millis(75));
        let (mut up, mut down) = (VecDeque::new(), VecDeque::new());
        for now in (1..12_000).map(|it| step * it) {
            if now.as_millis().is_multiple_of(frame.as_millis()) {
                client.frame = frame;
                while let Some((_, mut datagram)) = down.pop_front_if(|(due, _): &mut (_, Vec<u8>)| *due <= now) {
                    client.receive(&mut datagram);
                }
                client.update(frame).unwrap();
                client.outbox().drain(|_, datagram| up.push_back((now + delay, datagram.to_vec())));
            }
            while let Some((_, mut datagram)) = up.pop_front_if(|(due, _)| *due <= now) {
                server.receive(address, &mut datagram);
            }
            server.update(step).unwrap();
            server.outbox().drain(|_, datagram| down.push_back((now + delay, datagram.to_vec())));
        }
        assert!((145..175).contains(&client.stats().round_trip.as_millis()), "{frame:?} {:?}", client.stats());
    }
}

#[test]
fn a_guest_that_quits_waits_until_its_last_message_has_arrived() {
    #[derive(crate::Message, Clone)]
    #[message(net = to_server)]
    struct Memoir(String);
    static READ: OnceLock<usize> = OnceLock::new();

    let ((mut host, address), (quit, has_quit)) = (hosting(), std::sync::mpsc::channel());
    host.hosting.as_mut().unwrap().server.app_mut().add_system(|mail: crate::message::Mailbox| {
        mail.read::<Memoir>().for_each(|memoir| READ.set(memoir.message().0.len()).unwrap());
    });
    std::thread::spawn(move || {
        let mut guest = local_session("game");
        guest.join(&address, "guest", false).and_then(|()| guest.wait_for_clients()).unwrap();
        guest.clients[0].0.app.world_mut().send(None, crate::message::To::All, Memoir("x".repeat(20_000)));
        drop(guest);
        quit.send(())
    });
    while has_quit.try_recv() == Err(std::sync::mpsc::TryRecvError::Empty) {
        host.pass_time(TICK);
        std::thread::sleep(TICK);
    }
    host.pass_time(2 * TICK);
    assert_eq!(READ.get(), Some(&20_000));
}

#[cfg(feature = "physics")]
#[test]
fn a_server_ends_at_once_if_a_startup_system_adds_a_collider_whose_model_is_missing() {
    use crate::app::{Stage, System};
    use crate::physics::{Collider, Shape};
    fn add_floor(world: &mut crate::ecs::World) {
        world.spawn(Collider::new(Shape::Model { path: "no such floor.glb".parse().unwrap(), convex: false }));
    }
    let (mut host, _) = hosting();
    host.hosting.as_mut().unwrap().server.app_mut().add_system(System::new(add_floor).stage(Stage::Startup));
    assert!(!host.advance(TICK).unwrap());
    assert!(host.disconnect_all().unwrap_err().to_string().starts_with("cannot load the model `no such floor.glb`"));
}
