//! Characters among characters.

use graftwork::ecs::Random;
use graftwork::physics::*;
use graftwork::prelude::*;

use super::{Either, on_both};
use crate::yard::*;

fn least_distance(yard: &Yard<Either>, crowd: &[Entity]) -> f32 {
    let places: Vec<_> = crowd.iter().map(|it| yard.position(*it)).collect();
    let pairs = places.iter().enumerate().flat_map(|(index, a)| places[..index].iter().map(|b| a.distance(*b)));
    pairs.fold(f32::MAX, f32::min)
}

#[test]
fn a_crowd_that_runs_at_one_spot_neither_overlaps_nor_climbs() {
    on_both(|yard| {
        yard.floor();
        let random = Random::new(1);
        let place = |index: u8| (f32::from(index % 4) * 2.0 - 3.0, 0.0, f32::from(index / 4) * 2.0 - 3.0);
        let crowd: Vec<_> = (0..16).map(|index| yard.character(place(index))).collect();
        for tick in 0..120 {
            for &runner in &crowd {
                let pace = -yard.feet(runner).normalize_or_zero() * random.range(2.0..12.0);
                yard.steer(runner, pace.x, pace.z);
            }
            yard.run(1);
            assert!(least_distance(yard, &crowd) > 0.999, "tick {tick}: {}", least_distance(yard, &crowd));
            assert!(crowd.iter().all(|it| yard.feet(*it).y.abs() < 0.001), "tick {tick}");
        }
    });
}

#[test]
fn a_wall_pushes_a_whole_row_whichever_was_spawned_first() {
    for order in [[0.0, 1.0, 2.0, 3.0], [3.0, 2.0, 1.0, 0.0], [2.0, 0.0, 3.0, 1.0]] {
        on_both(|yard| {
            yard.floor();
            yard.platform((-1.0, 1.5, 0.0), (0.1, 1.5, 4.0), Velocity::linear(Vec3::X * 8.0));
            let row = order.map(|place| yard.character((place * 1.2, 0.0, 0.0)));
            for _ in 0..60 {
                yard.run(1);
                assert!(least_distance(yard, &row) > 0.999, "{}", least_distance(yard, &row));
            }
            for (pushed, place) in row.into_iter().zip(order) {
                assert_near(yard.feet(pushed), (7.61 + place * 1.01, 0.0, 0.0), 0.02);
            }
        });
    }
}

#[test]
fn those_that_touch_on_a_fast_platform_keep_their_places_until_a_wall_stops_them() {
    on_both(|yard| {
        yard.platform((0.0, -0.1, 0.0), (50.0, 0.1, 5.0), Velocity::linear(Vec3::X * 8.0));
        yard.block((12.0, 1.5, 0.0), (0.49, 1.4, 5.0));
        let places = [1.01, 0.0, 2.02];
        let row = places.map(|x| yard.character((x, 0.0, 0.0)));
        for shift in [8.0, 8.98] {
            yard.run(60);
            row.into_iter().zip(places).for_each(|(it, x)| assert_near(yard.feet(it), (x + shift, 0.0, 0.0), 0.02));
        }
    });
}

#[test]
fn many_that_spawn_in_one_spot_of_a_corner_spread_out_on_the_floor() {
    on_both(|yard| {
        yard.floor();
        yard.block((0.7, 2.0, 0.0), (0.1, 2.0, 9.0));
        yard.block((0.0, 2.0, 0.7), (9.0, 2.0, 0.1));
        let crowd: Vec<_> = (0..12).map(|_| yard.character(Vec3::ZERO)).collect();
        yard.run(60);
        assert!(least_distance(yard, &crowd) > 0.999, "{}", least_distance(yard, &crowd));
        for feet in crowd.iter().map(|it| yard.feet(*it)) {
            assert!(feet.x < 0.1 && feet.z < 0.1 && feet.y.abs() < 0.001 && feet.length() < 8.0, "{feet}");
        }
    });
}

#[test]
fn one_lands_on_the_head_of_another_and_layers_let_them_pass() {
    on_both(|yard| {
        yard.floor();
        let (lower, upper) = (yard.character(Vec3::ZERO), yard.character((0.0, 5.0, 0.0)));
        let ghost = yard.character_of(Collider::capsule(2.0, 0.5).with_layers(2, 1), (-3.0, 0.0, 0.0));
        yard.set(lower, Collider::capsule(2.0, 0.5).with_layers(1, 1));
        yard.steer(ghost, 3.0, 0.0);
        yard.run(20);
        yard.set(upper, Collider::capsule(2.0, 0.5).with_layers(1, 1));
        yard.run(100);
        assert_near(yard.feet(lower), Vec3::ZERO, 0.001);
        assert_near(yard.feet(upper), (0.0, 2.01, 0.0), 0.002);
        assert_near(yard.feet(ghost), (3.0, 0.0, 0.0), 0.01);
    });
}
