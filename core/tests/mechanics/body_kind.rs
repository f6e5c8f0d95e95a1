//! A body that the server freezes, weighs down or ties up must behave so on the clients that predict it.

use graftwork::net::{ClientId, Game, Lab};
use graftwork::physics::{BodyKind, Joint, Physics, RigidBody, Velocity};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    x: i8,
    grab: bool,
}

#[derive(Component, Authoring, Replicate, Clone)]
struct Portable {
    holder: Option<Entity>,
}

#[system(stage = Predict)]
fn walk(mut players: Query<(&Controls, &mut Velocity)>) {
    players.for_each(|(controls, velocity)| velocity.linear.x = f32::from(controls.x));
}

/// Works the body's kind out from a replicated cause, on both sides and in every tick.
#[system(stage = Predict)]
fn carry(
    players: Query<(Entity, &Controls, &Transform), Without<Portable>>,
    mut things: Query<(&mut Portable, &mut RigidBody, &mut Transform, &mut Velocity), Without<Controls>>,
) {
    for (thing, body, transform, velocity) in things.iter_mut() {
        let grabs = |(_, controls, at): &(Entity, &Controls, &Transform)| {
            controls.grab && at.position.distance(transform.position) < 3.0
        };
        let holder = players.iter().find(grabs);
        if let Some((_, _, at)) = holder {
            (transform.position, *velocity) = (at.position + Vec3::Y * 2.0, Velocity::ZERO);
        } else if thing.holder.is_some() {
            velocity.linear = Vec3::new(4.0, 3.0, 0.0);
        }
        thing.holder = holder.map(|(entity, ..)| entity);
        body.kind = if holder.is_some() { BodyKind::Kinematic } else { BodyKind::Dynamic };
    }
}

/// A crate lies 2 m from the player.
fn start(more: &str) -> (Lab, ClientId, Entity) {
    let level = format!(
        r#"(version: 1, prefabs: [(name: "player", components: {{
            "Transform": (position: (0, 1, 0)), "RigidBody": (mass: 2, locked: [RotationX, RotationY, RotationZ]),
            "Velocity": (), "Collider": (shape: Capsule(height: 2, radius: 0.5), friction: 0),
        }})], entities: [
            (components: {{ "Transform": (position: (0, -1, 0)), "Collider": (shape: Cuboid(half_extents: (300, 1, 300))) }}),
            (name: "hook", components: {{ "Transform": (position: (2, 5, 0)), "RigidBody": (kind: Fixed) }}),
            (name: "crate", components: {{
                "Transform": (position: (2, 0.5, 0)), "RigidBody": (mass: 1), "Velocity": (), {more}
                "Collider": (shape: Cuboid(half_extents: (0.5, 0.5, 0.5))),
            }}),
        ])"#
    );
    let game = Game::new("crates", |app| _ = app.add_module(Physics::default()).discover(module_path!()));
    let game = game.scene(Scene::from_ron(&level).unwrap()).player::<Controls>("player");
    let mut lab = Lab::new(&game, link()).unwrap();
    let client = lab.join("ann").unwrap();
    lab.run(90).unwrap();
    let thing = named(lab.server(), "crate");
    (lab, client, thing)
}

/// Three seconds after a change, the client must draw the crate where the server has it.
fn assert_agreement(lab: &mut Lab, client: ClientId, thing: Entity) {
    lab.run(180).unwrap();
    let (before, mut gaps) = (stats(lab, client).rollbacks, Vec::new());
    for _ in 0..120 {
        lab.run(1).unwrap();
        gaps.push(drawn(lab, client, thing).distance(place(lab.server(), thing)));
    }
    let (gap, rollbacks) = (worst(&gaps), stats(lab, client).rollbacks - before);
    let (truth, seen) = (place(lab.server(), thing), drawn(lab, client, thing));
    assert!(gap < 0.02, "up to {gap} m off, with {rollbacks} rollbacks in 2 s; server {truth}, client {seen}");
}

fn hold_up(lab: &mut Lab, thing: Entity, kind: BodyKind) {
    let world = lab.server_mut().world_mut();
    world.get_mut::<RigidBody>(thing).unwrap().kind = kind;
    world.get_mut::<Transform>(thing).unwrap().position.y = 3.0;
}

#[test]
fn a_crate_that_the_server_makes_kinematic_stays_in_the_air() {
    let (mut lab, client, thing) = start("");
    hold_up(&mut lab, thing, BodyKind::Kinematic);
    assert_agreement(&mut lab, client, thing);
}

#[test]
fn a_crate_that_the_server_makes_fixed_stays_in_the_air() {
    let (mut lab, client, thing) = start("");
    hold_up(&mut lab, thing, BodyKind::Fixed);
    assert_agreement(&mut lab, client, thing);
}

#[test]
fn the_swing_of_a_crate_that_the_server_has_hung_on_a_rope_is_predicted() {
    let (mut lab, client, thing) = start("");
    let hook = named(lab.server(), "hook");
    hold_up(&mut lab, thing, BodyKind::Dynamic);
    lab.server_mut().world_mut().insert(thing, (Joint::rope(hook, 2.0), Velocity::linear(Vec3::Z * 2.0))).unwrap();
    lab.run(120).unwrap();
    let watch = lab.watch(client, thing).unwrap();
    lab.run(120).unwrap();
    assert!(place(lab.server(), thing).y > 2.9);
    let error = worst(lab.accuracy(watch).errors());
    assert!(error < 0.01, "mispredicted by up to {error} m");
}

#[test]
fn pushing_a_crate_that_the_server_has_made_heavy_is_predicted() {
    let errors = [1.0, 500.0].map(|mass| {
        let (mut lab, client, thing) = start("");
        lab.server_mut().world_mut().get_mut::<RigidBody>(thing).unwrap().mass = Some(mass);
        lab.run(60).unwrap();
        let watch = lab.watch(client, player(lab.server(), "ann")).unwrap();
        steer(&mut lab, client, Controls { x: 4, grab: false });
        lab.run(90).unwrap();
        worst(lab.accuracy(watch).errors())
    });
    assert!(errors.iter().all(|&error| error < 0.01), "the player's error, with the mass kept and changed: {errors:?}");
}

#[test]
fn carrying_and_throwing_in_predicted_code_is_predicted() {
    let (mut lab, client, thing) = start(r#""Portable": (),"#);
    let watch = lab.watch(client, thing).unwrap();
    steer(&mut lab, client, Controls { x: 0, grab: true });
    lab.run(30).unwrap();
    steer(&mut lab, client, Controls { x: 3, grab: true });
    lab.run(90).unwrap();
    assert!((place(lab.server(), thing).y - 3.0).abs() < 0.05);
    steer(&mut lab, client, Controls::default());
    assert_agreement(&mut lab, client, thing);
    assert!(place(lab.server(), thing).x > place(lab.server(), player(lab.server(), "ann")).x + 2.0);
    let error = worst(lab.accuracy(watch).errors());
    assert!(error < 0.01, "{error}");
}
