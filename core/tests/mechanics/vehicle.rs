//! A client that owns both its avatar and a car must steer and predict the right one.

use graftwork::net::{ClientId, Game, Lab, Mine, Owner};
use graftwork::physics::{Collider, Physics, RigidBody, Velocity};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    x: i8,
}

#[derive(Resource, Clone, Default)]
#[resource(outside)]
struct Keys(i8);

/// As the tutorial reads its keys.
#[system(stage = Input)]
fn read_keys(keys: Res<Keys>, mut controls: Single<&mut Controls, With<Mine>>) {
    controls.x = keys.0;
}

#[system(stage = Predict)]
fn go(mut movers: Query<(&Controls, &mut Velocity)>) {
    movers.for_each(|(controls, velocity)| velocity.linear.x = f32::from(controls.x));
}

fn start() -> (Lab, ClientId, Entity, Entity) {
    let level = r#"(version: 1, prefabs: [(name: "player", components: {
            "Transform": (position: (0, 1, 0)), "RigidBody": (mass: 2, locked: [RotationX, RotationY, RotationZ]),
            "Velocity": (), "Collider": (shape: Capsule(height: 2, radius: 0.5), friction: 0),
        })], entities: [
            (components: { "Transform": (position: (0, -1, 0)), "Collider": (shape: Cuboid(half_extents: (300, 1, 300))) }),
            (name: "car", components: {
                "Transform": (position: (0, 0.5, 3)), "RigidBody": (mass: 20), "Velocity": (),
                "Collider": (shape: Cuboid(half_extents: (2, 0.5, 1)), friction: 0.2),
            }),
        ])"#;
    let setup = |app: &mut App| {
        app.add_module(Physics::default()).discover(module_path!()).world_mut().insert_resource(Keys(0));
    };
    let game = Game::new("cars", setup).scene(Scene::from_ron(level).unwrap()).player::<Controls>("player");
    let mut lab = Lab::new(&game, link()).unwrap();
    let client = lab.join("ann").unwrap();
    lab.run(90).unwrap();
    let (ann, car) = (player(lab.server(), "ann"), named(lab.server(), "car"));
    let world = lab.server_mut().world_mut();
    let owner = *world.get::<Owner>(ann).unwrap();
    world.insert(car, (owner, Controls::default())).unwrap();
    (lab, client, ann, car)
}

fn press(lab: &mut Lab, client: ClientId, x: i8) {
    lab.client_mut(client).world_mut().insert_resource(Keys(x));
}

#[test]
fn two_steered_bodies_are_both_predicted() {
    let (mut lab, client, ann, car) = start();
    lab.run(60).unwrap();
    let watches = [ann, car].map(|body| lab.watch(client, body).unwrap());
    for x in [5, -3, 0, 4] {
        steer(&mut lab, client, Controls { x });
        lab.run(45).unwrap();
    }
    assert!(place(lab.server(), ann).x > 2.0 && place(lab.server(), car).x > 2.0);
    let errors = watches.map(|watch| worst(lab.accuracy(watch).errors()));
    assert!(errors.iter().all(|&error| error < 0.01), "{errors:?}");
}

/// The avatar keeps its `Owner`, as it must for its `owner_only` fields and to be despawned when Ann leaves.
#[test]
fn the_keys_drive_the_car_once_the_input_has_moved_to_it() {
    let (mut lab, client, ann, car) = start();
    lab.server_mut().world_mut().remove::<Controls>(ann).unwrap();
    lab.run(60).unwrap();
    press(&mut lab, client, 5);
    lab.run(120).unwrap();
    let steered = lab.client(client).world().view_filtered::<&Controls, With<Mine>>().iter().count();
    let driven = place(lab.server(), car).x;
    assert!(steered == 1 && driven > 8.0, "the client steers {steered} entities, and the car has gone {driven} m");
}

#[test]
fn an_avatar_that_has_lost_its_input_stands_still_on_its_own_screen() {
    let (mut lab, client, ann, car) = start();
    lab.server_mut().world_mut().remove::<Controls>(ann).unwrap();
    lab.run(60).unwrap();
    press(&mut lab, client, 5);
    lab.run(120).unwrap();
    assert!(place(lab.server(), car).x > 8.0);
    let (truth, seen) = (place(lab.server(), ann), drawn(&lab, client, ann));
    assert!(truth.distance(seen) < 0.02, "server {truth}, client {seen}");
}

#[test]
fn a_car_that_loses_its_owner_at_full_throttle_rolls_to_a_stop() {
    let (mut lab, client, _, car) = start();
    lab.run(60).unwrap();
    steer(&mut lab, client, Controls { x: 5 });
    lab.run(60).unwrap();
    lab.server_mut().world_mut().remove::<Owner>(car).unwrap();
    let from = place(lab.server(), car).x;
    lab.run(600).unwrap();
    let (rolled, input) = (place(lab.server(), car).x - from, lab.server().world().get::<Controls>(car).unwrap().x);
    assert!(rolled < 8.0, "in ten seconds with no driver it went {rolled} m, and its input is still {input}");
}

#[test]
fn a_driver_that_is_seated_as_a_child_with_no_body_is_drawn_in_the_seat() {
    let (mut lab, client, ann, car) = start();
    let world = lab.server_mut().world_mut();
    world.remove::<RigidBody>(ann).unwrap();
    world.remove::<Collider>(ann).unwrap();
    world.set_parent(ann, car).unwrap();
    world.insert(ann, Transform::from_xyz(0.0, 0.5, 0.0)).unwrap();
    lab.run(60).unwrap();
    steer(&mut lab, client, Controls { x: 5 });
    lab.run(60).unwrap();
    let (watch, mut gaps) = (lab.watch(client, car).unwrap(), Vec::new());
    for _ in 0..120 {
        lab.run(1).unwrap();
        gaps.push((drawn(&lab, client, ann) - drawn(&lab, client, car)).distance(Vec3::Y * 0.5));
    }
    let (gap, error) = (worst(&gaps), worst(lab.accuracy(watch).errors()));
    assert!(gap < 0.02 && error < 0.01, "up to {gap} m from the seat, and the car is mispredicted by {error} m");
}
