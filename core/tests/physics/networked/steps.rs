//! Which steps a character climbs.

use graftwork::physics::*;
use graftwork::prelude::*;

use super::{Either, on_both};
use crate::yard::*;

fn shapes() -> Vec<Collider> {
    let capsules = [0.1, 0.2, 0.3, 0.5, 0.8, 1.0].map(|radius| Collider::capsule(2.0, radius));
    [&capsules[..], &[Collider::cylinder(2.0, 0.4), Collider::cuboid(Vec3::new(0.3, 1.0, 0.3))]].concat()
}

/// The same box, as triangles.
fn mesh_box(half: Vec3) -> Collider {
    let (vertices, triangles) = rapier3d::geometry::Cuboid::new(half).to_trimesh();
    Collider::mesh(vertices, triangles)
}

#[derive(Clone, Copy, Debug)]
struct Flight {
    count: u8,
    rise: f32,
    tread: f32,
    is_mesh: bool,
}

impl Flight {
    /// From x = 0 on, with a long landing.
    fn build(self, yard: &mut Yard<Either>) {
        for step in (0..self.count).map(f32::from) {
            let half = Vec3::new(40.0, self.rise / 2.0, 90.0);
            let shape = if self.is_mesh { mesh_box(half) } else { Collider::cuboid(half) };
            yard.spawn((at(40.0 + self.tread * step, self.rise * (step + 0.5), 0.0), shape));
        }
    }
}

/// One character of each shape, side by side, 10 cm before x = 0.
fn line_up(yard: &mut Yard<Either>) -> Vec<(Entity, Shape)> {
    let place = |(lane, shape): (usize, Collider)| {
        let radius = match shape.shape {
            Shape::Capsule { radius, .. } | Shape::Cylinder { radius, .. } => radius,
            _ => 0.3,
        };
        (yard.character_of(shape.clone(), (-radius - 0.1, 0.0, 4.0 * lane as f32)), shape.shape)
    };
    shapes().into_iter().enumerate().map(place).collect()
}

#[test]
fn every_shape_goes_up_and_down_every_flight_at_its_full_pace_and_never_leaves_the_ground() {
    let flights = [(0.05, 0.3), (0.15, 0.3), (0.22, 0.25), (0.3, 0.3), (0.3, 0.6)];
    for (index, (rise, tread)) in flights.into_iter().enumerate() {
        for (turn, (pace, sideways)) in
            [(0.7, 0.0), (2.0, 2.0), (5.0, 0.0), (8.0, -3.0), (20.0, 0.0)].into_iter().enumerate()
        {
            let flight = Flight { count: 3, rise, tread, is_mesh: (index + turn) % 2 == 1 };
            on_both(|yard| {
                yard.floor();
                flight.build(yard);
                let (walkers, ticks) = (line_up(yard), ((2.0 * tread + 1.2) / pace * 60.0).ceil());
                for (sign, height) in [(1.0, 3.0 * rise), (-1.0, 0.0)] {
                    let starts: Vec<_> = walkers.iter().map(|(walker, _)| yard.feet(*walker)).collect();
                    walkers.iter().for_each(|(walker, _)| yard.steer(*walker, sign * pace, sideways));
                    for _ in 0..ticks as u32 {
                        yard.run(1);
                        for (walker, shape) in &walkers {
                            assert!(
                                yard.is_grounded(*walker),
                                "{shape:?} at {}, {sign}·{pace} m/s, {flight:?}",
                                yard.feet(*walker)
                            );
                        }
                    }
                    for ((walker, shape), start) in walkers.iter().zip(starts) {
                        let way = Vec3::new(sign * pace, 0.0, sideways) * ticks / 60.0;
                        let (end, expected) = (yard.feet(*walker), (start + way).with_y(height));
                        assert!(
                            end.distance(expected) < 0.03,
                            "{shape:?} at {end}, not {expected}: {pace} m/s, {flight:?}"
                        );
                    }
                }
            });
        }
    }
}

#[test]
fn every_shape_creeps_up_the_highest_step() {
    on_both(|yard| {
        yard.floor();
        Flight { count: 1, rise: 0.3, tread: 0.0, is_mesh: false }.build(yard);
        let walkers = line_up(yard);
        walkers.iter().for_each(|(walker, _)| yard.steer(*walker, 0.1, 0.0));
        yard.run(700);
        for (walker, shape) in walkers {
            assert!((yard.feet(walker).y - 0.3).abs() < 0.005, "{shape:?} at {}", yard.feet(walker));
        }
    });
}

#[test]
fn no_shape_climbs_a_step_that_is_a_little_too_high() {
    for (pace, is_mesh) in [(0.7, false), (4.0, true), (8.0, false), (20.0, true), (60.0, false)] {
        on_both(|yard| {
            yard.floor();
            Flight { count: 1, rise: 0.33, tread: 0.0, is_mesh }.build(yard);
            let walkers = line_up(yard);
            walkers.iter().for_each(|(walker, _)| yard.steer(*walker, pace, 1.0));
            yard.run(60);
            for (lane, (walker, shape)) in walkers.into_iter().enumerate() {
                let end = yard.feet(walker);
                let has_slid = (end.z - 4.0 * lane as f32 - 1.0).abs() < 0.03;
                assert!(end.x < 0.0 && end.y.abs() < 0.005 && has_slid, "{shape:?} at {end}, {pace} m/s");
            }
        });
    }
}

#[test]
fn step_height_is_the_limit_whatever_it_is() {
    for (step_height, rise, is_climbed) in [(0.6, 0.6, true), (0.6, 0.65, false), (0.0, 0.2, false), (1.2, 1.1, true)] {
        on_both(|yard| {
            yard.floor();
            yard.block((5.0, rise / 2.0, 0.0), (4.0, rise / 2.0, 4.0));
            let walker = yard.character(Vec3::ZERO);
            yard.set(walker, CharacterController::default().with_step_height(step_height));
            yard.steer(walker, 2.0, 0.0);
            yard.run(90);
            assert_eq!(yard.feet(walker).x > 2.9, is_climbed, "{rise} with {step_height}: {}", yard.feet(walker));
        });
    }
}

#[test]
fn it_gets_over_a_log_a_rail_a_slanted_kerb_and_a_step_that_floats() {
    let corners = [(0.0, 0.0), (0.15, 0.28), (1.0, 0.28), (1.0, 0.0)];
    let kerb: Vec<_> = corners.iter().flat_map(|&(x, y)| [-90.0, 90.0].map(|z| Vec3::new(x, y, z))).collect();
    let obstacles = [
        (
            at(0.14, 0.14, 0.0).with_rotation(Quat::from_rotation_x(90_f32.to_radians())),
            Collider::cylinder(180.0, 0.14),
        ),
        (at(0.01, 0.14, 0.0), Collider::cuboid(Vec3::new(0.01, 0.14, 90.0))),
        (at(0.0, 0.0, 0.0), Collider::convex_hull(kerb)),
        (at(0.5, 0.26, 0.0), Collider::cuboid(Vec3::new(0.5, 0.02, 90.0))),
    ];
    for (obstacle, pace) in obstacles.iter().flat_map(|obstacle| [0.8, 6.0].map(|pace| (obstacle, pace))) {
        on_both(|yard| {
            yard.floor();
            yard.spawn(obstacle.clone());
            let walkers = line_up(yard);
            walkers.iter().for_each(|(walker, _)| yard.steer(*walker, pace, 0.0));
            yard.run((4.0 * 60.0 / pace) as u32);
            for (walker, shape) in walkers {
                assert!(yard.feet(walker).x > 2.5, "{shape:?} at {}, {pace} m/s, {obstacle:?}", yard.feet(walker));
            }
        });
    }
}

#[test]
fn it_steps_over_a_threshold_under_a_low_lintel_and_not_into_a_gap_that_is_too_low() {
    for (lintel, passes) in [(2.24, true), (2.15, false)] {
        on_both(|yard| {
            yard.floor();
            yard.block((0.5, 0.1, 0.0), (0.5, 0.1, 90.0));
            yard.block((0.5, lintel + 0.5, 0.0), (0.5, 0.5, 90.0));
            let walkers = line_up(yard);
            walkers.iter().for_each(|(walker, _)| yard.steer(*walker, 3.0, 0.0));
            yard.run(80);
            for (walker, shape) in walkers {
                let end = yard.feet(walker);
                assert!(if passes { end.x > 2.0 } else { end.x < 0.0 }, "{shape:?} at {end}, below {lintel}");
            }
        });
    }
}

#[test]
fn it_stands_on_the_edge_of_a_step_and_falls_from_that_of_a_cliff() {
    for (height, end) in [(0.3, (0.42, 0.079, 0.0)), (3.0, (0.51, 0.0, 0.0))] {
        on_both(|yard| {
            yard.floor();
            yard.block((-4.0, height / 2.0, 0.0), (4.0, height / 2.0, 4.0));
            let walker = yard.character((0.0, height, 0.0));
            yard.steer(walker, 0.6, 0.0);
            yard.run(42);
            yard.steer(walker, 0.0, 0.0);
            yard.run(90);
            assert_near(yard.feet(walker), end, 0.02);
        });
    }
}

#[test]
fn it_steps_onto_a_heavy_slab_and_shoves_a_light_one() {
    for (mass, is_shoved) in [(50.0, false), (0.2, true)] {
        on_both(|yard| {
            yard.floor();
            let slab = Collider::cuboid(Vec3::new(1.0, 0.12, 1.0));
            let slab = yard.spawn((at(2.0, 0.12, 0.0), RigidBody::dynamic().with_mass(mass), slab));
            let walker = yard.character(Vec3::ZERO);
            yard.steer(walker, 2.0, 0.0);
            yard.run(60);
            assert_eq!((yard.position(slab).x > 2.5, yard.feet(walker).y > 0.2), (is_shoved, !is_shoved));
        });
    }
}
