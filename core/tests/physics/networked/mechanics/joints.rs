//! Joints under load.

use graftwork::physics::*;
use graftwork::prelude::*;

use crate::networked::on_both;
use crate::yard::*;

#[test]
fn a_rope_holds_its_length_and_a_slow_motor_keeps_turning() {
    on_both(|yard| {
        let hooks = [0.0, 9.0].map(|z| yard.spawn((at(0.0, 5.0, z), RigidBody::fixed())));
        let (weight, wheel) = (yard.cube(at(0.5, 5.0, 0.0)), yard.cube(at(0.0, 5.0, 9.0)));
        yard.set(weight, (RigidBody::dynamic().with_mass(500.0), Joint::rope(hooks[0], 1.0)));
        yard.set(wheel, Joint::hinge(hooks[1], Vec3::Y).with_motor(0.04, 100.0));
        for _ in 0..900 {
            yard.run(1);
            assert!(yard.position(weight).distance(yard.position(hooks[0])) < 1.03);
        }
        assert_near(yard.get::<Transform>(wheel).rotation.to_scaled_axis(), Vec3::Y * 0.6, 0.03);
    });
}

#[test]
fn a_cart_on_four_sliders_settles_level() {
    on_both(|yard| {
        yard.floor();
        let cart = yard.spawn((at(0.0, 1.5, 0.0), RigidBody::dynamic(), Collider::cuboid(Vec3::new(1.0, 0.25, 1.0))));
        for corner in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)].map(|(x, z)| Vec3::new(x, -1.0, z)) {
            let wheel = yard.ball(Transform::from_position(corner + Vec3::Y * 1.5), Vec3::ZERO);
            let strut = Joint::slider(cart, Vec3::Y).with_anchors(Vec3::ZERO, corner).with_limits(-0.1, 0.3);
            yard.set(wheel, strut.with_motor(-0.5, 20.0));
        }
        yard.run(240);
        assert!((yard.position(cart).y - 1.35).abs() < 0.01, "{}", yard.position(cart));
        assert!(yard.get::<Transform>(cart).rotation.angle_between(Quat::IDENTITY) < 0.02);
    });
}

#[test]
fn a_hinge_stops_at_limits_beyond_a_right_angle() {
    on_both(|yard| {
        let (post, door) = (yard.spawn((at(0.0, 5.0, 0.0), RigidBody::fixed())), yard.cube(at(1.0, 5.0, 0.0)));
        let hinge = Joint::hinge(post, Vec3::Y).with_anchors(Vec3::NEG_X, Vec3::ZERO).with_limits(-2.0, 2.9);
        for (speed, limit) in [(3.0, 2.9_f32), (-3.0, -2.0)] {
            yard.set(door, hinge.with_motor(speed, 20.0));
            yard.run(200);
            assert_near(yard.position(door), (limit.cos(), 5.0, -limit.sin()), 0.03);
        }
    });
}

#[test]
fn a_pendulum_on_a_ball_joint_swings_freely() {
    on_both(|yard| {
        let hook = yard.spawn((at(0.0, 5.0, 0.0), RigidBody::fixed()));
        let bob = yard.ball(at(2.0, 5.0, 0.0), Vec3::ZERO);
        yard.set(bob, Joint::ball(hook).with_anchors(Vec3::X * -2.0, Vec3::ZERO));
        // Half of the period of a right angle's swing, which is 1.18 times that of a small one.
        yard.run(101);
        assert_near(yard.position(bob), (-2.0, 5.0, 0.0), 0.06);
    });
}

#[test]
fn a_body_swings_round_a_grappling_hook_and_keeps_its_speed() {
    on_both(|yard| {
        let (hook, swinger) =
            (yard.spawn((at(0.0, 0.0, 0.0), RigidBody::fixed())), yard.ball(at(5.0, 0.0, 0.0), Vec3::Z * 8.0));
        yard.edit::<RigidBody>(swinger).gravity_scale = 0.0;
        yard.set(swinger, Joint::rope(hook, 5.0));
        yard.run(236);
        assert!((yard.position(swinger).length() - 5.0).abs() < 0.02);
        assert!(yard.velocity(swinger).length() > 7.6, "{}", yard.velocity(swinger));
    });
}

#[test]
fn a_spring_stretches_as_hookes_law_says_whatever_the_mass() {
    for mass in [1.0, 20.0] {
        on_both(|yard| {
            let (hook, weight) = (yard.spawn((at(0.0, 9.0, 0.0), RigidBody::fixed())), yard.cube(at(0.0, 7.0, 0.0)));
            yard.set(weight, (RigidBody::dynamic().with_mass(mass), Joint::spring(hook, 2.0, 200.0, 60.0)));
            yard.run(400);
            assert_near(yard.position(weight), (0.0, 7.0 - mass * 9.81 / 200.0, 0.0), 0.01 + mass * 0.001);
        });
    }
}

#[test]
fn a_chain_of_fixed_joints_holds_bodies_that_were_given_a_mass() {
    on_both(|yard| {
        let mut last = yard.spawn((at(0.0, 5.0, 0.0), RigidBody::fixed()));
        for x in [0.3, 0.6] {
            let (body, shape) = (RigidBody::dynamic().with_mass(1.0), Collider::cuboid(Vec3::splat(0.1)));
            let joint = Joint::fixed(last).with_anchors(Vec3::X * -0.15, Vec3::X * 0.15);
            last = yard.spawn((at(x, 5.0, 0.0), body, shape, joint));
        }
        yard.run(300);
        assert_near(yard.position(last), (0.6, 5.0, 0.0), 0.03);
    });
}

#[test]
fn a_motor_turns_a_hammer_the_same_way_wherever_its_holder_faces() {
    for heading in [0.0, 1.5, 3.0] {
        on_both(|yard| {
            let place = at(0.0, 5.0, 0.0).with_rotation(Quat::from_rotation_y(heading));
            let (holder, hammer) = (yard.spawn((place, RigidBody::kinematic())), yard.cube(place));
            yard.set(hammer, Joint::hinge(holder, Vec3::X).with_motor(2.0, 100.0));
            yard.run(60);
            assert_near(yard.get::<Velocity>(hammer).angular, place.rotation * Vec3::X * 2.0, 0.05);
        });
    }
}

#[test]
fn a_slider_holds_a_body_whose_rotation_is_locked() {
    on_both(|yard| {
        let (rail, piston) = (yard.spawn((at(0.0, 5.0, 0.0), RigidBody::fixed())), yard.cube(at(0.0, 5.0, 0.0)));
        let joint = Joint::slider(rail, Vec3::X).with_limits(0.0, 2.0).with_motor(1.0, 100.0);
        yard.set(piston, (RigidBody::dynamic().with_locked(Axes::ROTATION), joint));
        yard.run(200);
        assert_near(yard.position(piston), (2.0, 5.0, 0.0), 0.02);
    });
}

#[test]
fn the_end_of_a_chain_falls_when_a_link_in_the_middle_is_despawned() {
    on_both(|yard| {
        yard.floor();
        let mut links = vec![yard.spawn((at(0.0, 6.0, 0.0), RigidBody::fixed()))];
        for y in [5.0, 4.0, 3.0] {
            let link = yard.ball(at(0.0, y, 0.0), Vec3::ZERO);
            yard.set(link, Joint::ball(links[links.len() - 1]).with_anchors(Vec3::Y, Vec3::ZERO));
            links.push(link);
        }
        yard.run(200);
        yard.world().despawn(links[2]).unwrap();
        yard.run(100);
        assert_near(yard.position(links[1]), (0.0, 5.0, 0.0), 0.02);
        assert_near(yard.position(links[3]), (0.0, 0.25, 0.0), 0.02);
    });
}
