//! Characters in awkward places.

use graftwork::physics::TriggerState::{Enter, Exit};
use graftwork::physics::*;
use graftwork::prelude::*;

use crate::networked::on_both;
use crate::yard::*;

#[test]
fn a_character_slides_along_a_wall_of_many_boxes_without_a_stutter() {
    for shape in [Collider::capsule(2.0, 0.3), Collider::cylinder(2.0, 0.3), Collider::cuboid(Vec3::new(0.3, 1.0, 0.3))]
    {
        on_both(|yard| {
            for x in (0..12_u8).map(f32::from) {
                yard.block((x, -0.5, 0.0), (0.5, 0.5, 3.0));
                [0.5, 1.5, 2.5].into_iter().for_each(|y| _ = yard.block((x, y, 0.81), Vec3::splat(0.5)));
            }
            let walker = yard.character_of(shape.clone(), Vec3::ZERO);
            yard.steer(walker, 4.0, 3.0);
            for tick in 0..150 {
                let before = yard.feet(walker);
                if tick == 60 {
                    yard.edit::<Velocity>(walker).linear.y = 5.0;
                }
                yard.run(1);
                assert_near((yard.feet(walker) - before).with_y(0.0), Vec3::X * 4.0 / 60.0, 0.003);
                assert!(tick == 119 || yard.is_grounded(walker) != (60..119).contains(&tick), "tick {tick}, {shape:?}");
            }
        });
    }
}

#[test]
fn a_character_gets_up_no_steep_hill_of_a_mesh_even_by_jumping() {
    on_both(|yard| {
        let height = |x: f32| (x - 2.0).max(0.0) * 55_f32.to_radians().tan();
        let corner = |index: u32| Vec3::new((index / 2) as f32 * 0.5 - 2.0, 0.0, (index % 2) as f32 * 8.0 - 4.0);
        let vertices: Vec<_> = (0..60).map(corner).map(|it| it.with_y(height(it.x))).collect();
        yard.spawn((
            at(0.0, 0.0, 0.0),
            Collider::mesh(vertices, (0..58).map(|it| [it, it + 1, it + 2]).collect::<Vec<_>>()),
        ));
        let walker = yard.character(Vec3::ZERO);
        yard.steer(walker, 6.0, 0.0);
        for tick in 0..400 {
            if tick > 100 && yard.is_grounded(walker) {
                assert!(yard.feet(walker).y < 0.05, "it stands at {}", yard.feet(walker));
                yard.edit::<Velocity>(walker).linear.y = 4.0;
            }
            yard.run(1);
            assert!(yard.feet(walker).y < 0.85, "{}", yard.feet(walker));
        }
    });
}

#[test]
fn a_character_keeps_its_pace_on_a_kinematic_floor_that_stands_still() {
    on_both(|yard| {
        yard.platform((0.0, -0.5, 0.0), (15.0, 0.5, 15.0), Velocity::ZERO);
        let walker = yard.character_of(Collider::capsule(2.0, 0.35), Vec3::ZERO);
        for tick in 0..300 {
            let (before, pace) = (yard.feet(walker), if tick % 120 < 60 { 9.0 } else { -9.0 });
            yard.set(walker, Velocity::linear(Vec3::new(0.0, -5.0, pace)));
            yard.run(1);
            assert_near(yard.feet(walker) - before, Vec3::Z * pace / 60.0, 0.0005);
        }
    });
}

#[test]
fn a_character_neither_shakes_in_a_narrow_corner_nor_hangs_in_a_steep_ditch() {
    on_both(|yard| {
        yard.floor();
        for sign in [-1.0, 1.0] {
            let wall = at(5.0, 2.0, 0.0).with_rotation(Quat::from_rotation_y(sign * 0.2));
            yard.spawn((wall, Collider::cuboid(Vec3::new(6.0, 2.0, 0.02))));
            let bank = at(0.0, 5.0, 20.0).with_rotation(Quat::from_rotation_z(sign * 1.1));
            yard.spawn((bank, Collider::cuboid(Vec3::new(4.0, 0.02, 9.0))));
        }
        let (cornered, ditched) = (yard.character(Vec3::ZERO), yard.character((0.4, 8.0, 20.0)));
        yard.steer(cornered, 6.0, 0.5);
        yard.run(90);
        let ends = [cornered, ditched].map(|it| yard.feet(it));
        yard.steer(ditched, 0.0, 2.0);
        for tick in 1..=60_u8 {
            yard.run(1);
            assert_near(yard.feet(cornered), ends[0], 0.002);
            assert_near(yard.feet(ditched), ends[1] + Vec3::Z * f32::from(tick) / 30.0, 0.01);
            assert!(yard.is_grounded(ditched));
        }
    });
}

#[test]
fn a_character_that_is_a_mesh_or_is_spawned_in_the_floor_stands_on_a_mesh() {
    on_both(|yard| {
        yard.spawn((at(0.0, 0.0, 0.0), sheet(9.0)));
        yard.block((30.0, -5.0, 0.0), (9.0, 5.0, 9.0));
        let (vertices, triangles) = rapier3d::geometry::Cuboid::new(Vec3::new(0.3, 1.0, 0.3)).to_trimesh();
        let hollow = yard.character_of(Collider::mesh(vertices, triangles), (0.0, 3.0, 0.0));
        let (sunk, buried) = (yard.character((4.0, -0.3, 0.0)), yard.character((30.0, -1.5, 0.0)));
        yard.run(90);
        for (walker, x) in [(hollow, 0.0), (sunk, 4.0), (buried, 30.0)] {
            assert_near(yard.feet(walker), (x, 0.0, 0.0), 0.005);
        }
    });
}

#[test]
fn a_sensor_neither_stops_a_character_nor_weighs_on_its_body() {
    on_both(|yard| {
        yard.floor();
        let (walker, gate) = (yard.character(Vec3::ZERO), yard.gate(at(2.0, 0.5, 0.0)));
        let wall = yard.block((5.0, 1.0, 0.0), (0.5, 1.0, 2.0));
        let feeler = yard.child(walker, (at(1.0, 0.7, 0.0), Collider::ball(0.3), Sensor));
        let cube = yard.cube(at(0.0, 0.5, 9.0));
        yard.child(cube, (at(9.0, 9.0, 0.0), Collider::ball(5.0), Sensor));
        yard.steer(walker, 3.0, 0.0);
        yard.run(120);
        assert_near(yard.feet(walker), (3.99, 0.0, 0.0), 0.005);
        assert_near(yard.position(cube), (0.0, 0.5, 9.0), 0.01);
        assert_eq!(yard.crossings(gate), [(Enter, walker), (Exit, walker)]);
        assert_eq!(yard.crossings(feeler), [(Enter, wall)]);
    });
}

#[test]
fn a_character_shoves_a_sleeping_crate_as_far_as_a_wall_and_not_into_it() {
    on_both(|yard| {
        yard.floor();
        yard.block((5.0, 1.0, 0.0), (0.05, 1.0, 9.0));
        let (walker, cube) = (yard.character(Vec3::ZERO), yard.cube(at(2.0, 0.5, 0.0)));
        yard.run(300);
        yard.steer(walker, 3.0, 0.0);
        yard.run(240);
        assert_near(yard.position(cube).with_z(0.0), (4.45, 0.5, 0.0), 0.03);
        assert_near(yard.feet(walker).with_z(0.0), (3.44, 0.0, 0.0), 0.04);
    });
}

#[test]
fn a_character_stands_still_on_a_slope_and_runs_down_it_on_the_ground() {
    on_both(|yard| {
        yard.spawn((at(0.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(-0.7)), sheet(30.0)));
        let walker = yard.character((0.0, 0.3, 0.0));
        yard.run(30);
        let stood = yard.feet(walker);
        yard.run(300);
        assert_near(yard.feet(walker), stood, 0.001);
        yard.steer(walker, 12.0, 0.0);
        for _ in 0..60 {
            yard.run(1);
            assert!(yard.is_grounded(walker));
        }
        assert_near(yard.feet(walker) - stood, (12.0, -12.0 * 0.7_f32.tan(), 0.0), 0.02);
    });
}

#[test]
fn a_character_crouches_through_a_tunnel_and_stands_up_again() {
    on_both(|yard| {
        yard.floor();
        yard.block((3.0, 2.2, 0.0), (1.0, 1.0, 3.0));
        let walker = yard.character(Vec3::ZERO);
        yard.steer(walker, 3.0, 0.0);
        for (height, end) in [(2.0, (1.49, 1.01, 0.0)), (1.0, (5.5, 0.51, 0.0)), (2.0, (10.0, 1.01, 0.0))] {
            yard.set(walker, Collider::capsule(height, 0.5));
            yard.run(90);
            assert!(
                (yard.position(walker).y - end.1).abs() < 0.002 && yard.position(walker).x >= end.0 - 0.1,
                "{}",
                yard.position(walker)
            );
        }
    });
}

#[test]
fn a_character_walks_and_jumps_under_gravity_of_any_direction_and_flies_under_none() {
    on_both(|yard| {
        yard.physics().set_gravity(Vec3::X * 9.81).unwrap();
        yard.block((1.0, 0.0, 0.0), (0.5, 20.0, 20.0));
        let [walker, flyer] = [0.0, 5.0].map(|z| yard.character_of(Collider::ball(0.4), (-1.0, -1.01, z)));
        yard.edit::<RigidBody>(flyer).gravity_scale = 0.0;
        [walker, flyer].into_iter().for_each(|it| yard.edit::<Velocity>(it).linear.y = 2.0);
        yard.run(60);
        assert!(yard.is_grounded(walker) && !yard.is_grounded(flyer));
        yard.edit::<Velocity>(walker).linear.x = -4.905;
        yard.run(30);
        assert_near(yard.position(walker), (0.09 - 1.226, 3.0, 0.0), 0.05);
        assert_near(yard.position(flyer), (-1.0, 3.0, 5.0), 0.01);
    });
}

#[test]
fn a_character_in_the_air_is_never_grounded_from_its_spawn_on() {
    for wait in 0..3 {
        on_both(|yard| {
            yard.floor();
            yard.run(wait);
            let faller = yard.character((0.0, 9.0, 0.0));
            for tick in 0..40 {
                if tick == 20 {
                    yard.set(faller, CharacterController::default().with_step_height(0.5));
                }
                assert!(!yard.is_grounded(faller), "tick {tick}");
                yard.run(1);
            }
        });
    }
}

#[test]
fn a_character_whose_collider_is_a_child_stands_on_it_and_is_hit_there() {
    on_both(|yard| {
        yard.floor();
        let pace = Velocity { linear: Vec3::X * 2.0, angular: Vec3::Y * 3.0 };
        let walker = yard.spawn((at(0.0, 0.5, 0.0), RigidBody::kinematic(), CharacterController::default(), pace));
        yard.child(walker, (at(0.0, 1.0, 0.0), Collider::capsule(2.0, 0.3)));
        yard.run(60);
        assert_near(yard.position(walker), (2.0, 0.01, 0.0), 0.005);
        let hit = yard.physics().cast_ray(Vec3::new(2.0, 1.5, 5.0), Vec3::NEG_Z, 9.0, CastFilter::default()).unwrap();
        assert!(hit.entity == walker && (hit.distance - 4.7).abs() < 0.005, "{hit:?}");
    });
}

#[test]
fn a_character_is_teleported_off_a_moving_platform_and_through_a_wall() {
    for height in [0.0, 2.0] {
        on_both(|yard| {
            yard.spawn((at(0.0, 0.0, 0.0), sheet(50.0)));
            yard.platform((0.0, 1.0, 0.0), (3.0, 0.1, 3.0), Velocity::linear(Vec3::new(5.0, 2.0, 0.0)));
            yard.block((0.0, 5.0, 6.0), (50.0, 5.0, 0.5));
            let rider = yard.character((0.0, 1.1, 0.0));
            yard.run(20);
            yard.set(rider, at(0.0, height + 1.0, 12.0));
            yard.run(60);
            assert_near(yard.feet(rider), (0.0, 0.0, 12.0), 0.005);
        });
    }
}

#[test]
fn a_character_keeps_its_pace_and_its_footing_on_rolling_terrain() {
    let corner = |index: u32| Vec3::new((index / 30) as f32 - 3.0, 0.0, (index % 30) as f32 - 3.0);
    let vertices: Vec<_> =
        (0..900).map(corner).map(|it| it.with_y(0.5 * (it.x * 0.9).sin() * (it.z * 1.1).cos())).collect();
    let squares = (0..29 * 30).filter(|it| it % 30 != 29);
    let triangles: Vec<_> = squares.flat_map(|it| [[it, it + 1, it + 31], [it, it + 31, it + 30]]).collect();
    for shape in [Collider::capsule(2.0, 0.4), Collider::cylinder(2.0, 0.4)] {
        on_both(|yard| {
            yard.spawn((at(0.0, 0.0, 0.0), Collider::mesh(vertices.clone(), triangles.clone())));
            let walker = yard.character_of(shape.clone(), (0.0, 0.5, 0.0));
            yard.run(30);
            let start = yard.feet(walker);
            yard.steer(walker, 7.0, 4.0);
            for _ in 0..180 {
                yard.run(1);
                assert!(yard.is_grounded(walker), "at {}", yard.feet(walker));
            }
            assert_near((yard.feet(walker) - start).with_y(0.0), (21.0, 0.0, 12.0), 0.05);
        });
    }
}

#[test]
fn a_character_climbs_steps_two_kilometres_from_the_origin() {
    on_both(|yard| {
        let far = Vec3::new(2000.0, 300.0, -2000.0);
        (0..5_u8)
            .map(f32::from)
            .for_each(|it| _ = yard.block(far + Vec3::new(it * 0.4, it * 0.25 - 0.5, 0.0), (9.0, 0.5, 2.0)));
        let walker = yard.character(far - Vec3::X * 9.3);
        yard.steer(walker, 2.0, 0.0);
        yard.run(120);
        assert_near(yard.feet(walker) - far, (-5.3, 1.0, 0.0), 0.04);
    });
}

#[test]
fn a_heavy_crate_on_a_characters_head_does_not_press_it_into_the_floor() {
    on_both(|yard| {
        yard.spawn((at(0.0, 0.0, 0.0), sheet(50.0)));
        let (walker, cube) =
            (yard.character_of(Collider::cylinder(2.0, 0.5), Vec3::ZERO), yard.cube(at(0.0, 4.0, 0.0)));
        yard.set(cube, RigidBody::dynamic().with_mass(1000.0));
        yard.run(120);
        assert_near(yard.feet(walker), Vec3::ZERO, 0.01);
        assert!((yard.position(cube).y - 2.51).abs() < 0.02, "{}", yard.position(cube));
        yard.steer(walker, 4.0, 0.0);
        yard.run(60);
        // The crate gives it a shove as it slides off.
        assert!(yard.feet(walker).x > 3.9 && yard.feet(walker).y.abs() < 0.001, "{}", yard.feet(walker));
    });
}

#[test]
fn a_character_that_jumps_into_a_sloping_roof_comes_down_again() {
    for slope in [0.2, 0.7, 1.1] {
        on_both(|yard| {
            yard.floor();
            yard.spawn((at(0.0, 3.2, 0.0).with_rotation(Quat::from_rotation_z(-slope)), sheet(9.0)));
            let walker = yard.character(Vec3::ZERO);
            yard.run(3);
            yard.set(walker, Velocity::linear(Vec3::new(3.0, 6.0, 0.0)));
            yard.run(80);
            assert!(yard.is_grounded(walker) && yard.feet(walker).y.abs() < 0.001, "{slope}: {}", yard.feet(walker));
        });
    }
}

#[test]
fn a_character_on_a_train_does_not_set_off_the_sensor_just_behind_it() {
    on_both(|yard| {
        let car = yard.block((0.0, -0.1, 0.0), (5.0, 0.1, 2.0));
        let body = RigidBody::dynamic().with_gravity_scale(0.0).with_mass(1e4);
        yard.set(car, (body, Velocity::linear(Vec3::X * 30.0)));
        let sensor = yard.child(car, (at(-1.1, 1.0, 0.0), unit_cube(), Sensor));
        let rider = yard.character(Vec3::ZERO);
        yard.run(120);
        assert_eq!(yard.triggers(sensor), []);
        assert_near(yard.feet(rider), (60.0, 0.0, 0.0), 0.05);
    });
}

#[test]
fn a_crate_hears_of_the_character_that_walks_into_it_or_stands_on_it() {
    on_both(|yard| {
        yard.floor();
        let cubes = [0.0, 9.0].map(|z| yard.cube(at(2.0, 0.5, z)));
        let walkers = [yard.character(Vec3::ZERO), yard.character((2.0, 2.0, 9.0))];
        for (pace, ticks) in [(0.0, 200), (2.0, 60), (0.0, 200), (-2.0, 60)] {
            yard.steer(walkers[0], pace, 0.0);
            yard.steer(walkers[1], pace.min(0.0), 0.0);
            yard.run(ticks);
        }
        for ((cube, walker), (normal, speed)) in
            cubes.into_iter().zip(walkers).zip([(Vec3::X, 2.0), (Vec3::NEG_Y, 4.3)])
        {
            let heard: Vec<_> = yard.get::<Heard>(cube).contacts.into_iter().filter(|it| it.other == walker).collect();
            let states: Vec<_> = heard.iter().map(|it| it.state).collect();
            assert_eq!(states, [ContactState::Begin, ContactState::End], "{normal}");
            assert_near(heard[0].normal * heard[0].speed, normal * speed, 0.2);
        }
    });
}

#[test]
fn a_character_that_walks_into_a_steep_slope_stays_grounded_and_still() {
    for slope in [0.85, 1.2, 1.5] {
        on_both(|yard| {
            yard.floor();
            yard.spawn((
                at(2.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(slope)),
                Collider::cuboid(Vec3::new(9.0, 0.01, 30.0)),
            ));
            let walker = yard.character(Vec3::ZERO);
            yard.steer(walker, 5.0, 1.0);
            for _ in 0..120 {
                yard.run(1);
                assert!(
                    yard.is_grounded(walker) && yard.feet(walker).y.abs() < 0.005,
                    "{slope}: {}",
                    yard.feet(walker)
                );
            }
            assert!((yard.feet(walker).z - 2.0).abs() < 0.02);
        });
    }
}

#[test]
fn a_character_stays_grounded_near_the_edge_of_a_cliff() {
    for (shape, overhang) in [(Collider::capsule(2.0, 0.5), 0.3), (Collider::cylinder(2.0, 0.5), 0.45)] {
        on_both(|yard| {
            yard.block((-5.0, -5.0, 0.0), Vec3::splat(5.0));
            let walker = yard.character_of(shape.clone(), Vec3::ZERO);
            yard.steer(walker, overhang, 0.0);
            for tick in 0..240 {
                if tick == 60 {
                    yard.steer(walker, 0.0, 1.0);
                }
                yard.run(1);
                assert!(yard.is_grounded(walker), "tick {tick}: {}", yard.feet(walker));
            }
        });
    }
}

#[test]
fn a_character_is_not_grounded_in_the_tick_after_even_a_small_jump() {
    for (pace, lift) in [(0.0, 5.0), (6.0, 5.0), (6.0, 0.5)] {
        on_both(|yard| {
            yard.floor();
            let walker = yard.character(Vec3::ZERO);
            yard.run(10);
            yard.set(walker, Velocity::linear(Vec3::new(pace, lift, 0.0)));
            yard.run(1);
            assert!(!yard.is_grounded(walker));
        });
    }
}

#[test]
fn a_character_enters_a_sensor_in_the_tick_that_takes_it_there() {
    on_both(|yard| {
        yard.floor();
        let (walker, gate) = (yard.character(Vec3::ZERO), yard.gate(at(2.05, 1.0, 0.0)));
        yard.steer(walker, 6.0, 0.0);
        yard.run(10);
        assert_eq!(yard.triggers(gate), []);
        yard.run(1);
        assert_eq!(yard.triggers(gate), [(Enter, walker)]);
    });
}

#[test]
fn a_character_that_dashes_through_enemies_is_stopped_by_them_again_afterwards() {
    on_both(|yard| {
        yard.floor();
        for x in [2.0, 8.0] {
            yard.character_of(Collider::capsule(2.0, 0.5).with_layers(2, u32::MAX), (x, 0.0, 0.0));
        }
        let dasher = yard.character(Vec3::ZERO);
        for (collides_with, pace, ticks, end) in [(1, 20.0, 15, 5.0), (3, 4.0, 60, 6.99)] {
            yard.edit::<Collider>(dasher).collides_with = collides_with;
            yard.steer(dasher, pace, 0.0);
            yard.run(ticks);
            assert_near(yard.feet(dasher), (end, 0.0, 0.0), 0.02);
        }
    });
}

#[test]
fn a_character_that_falls_at_great_speed_lands_on_a_thin_sheet() {
    on_both(|yard| {
        yard.spawn((at(0.0, 0.0, 0.0), sheet(200.0)));
        let faller = yard.character((0.0, 100.0, 0.0));
        yard.set(faller, Velocity::linear(Vec3::new(20.0, -300.0, 0.0)));
        yard.run(30);
        assert_near(yard.feet(faller), (10.0, 0.0, 0.0), 0.01);
    });
}

#[test]
fn a_character_that_becomes_a_ragdoll_gets_up_as_a_character_again() {
    on_both(|yard| {
        yard.floor();
        let walker = yard.character(Vec3::ZERO);
        yard.run(10);
        yard.world().remove::<CharacterController>(walker).unwrap();
        yard.set(walker, (RigidBody::dynamic(), Velocity::angular(Vec3::Z * 3.0)));
        yard.run(200);
        let lying = yard.position(walker);
        assert!((lying.y - 0.5).abs() < 0.02, "{lying}");
        let upright = Transform::from_position(lying);
        yard.set(walker, (upright, RigidBody::kinematic(), CharacterController::default(), Velocity::linear(Vec3::Z)));
        yard.run(60);
        assert_near(yard.feet(walker), lying.with_y(0.0) + Vec3::Z, 0.02);
    });
}

#[test]
fn a_character_walks_from_the_ground_onto_a_lift_and_off_it_at_the_top() {
    on_both(|yard| {
        yard.floor();
        let lift = yard.platform((3.0, -0.1, 0.0), (1.0, 0.1, 1.0), Velocity::ZERO);
        yard.block((9.0, 2.0, 0.0), (4.95, 2.0, 2.0));
        let walker = yard.character(Vec3::ZERO);
        for (pace, rise) in [(3.0, 0.0), (0.0, 4.0), (3.0, 0.0)] {
            yard.steer(walker, pace, 0.0);
            yard.set(lift, Velocity::linear(Vec3::Y * rise));
            yard.run(60);
        }
        assert_near(yard.feet(walker), (6.0, 4.0, 0.0), 0.02);
    });
}

#[test]
fn a_character_falls_when_its_floor_is_despawned() {
    on_both(|yard| {
        yard.floor();
        let (bridge, walker) = (yard.block((0.0, 4.9, 0.0), (2.0, 0.1, 2.0)), yard.character((0.0, 5.0, 0.0)));
        yard.run(100);
        yard.world().despawn(bridge).unwrap();
        yard.run(30);
        assert_near(yard.feet(walker), (0.0, 5.0 - 9.81 / 8.0, 0.0), 0.06);
    });
}

#[test]
fn a_character_that_runs_off_a_heavy_crate_on_ice_leaves_it_where_it_is() {
    for (pace, start) in [(2.0, 0.0), (7.0, 0.0), (7.0, 0.04), (12.0, 0.0), (12.0, 0.1)] {
        on_both(|yard| {
            yard.floor();
            let shape = Collider::cuboid(Vec3::new(1.0, 0.6, 1.0)).with_friction(0.0);
            let heavy = yard.spawn((at(0.0, 0.6, 0.0), RigidBody::dynamic().with_mass(1e4), shape));
            let runner = yard.character((start, 1.2, 0.0));
            yard.run(10);
            yard.steer(runner, pace, 0.0);
            yard.run(90);
            assert_near(yard.position(heavy), (0.0, 0.6, 0.0), 0.02);
            assert!(yard.feet(runner).x > 1.4 * pace, "{pace}: {}", yard.feet(runner));
        });
    }
}
