//! Colliders and bodies below parents.

use std::f32::consts::FRAC_PI_2;

use graftwork::physics::*;
use graftwork::prelude::*;

use crate::yard::*;

/// Where a ray from above hits, and what.
fn top(yard: &mut Yard, x: f32, z: f32) -> Option<(Entity, f32)> {
    let hit = yard.physics().cast_ray(Vec3::new(x, 50.0, z), Vec3::NEG_Y, 100.0, CastFilter::default())?;
    Some((hit.entity, (hit.point.y * 100.0).round() / 100.0))
}

#[test]
fn a_collider_takes_the_pose_and_scale_of_its_ancestors_and_follows_them() {
    let mut yard = Yard::weightless();
    let root =
        yard.spawn(at(10.0, 0.0, 5.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2)).with_scale(Vec3::splat(2.0)));
    let middle = yard.child(root, at(0.0, 1.0, 0.0));
    let wall = yard.child(middle, (at(0.0, 0.0, 3.0), unit_cube()));
    yard.run(1);
    assert_eq!(top(&mut yard, 16.9, 5.0), Some((wall, 3.0)));
    yard.edit::<Transform>(root).scale = Vec3::ONE;
    yard.run(1);
    assert_eq!((top(&mut yard, 16.9, 5.0), top(&mut yard, 13.0, 5.0)), (None, Some((wall, 1.5))));
    yard.world().clear_parent(middle).unwrap();
    yard.run(1);
    assert_eq!(top(&mut yard, 0.0, 3.0), Some((wall, 1.5)));
}

#[test]
fn every_shape_takes_an_uneven_or_mirrored_scale() {
    let slab =
        Collider::mesh([Vec3::new(-1.0, 0.5, -1.0), Vec3::new(1.0, 0.5, -1.0), Vec3::new(0.0, 0.5, 1.0)], [[0, 1, 2]]);
    for collider in [unit_cube(), Collider::ball(0.5), Collider::capsule(1.0, 0.25), Collider::cylinder(1.0, 0.5), slab]
    {
        let mut yard = Yard::weightless();
        let e = yard.spawn((at(0.0, 0.0, 0.0).with_scale(Vec3::new(-2.0, 6.0, 1.0)), collider));
        yard.run(1);
        assert_eq!(top(&mut yard, 0.0, 0.0), Some((e, 3.0)));
    }
}

#[test]
fn a_collider_belongs_to_the_nearest_body_as_bodies_come_and_go() {
    let mut yard = Yard::weightless();
    let outer = yard.spawn((at(0.0, 0.0, 0.0).with_scale(Vec3::splat(2.0)), RigidBody::kinematic()));
    let inner = yard.child(outer, at(1.0, 0.0, 0.0));
    let part = yard.child(inner, (at(1.0, 0.0, 0.0), unit_cube()));
    let owner = |yard: &mut Yard| {
        yard.run(1);
        top(yard, 4.0, 0.0)
    };
    assert_eq!(owner(&mut yard), Some((outer, 1.0)));
    yard.set(inner, RigidBody::fixed());
    assert_eq!(owner(&mut yard), Some((inner, 1.0)));
    yard.world().remove::<RigidBody>(inner).unwrap();
    assert_eq!(owner(&mut yard), Some((outer, 1.0)));
    yard.world().remove::<RigidBody>(outer).unwrap();
    assert_eq!(owner(&mut yard), Some((part, 1.0)));
}

#[test]
fn a_body_stands_on_its_childrens_colliders_and_sleeps() {
    let mut yard = Yard::floored();
    let table = yard.spawn((at(0.0, 3.0, 0.0), RigidBody::dynamic()));
    let legs = [-1.0, 1.0].map(|x| yard.child(table, (at(x, -1.0, 0.0), unit_cube())));
    yard.run(300);
    assert_near(yard.position(table), (0.0, 1.5, 0.0), 0.01);
    assert_eq!(yard.get::<Transform>(legs[0]), at(-1.0, -1.0, 0.0));
    assert!(yard.raw(table).is_sleeping());
}

#[test]
fn a_nested_body_is_written_back_in_its_parents_space_and_sleeps() {
    let mut yard = Yard::floored();
    let group =
        yard.spawn(at(10.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2)).with_scale(Vec3::splat(2.0)));
    let cube = yard.child(group, (at(0.0, 2.0, 1.0), RigidBody::dynamic(), unit_cube()));
    yard.run(300);
    assert_near(yard.position(cube), (12.0, 1.0, 0.0), 0.02);
    assert_near(yard.get::<Transform>(cube).position, (0.0, 0.0, 1.0), 0.01);
    assert_eq!(yard.get::<Transform>(cube).scale, Vec3::ONE);
    assert!(yard.raw(cube).is_sleeping());
    yard.edit::<Transform>(group).position.x = 20.0;
    yard.run(1);
    assert_near(yard.raw(cube).translation(), (22.0, 1.0, 0.0), 0.02);
}

#[test]
fn a_dynamic_child_is_not_dragged_by_its_dynamic_parent_but_a_kinematic_one_is() {
    let mut yard = Yard::weightless();
    let parent = yard.ball(at(0.0, 0.0, 0.0), Vec3::X);
    let free = yard.child(parent, (at(0.0, 2.0, 0.0), RigidBody::dynamic(), Collider::ball(0.1)));
    let held = yard.child(parent, (at(0.0, 4.0, 0.0), RigidBody::kinematic(), Collider::ball(0.1)));
    yard.run(60);
    assert_near(yard.position(free), (0.0, 2.0, 0.0), 1e-4);
    assert_near(yard.raw(held).translation(), (1.0, 4.0, 0.0), 0.02);
}

#[test]
fn a_nested_body_can_be_pinned_by_writing_one_value_every_tick() {
    let mut yard = Yard::weightless();
    let group = yard.spawn(at(5.0, 0.0, 0.0));
    let ball = yard.ball(at(0.0, 0.0, 0.0), Vec3::X * 6.0);
    yard.world().set_parent(ball, group).unwrap();
    for _ in 0..10 {
        yard.set(ball, at(0.0, 0.0, 0.0));
        yard.run(1);
    }
    assert_near(yard.position(ball), (5.1, 0.0, 0.0), 1e-4);
}

#[test]
fn a_collider_at_the_end_of_a_very_long_chain_is_placed() {
    let mut yard = Yard::weightless();
    let root = yard.spawn(at(3.0, 0.0, 0.0));
    let end = (0..20_000).fold(root, |parent, _| yard.child(parent, Transform::IDENTITY));
    yard.set(end, unit_cube());
    yard.run(1);
    assert_eq!(top(&mut yard, 3.0, 0.0), Some((end, 0.5)));
}
