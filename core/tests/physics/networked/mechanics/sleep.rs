//! What must wake a body, or keep it awake.

use graftwork::physics::*;
use graftwork::prelude::*;

use crate::networked::on_both;
use crate::yard::*;

#[test]
fn a_kinematic_body_wakes_what_it_pushes_and_what_hangs_from_it() {
    on_both(|yard| {
        yard.floor();
        let hand = yard.platform((0.0, 4.0, 0.0), Vec3::splat(0.1), Velocity::ZERO);
        let plough = yard.platform((-1.1, 0.5, 9.0), Vec3::splat(0.5), Velocity::ZERO);
        let (limb, cube) = (yard.cube(at(0.0, 3.0, 0.0)), yard.cube(at(0.0, 0.5, 9.0)));
        yard.set(limb, Joint::fixed(hand).with_anchors(Vec3::Y, Vec3::ZERO));
        yard.run(300);
        for _ in 0..60 {
            [hand, plough].into_iter().for_each(|it| yard.edit::<Transform>(it).position.x += 0.02);
            yard.run(1);
        }
        assert_near(yard.position(limb), (1.2, 3.0, 0.0), 0.03);
        assert_near(yard.position(cube), (1.1, 0.5, 9.0), 0.03);
    });
}

#[test]
fn a_very_slow_platform_carries_its_crate_for_good() {
    on_both(|yard| {
        let velocity = Vec3::new(0.02, -0.01, 0.0);
        let (deck, cube) = (
            yard.platform((0.0, -0.5, 0.0), (3.0, 0.5, 3.0), Velocity::linear(velocity)),
            yard.cube(at(0.0, 0.5, 0.0)),
        );
        yard.run(1200);
        assert_near(yard.position(deck), velocity * 20.0 - Vec3::Y * 0.5, 0.02);
        assert_near(yard.position(cube) - yard.position(deck), Vec3::Y, 0.02);
    });
}

#[test]
fn a_body_falls_again_after_it_was_fixed_or_held_in_the_air() {
    for held in [RigidBody::fixed(), RigidBody::kinematic()] {
        on_both(|yard| {
            yard.floor();
            let ball = yard.ball(at(0.0, 5.0, 0.0), Vec3::ZERO);
            yard.run(4);
            yard.set(ball, (held, Velocity::ZERO));
            yard.run(200);
            assert!(yard.position(ball).y > 4.9);
            yard.edit::<RigidBody>(ball).kind = BodyKind::Dynamic;
            yard.throw(ball, (0.0, 0.0, 0.0));
            yard.run(120);
            assert_near(yard.position(ball), (0.0, 0.25, 0.0), 0.02);
        });
    }
}

#[test]
fn a_sleeping_body_falls_when_its_joint_or_its_support_goes_or_shrinks() {
    on_both(|yard| {
        yard.floor();
        let hook = yard.spawn((at(0.0, 3.0, 0.0), RigidBody::fixed()));
        let hung = yard.cube(at(0.0, 3.0, 0.0));
        yard.set(hung, Joint::slider(hook, Vec3::X));
        let tables = [5.0, 10.0].map(|x| yard.block((x, 2.0, 0.0), (1.0, 0.5, 1.0)));
        let stacks = [5.0, 10.0].map(|x| [3.0, 4.0].map(|y| yard.cube(at(x, y, 0.0))));
        yard.run(300);
        yard.world().remove::<Joint>(hung).unwrap();
        yard.world().despawn(tables[0]).unwrap();
        yard.set(tables[1], Collider::cuboid(Vec3::new(1.0, 0.1, 1.0)));
        yard.run(120);
        let heights = [hung, stacks[0][1], stacks[1][1]].map(|it| yard.position(it).y);
        assert_near(heights.into(), (0.5, 1.5, 3.6), 0.03);
    });
}

#[test]
fn a_wall_that_appears_in_a_sleeping_body_or_is_moved_into_it_pushes_it_out() {
    on_both(|yard| {
        yard.floor();
        let cubes = [0.0, 9.0].map(|z| yard.cube(at(0.0, 0.5, z)));
        let moved = yard.block((-9.0, 1.0, 9.0), Vec3::ONE);
        yard.run(300);
        yard.block((-1.2, 1.0, 0.0), Vec3::ONE);
        yard.edit::<Transform>(moved).position.x = -1.2;
        yard.run(120);
        assert!(cubes.iter().all(|it| yard.position(*it).x > 0.28), "{:?}", cubes.map(|it| yard.position(it)));
    });
}

#[test]
fn a_sleeping_body_in_the_air_falls_once_gravity_acts_on_it() {
    on_both(|yard| {
        yard.floor();
        yard.physics().set_gravity(Vec3::ZERO).unwrap();
        let [first, second] = [0.0, 5.0].map(|x| yard.cube(at(x, 3.0, 0.0)));
        yard.edit::<RigidBody>(second).gravity_scale = 0.0;
        yard.run(200);
        yard.physics().set_gravity(Vec3::Y * -9.81).unwrap();
        yard.run(200);
        assert_near(yard.position(second), (5.0, 3.0, 0.0), 0.001);
        yard.edit::<RigidBody>(second).gravity_scale = 1.0;
        yard.run(100);
        assert!([first, second].iter().all(|it| (yard.position(*it).y - 0.5).abs() < 0.01));
    });
}

#[test]
fn a_sleeping_body_drops_through_a_trapdoor_that_changes_its_layers_or_becomes_a_sensor() {
    on_both(|yard| {
        yard.floor();
        let doors = [0.0, 5.0].map(|x| yard.block((x, 3.0, 0.0), (1.0, 0.1, 1.0)));
        let cubes = [0.0, 5.0].map(|x| yard.cube(at(x, 3.6, 0.0)));
        yard.run(200);
        yard.edit::<Collider>(doors[0]).collides_with = 0;
        yard.set(doors[1], Sensor);
        yard.run(100);
        assert!(cubes.iter().all(|it| (yard.position(*it).y - 0.5).abs() < 0.01));
        yard.edit::<Collider>(doors[0]).collides_with = u32::MAX;
        yard.world().remove::<Sensor>(doors[1]).unwrap();
        cubes.into_iter().for_each(|it| yard.edit::<Transform>(it).position.y = 4.0);
        yard.run(100);
        assert!(cubes.iter().all(|it| (yard.position(*it).y - 3.6).abs() < 0.01));
    });
}

#[test]
fn a_sleeping_body_falls_when_its_own_collider_is_moved_up() {
    on_both(|yard| {
        yard.floor();
        let body = yard.spawn((at(0.0, 1.5, 0.0), RigidBody::dynamic()));
        let leg = yard.child(body, (at(0.0, -1.0, 0.0), unit_cube()));
        yard.run(200);
        yard.edit::<Transform>(leg).position.y = 0.0;
        yard.run(100);
        assert_near(yard.position(body), (0.0, 0.5, 0.0), 0.02);
    });
}

#[test]
fn a_body_that_may_no_longer_sleep_creeps_on() {
    on_both(|yard| {
        let probe = yard.ball(at(0.0, 0.0, 0.0), Vec3::ZERO);
        yard.edit::<RigidBody>(probe).gravity_scale = 0.0;
        yard.run(200);
        yard.edit::<RigidBody>(probe).can_sleep = false;
        yard.set(probe, Velocity::linear(Vec3::X * 0.02));
        yard.run(600);
        assert_near(yard.position(probe), (0.2, 0.0, 0.0), 0.01);
    });
}

#[test]
fn a_platform_that_has_long_stood_still_lifts_its_crate_when_it_is_given_a_velocity() {
    on_both(|yard| {
        let (deck, cube) =
            (yard.platform((0.0, -0.5, 0.0), (3.0, 0.5, 3.0), Velocity::ZERO), yard.cube(at(0.0, 0.5, 0.0)));
        for (speed, height) in [(1.0, 1.5), (-1.0, 0.5)] {
            yard.set(deck, Velocity::ZERO);
            yard.run(300);
            yard.set(deck, Velocity::linear(Vec3::Y * speed));
            yard.run(60);
            assert_near(yard.position(cube), (0.0, height, 0.0), 0.02);
        }
    });
}
