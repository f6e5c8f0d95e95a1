//! Characters on what moves, and in its way.

use graftwork::physics::*;
use graftwork::prelude::*;

use super::{Either, on_both};
use crate::yard::*;

const DECK: (f32, f32, f32) = (12.0, 0.1, 12.0);

fn velocities() -> impl Iterator<Item = Vec3> {
    let directions = [Vec3::X, Vec3::Y, Vec3::NEG_Y, Vec3::new(0.6, -0.48, 0.64)];
    directions.into_iter().flat_map(|direction| [0.3, 3.0, 8.0].map(|speed| direction * speed))
}

/// Where it stands in the space of `deck`, whose top is at a height of 0.1.
fn on_deck(yard: &Yard<Either>, deck: Entity, rider: Entity) -> Vec3 {
    let deck = yard.get::<Transform>(deck);
    deck.rotation.inverse() * (yard.feet(rider) - deck.position) - Vec3::Y * 0.1
}

#[test]
fn it_keeps_its_place_on_a_platform_that_starts_and_turns_back_at_once() {
    for (velocity, is_guided) in velocities().flat_map(|velocity| [(velocity, false), (velocity, true)]) {
        on_both(|yard| {
            let deck = yard.platform((0.0, -0.1, 0.0), DECK, Velocity::ZERO);
            let shapes = [Collider::capsule(2.0, 0.5), Collider::capsule(2.0, 0.15), Collider::cylinder(2.0, 0.4)];
            let riders: Vec<_> = (0_u8..)
                .zip(shapes)
                .map(|(lane, shape)| {
                    let place = Vec3::Z * 2.0 * f32::from(lane);
                    (yard.character_of(shape, place), place)
                })
                .collect();
            for sign in [0.0, 1.0, -1.0, 0.0].into_iter().flat_map(|sign| [sign; 20]) {
                if is_guided {
                    yard.edit::<Transform>(deck).position += sign * velocity / 60.0;
                } else {
                    yard.set(deck, Velocity::linear(sign * velocity));
                }
                yard.run(1);
                for &(rider, place) in &riders {
                    assert_near(on_deck(yard, deck, rider), place, 0.005);
                    assert!(yard.is_grounded(rider), "{velocity}");
                }
            }
        });
    }
}

#[test]
fn a_jump_on_a_platform_is_as_high_and_as_long_as_on_the_ground_and_ends_where_it_began() {
    let shapes = [Collider::capsule(2.0, 0.5), Collider::capsule(2.0, 0.15), Collider::cylinder(2.0, 0.4)];
    for (velocity, shape) in velocities().flat_map(|velocity| shapes.iter().map(move |shape| (velocity, shape))) {
        on_both(|yard| {
            let deck = yard.platform((0.0, -0.1, 0.0), DECK, Velocity::linear(velocity));
            yard.block((100.0, -0.1, 0.0), DECK);
            let (rider, other) = (yard.character_of(shape.clone(), Vec3::ZERO), yard.character((100.0, 0.0, 0.0)));
            yard.run(5);
            for speed in [5.0, 1.0] {
                [rider, other].into_iter().for_each(|it| yard.edit::<Velocity>(it).linear.y = speed);
                for tick in 0..(speed * 13.0) as u32 {
                    yard.steer(rider, 0.0, 0.0);
                    yard.run(1);
                    // They may land a tick apart.
                    assert_near(on_deck(yard, deck, rider), yard.feet(other).with_x(0.0), 0.045);
                    assert!(tick > 0 || !yard.is_grounded(rider));
                }
                assert!(yard.is_grounded(rider), "{velocity}");
            }
        });
    }
}

#[test]
fn it_rides_a_turntable_at_8_metres_a_second_and_jumps_along_the_tangent() {
    on_both(|yard| {
        let deck = yard.platform((0.0, -0.1, 0.0), DECK, Velocity::angular(Vec3::Y * 2.0));
        let rider = yard.character((4.0, 0.0, 0.0));
        for _ in 0..400 {
            yard.run(1);
            assert_near(on_deck(yard, deck, rider), (4.0, 0.0, 0.0), 0.02);
            assert!(yard.is_grounded(rider));
        }
        let start = yard.feet(rider);
        yard.edit::<Velocity>(rider).linear.y = 3.0;
        yard.run(30);
        assert_near(yard.feet(rider).with_y(0.0), start + (Vec3::Y * 2.0).cross(start) / 2.0, 0.1);
        yard.run(10);
        let landed = on_deck(yard, deck, rider);
        yard.run(60);
        assert_near(on_deck(yard, deck, rider), landed.with_y(0.0), 0.01);
    });
}

#[test]
fn it_stays_on_a_deck_that_rocks() {
    on_both(|yard| {
        let deck = yard.platform((0.0, -0.1, 0.0), DECK, Velocity::ZERO);
        let rider = yard.character((8.0, 0.0, 0.0));
        for tick in 0..=240_u8 {
            let angle = 0.3 * (f32::from(tick) / 120.0 * std::f32::consts::TAU).sin();
            yard.edit::<Transform>(deck).rotation = Quat::from_rotation_z(angle);
            yard.run(1);
            assert!(yard.is_grounded(rider), "tick {tick}");
        }
        assert_near(yard.feet(rider), (8.0, 0.0, 0.0), 0.05);
    });
}

#[test]
fn a_fast_lift_catches_a_character_that_falls() {
    for (speed, radius) in [(8.0, 0.5), (8.0, 0.1), (-4.0, 0.3), (30.0, 0.3)] {
        on_both(|yard| {
            let deck = yard.platform((0.0, -0.1, 0.0), DECK, Velocity::linear(Vec3::Y * speed));
            let rider = yard.character_of(Collider::capsule(2.0, radius), (0.0, 6.0, 0.0));
            for _ in 0..120 {
                yard.run(1);
                assert!(on_deck(yard, deck, rider).y > -0.005);
            }
            assert_near(on_deck(yard, deck, rider), Vec3::ZERO, 0.005);
        });
    }
}

#[test]
fn the_walls_and_the_roof_of_a_cabin_hold_it_in() {
    for velocity in velocities() {
        on_both(|yard| {
            let deck = yard.platform((0.0, -0.1, 0.0), DECK, Velocity::linear(velocity));
            yard.child(deck, (at(2.1, 1.0, 0.0), Collider::cuboid(Vec3::new(0.1, 2.0, 2.0))));
            yard.child(deck, (at(0.0, 2.7, 0.0), Collider::cuboid(Vec3::new(3.0, 0.1, 3.0))));
            let rider = yard.character(Vec3::ZERO);
            yard.steer(rider, 4.0, 0.0);
            yard.run(30);
            yard.edit::<Velocity>(rider).linear.y = 6.0;
            for _ in 0..40 {
                yard.run(1);
                let place = on_deck(yard, deck, rider);
                assert!(
                    (place.x - 1.49).abs() < 0.01 && place.y < 0.5 && place.z.abs() < 0.02,
                    "{place} at {velocity}"
                );
            }
            assert!(yard.is_grounded(rider), "{velocity}");
        });
    }
}

#[test]
fn it_rides_a_dynamic_raft() {
    on_both(|yard| {
        let raft = yard.block((0.0, -0.1, 0.0), DECK);
        let body = RigidBody::dynamic().with_gravity_scale(0.0);
        yard.set(raft, (body, Velocity::linear(Vec3::new(5.0, 2.0, 0.0))));
        let rider = yard.character(Vec3::ZERO);
        yard.run(120);
        assert_near(yard.feet(rider), (10.0, 4.0, 0.0), 0.02);
    });
}

#[test]
fn a_thin_wall_pushes_it_at_any_speed_whichever_way_it_walks() {
    for speed in [0.2, 2.0, 8.0, 40.0] {
        on_both(|yard| {
            yard.floor();
            let wall = yard.platform((-0.6, 1.5, 0.0), (0.02, 1.5, 90.0), Velocity::linear(Vec3::X * speed));
            let steerings = [(0.0, 0.0), (-6.0, 0.0), (speed / 2.0, 0.0), (-2.0, 2.0)];
            let mut pushed = Vec::new();
            for (lane, (x, z)) in (0_u8..).zip(steerings) {
                for (row, radius) in [(0.0, 0.5), (20.0, 0.15)] {
                    let start = Vec3::new(radius - 0.57, 0.0, row + 3.0 * f32::from(lane));
                    let walker = yard.character_of(Collider::capsule(2.0, radius), start);
                    yard.steer(walker, x, z);
                    pushed.push((walker, start + Vec3::new(speed, 0.0, z)));
                }
            }
            yard.run(60);
            assert_near(yard.position(wall), (speed - 0.6, 1.5, 0.0), 0.01);
            pushed.into_iter().for_each(|(walker, end)| assert_near(yard.feet(walker), end, 0.02));
        });
    }
}

#[test]
fn a_swinging_arm_sweeps_it_along_and_a_wall_pushes_it_up_a_kerb() {
    on_both(|yard| {
        yard.floor();
        let arm = yard.platform((0.0, 1.0, 0.0), (8.0, 0.3, 0.1), Velocity::angular(Vec3::Y * 2.0));
        let swept = yard.character((4.0, 0.0, -1.0));
        yard.platform((19.0, 1.5, 0.0), (0.1, 1.0, 2.0), Velocity::linear(Vec3::X * 4.0));
        yard.block((24.0, 0.14, 0.0), (3.0, 0.14, 2.0));
        let lifted = yard.character((20.0, 0.0, 0.0));
        for _ in 0..40 {
            yard.run(1);
            assert!(on_deck(yard, arm, swept).z < -0.6);
        }
        assert_near(yard.feet(lifted), (19.61 + 8.0 / 3.0, 0.28, 0.0), 0.02);
    });
}

#[test]
fn what_crushes_it_never_pushes_it_through_the_level() {
    on_both(|yard| {
        yard.floor();
        yard.block((2.0, 2.0, 0.0), (0.02, 2.0, 5.0));
        yard.platform((-2.0, 1.5, 0.0), (1.0, 1.5, 4.0), Velocity::linear(Vec3::X * 3.0));
        yard.platform((20.0, 4.0, 0.0), (3.0, 0.5, 3.0), Velocity::linear(Vec3::Y * -3.0));
        let (squeezed, flattened) = (yard.character(Vec3::ZERO), yard.character((20.0, 0.0, 0.0)));
        for _ in 0..180 {
            yard.run(1);
            assert!(yard.feet(squeezed).x < 1.48 && yard.feet(squeezed).y > -0.01, "{}", yard.feet(squeezed));
            assert!(yard.feet(flattened).y > -0.01, "{}", yard.feet(flattened));
        }
    });
}

#[test]
fn a_dynamic_body_that_runs_into_it_shares_its_momentum() {
    for (mass, least, most) in [(1000.0, 3.0, 5.0), (0.01, 0.0, 0.02)] {
        on_both(|yard| {
            yard.floor();
            let body = RigidBody::dynamic().with_mass(mass).with_gravity_scale(0.0);
            let ball = yard.spawn((at(-2.0, 1.0, 0.0), body, Collider::ball(0.5), Velocity::linear(Vec3::X * 5.0)));
            let walker = yard.character(Vec3::ZERO);
            for _ in 0..60 {
                yard.steer(walker, 0.0, 0.0);
                yard.run(1);
                assert!(yard.position(walker).x - yard.position(ball).x > 0.85);
            }
            assert!((least..most).contains(&yard.feet(walker).x), "{mass} kg: {}", yard.feet(walker));
        });
    }
}

#[test]
fn an_impulse_throws_it_as_it_does_a_dynamic_body_even_while_it_is_steered() {
    for wait in 3..6 {
        on_both(|yard| {
            yard.floor();
            let (thrown, slid) = (yard.character(Vec3::ZERO), yard.character((0.0, 0.0, 5.0)));
            let ball = yard.ball(at(0.0, 20.0, 9.0), Vec3::ZERO);
            yard.run(wait);
            yard.set(ball, (at(0.0, 20.0, 9.0), Velocity::ZERO));
            [thrown, ball].into_iter().for_each(|it| yard.throw(it, (4.0, 6.0, 0.0)));
            yard.throw(slid, (5.0, 0.0, 0.0));
            for tick in 0..180 {
                [thrown, slid].into_iter().for_each(|it| yard.steer(it, 0.0, 0.0));
                yard.run(1);
                if tick < 60 {
                    assert_near(yard.feet(thrown), yard.position(ball) - Vec3::new(0.0, 20.0, 9.0), 0.08);
                }
            }
            // It flies for 12 / 9.81 s, and then brakes at 10 m/s².
            assert_near(yard.feet(thrown), (4.0 * 12.0 / 9.81 + 0.8, 0.0, 0.0), 0.1);
            assert_near(yard.feet(slid), (1.25, 0.0, 5.0), 0.05);
            assert_eq!(yard.get::<CharacterController>(slid).knockback, Vec3::ZERO);
        });
    }
}

#[test]
fn a_wall_or_a_teleport_ends_a_throw() {
    on_both(|yard| {
        yard.floor();
        let wall = yard.block((2.0, 5.0, 0.0), (0.5, 5.0, 2.0));
        let (stopped, respawned) = (yard.character(Vec3::ZERO), yard.character((0.0, 0.0, 9.0)));
        yard.run(3);
        [stopped, respawned].into_iter().for_each(|it| yard.throw(it, (9.0, 6.0, 0.0)));
        yard.run(20);
        yard.world().despawn(wall).unwrap();
        yard.set(respawned, (at(-9.0, 3.0, 0.0), Velocity::ZERO));
        yard.run(90);
        assert_near(yard.feet(stopped), (0.99, 0.0, 0.0), 0.01);
        assert_near(yard.feet(respawned), (-9.0, 0.0, 0.0), 0.01);
    });
}

#[test]
fn a_throw_and_a_jump_from_a_platform_go_on_after_a_restore_or_a_load() {
    let mut yard = Yard::floored();
    yard.platform((0.0, 0.1, 0.0), (1.0, 0.1, 1.0), Velocity::linear(Vec3::X * 5.0));
    let rider = yard.character((0.0, 0.2, 0.0));
    yard.set(rider, graftwork::scene::Name::new("rider"));
    yard.run(5);
    yard.throw(rider, (0.0, 6.0, 3.0));
    yard.run(10);
    let (checkpoint, folder) = (yard.0.checkpoint().unwrap(), tempfile::tempdir().unwrap());
    let heard: Vec<_> = yard.world().view::<(Entity, &Heard)>().iter().map(|(entity, _)| entity).collect();
    heard.into_iter().for_each(|entity| yard.world().remove::<Heard>(entity).unwrap());
    yard.world().save(folder.path().join("save.ron")).unwrap();
    yard.run(120);
    let end = yard.feet(rider);
    assert!(end.x > 6.0 && end.z > 3.5, "{end}");

    yard.0.restore(&checkpoint).unwrap();
    yard.run(120);
    assert_eq!(yard.feet(rider), end);

    let mut loaded = Yard::with(Physics::default());
    let level = Scene::load(folder.path().join("save.ron")).unwrap().spawn(loaded.world()).unwrap();
    loaded.run(120);
    assert_near(loaded.feet(level.entity("rider").unwrap()), end, 1e-3);
}
