//! A player whose body is replaced must own, steer and be known by the new one.

use graftwork::net::{ClientId, Connection, Game, Lab, Mine, Owner, Player};
use graftwork::physics::{Physics, Velocity};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    x: i8,
}

/// As the tutorial reads its keys.
#[system(stage = Input)]
fn hold_right(mut controls: Single<&mut Controls, With<Mine>>) {
    controls.x = 3;
}

#[system(stage = Predict)]
fn walk(mut players: Query<(&Controls, &mut Velocity)>) {
    players.for_each(|(controls, velocity)| velocity.linear.x = f32::from(controls.x));
}

fn start() -> (Lab, ClientId) {
    let level = r#"(version: 1, prefabs: [(name: "player", components: {
            "Transform": (position: (0, 1, 0)), "RigidBody": (mass: 2, locked: [RotationX, RotationY, RotationZ]),
            "Velocity": (), "Collider": (shape: Capsule(height: 2, radius: 0.5), friction: 0),
        })], entities: [
            (components: { "Transform": (position: (0, -1, 0)), "Collider": (shape: Cuboid(half_extents: (300, 1, 300))) }),
        ])"#;
    let game = Game::new("lives", |app| _ = app.add_module(Physics::default()).discover(module_path!()));
    let game = game.scene(Scene::from_ron(level).unwrap()).player::<Controls>("player");
    let mut lab = Lab::new(&game, link().loss_percent(5.0)).unwrap();
    let client = lab.join("ann").unwrap();
    lab.run(90).unwrap();
    (lab, client)
}

/// Despawns Ann, and `ticks` later gives her a new body with all that the old one had.
fn die_and_return(lab: &mut Lab, ticks: u64) -> Entity {
    let old = player(lab.server(), "ann");
    let world = lab.server_mut().world_mut();
    let (owner, name) = (*world.get::<Owner>(old).unwrap(), world.get::<Player>(old).unwrap().clone());
    world.despawn(old).unwrap();
    lab.run(ticks).unwrap();
    let world = lab.server_mut().world_mut();
    let new = world.spawn_prefab("player").unwrap();
    world.insert(new, (owner, name, Controls::default())).unwrap();
    new
}

#[test]
fn each_new_body_is_owned_steered_and_predicted() {
    for ticks in [0, 1, 2, 30, 180] {
        let (mut lab, client) = start();
        die_and_return(&mut lab, ticks);
        lab.run(60).unwrap();
        let body = die_and_return(&mut lab, ticks);
        lab.run(60).unwrap();
        let (watch, from) = (lab.watch(client, body).unwrap(), place(lab.server(), body).x);
        lab.run(60).unwrap();
        let mine: Vec<_> = lab.client(client).world().view_filtered::<Entity, With<Mine>>().iter().collect();
        assert_eq!(mine, [lab.on_client(client, body).unwrap()]);
        assert!((place(lab.server(), body).x - from - 3.0).abs() < 0.05, "after {ticks} ticks dead");
        assert!(worst(lab.accuracy(watch).errors()) < 0.01, "after {ticks} ticks dead");
    }
}

#[test]
fn steering_goes_to_another_body_and_back() {
    let (mut lab, _) = start();
    let first = player(lab.server(), "ann");
    let second = lab.server_mut().world_mut().spawn_prefab_at("player", Transform::from_xyz(0.0, 1.0, 3.0)).unwrap();
    for (from, to) in [(first, second), (second, first)] {
        let world = lab.server_mut().world_mut();
        let owner = world.take::<Owner>(from).unwrap();
        world.insert(from, Controls::default()).unwrap();
        world.insert(to, (owner, Controls::default())).unwrap();
        lab.run(60).unwrap();
        let before = [from, to].map(|body| place(lab.server(), body).x);
        lab.run(60).unwrap();
        let moved = [place(lab.server(), from).x - before[0], place(lab.server(), to).x - before[1]];
        assert!(moved[0].abs() < 0.01 && (moved[1] - 3.0).abs() < 0.05, "{moved:?}");
    }
}

#[test]
fn the_new_body_goes_when_its_player_leaves() {
    let (mut lab, client) = start();
    let body = die_and_return(&mut lab, 30);
    lab.run(60).unwrap();
    lab.leave(client);
    lab.run(60).unwrap();
    assert!(!lab.server().world().contains(body));
}

/// The manual's RPC example finds a sender's player in this way.
#[test]
fn the_connection_names_the_new_body() {
    let (mut lab, _) = start();
    let body = die_and_return(&mut lab, 30);
    lab.run(60).unwrap();
    let world = lab.server().world();
    let named_by_it = world.view::<&Connection>().iter().next().unwrap().player();
    assert_eq!(named_by_it, body, "alive: {}", world.contains(named_by_it));
}
