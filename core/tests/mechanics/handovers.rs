//! Control that passes between players, seats and the server, and clients that stall.

use std::time::Duration;

use graftwork::net::{Game, Lab, Owner};
use graftwork::physics::{Collider, Physics, RigidBody, Velocity};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    x: i8,
    sit: bool,
    shove: bool,
}

#[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
struct Bench(Option<Entity>);

#[system(stage = Predict)]
fn walk(mut walkers: Query<(&Controls, &mut Velocity)>) {
    walkers.for_each(|(controls, velocity)| velocity.linear.x = controls.x.into());
}

#[system(stage = Predict)]
fn sit(players: Query<(Entity, &Controls)>, mut benches: Query<(Entity, &mut Bench)>, mut commands: Commands) {
    for (player, _) in players.iter().filter(|(_, controls)| controls.sit) {
        for (entity, bench) in benches.iter_mut() {
            if bench.0.is_none() {
                bench.0 = Some(player);
                commands.remove::<RigidBody>(player);
                commands.set_parent(player, entity);
                commands.insert(player, Transform::from_xyz(0.0, 2.0, 0.0));
            } else if bench.0.take_if(|sitter| *sitter == player).is_some() {
                commands.run(move |world| world.clear_parent(player));
                commands.insert(
                    player,
                    (
                        Transform::from_xyz(0.0, 1.0, 0.0),
                        RigidBody::dynamic().with_locked(graftwork::physics::Axes::ROTATION),
                    ),
                );
            }
        }
    }
}

#[system(stage = Predict)]
fn shove(players: Query<(Entity, &Controls)>, mut physics: ResMut<Physics>) {
    for (me, _) in players.iter().filter(|(_, controls)| controls.shove) {
        players
            .iter()
            .filter(|(other, _)| *other != me)
            .for_each(|(other, _)| physics.apply_impulse(other, Vec3::Y * 10.0));
    }
}

fn park() -> Game {
    let bench =
        r#"(name: "bench", components: { "Transform": (position: (0, 0, 3)), "Bench": None, "Predicted": () }),"#;
    game::<Controls>(module_path!(), yard("", bench), |_| ())
}

#[test]
fn a_body_that_the_server_takes_moves_and_gives_back_stays_where_it_was_put() {
    let (mut lab, client, ann) = with_ann(&park(), lossy());
    let owner = server(&mut lab).take::<Owner>(ann).unwrap();
    lab.run(30).unwrap();
    server(&mut lab).insert(ann, Transform::from_xyz(20.0, 1.0, 0.0)).unwrap();
    lab.run(30).unwrap();
    server(&mut lab).insert(ann, owner).unwrap();
    let errors: Vec<_> =
        (0..60).map(|_| lab.run(1).map(|()| (drawn(&lab, client, ann).x - 20.0).abs()).unwrap()).collect();
    assert!(worst(&errors) < 0.01, "{errors:?}");
    steer(&mut lab, client, Controls { x: 6, ..Controls::default() });
    lab.run(3).unwrap();
    assert!(drawn(&lab, client, ann).x > 20.1);
}

#[test]
fn one_whose_body_is_gone_still_sees_the_others_turn_and_stop() {
    let (mut lab, client, ann) = with_ann(&park(), lossy());
    let (bob, body) = (join_at(&mut lab, "bob", -2.0), player(lab.server(), "bob"));
    steer(&mut lab, bob, Controls { x: 2, ..Controls::default() });
    lab.run(20).unwrap();
    server(&mut lab).despawn(ann).unwrap();
    for x in [-5, 0] {
        steer(&mut lab, bob, Controls { x, ..Controls::default() });
        lab.run(90).unwrap();
    }
    assert!(place(lab.server(), body).x < -5.0 && drawn(&lab, client, body).distance(place(lab.server(), body)) < 0.01);
}

#[test]
fn a_seat_that_predicted_code_takes_and_leaves_stays_so_through_rollbacks() {
    let (mut lab, client, ann) = with_ann(&park(), lossy());
    let bench = named(lab.server(), "bench");
    let [own, own_bench] = [ann, bench].map(|it| lab.on_client(client, it).unwrap());
    for seat in [Some(own_bench), None] {
        steer(&mut lab, client, Controls { sit: true, ..Controls::default() });
        for tick in 0..45_u8 {
            lab.run(1).unwrap();
            steer(&mut lab, client, Controls::default());
            server(&mut lab).insert(bench, Collider::ball(0.1 + f32::from(tick) / 1000.0)).unwrap();
            let state = (lab.client(client).world().parent(own), seen(&lab, client, bench));
            assert_eq!(state, (seat, Some(Bench(seat.map(|_| own)))), "tick {tick}");
        }
    }
    lab.run(90).unwrap();
    assert_same(&lab, [client]);
}

#[test]
fn a_shove_in_predicted_code_throws_the_other_player_once_on_every_screen() {
    // With some seeds a snapshot tells of the press before its release has reached the server.
    (1..=10).for_each(shove_once);
}

fn shove_once(seed: u64) {
    let (mut lab, ann, _) = with_ann(&park(), lossy().seed(seed));
    let (bob, body) = (join_at(&mut lab, "bob", -1.5), player(lab.server(), "bob"));
    steer(&mut lab, ann, Controls { shove: true, ..Controls::default() });
    let mut tops = [0.0_f32; 3];
    for _ in 0..120 {
        lab.run(1).unwrap();
        steer(&mut lab, ann, Controls::default());
        let heights = [place(lab.server(), body), drawn(&lab, ann, body), drawn(&lab, bob, body)];
        tops = std::array::from_fn(|side| tops[side].max(heights[side].y));
    }
    assert!(tops[0] > 2.2 && tops.iter().all(|top| (top - tops[0]).abs() < 0.3), "seed {seed}: {tops:?}");
    assert_same(&lab, [ann, bob]);
}

#[test]
fn a_client_that_stalls_for_seconds_plays_on_at_once() {
    let mut lab = Lab::new(&park(), lossy()).unwrap();
    let (client, ann) = (lab.join("ann").unwrap(), player(lab.server(), "ann"));
    for seconds in [3.0, 0.7] {
        lab.run_frame(Duration::from_secs_f32(seconds)).unwrap();
        lab.run(60).unwrap();
        let before = place(lab.server(), ann).x;
        steer(&mut lab, client, Controls { x: 6, ..Controls::default() });
        lab.run(30).unwrap();
        steer(&mut lab, client, Controls::default());
        lab.run(90).unwrap();
        assert!((place(lab.server(), ann).x - before - 3.0).abs() < 0.4, "{}", place(lab.server(), ann).x - before);
        assert_same(&lab, [client]);
    }
}
