use capsules::controls::Controls;
use capsules::platforms::Platform;
use graftwork::net::{Lab, Link, Player, Stats};
use graftwork::prelude::*;
use graftwork::render::{Camera, FollowCamera, Key};

use crate::{SECOND, keyboard, lab, lab_in_a_void, mine, position, scores, steering};

#[test]
fn wasd_and_the_arrows_steer_on_the_server_and_opposite_keys_cancel() {
    let mut lab = lab_in_a_void(Link::default());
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
    let mut lab = lab_in_a_void(Link::default());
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
        app.draw(0.5).unwrap();
        let drawn = app.world().drawn_transform(mine(app)).unwrap().position;
        let offset = app.world().resource::<Camera>().unwrap().position - drawn;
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
fn with_the_platform_gone_the_timer_and_the_spinning_cubes_cost_nothing() {
    let bytes_a_second = |scene| {
        let game = capsules::game().unwrap().scene(Scene::from_ron(scene).unwrap());
        let mut lab = Lab::new(&game, Link::default()).unwrap();
        let world = lab.server_mut().world_mut();
        let platforms: Vec<_> = world.view_filtered::<Entity, With<Platform>>().iter().collect();
        platforms.into_iter().for_each(|platform| world.despawn(platform).unwrap());
        let client = lab.join("ada").unwrap();
        let [before, after] = [3, 1].map(|seconds| {
            lab.run(seconds * SECOND).unwrap();
            lab.client(client).world().resource::<Stats>().unwrap().bytes_received
        });
        after - before
    };
    let in_a_void = bytes_a_second(r#"(version: 1, prefabs: [(name: "player")])"#);
    let in_the_arena = bytes_a_second(capsules::ARENA);
    assert!(in_the_arena <= in_a_void + 20, "{in_the_arena} bytes against {in_a_void}");
}
