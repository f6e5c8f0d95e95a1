//! Contacts, triggers and casts.

use graftwork::physics::TriggerState::{Enter, Exit};
use graftwork::physics::*;
use graftwork::prelude::*;

use crate::networked::on_both;
use crate::yard::*;

/// A level mesh of squares that are half a metre wide, from -2 to 18 along X and -2 to 2 along Z.
fn grid() -> Collider {
    let vertices =
        (0..41 * 9_u16).map(|it| Vec3::new(f32::from(it / 9) / 2.0 - 2.0, 0.0, f32::from(it % 9) / 2.0 - 2.0));
    let corners = (0..40 * 9).filter(|it| it % 9 != 8);
    let triangles = corners.flat_map(|it| [[it, it + 1, it + 10], [it, it + 10, it + 9]]);
    Collider::mesh(vertices.collect::<Vec<_>>(), triangles.collect::<Vec<_>>())
}

#[test]
fn each_of_a_bodys_sensors_is_left_when_the_other_goes_or_changes_its_layers() {
    on_both(|yard| {
        yard.floor();
        let body = yard.cube(at(0.0, 0.5, 0.0));
        let feelers = [-1.0, 1.0].map(|z| yard.child(body, (at(1.5, 0.5, z * 0.1), Collider::ball(0.4), Sensor)));
        for way_out in 0..3 {
            let other = yard.cube(at(1.5, 0.5, 0.0));
            yard.run(150 + way_out);
            match way_out {
                0 => yard.world().despawn(other).unwrap(),
                1 => yard.set(other, unit_cube().with_layers(1, 0)),
                _ => yard.world().remove::<Collider>(other).unwrap(),
            }
            yard.run(5);
            feelers.into_iter().for_each(|it| assert_eq!(yard.crossings(it), [(Enter, other), (Exit, other)]));
            _ = yard.world().despawn(other);
        }
    });
}

#[test]
fn a_contact_ends_once_when_the_other_is_despawned_and_not_when_its_collider_is_changed() {
    for wait in [10, 11, 12, 200] {
        on_both(|yard| {
            let (floor, cube) = (yard.floor(), yard.cube(at(0.0, 0.5, 0.0)));
            yard.run(wait);
            yard.set(cube, unit_cube().with_friction(0.9));
            yard.run(wait);
            yard.world().despawn(cube).unwrap();
            yard.run(5);
            let heard: Vec<_> = yard.get::<Heard>(floor).contacts.iter().map(|it| it.state).collect();
            assert_eq!(heard, [ContactState::Begin, ContactState::End], "after {wait} ticks");
        });
    }
}

#[test]
fn a_ball_and_a_crate_cross_the_seams_of_a_mesh_in_a_straight_line_and_in_one_contact() {
    for shape in [Collider::ball(0.5), unit_cube()] {
        on_both(|yard| {
            yard.spawn((at(0.0, 0.0, 0.0), grid()));
            let body = yard.cube(at(0.0, 0.5, 0.1));
            yard.set(body, (shape.clone().with_friction(0.0), Velocity::linear(Vec3::X * 5.0)));
            for tick in 1..=180_u8 {
                yard.run(1);
                assert_near(yard.position(body), (f32::from(tick) / 12.0, 0.5, 0.1), 0.03);
            }
            assert_eq!(yard.get::<Heard>(body).contacts.len(), 1);
        });
    }
}

#[test]
fn a_ball_rolls_over_a_floor_of_tiles_without_a_hop() {
    on_both(|yard| {
        (0..20_u8).for_each(|x| _ = yard.block((f32::from(x), -0.5, 0.0), Vec3::splat(0.5)));
        let ball = yard.ball(at(0.0, 0.25, 0.0), Vec3::ZERO);
        yard.run(10);
        yard.set(ball, Velocity { linear: Vec3::X * 5.0, angular: Vec3::Z * -20.0 });
        for _ in 0..180 {
            yard.run(1);
            assert!(yard.position(ball).y < 0.26, "{}", yard.position(ball));
        }
        assert_near(yard.position(ball), (15.0, 0.25, 0.0), 0.5);
    });
}

#[test]
fn a_scale_a_mass_and_an_impulse_count_from_the_tick_of_the_spawn() {
    for wait in 0..3 {
        on_both(|yard| {
            yard.run(wait);
            let body = RigidBody::dynamic().with_gravity_scale(0.0).with_mass(4.0);
            let cube = yard.spawn((Transform { scale: Vec3::splat(3.0), ..at(0.0, 0.0, 0.0) }, body, unit_cube()));
            yard.physics().apply_impulse(cube, Vec3::X * 24.0);
            yard.run(1);
            let hit = yard.physics().cast_ray(Vec3::X * 5.0, Vec3::NEG_X, 9.0, CastFilter::default());
            assert_near(hit.unwrap().point, (1.6, 0.0, 0.0), 0.001);
        });
    }
}

#[test]
fn a_perfectly_bouncy_ball_comes_back_to_its_height() {
    on_both(|yard| {
        yard.floor();
        let ball = yard.ball(at(0.0, 3.0, 0.0), Vec3::X);
        yard.set(ball, Collider::ball(0.25).with_restitution(1.0));
        yard.run(225);
        let heights = (0..90).map(|_| {
            yard.run(1);
            yard.position(ball).y
        });
        let highest = heights.fold(0.0, f32::max);
        assert!((2.7..3.3).contains(&highest), "{highest} after three bounces");
    });
}

#[test]
fn a_shape_cast_finds_a_long_thin_wall_at_a_flat_angle() {
    on_both(|yard| {
        let wall = yard.block((0.0, 0.0, 0.0), (300.0, 5.0, 0.01));
        yard.run(1);
        for x in (0..20_u8).map(|it| f32::from(it) * 13.7 - 280.0) {
            let (probe, direction) = (Shape::Ball { radius: 0.5 }, Vec3::new(20.0, 0.0, -1.0).normalize());
            let hit = yard.physics().cast_shape(&probe, &at(x, 0.0, 5.51), direction, 200.0, CastFilter::default());
            let hit = hit.unwrap().expect("it has missed");
            let gap = 5.0 + direction.z * hit.distance;
            assert!(hit.entity == wall && gap.abs() < 0.001 && hit.normal == Vec3::Z, "{hit:?}");
        }
    });
}

#[test]
fn damping_slows_a_body_as_its_formula_says_and_a_locked_axis_holds() {
    on_both(|yard| {
        let puck = yard.ball(at(0.0, 3.0, 0.0), Vec3::X * 10.0);
        yard.set(puck, RigidBody::dynamic().with_damping(1.0, 0.0).with_locked(Axes::Y));
        yard.run(30);
        yard.throw(puck, (0.0, 5.0, 0.0));
        yard.run(30);
        assert_near(yard.velocity(puck), Vec3::X * 10.0 / std::f32::consts::E, 0.05);
        assert!((yard.position(puck).y - 3.0).abs() < 0.001);
    });
}

#[test]
fn a_turntable_takes_a_crate_round_with_it() {
    for has_motor in [false, true] {
        on_both(|yard| {
            let table = yard.platform((0.0, -0.1, 0.0), (4.0, 0.1, 4.0), Velocity::angular(Vec3::Y * 0.5));
            if has_motor {
                let axle = yard.spawn((at(0.0, -0.1, 0.0), RigidBody::fixed()));
                yard.set(table, (RigidBody::dynamic(), Joint::hinge(axle, Vec3::Y).with_motor(0.5, 100.0)));
            }
            let cube = yard.cube(at(2.0, 0.5, 0.0));
            let on_table = |yard: &Yard<_>| yard.get::<Transform>(table).rotation.inverse() * yard.position(cube);
            yard.run(60);
            let seat = on_table(yard);
            yard.run(300);
            assert_near(on_table(yard), seat, 0.05);
        });
    }
}

#[test]
fn two_equal_pushes_at_either_side_of_a_fast_body_do_not_spin_it() {
    on_both(|yard| {
        let rocket = yard.cube(at(0.0, 0.0, 0.0));
        yard.set(rocket, Velocity::linear(Vec3::X * 50.0));
        for _ in 0..60 {
            let centre = yard.position(rocket);
            [Vec3::X, Vec3::NEG_X]
                .into_iter()
                .for_each(|arm| yard.physics().apply_impulse_at(rocket, Vec3::Y * 0.1, centre + arm));
            yard.run(1);
        }
        assert_near(yard.get::<Velocity>(rocket).angular, Vec3::ZERO, 0.01);
    });
}

#[test]
fn a_fast_body_below_a_turned_parent_moves_as_one_without_a_parent() {
    on_both(|yard| {
        let parent = yard.spawn(at(3.0, 1.0, 9.0).with_rotation(Quat::from_rotation_y(1.0)));
        let [free, nested] = [0.0; 2].map(|x| yard.ball(at(x, 0.0, 0.0), Vec3::X * 100.0));
        yard.world().set_parent(nested, parent).unwrap();
        yard.set(nested, Transform::IDENTITY);
        yard.run(60);
        assert_near(yard.position(nested) - yard.position(free), (3.0, 1.0, 9.0), 0.02);
    });
}

#[test]
fn a_body_whose_collider_is_taken_away_and_given_back_lands_on_the_next_floor() {
    on_both(|yard| {
        yard.floor();
        yard.block((0.0, 5.0, 0.0), (2.0, 0.1, 2.0));
        let cube = yard.cube(at(0.0, 5.6, 0.0));
        yard.run(200);
        yard.world().remove::<Collider>(cube).unwrap();
        yard.run(40);
        yard.set(cube, unit_cube());
        yard.run(100);
        assert_near(yard.position(cube), (0.0, 0.5, 0.0), 0.03);
    });
}

#[test]
fn a_sensor_that_grows_or_is_switched_on_finds_a_sleeping_body() {
    on_both(|yard| {
        yard.floor();
        let (cube, grown) = (yard.cube(at(0.0, 0.5, 0.0)), yard.gate(at(3.0, 0.5, 0.0)));
        yard.run(200);
        yard.edit::<Transform>(grown).scale = Vec3::splat(6.0);
        let new = yard.gate(at(0.0, 1.0, 0.0));
        yard.run(10);
        assert_eq!([grown, new].map(|it| yard.crossings(it)), [[(Enter, cube)]; 2]);
    });
}
