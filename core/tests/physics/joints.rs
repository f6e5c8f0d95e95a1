//! Joints.

use graftwork::physics::*;
use graftwork::prelude::*;

use crate::yard::*;

/// A cube at `place`, joined to a fixed body at the origin, after four seconds.
fn hang(gravity: Vec3, place: Transform, joint: impl FnOnce(Entity) -> Joint) -> (Yard, Entity, Entity) {
    let mut yard = Yard::with(Physics::with_gravity(gravity));
    let hook = yard.spawn((at(0.0, 0.0, 0.0), RigidBody::fixed(), unit_cube()));
    let cube = yard.cube(place);
    yard.set(cube, (RigidBody::dynamic().with_damping(3.0, 3.0), joint(hook)));
    yard.run(240);
    (yard, hook, cube)
}

const DOWN: Vec3 = Vec3::new(0.0, -10.0, 0.0);

#[test]
fn each_kind_lets_a_weight_settle_where_it_should() {
    fn arm(joint: Joint) -> Joint {
        joint.with_anchors(Vec3::X * -2.0, Vec3::ZERO)
    }
    let (sin, cos) = 0.5_f32.sin_cos();
    type JoinTo = fn(Entity) -> Joint;
    let cases: [(JoinTo, _); 8] = [
        (|hook| arm(Joint::fixed(hook)), (2.0, 0.0, 0.0)),
        (|hook| arm(Joint::ball(hook)), (0.0, -2.0, 0.0)),
        (|hook| arm(Joint::hinge(hook, Vec3::Z)), (0.0, -2.0, 0.0)),
        (|hook| arm(Joint::hinge(hook, Vec3::Y)), (2.0, 0.0, 0.0)),
        (|hook| arm(Joint::hinge(hook, Vec3::Z)).with_limits(-0.5, 1.0), (2.0 * cos, -2.0 * sin, 0.0)),
        (|hook| arm(Joint::slider(hook, Vec3::Y)).with_limits(-1.5, 4.0), (2.0, -1.5, 0.0)),
        (|hook| Joint::rope(hook, 3.0), (0.0, -3.0, 0.0)),
        (|hook| Joint::spring(hook, 2.0, 20.0, 1.0), (0.0, -2.5, 0.0)),
    ];
    for (joint, rest) in cases {
        let (yard, _, cube) = hang(DOWN, at(2.0, 0.0, 0.0), joint);
        assert_near(yard.position(cube), rest, 0.08);
    }
}

#[test]
fn a_motor_reaches_its_speed_if_it_is_strong_enough() {
    let (yard, _, wheel) =
        hang(Vec3::ZERO, at(0.0, 0.0, 0.0), |hook| Joint::hinge(hook, Vec3::Y).with_motor(2.0, 100.0));
    assert_near(yard.get::<Velocity>(wheel).angular, Vec3::Y * 2.0, 0.11);
    for (force, rises) in [(5.0, false), (50.0, true)] {
        let (yard, _, lift) = hang(DOWN, at(0.0, 0.0, 0.0), |hook| Joint::slider(hook, Vec3::Y).with_motor(1.0, force));
        assert_eq!(yard.position(lift).y > 3.0, rises);
    }
}

#[test]
fn the_rest_rotation_and_the_scale_place_a_fixed_joint() {
    let turned = Quat::from_rotation_z(90_f32.to_radians());
    let place = at(0.0, 2.0, 0.0).with_rotation(turned).with_scale(Vec3::splat(2.0));
    let (yard, _, cube) =
        hang(DOWN, place, |hook| Joint::fixed(hook).with_anchors(Vec3::NEG_X, Vec3::ZERO).with_rest_rotation(turned));
    assert_near(yard.position(cube), place.position, 0.01);
    assert!(yard.get::<Transform>(cube).rotation.angle_between(turned) < 0.01);
}

#[test]
fn joined_bodies_collide_only_if_asked() {
    for (collide, height) in [(false, -1.0), (true, 1.0)] {
        let slide = |hook| Joint::slider(hook, Vec3::Y).with_limits(-1.0, 5.0).with_collide(collide);
        let (yard, _, cube) = hang(DOWN, at(0.0, 2.0, 0.0), slide);
        assert_near(yard.position(cube), Vec3::Y * height, 0.02);
    }
}

#[test]
fn a_joint_outlasts_a_new_body_and_lets_go_when_it_or_the_other_is_gone() {
    let endings: [fn(&mut World, Entity, Entity); 2] =
        [|world, hook, _| world.despawn(hook).unwrap(), |world, _, cube| world.remove::<Joint>(cube).unwrap()];
    for end in endings {
        let (mut yard, hook, cube) = hang(DOWN, at(0.0, -3.0, 0.0), |hook| Joint::rope(hook, 3.0));
        yard.set(hook, RigidBody::kinematic());
        yard.run(200);
        assert_near(yard.position(cube), Vec3::Y * -3.0, 0.02);
        end(yard.world(), hook, cube);
        yard.run(60);
        assert!(yard.position(cube).y < -4.0);
    }
}

#[test]
fn children_give_one_body_several_joints() {
    let mut yard = Yard::with(Physics::default());
    let plank = yard.cube(at(0.0, 0.0, 0.0));
    for x in [-3.0, 3.0] {
        let hook = yard.spawn((at(x, 1.0, 0.0), RigidBody::fixed()));
        yard.child(plank, (at(x, 0.0, 0.0), Joint::rope(hook, 2.0)));
    }
    yard.run(120);
    assert_near(yard.position(plank), Vec3::NEG_Y, 0.02);
}
