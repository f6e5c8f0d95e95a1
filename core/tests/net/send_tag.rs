use graftwork::net::{Game, Lab, Link, Owner, ReceivedFrom, SendTo, ServerOnly, Stats};
use graftwork::prelude::*;
use graftwork::scene::Name;

use crate::memory::within_mib;
use crate::walkers::*;

/// Travels as JSON.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
struct Invitation {
    words: String,
    guests: Vec<Entity>,
    fee: f32,
}

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
struct Gift(Entity);

#[derive(Component, Clone)]
struct Mute;

fn accepting() -> Game {
    game().accept_from_clients::<Health>().accept_from_clients::<Name>().accept_from_clients::<Invitation>()
}

fn received(app: &App) -> Vec<Entity> {
    app.world().view::<(Entity, &ReceivedFrom)>().iter().map(|(entity, _)| entity).collect()
}

fn connection(lab: &Lab, name: &str) -> Entity {
    lab.server().world().get::<Owner>(player(lab.server(), name)).unwrap().0
}

fn dropped(app: &App) -> u64 {
    app.world().resource::<Stats>().unwrap().dropped_messages
}

#[test]
fn health_and_name_arrive_once_with_their_connection_and_can_be_sent_back() {
    let (mut lab, client) = lab(&accepting(), bad_link());
    let other = lab.join("other").unwrap();
    let sent = lab.client_mut(client).world_mut().spawn((Health(42), Name::new("Zoë \"Z\""), SendTo::SERVER));
    settle(&mut lab);
    let [arrived] = received(lab.server())[..] else { panic!("one entity") };
    let (world, from) = (lab.server().world(), connection(&lab, "first"));
    assert_eq!(world.get::<Health>(arrived).unwrap(), &Health(42));
    assert_eq!(world.get::<Name>(arrived).unwrap().as_str(), "Zoë \"Z\"");
    assert_eq!(world.get::<ReceivedFrom>(arrived).unwrap().0, from);
    assert!(!lab.client(client).world().contains(sent) && world.has::<ServerOnly>(arrived));

    lab.server_mut().world_mut().insert(arrived, SendTo(from)).unwrap();
    settle(&mut lab);
    let [back] = received(lab.client(client))[..] else { panic!("one entity") };
    assert_eq!(SendTo(lab.client(client).world().get::<ReceivedFrom>(back).unwrap().0), SendTo::SERVER);
    let copies = |app: &App| all::<Health>(app).into_iter().filter(|health| health.0 == 42).count();
    assert_eq!([lab.server(), lab.client(client), lab.client(other)].map(copies), [0, 1, 0]);
}

#[test]
fn every_client_gets_it_with_its_own_entities_in_either_form() {
    let (mut lab, first) = lab(&game(), bad_link());
    let second = lab.join("second").unwrap();
    let target = named(lab.server(), "crate").unwrap();
    let world = lab.server_mut().world_mut();
    let newcomer = world.spawn(Health(77));
    let invitation = Invitation { words: "come\n".to_owned(), guests: vec![newcomer, target, newcomer], fee: 0.1 };
    world.spawn((invitation, Gift(newcomer), SendTo::ALL));
    settle(&mut lab);
    for app in [lab.client(first), lab.client(second)] {
        let [Gift(newcomer)] = all(app)[..] else { panic!("one gift") };
        let guests = vec![newcomer, named(app, "crate").unwrap(), newcomer];
        assert_eq!(all::<Invitation>(app), [Invitation { words: "come\n".to_owned(), guests, fee: 0.1 }]);
        assert_eq!(app.world().get::<Health>(newcomer).unwrap(), &Health(77));
    }
}

#[test]
fn what_cannot_be_sent_is_an_error_and_loses_only_its_tag() {
    let (mut lab, client) = lab(&accepting(), Link::default());
    let mut fail = |on_server: bool, tag: SendTo, add: &dyn Fn(&mut World, Entity) -> graftwork::Result<()>| {
        let world = if on_server { lab.server_mut() } else { lab.client_mut(client) }.world_mut();
        let entity = world.spawn((Health(9), ServerOnly, tag));
        add(world, entity).unwrap();
        let error = lab.run(3).unwrap_err().to_string();
        lab.run(6).unwrap();
        let world = if on_server { lab.server() } else { lab.client(client) }.world();
        assert!(world.has::<Health>(entity) && !world.has::<SendTo>(entity));
        error.split_once(&format!("cannot send entity {entity}: ")).unwrap().1.to_owned()
    };
    assert_eq!(
        fail(true, SendTo(Entity::PLACEHOLDER), &|_, _| Ok(())),
        "unknown connection; name an entity with a `Connection`, or write `SendTo::ALL`"
    );
    assert_eq!(fail(false, SendTo::ALL, &|_, _| Ok(())), "unknown connection; a client writes `SendTo::SERVER`");
    assert_eq!(
        fail(true, SendTo::ALL, &|world, it| world.insert(it, Mute)),
        "`Mute` cannot be serialised; derive `Replicate` or `Authoring` for it, or remove it first"
    );
    assert_eq!(
        fail(false, SendTo::SERVER, &|world, it| world.insert(it, Paint(String::new()))),
        "the server does not take `Paint`; call `Game::accept_from_clients::<Paint>`"
    );
    let priceless = Invitation { words: String::new(), guests: Vec::new(), fee: f32::NAN };
    assert_eq!(
        fail(false, SendTo::SERVER, &|world, it| world.insert(it, priceless.clone())),
        "`Invitation`: NaN is not a finite number"
    );
    let long = fail(true, SendTo::ALL, &|world, it| world.insert(it, Paint("x".repeat(40_000))));
    assert!(long.contains("the limit is 4096"), "{long}");
    assert_eq!((received(lab.server()), received(lab.client(client))), (vec![], vec![]));
}

#[test]
fn a_server_takes_nothing_of_an_entity_with_a_type_that_it_does_not_accept() {
    let mut lab = Lab::new(&accepting(), Link::default()).unwrap();
    let client = lab.join_with(&accepting().accept_from_clients::<Paint>(), "eager").unwrap();
    let before = lab.server().world().len();
    lab.client_mut(client).world_mut().spawn((Health(1), Paint("red".to_owned()), SendTo::SERVER));
    settle(&mut lab);
    assert_eq!((lab.server().world().len(), dropped(lab.server())), (before, 1));
}

#[test]
fn a_server_holds_only_so_many_of_a_clients_entities_and_none_once_it_has_left() {
    within_mib(4, || {
        let (mut lab, client) = lab(&accepting(), Link::default());
        for number in 0..300 {
            lab.client_mut(client).world_mut().spawn((Health(number), SendTo::SERVER));
            lab.run(1).unwrap();
        }
        settle(&mut lab);
        assert_eq!((received(lab.server()).len(), dropped(lab.server())), (256, 44));
        lab.leave(client);
        lab.run(3).unwrap();
        assert_eq!(received(lab.server()), []);
    });
}

#[test]
fn a_client_holds_only_so_many_of_the_servers_entities() {
    let (mut lab, client) = lab(&game(), Link::default());
    within_mib(8, || {
        (0..4100).for_each(|number| _ = lab.server_mut().world_mut().spawn((Health(number), SendTo::ALL)));
        lab.run(90).unwrap();
    });
    assert_eq!((received(lab.client(client)).len(), dropped(lab.client(client))), (4096, 4));
}
