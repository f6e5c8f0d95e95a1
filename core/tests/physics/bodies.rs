//! Bodies, their shapes and their settings.

use graftwork::physics::*;
use graftwork::prelude::*;

use crate::yard::*;

#[test]
fn every_shape_comes_to_rest_on_the_floor_at_its_own_height() {
    let corners = (0..8).map(|i| Vec3::new((i & 1) as f32, (i >> 1 & 1) as f32, (i >> 2) as f32) * 0.6 - 0.3);
    let shapes = [
        (Collider::cuboid(Vec3::new(1.0, 0.25, 1.0)), 0.25),
        (Collider::ball(0.4), 0.4),
        (Collider::capsule(2.0, 0.5), 1.0),
        (Collider::capsule(1.0, 0.5), 0.5),
        (Collider::cylinder(1.5, 0.5), 0.75),
        (Collider::convex_hull(corners.collect::<Vec<_>>()), 0.3),
    ];
    for (collider, height) in shapes {
        let mut yard = Yard::floored();
        let body = yard.spawn((at(0.0, 2.0, 0.0), RigidBody::dynamic().with_locked(Axes::ROTATION), collider));
        yard.run(120);
        assert_near(yard.position(body), (0.0, height, 0.0), 0.01);
    }
}

#[test]
fn a_box_slides_over_the_seam_of_a_mesh() {
    let mut yard = Yard::with(Physics::default());
    yard.spawn((at(0.0, 0.0, 0.0), sheet(20.0).with_friction(0.0)));
    let cube = yard.cube(at(-3.0, 0.5, 0.0));
    yard.set(cube, Velocity::linear(Vec3::X * 6.0));
    yard.run(60);
    assert_near(yard.position(cube), (3.0, 0.5, 0.0), 0.02);
}

#[test]
fn a_tick_gives_exactly_what_rapier_alone_does() {
    use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
    let mut yard = Yard::with(Physics::default());
    let ball = yard.ball(at(0.0, 5.0, 0.0), Vec3::X);
    let mut bare = PhysicsWorld::new();
    let body = RigidBodyBuilder::dynamic().translation(Vec3::Y * 5.0).linvel(Vec3::X);
    let (handle, _) = bare.insert(body, ColliderBuilder::ball(0.25));
    for _ in 0..30 {
        yard.run(1);
        bare.step();
        assert_eq!(
            (yard.position(ball), yard.velocity(ball)),
            (bare.bodies[handle].translation(), bare.bodies[handle].linvel())
        );
    }
}

#[test]
fn the_step_follows_the_tick_rate() {
    let mut yard = Yard::weightless();
    yard.0.set_tick_rate(20);
    let ball = yard.ball(at(0.0, 0.0, 0.0), Vec3::X);
    yard.run(20);
    assert_near(yard.position(ball), Vec3::X, 1e-4);
}

#[test]
fn mass_is_given_or_comes_from_the_solid_colliders() {
    let mut yard = Yard::weightless();
    let body = yard.spawn((at(0.0, 0.0, 0.0), RigidBody::dynamic(), unit_cube().with_density(3.0)));
    let limb = yard.child(body, (at(2.0, 0.0, 0.0), unit_cube()));
    yard.child(body, (at(0.0, 5.0, 0.0), unit_cube(), Sensor));
    let weigh = |yard: &mut Yard| {
        yard.run(1);
        Vec3::new(yard.raw(body).mass(), yard.raw(body).center_of_mass().x, 0.0)
    };
    assert_near(weigh(&mut yard), (4.0, 0.5, 0.0), 1e-5);
    yard.edit::<RigidBody>(body).mass = Some(10.0);
    assert_near(weigh(&mut yard), (10.0, 0.5, 0.0), 1e-5);
    yard.world().despawn(limb).unwrap();
    assert_near(weigh(&mut yard), (10.0, 0.0, 0.0), 1e-5);
}

#[test]
fn a_body_without_a_solid_collider_still_falls() {
    let mut yard = Yard::with(Physics::default());
    let body = yard.spawn((at(0.0, 0.0, 0.0), RigidBody::dynamic(), Velocity::ZERO));
    yard.run(60);
    assert_near(yard.velocity(body), (0.0, -9.81, 0.0), 1e-3);
}

#[test]
fn an_impulse_reaches_a_new_body_adds_to_its_velocity_and_acts_once() {
    let mut yard = Yard::weightless();
    let body =
        yard.spawn((at(0.0, 0.0, 0.0), RigidBody::dynamic().with_mass(2.0), unit_cube(), Velocity::linear(Vec3::Z)));
    yard.physics().apply_impulse(body, Vec3::X * 6.0);
    yard.run(10);
    assert_near(yard.velocity(body), (3.0, 0.0, 1.0), 1e-5);
}

#[test]
fn impulses_off_centre_and_angular_ones_spin_a_body() {
    let mut yard = Yard::weightless();
    let (struck, twisted) = (yard.cube(at(0.0, 0.0, 0.0)), yard.cube(at(5.0, 0.0, 0.0)));
    yard.physics().apply_impulse_at(struck, Vec3::X, Vec3::Z * 0.5);
    yard.physics().apply_angular_impulse(twisted, Vec3::Y * 0.5);
    yard.run(1);
    // A cube of one kilogram and one metre has an inertia of 1/6.
    assert_near(yard.get::<Velocity>(struck).angular, (0.0, 3.0, 0.0), 1e-3);
    assert_near(yard.get::<Velocity>(twisted).angular, (0.0, 3.0, 0.0), 1e-3);
}

#[test]
fn accelerating_by_25_for_60_ticks_without_friction_gives_25() {
    let mut yard = Yard::floored();
    let body = RigidBody::dynamic().with_mass(1.0).with_locked(Axes::ROTATION);
    let player = yard.spawn((at(0.0, 1.0, 0.0), body, Collider::capsule(2.0, 0.5).with_friction(0.0), Velocity::ZERO));
    for _ in 0..60 {
        yard.edit::<Velocity>(player).linear.x += 25.0 / 60.0;
        yard.run(1);
    }
    assert_near(yard.velocity(player), (25.0, 0.0, 0.0), 1e-3);
}

#[test]
fn friction_stops_a_box_where_theory_says() {
    let mut yard = Yard::floored();
    let cube = yard.spawn((
        at(0.0, 0.5, 0.0),
        RigidBody::dynamic(),
        unit_cube().with_friction(0.2),
        Velocity::linear(Vec3::X * 4.0),
    ));
    yard.run(180);
    assert_near(yard.position(cube), (16.0 / (2.0 * 0.2 * 9.81), 0.5, 0.0), 0.1);
}

#[test]
fn restitution_is_the_share_of_speed_that_comes_back() {
    let mut yard = Yard::weightless();
    yard.spawn((at(2.0, 0.0, 0.0), unit_cube()));
    let ball = yard.ball(at(0.0, 0.0, 0.0), Vec3::X * 4.0);
    yard.edit::<Collider>(ball).restitution = 0.5;
    yard.run(40);
    assert_near(yard.velocity(ball), (-2.0, 0.0, 0.0), 0.05);
}

#[test]
fn damping_gravity_scale_and_locked_axes_act() {
    let mut yard = Yard::with(Physics::default());
    let moving = Velocity { linear: Vec3::X, angular: Vec3::Y };
    let mut add = |z, body| yard.spawn((at(0.0, 0.0, z), body, Collider::ball(0.5), moving));
    let damped = add(0.0, RigidBody::dynamic().with_gravity_scale(0.0).with_damping(1.0, 2.0));
    let light = add(5.0, RigidBody::dynamic().with_gravity_scale(0.5));
    let locked = add(10.0, RigidBody::dynamic().with_locked(Axes::Y | Axes::ROTATION_Z));
    yard.physics().apply_angular_impulse(locked, Vec3::Z);
    yard.run(60);
    assert_near(yard.velocity(damped), ((-1.0_f32).exp(), 0.0, 0.0), 0.01);
    assert_near(yard.get::<Velocity>(damped).angular, (0.0, (-2.0_f32).exp(), 0.0), 0.01);
    assert_near(yard.velocity(light), (1.0, -4.905, 0.0), 1e-3);
    assert_near(yard.position(locked), (1.0, 0.0, 10.0), 1e-3);
    assert_near(yard.get::<Velocity>(locked).angular, Vec3::Y, 1e-3);
}

#[test]
fn colliders_meet_only_if_each_is_on_a_layer_of_the_others() {
    for (layers, collides_with, passes) in [(2, 1, false), (2, 2, true), (0, 1, true)] {
        let mut yard = Yard::floored();
        let cube =
            yard.spawn((at(0.0, 0.5, 0.0), RigidBody::dynamic(), unit_cube().with_layers(layers, collides_with)));
        yard.run(60);
        assert_eq!(yard.position(cube).y < -1.0, passes);
    }
}

#[test]
fn a_kinematic_body_carries_a_box_by_transform_or_by_velocity() {
    for by_velocity in [false, true] {
        let mut yard = Yard::with(Physics::default());
        let platform =
            yard.spawn((at(0.0, -0.5, 0.0), RigidBody::kinematic(), Collider::cuboid(Vec3::new(3.0, 0.5, 3.0))));
        let cube = yard.cube(at(0.0, 0.5, 0.0));
        yard.run(200);
        assert!(yard.raw(cube).is_sleeping());
        for _ in 0..120 {
            match by_velocity {
                true => yard.set(platform, Velocity::linear(Vec3::X)),
                false => yard.edit::<Transform>(platform).position.x += 1.0 / 60.0,
            }
            yard.run(1);
        }
        assert_near(yard.position(platform), (2.0, -0.5, 0.0), 1e-3);
        assert_near(yard.position(cube), (1.9, 0.5, 0.0), 0.05);
    }
}

#[test]
fn a_body_changes_kind_in_place() {
    let mut yard = Yard::with(Physics::default());
    let body = yard.spawn((at(0.0, 0.0, 0.0), RigidBody::fixed(), unit_cube(), Velocity::ZERO));
    yard.run(10);
    assert_eq!(yard.position(body), Vec3::ZERO);
    yard.edit::<RigidBody>(body).kind = BodyKind::Dynamic;
    yard.run(60);
    assert_near(yard.velocity(body), (0.0, -9.81, 0.0), 1e-3);
    yard.edit::<RigidBody>(body).kind = BodyKind::Fixed;
    let frozen = yard.position(body);
    yard.run(10);
    assert_eq!(yard.position(body), frozen);
}

#[test]
fn a_sleeper_wakes_for_a_write_new_gravity_or_a_lost_floor() {
    let wakers: [fn(&mut Yard, Entity, Entity); 5] = [
        |yard, cube, _| yard.set(cube, Velocity::linear(Vec3::Y * 5.0)),
        |yard, cube, _| yard.set(cube, at(0.0, 3.0, 0.0)),
        |yard, _, _| yard.physics().set_gravity(Vec3::Y * 20.0).unwrap(),
        |yard, _, table| yard.world().despawn(table).unwrap(),
        |yard, _, table| yard.set(table, at(9.0, 0.0, 0.0)),
    ];
    for wake in wakers {
        let mut yard = Yard::with(Physics::default());
        let table = yard.spawn((at(0.0, -0.5, 0.0), unit_cube()));
        let cube = yard.cube(at(0.0, 0.5, 0.0));
        yard.run(200);
        assert!(yard.raw(cube).is_sleeping());
        wake(&mut yard, cube, table);
        yard.run(10);
        assert!(yard.velocity(cube).length() > 1.0);
    }
}

#[test]
fn raw_rapier_is_reachable_and_nothing_is_left_in_it() {
    let mut yard = Yard::weightless();
    let (cube, other) = (yard.cube(at(0.0, 0.0, 0.0)), yard.cube(at(0.0, 0.0, 0.0)));
    yard.set(other, Joint::fixed(cube));
    yard.run(1);
    let physics = yard.physics();
    assert_eq!(physics.collider_entity(physics.collider_handle(cube).unwrap()), Some(cube));
    assert!(physics.rapier().impulse_joints.get(physics.joint_handle(other).unwrap()).is_some());
    for body in [cube, other].map(|body| physics.body_handle(body).unwrap()) {
        physics.rapier_mut().bodies[body].set_linvel(Vec3::X, true);
    }
    yard.run(1);
    assert_near(yard.velocity(cube), Vec3::X, 1e-5);
    yard.world().clear();
    let rapier = yard.physics().rapier();
    assert_eq!((rapier.bodies.len(), rapier.colliders.len(), rapier.impulse_joints.len()), (0, 0, 0));
}

#[test]
fn a_closed_mesh_has_the_mass_of_its_volume_however_it_is_wound() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    for mirror in [1.0, -1.0] {
        let mut yard = Yard::floored();
        let mesh = Collider::mesh(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]).with_density(6.0);
        let body = yard.spawn((at(0.0, 0.5, 0.0).with_scale(Vec3::new(mirror, 1.0, 1.0)), RigidBody::dynamic(), mesh));
        yard.run(120);
        assert_near(yard.position(body).with_x(yard.raw(body).mass()), Vec3::X, 0.02);
    }
}

#[hybrid_component]
struct Barrel {
    #[base]
    body: RigidBody,
}

#[test]
fn a_type_based_on_a_body_is_one_and_a_clone_has_its_own() {
    let mut yard = Yard::floored();
    let barrel = yard.spawn((at(0.0, 2.0, 0.0), Barrel { body: RigidBody::dynamic() }, unit_cube()));
    let cube = yard.cube(at(3.0, 0.5, 0.0));
    yard.run(1);
    let copy = yard.world().clone_entity(cube).unwrap();
    yard.set(copy, at(6.0, 2.0, 0.0));
    yard.run(90);
    for (body, x) in [(barrel, 0.0), (cube, 3.0), (copy, 6.0)] {
        assert_near(yard.position(body), (x, 0.5, 0.0), 0.01);
    }
}
