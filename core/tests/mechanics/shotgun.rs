//! Many projectiles that are predicted in one tick must each become one of the server's.

use std::collections::BTreeMap;

use graftwork::net::{ClientId, Game, Lab};
use graftwork::physics::{Physics, Velocity};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    fire: bool,
}

#[derive(Component, Replicate, Clone)]
struct Pellet {
    shooter: Entity,
    heading: Vec3,
}

#[derive(Component, Authoring, Replicate, Clone)]
struct Shotgun {
    shells: u8,
    speed: f32,
}

const PELLETS: usize = 8;

#[system(stage = Predict)]
fn fire(mut guns: Query<(Entity, &Controls, &Transform, &mut Shotgun)>, random: &Random, mut commands: Commands) {
    for (shooter, _, at, gun) in guns.iter_mut().filter(|(_, controls, _, gun)| controls.fire && gun.shells > 0) {
        gun.shells -= 1;
        for _ in 0..PELLETS {
            let heading = Vec3::new(1.0, random.range(0.0..0.1), random.range(-0.1..0.1));
            let pellet = commands.spawn_prefab_at("pellet", Transform::from_position(at.position + Vec3::X));
            commands.insert(pellet, (Pellet { shooter, heading }, Velocity::linear(heading * gun.speed)));
        }
    }
}

/// The shooters stand `apart` metres from each other, and have one shell each.
fn start(names: &[&str], apart: f32, speed: f32, rtt_ms: u32) -> (Lab, Vec<ClientId>) {
    let level = format!(
        r#"(version: 1, prefabs: [
            (name: "player", components: {{ "Transform": (), "Shotgun": (shells: 1, speed: {speed}) }}),
            (name: "pellet", components: {{
                "Transform": (), "RigidBody": (gravity_scale: 0), "Collider": (shape: Ball(radius: 0.05)), "Sensor": (),
            }}),
        ])"#
    );
    let game = Game::new("shotgun", |app| _ = app.add_module(Physics::default()).discover(module_path!()));
    let game = game.scene(Scene::from_ron(&level).unwrap()).player::<Controls>("player");
    let (mut lab, mut clients) = (Lab::new(&game, link_of(rtt_ms)).unwrap(), Vec::new());
    for (number, name) in names.iter().enumerate() {
        clients.push(lab.join(name).unwrap());
        let body = player(lab.server(), name);
        lab.server_mut().world_mut().get_mut::<Transform>(body).unwrap().position.z = apart * number as f32;
    }
    lab.run(180).unwrap();
    (lab, clients)
}

fn pellets_of(app: &App, name: &str) -> BTreeMap<Entity, Vec3> {
    let (shooter, pellets) = (player(app, name), app.world().view::<(Entity, &Pellet)>());
    pellets.iter().filter(|(_, it)| it.shooter == shooter).map(|(entity, it)| (entity, it.heading)).collect()
}

/// All fire in one tick of the server. Gives how many of each one's first-drawn pellets kept their id and heading.
fn volley(names: &[&str], apart: f32, rtt_ms: u32) -> Vec<usize> {
    let (mut lab, clients) = start(names, apart, 20.0, rtt_ms);
    let tick = |app: &App| app.world().resource::<Time>().unwrap().tick();
    let (when, mut first) = (tick(lab.server()) + 40, vec![BTreeMap::new(); names.len()]);
    for _ in 0..120 {
        for &client in &clients {
            let fire = tick(lab.client(client)) >= when;
            steer(&mut lab, client, Controls { fire });
        }
        lab.run(1).unwrap();
        for ((&client, name), first) in clients.iter().zip(names).zip(&mut first) {
            let now = pellets_of(lab.client(client), name);
            assert!(now.len() == PELLETS || now.is_empty() && first.is_empty(), "{name} sees {} pellets", now.len());
            if first.is_empty() {
                *first = now;
            }
        }
    }
    let kept = |((&client, name), first): ((&ClientId, &&str), &BTreeMap<Entity, Vec3>)| {
        assert_eq!(lab.client(client).world().view::<&Pellet>().iter().count(), PELLETS * names.len());
        let truth = pellets_of(lab.server(), name);
        truth.iter().filter(|(it, heading)| first.get(&lab.on_client(client, **it).unwrap()) == Some(heading)).count()
    };
    clients.iter().zip(names).zip(&first).map(kept).collect()
}

#[test]
fn every_pellet_of_a_lone_shot_keeps_its_id_and_heading() {
    assert_eq!([50, 150, 250].map(|rtt_ms| volley(&["ann"], 0.0, rtt_ms)), [[PELLETS]; 3]);
}

#[test]
fn neighbours_who_fire_in_one_tick_each_foresee_their_own_spread() {
    assert_eq!([50, 150, 250].map(|rtt_ms| volley(&["ann", "bob"], 2.0, rtt_ms)), [[PELLETS; 2]; 3]);
}

#[test]
fn distant_players_who_fire_in_one_tick_each_foresee_their_own_spread() {
    assert_eq!([50, 150, 250].map(|rtt_ms| volley(&["ann", "bob"], 100.0, rtt_ms)), [[PELLETS; 2]; 3]);
}

#[test]
fn the_shooter_never_sees_a_pellet_fly_backwards() {
    let furthest_back =
        [(10.0, 150), (20.0, 150), (40.0, 150), (50.0, 150), (60.0, 150), (80.0, 50), (80.0, 150), (80.0, 250)].map(
            |(speed, rtt_ms)| {
                let (mut lab, clients) = start(&["ann"], 0.0, speed, rtt_ms);
                steer(&mut lab, clients[0], Controls { fire: true });
                let (mut reached, mut back) = (BTreeMap::new(), 0.0_f32);
                for _ in 0..150 {
                    lab.run(1).unwrap();
                    let app = lab.client(clients[0]);
                    for pellet in pellets_of(app, "ann").into_keys() {
                        let x = app.world().drawn_transform(pellet).unwrap().position.x;
                        let best = reached.entry(pellet).or_insert(x);
                        (back, *best) = (back.max(*best - x), x.max(*best));
                    }
                }
                (speed, reached.len(), back)
            },
        );
    let is_fine = |&(_, ids, back): &(f32, usize, f32)| ids == PELLETS && back < 0.01;
    assert!(furthest_back.iter().all(is_fine), "(m/s, ids seen, metres drawn backwards): {furthest_back:?}");
}
