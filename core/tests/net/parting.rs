//! What was sent before a goodbye or a kick is delivered.

use graftwork::net::{Connection, Game, Joined, Lab, Left, Link, ReceivedFrom, SendTo};
use graftwork::prelude::*;

use crate::walkers::*;

#[derive(Message, Clone)]
#[message(net = to_server)]
struct Bye(String);

#[derive(Message, Clone)]
#[message(net = to_client)]
struct Banned {
    evidence: Option<Entity>,
}

#[derive(Resource, Default)]
#[resource(outside)]
struct Log(Vec<String>);

fn write_log(
    mail: Mailbox,
    connections: Query<&Connection>,
    received: Query<(Entity, &Health, &ReceivedFrom)>,
    mut log: ResMut<Log>,
) {
    for bye in mail.read::<Bye>() {
        let sender = bye.sender().and_then(|sender| connections.get(sender).ok());
        log.0.push(format!("{}: {:.8}", sender.map_or("nobody", Connection::name), bye.message().0));
    }
    log.0.extend(received.iter().map(|(_, health, _)| format!("health {}", health.0)));
    log.0.extend(mail.read::<Left>().map(|left| format!("{} left", left.name)));
    log.0.extend(mail.read::<Banned>().map(|_| "banned".to_owned()));
}

fn logging(more: fn(&mut App)) -> Game {
    let setup = move |app: &mut App| more(app.add_system(write_log));
    game_with(LEVEL, move |app| {
        app.world_mut().insert_resource(Log::default());
        setup(app);
    })
    .accept_from_clients::<Health>()
}

fn log(app: &App) -> Vec<String> {
    let mut lines = app.world().resource::<Log>().unwrap().0.clone();
    lines.dedup();
    lines
}

fn links() -> impl Iterator<Item = Link> {
    (0..8).map(|seed| bad_link().loss_percent(20.0).seed(seed)).chain([Link::default()])
}

#[test]
fn what_a_client_sends_just_before_it_leaves_arrives_while_its_connection_is_alive() {
    for link in links() {
        let (mut lab, client) = lab(&logging(|_| {}), link);
        let world = lab.client_mut(client).world_mut();
        world.send(None, To::All, Bye("long".repeat(5000)));
        world.send(None, To::All, Bye("gg".to_owned()));
        world.spawn((Health(3), SendTo::SERVER));
        lab.leave(client);
        assert!(!lab.is_connected(client));
        lab.run(300).unwrap();
        assert_eq!(log(lab.server()), ["first: longlong", "first: gg", "health 3", "first left"], "{link:?}");
    }
}

#[test]
fn a_message_before_a_kick_arrives_even_if_the_entity_that_it_names_never_does() {
    for link in links() {
        let (mut lab, client) = lab(&logging(|_| {}), link);
        // The snapshots that have the evidence are lost, and the messages are sent again.
        lab.set_link(client, link.loss_percent(100.0)).unwrap();
        let world = lab.server_mut().world_mut();
        let evidence = Some(world.spawn(Health(1)));
        world.send(None, To::All, Banned { evidence });
        world.query::<&mut Connection>().for_each(|connection| connection.kick("cheating"));
        lab.run(12).unwrap();
        lab.set_link(client, link).unwrap();
        lab.run(300).unwrap();
        assert_eq!((log(lab.client(client)), lab.is_connected(client)), (vec!["banned".to_owned()], false), "{link:?}");
    }
}

#[test]
fn a_player_who_is_kicked_on_joining_gets_the_message_before_that() {
    fn ban(mut mail: Mailbox, mut connections: Query<&mut Connection>) {
        for joined in mail.read::<Joined>() {
            mail.send(None, To::Entity(joined.connection), Banned { evidence: None });
            connections.get_mut(joined.connection).unwrap().kick("banned");
        }
    }
    thread_local!(static HEARD: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
    fn count(mail: Mailbox) {
        HEARD.set(HEARD.get() + mail.read::<Banned>().count());
    }
    for link in links() {
        let mut lab = Lab::new(&logging(|app| _ = app.add_system(ban).add_system(count)), link).unwrap();
        assert_eq!(lab.join("first").unwrap_err().to_string(), "refused: banned");
        assert_eq!(HEARD.take(), 1, "{link:?}");
    }
}
