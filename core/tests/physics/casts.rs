//! Casts and overlaps.

use graftwork::physics::*;
use graftwork::prelude::*;

use crate::yard::*;

/// Along X: a sensor at 2, a body at 4 whose collider is on a child, and a wall on layer 2 at 8.
fn row() -> (Yard, [Entity; 4]) {
    let mut yard = Yard::weightless();
    let gate = yard.gate(at(2.0, 0.0, 0.0));
    let body = yard.spawn((at(4.0, 1.0, 0.0), RigidBody::dynamic()));
    let part = yard.child(body, (at(0.0, -1.0, 0.0), unit_cube()));
    let wall = yard.spawn((at(8.0, 0.0, 0.0), unit_cube().with_layers(2, u32::MAX)));
    yard.run(1);
    (yard, [gate, body, part, wall])
}

#[test]
fn a_ray_names_the_body_and_the_collider() {
    let (mut yard, [_, body, part, _]) = row();
    let hit = yard.physics().cast_ray(Vec3::ZERO, Vec3::X * 7.0, f32::INFINITY, CastFilter::default()).unwrap();
    assert_eq!((hit.entity, hit.collider, hit.distance), (body, part, 3.5));
    assert_eq!((hit.point, hit.normal), (Vec3::X * 3.5, Vec3::NEG_X));
}

#[test]
fn a_filter_and_the_distance_choose_what_is_hit() {
    let (mut yard, [gate, body, part, wall]) = row();
    let mut first =
        |distance, filter| yard.physics().cast_ray(Vec3::ZERO, Vec3::X, distance, filter).map(|hit| hit.entity);
    let all = CastFilter::default();
    assert_eq!(first(3.4, all), None);
    assert_eq!(first(9.0, all.with_sensors()), Some(gate));
    for filter in [all.without(body), all.without(part), all.on_layers(2)] {
        assert_eq!(first(9.0, filter), Some(wall));
    }
}

#[test]
fn a_filter_leaves_out_several_entities_up_to_its_limit() {
    let (mut yard, [gate, body, _, wall]) = row();
    let mut filter = CastFilter::default().with_sensors();
    for next in [gate, body, wall] {
        assert_eq!(yard.physics().cast_ray(Vec3::ZERO, Vec3::X, 9.0, filter).map(|hit| hit.entity), Some(next));
        filter = filter.without(next);
    }
    let full = (1..32).fold(CastFilter::default(), |filter, _| filter.without(gate)).without(body);
    let mut overlaps = |filter| yard.physics().overlaps(&Shape::Ball { radius: 20.0 }, &Transform::IDENTITY, filter);
    assert_eq!(overlaps(full).unwrap(), [wall]);
    assert!(overlaps(full.without(wall)).unwrap_err().to_string().contains("at most 32"));
}

#[test]
fn a_shape_stops_short_by_its_size() {
    let (mut yard, [_, body, ..]) = row();
    let (ball, start) = (Shape::Ball { radius: 0.25 }, at(-1.0, 0.1, 0.0).with_scale(Vec3::splat(2.0)));
    let hit = yard.physics().cast_shape(&ball, &start, Vec3::X, 9.0, CastFilter::default()).unwrap().unwrap();
    assert_eq!(hit.entity, body);
    assert_near(Vec3::X * hit.distance, (4.0, 0.0, 0.0), 1e-3);
    assert_near(hit.point, (3.5, 0.1, 0.0), 1e-2);
    assert_near(hit.normal, Vec3::NEG_X, 1e-2);
}

#[test]
fn overlaps_list_each_entity_once_and_forget_the_despawned_at_once() {
    let (mut yard, [gate, body, _, wall]) = row();
    yard.child(body, (at(0.0, 0.0, 0.0), unit_cube()));
    yard.run(1);
    let within = |yard: &mut Yard, radius, filter| {
        yard.physics().overlaps(&Shape::Ball { radius }, &at(0.0, 0.0, 0.0), filter).unwrap()
    };
    assert_eq!(within(&mut yard, 5.0, CastFilter::default()), [body]);
    assert_eq!(within(&mut yard, 9.0, CastFilter::default().with_sensors()), [gate, body, wall]);
    yard.world().despawn(body).unwrap();
    assert_eq!(within(&mut yard, 9.0, CastFilter::default()), [wall]);
}

#[test]
fn a_senseless_cast_hits_nothing_or_is_an_error() {
    let (mut yard, _) = row();
    let (physics, all) = (yard.physics(), CastFilter::default());
    let rays = [
        (Vec3::NAN, Vec3::X, 9.0),
        (Vec3::ZERO, Vec3::ZERO, 9.0),
        (Vec3::ZERO, Vec3::NAN, 9.0),
        (Vec3::ZERO, Vec3::X, f32::NAN),
    ];
    for (origin, direction, distance) in rays {
        assert_eq!(physics.cast_ray(origin, direction, distance, all), None);
        let cast = physics.cast_shape(
            &Shape::Ball { radius: 1.0 },
            &Transform::from_position(origin),
            direction,
            distance,
            all,
        );
        assert!(cast.is_err());
    }
    let error = physics.overlaps(&Shape::Cylinder { height: -1.0, radius: 1.0 }, &at(0.0, 0.0, 0.0), all).unwrap_err();
    assert_eq!(error.to_string(), "`height` is -1.0; it must be from 0.0001 to 10000000");
}
