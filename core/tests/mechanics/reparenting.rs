//! A thing that changes its parent but not its place must not be drawn elsewhere, even for a frame.

use std::time::Duration;

use graftwork::net::{ClientId, Game, Lab};
use graftwork::physics::{Physics, Velocity};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    x: i8,
}

#[system(stage = Predict)]
fn walk(mut players: Query<(&Controls, &mut Velocity)>) {
    players.for_each(|(controls, velocity)| velocity.linear.x = f32::from(controls.x));
}

/// The carrier stands at `x`, a metre from the flag. One watcher is near enough to predict the carrier, and one is not.
fn start(x: f32) -> (Lab, [ClientId; 3], Entity, Entity) {
    let level = format!(
        r#"(version: 1, prefabs: [(name: "player", components: {{
            "Transform": (position: (0, 1, 0)), "RigidBody": (mass: 2, locked: [RotationX, RotationY, RotationZ]),
            "Velocity": (), "Collider": (shape: Capsule(height: 2, radius: 0.5), friction: 0),
        }})], entities: [
            (components: {{ "Transform": (position: (0, -1, 0)), "Collider": (shape: Cuboid(half_extents: (300, 1, 300))) }}),
            (name: "flag", components: {{ "Transform": (position: ({}, 1, 0)) }}),
        ])"#,
        x + 1.0
    );
    let game = Game::new("flag", |app| _ = app.add_module(Physics::default()).discover(module_path!()));
    let game = game.scene(Scene::from_ron(&level).unwrap()).player::<Controls>("player");
    let mut lab = Lab::new(&game, link()).unwrap();
    let clients = [("carrier", 0.0), ("near", 4.0), ("far", 60.0)].map(|(name, z)| {
        let client = lab.join(name).unwrap();
        let body = player(lab.server(), name);
        lab.server_mut().world_mut().get_mut::<Transform>(body).unwrap().position = Vec3::new(x, 1.0, z);
        client
    });
    lab.run(120).unwrap();
    let (carrier, flag) = (player(lab.server(), "carrier"), named(lab.server(), "flag"));
    (lab, clients, carrier, flag)
}

fn reparent(lab: &mut Lab, child: Entity, parent: Option<Entity>) {
    let world = lab.server_mut().world_mut();
    let pose = world.world_transform(child).unwrap();
    match parent {
        Some(parent) => world.set_parent(child, parent).unwrap(),
        None => world.clear_parent(child).unwrap(),
    }
    world.set_world_transform(child, pose).unwrap();
}

/// For each client, the furthest from its place that the flag is drawn in a second at 144 frames.
fn strays(lab: &mut Lab, clients: [ClientId; 3], flag: Entity) -> [f32; 3] {
    let (mut furthest, truth) = ([0.0_f32; 3], place(lab.server(), flag));
    for _ in 0..144 {
        lab.run_frame(Duration::from_secs(1) / 144).unwrap();
        for (far, client) in furthest.iter_mut().zip(clients) {
            *far = far.max(drawn(lab, client, flag).distance(truth));
        }
    }
    furthest
}

/// The flag goes from one holder to another, near the origin and far from it.
fn assert_drawn_in_place(from: Option<&str>, to: Option<&str>) {
    let furthest = [8.0, 40.0].map(|x| {
        let (mut lab, clients, _, flag) = start(x);
        let [from, to] = [from, to].map(|name| name.map(|name| player(lab.server(), name)));
        reparent(&mut lab, flag, from);
        lab.run(300).unwrap();
        reparent(&mut lab, flag, to);
        (x, strays(&mut lab, clients, flag))
    });
    assert!(furthest.iter().all(|it| worst(&it.1) < 0.02), "(x, metres off for [carrier, near, far]): {furthest:?}");
}

#[test]
fn a_flag_that_is_picked_up_is_drawn_in_place() {
    assert_drawn_in_place(None, Some("carrier"));
}

#[test]
fn a_flag_that_is_put_down_is_drawn_in_place() {
    assert_drawn_in_place(Some("carrier"), None);
}

#[test]
fn a_flag_that_is_handed_on_is_drawn_in_place() {
    assert_drawn_in_place(Some("carrier"), Some("near"));
}

#[test]
fn a_carried_flag_keeps_its_offset_for_everyone_and_a_late_joiner() {
    let (mut lab, clients, carrier, flag) = start(40.0);
    reparent(&mut lab, flag, Some(carrier));
    lab.run(60).unwrap();
    steer(&mut lab, clients[0], Controls { x: 6 });
    let late = lab.join("late").unwrap();
    lab.run(30).unwrap();
    for tick in 0..180 {
        lab.run(1).unwrap();
        for client in clients.into_iter().chain([late]) {
            let offset = drawn(&lab, client, flag) - drawn(&lab, client, carrier);
            assert!(offset.distance(Vec3::X) < 0.02, "tick {tick}, {client:?}: {offset}");
        }
    }
}
