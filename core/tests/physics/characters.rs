//! The character controller, and standing on the ground.

use graftwork::physics::*;
use graftwork::prelude::*;

use crate::yard::*;

fn walker(yard: &mut Yard, place: Transform) -> Entity {
    yard.spawn((
        place,
        RigidBody::kinematic(),
        Collider::capsule(2.0, 0.5),
        CharacterController::default(),
        Velocity::ZERO,
    ))
}

/// Where a character is after two seconds at 3 m/s along X, with `obstacle` in the way.
fn walk_into(obstacle: (Transform, Collider)) -> Vec3 {
    let mut yard = Yard::floored();
    yard.spawn(obstacle);
    let character = walker(&mut yard, at(0.0, 1.02, 0.0));
    for _ in 0..120 {
        yard.edit::<Velocity>(character).linear.x = 3.0;
        yard.run(1);
    }
    yard.position(character)
}

/// Rises from x = 2.
fn ramp(degrees: f32) -> (Transform, Collider) {
    let rotation = Quat::from_rotation_z(degrees.to_radians());
    let place = Transform::from_position(Vec3::X * 2.0 + rotation * Vec3::new(5.0, -0.5, 0.0)).with_rotation(rotation);
    (place, Collider::cuboid(Vec3::new(5.0, 0.5, 5.0)))
}

/// Begins at x = 2.
fn step(height: f32) -> (Transform, Collider) {
    (at(7.0, height / 2.0, 0.0), Collider::cuboid(Vec3::new(5.0, height / 2.0, 5.0)))
}

#[test]
fn it_climbs_a_gentle_slope_and_not_a_steep_one() {
    let (gentle, steep) = (walk_into(ramp(30.0)), walk_into(ramp(60.0)));
    assert!(gentle.x > 4.5 && gentle.y > 2.4, "{gentle}");
    assert!(steep.x < 2.0 && steep.y < 1.35, "{steep}");
}

#[test]
fn it_climbs_a_low_step_and_not_a_high_one() {
    let (low, high) = (walk_into(step(0.25)), walk_into(step(0.6)));
    assert!(low.x > 5.5 && (low.y - 1.26).abs() < 0.02, "{low}");
    assert_near(high, (1.49, 1.01, 0.0), 0.02);
}

#[test]
fn it_slides_along_a_wall() {
    let wall = at(2.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(45_f32.to_radians()));
    let end = walk_into((wall, Collider::cuboid(Vec3::new(0.1, 2.0, 10.0))));
    assert!(end.x > 3.0 && end.z > 2.0, "{end}");
}

#[test]
fn it_stands_still_on_a_gentle_slope() {
    let mut yard = Yard::floored();
    yard.spawn(ramp(30.0));
    let character = walker(&mut yard, at(5.0, 3.0, 0.0));
    yard.run(60);
    let landed = yard.position(character);
    yard.run(120);
    assert_near(yard.position(character), landed, 0.02);
    assert!(yard.physics().is_grounded(character));
}

#[test]
fn a_character_or_a_dynamic_body_is_grounded_until_the_very_tick_of_its_jump() {
    for dynamic in [false, true] {
        let mut yard = Yard::floored();
        // A wall at its side is no ground.
        yard.spawn((at(1.02, 5.0, 0.0), Collider::cuboid(Vec3::new(0.5, 5.0, 5.0))));
        let jumper = walker(&mut yard, at(0.0, 1.5, 0.0));
        if dynamic {
            yard.world().remove::<CharacterController>(jumper).unwrap();
            yard.set(jumper, RigidBody::dynamic().with_locked(Axes::ROTATION));
        }
        yard.run(1);
        assert!(!yard.physics().is_grounded(jumper));
        yard.run(200);
        assert!(yard.physics().is_grounded(jumper));
        assert_near(yard.velocity(jumper), Vec3::ZERO, 1e-3);
        yard.edit::<Velocity>(jumper).linear.y = 8.0;
        yard.run(1);
        assert!(!yard.physics().is_grounded(jumper));
        yard.run(48);
        assert_near(yard.position(jumper), (0.0, 1.0 + 64.0 / (2.0 * 9.81), 0.0), 0.1);
    }
}

#[test]
fn a_ceiling_ends_a_jump() {
    let mut yard = Yard::floored();
    yard.spawn((at(0.0, 3.0, 0.0), unit_cube()));
    let character = walker(&mut yard, at(0.0, 1.02, 0.0));
    yard.set(character, Velocity::linear(Vec3::Y * 8.0));
    yard.run(6);
    assert!(yard.velocity(character).y < 0.0 && yard.position(character).y < 1.5);
}

#[test]
fn it_rides_a_platform() {
    for velocity in [Vec3::X, Vec3::Y, Vec3::NEG_Y] {
        let mut yard = Yard::with(Physics::default());
        let deck = Collider::cuboid(Vec3::new(2.0, 0.5, 2.0));
        yard.spawn((at(0.0, -0.5, 0.0), RigidBody::kinematic(), deck, Velocity::linear(velocity)));
        let character = walker(&mut yard, at(0.0, 1.02, 0.0));
        yard.run(120);
        assert_near(yard.position(character), Vec3::Y * 1.01 + velocity * 2.0, 0.02);
        yard.edit::<Velocity>(character).linear.x = 1.0;
        yard.run(60);
        assert_near(yard.position(character), Vec3::Y * 1.01 + Vec3::X + velocity * 3.0, 0.02);
    }
}

#[test]
fn it_shoves_a_crate_that_is_as_new_as_itself() {
    let mut yard = Yard::floored();
    let (character, cube) = (walker(&mut yard, at(0.0, 1.02, 0.0)), yard.cube(at(1.5, 2.0, 0.0)));
    yard.run(60);
    assert_near(yard.position(cube), (1.5, 0.5, 0.0), 0.02);
    yard.edit::<Velocity>(character).linear.x = 3.0;
    yard.run(120);
    assert!(yard.position(cube).x > 3.0, "{}", yard.position(cube));
}

#[test]
fn writing_its_transform_teleports_it() {
    let mut yard = Yard::floored();
    yard.spawn(step(5.0));
    let character = walker(&mut yard, at(0.0, 1.02, 0.0));
    yard.run(10);
    yard.edit::<Transform>(character).position.x = 20.0;
    yard.run(10);
    assert_near(yard.position(character), (20.0, 1.01, 0.0), 0.02);
}

#[test]
fn it_keeps_its_pace_and_its_footing_in_every_tick_on_a_box_or_a_mesh() {
    for floor in [Collider::cuboid(Vec3::new(100.0, 0.5, 100.0)), sheet(100.0)] {
        let mut yard = Yard::with(Physics::default());
        yard.spawn((at(0.0, 0.0, 0.0), floor));
        let character = walker(&mut yard, at(-10.0, 1.6, 0.0));
        yard.run(60);
        for tick in 0..600 {
            let (before, pace) = (yard.position(character), Quat::from_rotation_y(tick as f32 / 200.0) * Vec3::X * 6.0);
            yard.set(character, Velocity::linear(pace));
            yard.run(1);
            assert_near(yard.position(character) - before, pace / 60.0, 0.003);
            assert!(yard.physics().is_grounded(character), "tick {tick}");
        }
    }
}

#[test]
fn it_keeps_to_the_ground_downhill() {
    let mut yard = Yard::floored();
    yard.spawn(ramp(30.0));
    let character = walker(&mut yard, at(8.0, 4.7, 0.0));
    yard.run(30);
    yard.edit::<Velocity>(character).linear.x = -5.0;
    for tick in 0..100 {
        yard.run(1);
        assert!(yard.physics().is_grounded(character), "tick {tick}");
    }
}
