use std::time::Duration;

use crate::app::System;
use crate::ecs::{Entity, With, World};
use crate::message::To;
use crate::net::{ClientId, Connection, Game, Input, Lab, Link, Player};
use crate::scene::Scene;
use crate::{Component, Message, listener};

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Nod(bool);

#[derive(Message, Clone)]
#[message(net = to_client)]
struct Verdict(u8);

#[derive(Component, Default)]
struct Ear(Vec<u8>);

#[listener]
impl Ear {
    #[on(side = Client)]
    fn hear(&mut self, verdict: &Verdict) {
        self.0.push(verdict.0);
    }
}

/// What the server's next `Update` does, after it has sent a verdict.
struct Deed(fn(&mut World));

fn act(world: &mut World) {
    if let Ok(Deed(deed)) = world.remove_resource() {
        world.send(None, To::All, Verdict(7));
        deed(world);
    }
}

fn lab(link: Link) -> (Lab, ClientId) {
    let scene = Scene::from_ron(r#"(version: 1, prefabs: [(name: "player")])"#).unwrap();
    let game = Game::new("game", |app| _ = app.add_system(System::new(act))).scene(scene).player::<Nod>("player");
    let mut lab = Lab::new(&game, link).unwrap();
    let client = lab.join("ann").unwrap();
    (lab, client)
}

/// Returns the reason that the client was given, and how many players the server keeps.
fn part(deed: fn(&mut World), seed: u64) -> (String, usize) {
    let (mut lab, client) = lab(Link::default().rtt_ms(150).jitter_ms(15).loss_percent(20.0).seed(seed));
    let ear = lab.client_mut(client).world_mut().spawn(Ear::default());
    lab.run(30 + seed).unwrap();
    lab.server_mut().world_mut().insert_resource(Deed(deed));
    lab.run(180).unwrap();
    assert_eq!(
        (&lab.client(client).world().get::<Ear>(ear).unwrap().0[..], lab.is_connected(client)),
        (&[7][..], false)
    );
    let reason = lab.clients().next().unwrap().disconnection().unwrap().to_owned();
    (reason, lab.server().world().view::<&Player>().iter().count())
}

#[test]
fn the_reason_and_the_messages_before_it_arrive_over_a_bad_link() {
    for seed in 0..6 {
        let kick = |world: &mut World| world.query::<&mut Connection>().for_each(|it| it.kick("too\nfast"));
        assert_eq!(part(kick, seed), ("too\u{fffd}fast".to_owned(), 0));
        assert_eq!(part(|world| world.end_game("ann has won").unwrap(), seed), ("ann has won".to_owned(), 1));
        let despawn = |world: &mut World| {
            let connection = world.view_filtered::<Entity, With<Connection>>().iter().next().unwrap();
            world.despawn(connection).unwrap();
        };
        assert_eq!(part(despawn, seed), ("the server has sent you away".to_owned(), 0));
    }
}

#[test]
fn a_server_that_shuts_down_first_sends_what_waits_in_its_post() {
    let (mut lab, client) = lab(Link::default().rtt_ms(150));
    let ear = lab.client_mut(client).world_mut().spawn(Ear::default());
    lab.server_mut().world_mut().send(None, To::All, Verdict(7));
    lab.server.shut_down("a signal").unwrap();
    lab.run(60).unwrap();
    assert_eq!(lab.client(client).world().get::<Ear>(ear).unwrap().0, [7]);
}

#[test]
fn a_game_that_has_ended_ticks_no_more_and_takes_nobody() {
    let (mut lab, _) = lab(Link::default());
    let ticks = lab.server.ticks();
    lab.server_mut().world_mut().end_game("over").unwrap();
    lab.run(30).unwrap();
    assert_eq!(lab.join("late").unwrap_err().to_string(), "refused: the server is shutting down");
    assert_eq!((lab.server.ticks(), lab.server.census().connections), (ticks + 1, 0));
    assert!(World::new().end_game("over").is_err());
}

#[test]
fn a_client_that_does_not_say_goodbye_is_hung_up_on() {
    let (mut lab, client) = lab(Link::default());
    lab.set_link(client, Link::default().loss_percent(100.0)).unwrap();
    lab.server.close().unwrap();
    lab.run_frame(Duration::from_secs(9)).unwrap();
    assert_eq!(lab.server.census().connections, 1);
    lab.run_frame(Duration::from_secs(2)).unwrap();
    assert_eq!(lab.server.census().connections, 0);
}
