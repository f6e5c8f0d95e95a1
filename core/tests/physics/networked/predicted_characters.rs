//! A client predicts its character on platforms and when it is thrown.

use graftwork::net::{ClientId, Game, Lab, Link, Mine, Player};
use graftwork::physics::{Physics, Velocity};
use graftwork::prelude::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    x: i8,
    jump: bool,
    dash: bool,
}

#[system(stage = Predict)]
fn steer(mut physics: ResMut<Physics>, mut players: Query<(Entity, &Controls, &mut Velocity)>) {
    for (player, controls, velocity) in players.iter_mut() {
        (velocity.linear.x, velocity.linear.z) = (f32::from(controls.x), 0.0);
        if controls.jump && physics.is_grounded(player) {
            velocity.linear.y = 4.0;
        }
        if controls.dash && physics.is_grounded(player) {
            physics.apply_impulse(player, Vec3::new(0.0, 200.0, 150.0));
        }
    }
}

/// The player weighs 50 kg, and starts on a wide deck that waits for two seconds and then does `motion`.
fn start(motion: &str) -> (Lab, ClientId, Entity) {
    let level = format!(
        r#"(version: 1, prefabs: [(name: "player", components: {{
            "Transform": (position: (4, 1.05, 0)), "RigidBody": (kind: Kinematic, mass: 50), "CharacterController": (),
            "Velocity": (), "Collider": (shape: Capsule(height: 2, radius: 0.4)),
        }})], entities: [(components: {{
            "Transform": (position: (0, -0.1, 0)), "RigidBody": (kind: Kinematic), "Predicted": (),
            "Collider": (shape: Cuboid(half_extents: (60, 0.1, 60))), "Behaviours": (queue: [Wait(seconds: 2), {motion}]),
        }})])"#
    );
    let game = Game::new("deck", |app| _ = app.add_module(Physics::default()).discover(module_path!()));
    let game = game.scene(Scene::from_ron(&level).unwrap()).player::<Controls>("player");
    let mut lab = Lab::new(&game, Link::default().rtt_ms(150).jitter_ms(15).seed(1)).unwrap();
    let client = lab.join("ann").unwrap();
    lab.run(60).unwrap();
    let ann = lab.server().world().view::<(Entity, &Player)>().iter().next().unwrap().0;
    (lab, client, ann)
}

#[test]
fn walking_jumping_and_dashing_on_any_platform_is_predicted_exactly() {
    let motions = [
        "MoveBy(offset: (0, 40, 0), seconds: 5)",
        "MoveBy(offset: (0, -40, 0), seconds: 5)",
        "MoveBy(offset: (24, 0, 32), seconds: 5)",
        "TurnBy(axis: (0, 1, 0), degrees: 300, seconds: 5)",
    ];
    for motion in motions {
        let (mut lab, client, ann) = start(motion);
        let (watch, mut airborne) = (lab.watch(client, ann).unwrap(), 0);
        for tick in 0..330 {
            let wanted =
                Controls { x: if tick % 100 < 50 { 2 } else { -2 }, jump: tick % 140 == 70, dash: tick == 150 };
            let world = lab.client_mut(client).world_mut();
            world.query_filtered::<&mut Controls, With<Mine>>().for_each(|controls| *controls = wanted.clone());
            lab.run(1).unwrap();
            airborne += u32::from(!lab.server().world().resource::<Physics>().unwrap().is_grounded(ann));
        }
        assert!((135..150).contains(&airborne), "{motion}: {airborne} ticks in the air");
        let errors = lab.accuracy(watch).errors();
        assert!(errors.len() > 300 && errors.iter().all(|error| *error == 0.0), "{motion}: {errors:?}");
    }
}

#[test]
fn a_throw_that_only_the_server_knows_of_is_predicted_once_the_client_has_heard_of_it() {
    for wait in 0..3 {
        let (mut lab, client, ann) = start("");
        lab.run(wait).unwrap();
        let physics = lab.server_mut().world_mut().resource_mut::<Physics>().unwrap();
        physics.apply_impulse(ann, Vec3::new(300.0, 400.0, 0.0));
        lab.run(30).unwrap();
        let watch = lab.watch(client, ann).unwrap();
        lab.run(150).unwrap();
        assert!(lab.server().world().get::<Transform>(ann).unwrap().position.x > 14.0);
        let errors = lab.accuracy(watch).errors();
        assert!(errors.len() > 100 && errors.iter().all(|error| *error == 0.0), "{errors:?}");
    }
}
