use std::f32::consts::FRAC_PI_2;

use capsules::paint::Paint;
use capsules::teleports::Teleport;
use graftwork::physics::{Physics, RigidBody, Velocity};
use graftwork::prelude::*;
use graftwork::scene::SceneInstance;

use crate::{arena, assert_near, play_in_space, player, position, put, run, steering, velocity};

/// In the world, A is at (10, 0, 3) and B at (30, 0, 5).
const LEVEL: &str = r#"(version: 1,
    prefabs: [
        (name: "volume", components: { "Collider": (shape: Cuboid(half_extents: (2, 2, 2))), "Sensor": () }),
        (name: "body", components: {
            "Transform": (), "RigidBody": (), "Velocity": (), "Collider": (shape: Ball(radius: 0.1)),
        }),
    ],
    entities: [(components: { "Transform": (position: (10, 0, 5), rotation: (0, 90, 0)) }, children: [
        (name: "A", prefab: "volume", components: { "Transform": (position: (2, 0, 0)), "Teleport": (exit: "B") }),
        (name: "B", prefab: "volume", components: {
            "Transform": (position: (0, 0, 20), rotation: (0, 90, 0)), "Teleport": (exit: "A"),
        }),
    ])],
)"#;

const IN_A: Vec3 = Vec3::new(9.5, 1.0, 4.0);
const IN_B: Vec3 = Vec3::new(31.0, 1.0, 5.5);

fn body(app: &mut App, at: Vec3) -> Entity {
    app.world_mut().spawn_prefab_at("body", Transform::from_position(at)).unwrap()
}

fn transfers(app: &App, level: &SceneInstance) -> [u32; 2] {
    ["A", "B"].map(|name| app.world().get::<Teleport>(level.entity(name).unwrap()).unwrap().transfers)
}

#[test]
fn place_orientation_and_both_velocities_turn_by_the_angle_between_the_pair() {
    let (mut app, level) = play_in_space(LEVEL);
    let speed = Velocity { linear: Vec3::new(3.0, -1.0, 0.0), angular: Vec3::X * 0.6 };
    // One step from now, it is at the place in A.
    let body = body(&mut app, IN_A - speed.linear / 60.0);
    app.world_mut().insert(body, speed).unwrap();
    run(&mut app, 1);

    assert_near(position(&app, body), IN_B);
    assert_near(velocity(&app, body), Vec3::new(0.0, -1.0, -3.0));
    assert_near(app.world().get::<Velocity>(body).unwrap().angular, Vec3::NEG_Z * 0.6);
    let turned = Quat::from_rotation_y(FRAC_PI_2) * Quat::from_rotation_x(0.01);
    assert!(app.world().get::<Transform>(body).unwrap().rotation.abs_diff_eq(turned, 1e-4));
    assert_eq!(transfers(&app, &level), [1, 0]);

    run(&mut app, 1);
    assert_near(position(&app, body), IN_B + Vec3::new(0.0, -1.0, -3.0) / 60.0);
}

#[test]
fn a_body_with_no_velocity_component_is_turned_too() {
    let (mut app, _) = play_in_space(LEVEL);
    let body = body(&mut app, Vec3::new(7.0, 0.0, 3.0));
    app.world_mut().insert(body, Velocity::linear(Vec3::X * 3.0)).unwrap();
    run(&mut app, 1);
    app.world_mut().remove::<Velocity>(body).unwrap();
    run(&mut app, 59);
    assert_near(position(&app, body), Vec3::new(30.0, 0.0, 5.0));
}

#[test]
fn a_kinematic_body_is_placed_at_the_exit_and_does_not_sweep_there() {
    let (mut app, level) = play_in_space(LEVEL);
    let (on_the_way, bystander) = (IN_A.lerp(IN_B, 0.5), body(&mut app, IN_A.lerp(IN_B, 0.5)));
    let guided = body(&mut app, Vec3::new(5.0, 1.0, 4.0));
    app.world_mut().insert(guided, RigidBody::kinematic()).unwrap();
    run(&mut app, 2);
    put(&mut app, guided, IN_A);
    run(&mut app, 1);
    for _ in 0..30 {
        run(&mut app, 1);
        let physics = app.world().resource::<Physics>().unwrap();
        assert_near(physics.rapier().bodies[physics.body_handle(guided).unwrap()].linvel(), Vec3::ZERO);
        assert_near(position(&app, guided), IN_B);
    }
    assert_eq!(transfers(&app, &level), [1, 0]);
    assert_near(position(&app, bystander), on_the_way);
}

#[test]
fn an_arrival_is_not_sent_back_until_it_has_left_the_exit() {
    let (mut app, level) = play_in_space(LEVEL);
    let body = body(&mut app, IN_A);
    run(&mut app, 300);
    assert_near(position(&app, body), IN_B);

    for place in [Vec3::X * 40.0, IN_B] {
        put(&mut app, body, place);
        run(&mut app, 1);
    }
    assert_near(position(&app, body), IN_A);
    assert_eq!(transfers(&app, &level), [1, 1]);
}

#[test]
fn nobody_uses_up_another_s_turn() {
    let (mut app, level) = play_in_space(LEVEL);
    let first = body(&mut app, IN_A);
    run(&mut app, 1);
    let (opposite, follower) = (body(&mut app, IN_B - Vec3::Y), body(&mut app, IN_A - Vec3::Y * 2.0));
    run(&mut app, 30);
    assert_near(position(&app, first), IN_B);
    assert_near(position(&app, opposite), IN_A - Vec3::Y);
    assert_near(position(&app, follower), IN_B - Vec3::Y * 2.0);
    assert_eq!(transfers(&app, &level), [2, 1]);
}

#[test]
fn a_body_with_a_parent_arrives_at_the_same_place_in_the_world() {
    let (mut app, _) = play_in_space(LEVEL);
    let parent = app.world_mut().spawn(Transform::from_xyz(0.0, 0.0, 100.0));
    let body = body(&mut app, IN_A - Vec3::Z * 100.0);
    app.world_mut().set_parent(body, parent).unwrap();
    run(&mut app, 5);
    assert_near(app.world().world_transform(body).unwrap().position, IN_B);
}

#[test]
fn the_vault_s_teleport_leads_through_its_wall_and_paints() {
    let (mut app, level) = arena();
    let walker = player(&mut app, 0.0, -28.0, steering(0, 1));
    let jumper = player(&mut app, 6.0, -28.0, capsules::controls::Controls { jump: true, ..steering(0, 1) });
    run(&mut app, 300);
    assert!(position(&app, walker).z < -49.0 && position(&app, jumper).z > -36.0);
    assert_eq!(app.world().get::<Paint>(walker).unwrap().sample, level.entity("vault inside/sample").ok());
}
