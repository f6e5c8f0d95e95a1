//! Fast bodies and thin sensors.

use graftwork::physics::TriggerState::{Enter, Exit};
use graftwork::physics::*;
use graftwork::prelude::*;

use crate::yard::*;

fn pane(half_thickness: f32) -> Collider {
    Collider::cuboid(Vec3::new(half_thickness, 2.0, 2.0))
}

/// A thin sensor at `x`, and a small ball that flies along X from the origin, a metre a tick.
fn range(x: f32) -> (Yard, Entity, Entity) {
    let mut yard = Yard::weightless();
    let sensor = yard.spawn((at(x, 0.0, 0.0), pane(0.01), Sensor));
    let ball =
        yard.spawn((at(0.0, 0.0, 0.0), RigidBody::dynamic(), Collider::ball(0.1), Velocity::linear(Vec3::X * 60.0)));
    (yard, sensor, ball)
}

#[test]
fn a_ball_at_60_metres_a_second_gives_one_enter_and_one_exit_wherever_the_sensor_stands() {
    // Steps of 5 mm, which include ticks that begin or end just touching it.
    for step in 0..=200 {
        let (mut yard, sensor, ball) = range(3.0 + step as f32 * 0.005);
        yard.run(8);
        assert_eq!(yard.crossings(sensor), [(Enter, ball), (Exit, ball)], "step {step}");
    }
}

#[test]
fn a_pass_within_one_tick_is_an_enter_and_the_next_tick_an_exit() {
    let (mut yard, sensor, ball) = range(0.5);
    yard.run(1);
    assert_eq!(yard.triggers(sensor), [(Enter, ball)]);
    yard.run(1);
    assert_eq!(yard.triggers(sensor), [(Exit, ball)]);
}

#[test]
fn a_wall_that_stops_the_ball_first_leaves_the_sensor_silent() {
    for (wall, bullet) in [(RigidBody::fixed(), false), (RigidBody::kinematic(), true)] {
        let (mut yard, sensor, ball) = range(3.6);
        yard.edit::<RigidBody>(ball).bullet = bullet;
        yard.spawn((at(3.4, 0.0, 0.0), wall, pane(0.05)));
        yard.run(20);
        assert_eq!(yard.triggers(sensor), []);
        assert!(yard.position(ball).x < 3.35);
    }
}

#[test]
fn a_fast_kinematic_body_or_sensor_is_swept_too() {
    let (mut yard, sensor, ball) = range(3.5);
    yard.set(ball, (RigidBody::kinematic(), Velocity::ZERO));
    yard.run(1);
    yard.set(ball, at(10.0, 0.0, 0.0));
    yard.run(2);
    assert_eq!(yard.triggers(sensor), [(Enter, ball), (Exit, ball)]);

    let (mut yard, wall, bullet) = range(3.5);
    yard.world().remove::<Sensor>(wall).unwrap();
    yard.set(bullet, Sensor);
    yard.run(8);
    assert_eq!(yard.triggers(bullet), [(Enter, wall), (Exit, wall)]);
}

#[test]
fn a_sensor_and_a_ball_that_fly_at_each_other_meet_and_ones_that_fly_in_line_do_not() {
    for (speed, expected) in [(-60.0, 2), (60.0, 0)] {
        let (mut yard, sensor, _) = range(0.6);
        yard.set(sensor, (RigidBody::kinematic(), Velocity::linear(Vec3::X * speed)));
        yard.run(5);
        assert_eq!(yard.triggers(sensor).len(), expected);
    }
}

#[test]
fn a_mesh_sensor_is_not_skipped() {
    let mut yard = Yard::weightless();
    let sensor = yard.spawn((at(0.0, -3.5, 0.0), sheet(2.0), Sensor));
    let ball = yard.ball(at(0.0, 0.0, 0.0), Vec3::Y * -60.0);
    yard.run(8);
    assert_eq!(yard.triggers(sensor), [(Enter, ball), (Exit, ball)]);
}

#[test]
fn writing_the_transform_teleports_past_sensors_and_walls() {
    let (mut yard, sensor, ball) = range(5.0);
    yard.spawn((at(7.0, 0.0, 0.0), pane(0.5)));
    let beyond = yard.spawn((at(20.5, 0.0, 0.0), pane(0.01), Sensor));
    yard.run(1);
    yard.edit::<Transform>(ball).position.x = 20.0;
    yard.run(1);
    assert_near(yard.position(ball), (21.0, 0.0, 0.0), 1e-4);
    assert_eq!(yard.velocity(ball), Vec3::X * 60.0);
    assert_eq!((yard.triggers(sensor), yard.triggers(beyond)), (vec![], vec![(Enter, ball)]));
}

#[test]
fn a_kinematic_body_that_is_inserted_again_teleports() {
    let (mut yard, sensor, ball) = range(3.5);
    yard.set(ball, (RigidBody::kinematic(), Velocity::ZERO));
    yard.run(1);
    yard.set(ball, (RigidBody::kinematic(), at(10.0, 0.0, 0.0)));
    yard.run(2);
    assert_eq!((yard.raw(ball).translation(), yard.triggers(sensor)), (Vec3::X * 10.0, vec![]));
}
