use capsules::controls::Controls;
use capsules::score::Score;
use graftwork::net::{Link, Mine, Player};
use graftwork::prelude::*;
use graftwork::render::{Anchor, Camera, FollowCamera, Hud, Key, Material};

use crate::{SECOND, keyboard, lab, mine, position, scores, steering};

#[test]
fn wasd_and_the_arrows_steer_on_the_server_and_opposite_keys_cancel() {
    let mut lab = lab(Link::default());
    let client = lab.join("ada").unwrap();
    for (keys, expected) in [
        (&[Key::W, Key::D][..], steering(1, 1)),
        (&[Key::S, Key::A], steering(-1, -1)),
        (&[Key::Up, Key::Left], steering(-1, 1)),
        (&[Key::Down, Key::Right], steering(1, -1)),
        (&[Key::A, Key::Right, Key::W, Key::S, Key::Space], Controls { right: 0, forward: 0, jump: true }),
    ] {
        let keyboard = keyboard(lab.client_mut(client));
        keyboard.release_all();
        keys.iter().for_each(|&key| keyboard.press(key));
        lab.run(SECOND / 2).unwrap();
        assert_eq!(lab.server().world().view::<&Controls>().iter().collect::<Vec<_>>(), [&expected]);
    }
}

#[test]
fn players_start_apart_and_with_no_points() {
    let mut lab = lab(Link::default());
    for number in 0..16 {
        lab.join(&format!("player {number}")).unwrap();
    }
    lab.run(SECOND / 2).unwrap();
    let places: Vec<Vec3> =
        lab.server().world().view::<(&Player, &Transform)>().iter().map(|(_, at)| at.position).collect();
    assert_eq!(scores(lab.server()), [0; 16]);
    for (index, a) in places.iter().enumerate() {
        assert!(places[..index].iter().all(|b| a.distance(*b) > 2.0), "{places:?}");
    }
}

#[test]
fn each_camera_follows_its_own_player_from_10_above_and_15_behind() {
    let mut lab = lab(Link::default());
    let clients = ["ada", "bob"].map(|name| lab.join(name).unwrap());
    keyboard(lab.client_mut(clients[0])).press(Key::S);
    lab.run(SECOND).unwrap();
    for client in clients {
        let app = lab.client_mut(client);
        app.draw(0.0).unwrap();
        let offset = app.world().resource::<Camera>().unwrap().position - position(app, mine(app));
        assert!(offset.abs_diff_eq(Vec3::new(0.0, 10.0, 15.0), 1e-4), "{offset}");
    }
}

#[test]
fn a_fixed_camera_stays_where_it_is() {
    let mut lab = lab(Link::default());
    let client = lab.join("ada").unwrap();
    let app = lab.client_mut(client);
    app.world_mut().query::<&mut FollowCamera>().for_each(|follow| follow.fixed = true);
    let before = app.world().resource::<Camera>().unwrap().clone();
    keyboard(app).press(Key::S);
    lab.run(SECOND).unwrap();
    let app = lab.client_mut(client);
    app.draw(0.0).unwrap();
    assert!(position(app, mine(app)).z > 5.0);
    assert_eq!(app.world().resource::<Camera>().unwrap(), &before);
}

#[test]
fn a_client_shows_the_ranking_the_others_names_the_keys_and_a_colour_each() {
    let mut lab = lab(Link::default());
    let [ada, _] = ["ada", "bob"].map(|name| lab.join(name).unwrap());
    lab.run(SECOND).unwrap();
    for (player, score) in lab.server_mut().world_mut().query::<(&Player, &mut Score)>() {
        score.0 = if player.name() == "bob" { 80 } else { 30 };
    }
    lab.run(SECOND).unwrap();
    let app = lab.client_mut(ada);
    app.draw(0.0).unwrap();

    let hud = app.world().resource::<Hud>().unwrap();
    let at = |anchor| -> Vec<_> {
        hud.lines().iter().filter(|line| line.anchor() == anchor).map(|line| (line.text(), line.value())).collect()
    };
    let bob = app.world().view_filtered::<Entity, (With<Player>, Without<Mine>)>().iter().next().unwrap();
    assert_eq!(at(Anchor::TopRight), [("1. bob", "80"), ("2. ada (you)", "30")]);
    assert_eq!(at(Anchor::Above(bob)), [("bob", "")]);
    assert_eq!(at(Anchor::Above(mine(app))), [("+30", "")]);
    assert!(at(Anchor::BottomLeft).contains(&("Jump", "Space")));
    assert_ne!(app.world().get::<Material>(bob).unwrap(), app.world().get::<Material>(mine(app)).unwrap());
}
