use graftwork::net::{ClientId, Connection, Game, Lab, Link, Owner, ServerOnly, Stats};
use graftwork::prelude::*;

use crate::memory::within_mib;
use crate::walkers::*;

#[derive(Message, Clone, Debug, PartialEq)]
#[message(net = to_server)]
struct Wave {
    times: u16,
}

#[derive(Message, Clone, Debug, PartialEq)]
#[message(net = to_server)]
enum Order {
    Follow(Entity),
    Turn(f32),
    Pick(#[message(range = 0..=3)] u8),
}

#[messages(net = to_client)]
mod news {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Text(pub String);

    #[derive(Clone, Debug, PartialEq)]
    pub struct About(pub graftwork::ecs::Entity);
}

/// Every message of one type that a world has delivered.
#[derive(Resource)]
#[resource(outside)]
struct Heard<M: 'static>(Vec<(Option<Entity>, To, M)>);

/// The names of all of them, in order.
#[derive(Resource)]
#[resource(outside)]
struct Names(Vec<&'static str>);

fn listen<M: Message + Clone>(app: &mut App) {
    app.world_mut().insert_resource(Heard::<M>(Vec::new()));
    app.add_system(|mail: Mailbox, mut heard: ResMut<Heard<M>>| {
        heard.0.extend(mail.read::<M>().map(|it| (it.sender(), it.receiver(), it.message().clone())));
    });
}

fn listening() -> Game {
    game_with(LEVEL, |app| {
        listen::<Wave>(app);
        listen::<Order>(app);
        listen::<news::Text>(app);
        listen::<news::About>(app);
        app.world_mut().insert_resource(Names(Vec::new()));
        app.add_system(|mail: Mailbox, mut names: ResMut<Names>| {
            names.0.extend(mail.read_all().map(|it| it.message_type().name()));
        });
    })
}

fn heard<M: Clone + 'static>(app: &App) -> Vec<(Option<Entity>, To, M)> {
    app.world().resource::<Heard<M>>().unwrap().0.clone()
}

fn dropped(app: &App) -> u64 {
    app.world().resource::<Stats>().unwrap().dropped_messages
}

fn connection(lab: &Lab, name: &str) -> Entity {
    lab.server().world().get::<Owner>(player(lab.server(), name)).unwrap().0
}

fn ask(lab: &mut Lab, client: ClientId, message: impl Message) {
    lab.client_mut(client).world_mut().send(None, To::All, message);
}

fn text(text: &str) -> news::Text {
    news::Text(text.to_owned())
}

#[test]
fn messages_reach_the_server_once_and_in_order_from_their_connection() {
    let (mut lab, client) = lab(&listening(), bad_link().loss_percent(20.0));
    for times in 0..100 {
        ask(&mut lab, client, Wave { times });
        ask(&mut lab, client, Order::Pick(1));
        lab.run(u64::from(times % 2)).unwrap();
    }
    lab.run(180).unwrap();
    let from = connection(&lab, "first");
    assert_eq!(
        heard::<Wave>(lab.server()),
        Vec::from_iter((0..100).map(|times| (Some(from), To::All, Wave { times })))
    );
    assert_eq!(lab.server().world().resource::<Names>().unwrap().0[1..], ["Wave", "Order::Pick"].repeat(100));
    assert_eq!(heard::<Wave>(lab.client(client)), []);
    assert_eq!(lab.server().world().get::<Connection>(from).unwrap().player(), player(lab.server(), "first"));
}

#[test]
fn a_client_names_entities_as_the_server_knows_them() {
    let (mut lab, client) = lab(&listening(), bad_link());
    let (me, target) = (mine(lab.client(client)), named(lab.client(client), "crate").unwrap());
    let world = lab.client_mut(client).world_mut();
    let local = world.spawn(());
    world.send(me, To::Me, Order::Follow(target));
    world.send(me, To::Entity(target), Order::Follow(local));
    world.send(me, To::Entity(local), Order::Pick(0));
    settle(&mut lab);
    let (from, target) = (Some(connection(&lab, "first")), named(lab.server(), "crate").unwrap());
    let expected = [
        (from, To::Entity(player(lab.server(), "first")), Order::Follow(target)),
        (from, To::Entity(target), Order::Follow(Entity::PLACEHOLDER)),
    ];
    assert_eq!((heard::<Order>(lab.server()), dropped(lab.server())), (expected.to_vec(), 1));
}

#[test]
fn the_server_addresses_everyone_one_connection_or_an_entity_on_every_client() {
    let (mut lab, first) = lab(&listening(), bad_link());
    let second = lab.join("second").unwrap();
    let (only, target) = (connection(&lab, "second"), named(lab.server(), "crate").unwrap());
    let world = lab.server_mut().world_mut();
    world.send(None, To::All, text("all"));
    world.send(None, To::Entity(only), text("second"));
    world.send(target, To::Me, text("crate"));
    settle(&mut lab);
    for (client, is_second) in [(first, false), (second, true)] {
        let target = named(lab.client(client), "crate").unwrap();
        let mut expected = vec![(None, To::All, text("all"))];
        expected.extend(is_second.then(|| (None, To::All, text("second"))));
        expected.push((Some(target), To::Entity(target), text("crate")));
        assert_eq!(heard::<news::Text>(lab.client(client)), expected);
    }
    assert_eq!(heard::<news::Text>(lab.server()), []);
}

#[test]
fn a_message_waits_for_an_entity_that_the_client_has_not_shown_and_keeps_its_place() {
    let (mut lab, client) = lab(&listening(), bad_link());
    let world = lab.server_mut().world_mut();
    let newcomer = world.spawn(Health(77));
    world.send(None, To::Entity(newcomer), news::About(newcomer));
    world.send(None, To::All, text("after"));
    settle(&mut lab);
    let world = lab.client(client).world();
    let [(None, to, news::About(about))] = heard(lab.client(client))[..] else { panic!("one message") };
    assert_eq!((to, world.get::<Health>(about).unwrap()), (To::Entity(about), &Health(77)));
    let names = world.resource::<Names>().unwrap().0.iter().filter(|name| !name.starts_with("Updated"));
    assert!(names.eq(["About", "Text"].iter()));
}

#[test]
fn a_message_can_name_an_entity_that_is_despawned_in_the_same_tick() {
    let (mut lab, client) = lab(&listening(), Link::default().rtt_ms(100));
    let (target, shown) = (named(lab.server(), "crate").unwrap(), named(lab.client(client), "crate").unwrap());
    lab.server_mut().world_mut().send(None, To::All, news::About(target));
    lab.server_mut().world_mut().despawn(target).unwrap();
    settle(&mut lab);
    assert_eq!(heard(lab.client(client)), [(None, To::All, news::About(shown))]);
}

#[test]
fn a_message_for_an_entity_that_is_not_replicated_holds_up_nothing() {
    let (mut lab, client) = lab(&listening(), Link::default());
    let world = lab.server_mut().world_mut();
    let secret = world.spawn((Health(1), ServerOnly));
    world.send(None, To::Entity(secret), text("lost"));
    world.send(secret, To::All, text("heard"));
    lab.run(6).unwrap();
    assert_eq!(heard(lab.client(client)), [(None, To::All, text("heard"))]);
    // It never left the server.
    assert_eq!([lab.server(), lab.client(client)].map(dropped), [1, 0]);
}

#[test]
fn a_message_in_the_wrong_direction_is_dropped_and_counted() {
    let (mut lab, client) = lab(&listening(), Link::default());
    ask(&mut lab, client, text("from a client"));
    lab.server_mut().world_mut().send(None, To::All, Wave { times: 1 });
    settle(&mut lab);
    for app in [lab.server(), lab.client(client)] {
        assert_eq!((heard::<Wave>(app), heard::<news::Text>(app), dropped(app)), (vec![], vec![], 1));
    }
}

#[test]
fn values_that_are_not_finite_or_out_of_range_are_dropped_and_counted() {
    let (mut lab, client) = lab(&listening(), Link::default());
    for order in [Order::Turn(f32::NAN), Order::Turn(f32::INFINITY), Order::Pick(4), Order::Pick(3)] {
        ask(&mut lab, client, order);
    }
    within_mib(1, || settle(&mut lab));
    let orders: Vec<Order> = heard(lab.server()).into_iter().map(|it| it.2).collect();
    assert_eq!((orders, dropped(lab.server())), (vec![Order::Pick(3)], 3));
}

#[test]
fn a_message_that_is_too_large_is_an_error_that_names_it() {
    within_mib(4, || {
        let (mut lab, client) = lab(&listening(), bad_link());
        lab.server_mut().world_mut().send(None, To::All, text(&"x".repeat(33_000)));
        lab.server_mut().world_mut().send(None, To::All, text(&"y".repeat(32_000)));
        assert_eq!(
            lab.run(1).unwrap_err().to_string(),
            "server: cannot send `Text`: it holds 4130 values, and the limit is 4096; text takes one for eight bytes"
        );
        lab.run(120).unwrap();
        assert_eq!(
            (heard(lab.client(client)), dropped(lab.server())),
            (vec![(None, To::All, text(&"y".repeat(32_000)))], 1)
        );
    });
}

#[test]
fn a_flood_is_dropped_and_counted_and_the_client_stays() {
    within_mib(4, || {
        let (mut lab, client) = lab(&listening(), Link::default());
        (0..5000).for_each(|times| ask(&mut lab, client, Wave { times }));
        lab.run(120).unwrap();
        assert!((256..256 + 4 * 120).contains(&heard::<Wave>(lab.server()).len()));
        lab.run(720).unwrap();
        let (taken, dropped) = (heard::<Wave>(lab.server()).len() as u64, dropped(lab.server()));
        assert!(dropped > 1000 && taken + dropped == 5000 && lab.is_connected(client), "{taken} and {dropped}");
    });
}

#[test]
fn a_burst_of_more_than_the_server_takes_at_once_waits_its_turn_even_after_a_goodbye() {
    within_mib(4, || {
        let (mut lab, client) = lab(&listening(), bad_link());
        (0..2000).for_each(|times| ask(&mut lab, client, Wave { times }));
        lab.leave(client);
        lab.run(120).unwrap();
        // A newcomer must not take its place meanwhile.
        lab.join("second").unwrap();
        lab.run(480).unwrap();
        assert!(heard::<Wave>(lab.server()).into_iter().map(|it| it.2.times).eq(0..2000));
        assert_eq!((dropped(lab.server()), player_names(lab.server())), (0, vec!["second".to_owned()]));
    });
}

#[test]
fn a_client_that_acknowledges_nothing_is_let_go_before_its_messages_pile_up() {
    within_mib(8, || {
        let (mut lab, deaf) = lab(&listening(), Link::default());
        let other = lab.join("other").unwrap();
        let to = To::Entity(connection(&lab, "first"));
        lab.set_link(deaf, Link::default().loss_percent(100.0)).unwrap();
        // Well within the ten seconds after which silence would end it anyway.
        for _ in 0..90 {
            lab.server_mut().world_mut().send(None, to, text(&"x".repeat(30_000)));
            lab.run(1).unwrap();
        }
        assert_eq!((player_names(lab.server()), lab.is_connected(other)), (vec!["other".to_owned()], true));
    });
}

#[test]
fn in_a_world_that_stands_alone_it_is_delivered() {
    let mut app = App::new();
    listen::<Wave>(&mut app);
    app.world_mut().send(None, To::All, Wave { times: 2 });
    app.tick().unwrap();
    assert_eq!(heard(&app), [(None, To::All, Wave { times: 2 })]);
}

#[test]
fn what_is_over_the_rate_waits() {
    #[derive(Message, Clone)]
    #[message(net = to_server)]
    struct Essay(String);

    let (mut lab, client) = lab(&listening(), Link::default());
    let received = |app: &App| app.world().resource::<Stats>().unwrap().bytes_received;
    within_mib(4, || {
        for _ in 0..15 {
            lab.server_mut().world_mut().send(None, To::All, text(&"x".repeat(30_000)));
            ask(&mut lab, client, Essay("x".repeat(30_000)));
        }
        lab.run(60).unwrap();
    });
    // A second's worth, with the packets' own bytes.
    let (up, down) = (received(lab.server()), received(lab.client(client)));
    assert!((60_000..90_000).contains(&up) && (240_000..300_000).contains(&down), "{up} up, {down} down");
    lab.run(90).unwrap();
    assert_eq!(heard::<news::Text>(lab.client(client)).len(), 15);
}

#[test]
fn a_client_that_has_too_much_to_send_is_told() {
    #[derive(Message, Clone)]
    #[message(net = to_server)]
    struct Novel(String);

    let (mut lab, client) = lab(&listening(), Link::default());
    (0..80).for_each(|_| ask(&mut lab, client, Novel("x".repeat(30_000))));
    let error = lab.run(3).unwrap_err().to_string();
    assert!(error.contains("cannot send `Novel`: 2 MiB wait to be sent already"), "{error}");
}
