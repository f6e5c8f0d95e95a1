//! Bad sizes and numbers.

use graftwork::physics::*;
use graftwork::prelude::*;

use crate::yard::*;

/// Spoils a cube, new or settled, and returns the tick's error with the cube's id as `E`. The next ticks must be
/// quiet, and a bystander must land as usual.
#[track_caller]
fn error_of(settled: bool, spoil: impl FnOnce(&mut Yard, Entity)) -> String {
    let mut yard = Yard::floored();
    let (cube, bystander) = (yard.cube(at(0.0, 0.5, 0.0)), yard.cube(at(5.0, 2.0, 0.0)));
    yard.run(settled.into());
    spoil(&mut yard, cube);
    let error = yard.0.tick().unwrap_err().to_string();
    yard.run(90);
    assert_near(yard.position(bystander), (5.0, 0.5, 0.0), 0.01);
    error.replace(&format!("entity {cube}"), "E")
}

const SIZES: &str = "must be from 0.0001 to 10000000";

#[test]
fn a_bad_collider_is_an_error_that_names_the_entity_and_the_field() {
    let triangle = [Vec3::ZERO, Vec3::X, Vec3::Z];
    let cases = [
        (Collider::ball(0.0), format!("`radius` is 0.0; it {SIZES}")),
        (Collider::ball(f32::NAN), format!("`radius` is NaN; it {SIZES}")),
        (Collider::ball(1e30), format!("`radius` is 1e30; it {SIZES}")),
        (Collider::cylinder(-1.0, 1.0), format!("`height` is -1.0; it {SIZES}")),
        (
            Collider::cuboid(Vec3::new(1.0, -2.0, 1.0)),
            format!("`half_extents` is (1.0, -2.0, 1.0); each number {SIZES}"),
        ),
        (Collider::capsule(1.0, 1.0), "`height` is 1.0; it must be from 2 to 10000000, since a capsule's".into()),
        (Collider::mesh(triangle, [[0, 1, 3]]), "`triangles` name vertex 3, but there are 3, counted from 0".into()),
        (Collider::mesh(triangle, [[0, 1, 1]]), "`triangles` has none with an area".into()),
        (Collider::mesh([], []), "`triangles` has none with an area".into()),
        (Collider::mesh([Vec3::NAN, Vec3::X, Vec3::Z], [[0, 1, 2]]), "`vertices` is (NaN, NaN, NaN)".into()),
        (Collider::convex_hull([]), "`points` enclose no volume".into()),
        (Collider::convex_hull([Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z]), "`points` enclose no volume".into()),
        (unit_cube().with_friction(-1.0), "`friction` is -1.0; it must be from 0 to 10000000".into()),
        (unit_cube().with_restitution(1.5), "`restitution` is 1.5; it must be from 0 to 1".into()),
        (unit_cube().with_density(0.0), format!("`density` is 0.0; it {SIZES}")),
    ];
    for (collider, fault) in cases {
        for settled in [false, true] {
            let error = error_of(settled, |yard, cube| *yard.edit(cube) = collider.clone());
            assert!(error.starts_with(&format!("applying the `Collider` of E: {fault}")), "{error}");
        }
    }
}

#[test]
fn other_bad_values_are_errors_that_name_the_entity_and_the_field() {
    type Spoil = fn(&mut Yard, Entity);
    let cases: [(Spoil, _); 16] = [
        (|yard, e| yard.edit::<RigidBody>(e).mass = Some(0.0), "applying the `RigidBody` of E: `mass` is 0.0"),
        (
            |yard, e| yard.edit::<RigidBody>(e).linear_damping = -1.0,
            "applying the `RigidBody` of E: `linear_damping` is -1.0",
        ),
        (
            |yard, e| yard.edit::<RigidBody>(e).gravity_scale = f32::NAN,
            "applying the `RigidBody` of E: `gravity_scale` is NaN",
        ),
        (
            |yard, e| yard.edit::<Velocity>(e).linear.x = f32::INFINITY,
            "applying the `Velocity` of E: `linear` is (inf, ",
        ),
        (|yard, e| yard.edit::<Velocity>(e).angular.x = f32::NAN, "applying the `Velocity` of E: `angular` is (NaN, "),
        (
            |yard, e| yard.edit::<Transform>(e).position.x = f32::NAN,
            "applying the `Transform` of E: `position` is (NaN, ",
        ),
        (
            |yard, e| yard.edit::<Transform>(e).scale.y = 0.0,
            "applying the `Transform` of E: `scale` is (1.0, 0.0, 1.0)",
        ),
        (|yard, e| yard.edit::<Transform>(e).rotation = Quat::NAN, "applying the `Transform` of E: `rotation` is [NaN"),
        (|yard, e| yard.world().remove::<Transform>(e).unwrap(), "E has a `Collider`, which also needs `Transform`"),
        (|yard, e| yard.physics().apply_impulse(e, Vec3::NAN), "the push of E: `impulse` is (NaN, "),
        (|yard, e| yard.set(e, Joint::ball(e)), "the joint of E: `other` is "),
        (|yard, e| yard.set(e, Joint::hinge(e, Vec3::ZERO)), "applying the `Joint` of E: `axis` is zero"),
        (
            |yard, e| yard.set(e, Joint::hinge(e, Vec3::Y).with_limits(0.0, 90.0)),
            "applying the `Joint` of E: `limits.1` is 90.0",
        ),
        (
            |yard, e| yard.set(e, Joint::ball(e).with_motor(1.0, 1.0)),
            "applying the `Joint` of E: only a Hinge or a Slider",
        ),
        (|yard, e| yard.set(e, CharacterController::default()), "applying the `RigidBody` of E: it is Dynamic, but"),
        (
            |yard, e| yard.set(e, (RigidBody::kinematic(), CharacterController::default().with_max_slope(45.0))),
            "applying the `CharacterController` of E: `max_slope` is 45.0",
        ),
    ];
    for (spoil, fault) in cases {
        for settled in [false, true] {
            let error = error_of(settled, spoil);
            assert!(error.contains(fault), "{error}");
        }
    }
}

#[test]
fn a_parent_with_a_bad_transform_is_reported_for_what_hangs_from_it() {
    let error = error_of(false, |yard, cube| {
        let parent = yard.spawn(at(f32::NAN, 0.0, 0.0));
        yard.world().set_parent(cube, parent).unwrap();
    });
    assert!(error.starts_with("the body of E: in the world: `position` is (NaN, "), "{error}");
}

#[test]
fn a_joint_to_something_without_a_body_waits_for_one() {
    let mut yard = Yard::with(Physics::default());
    let (hook, cube) = (yard.spawn(at(0.0, 0.0, 0.0)), yard.cube(at(0.0, -1.0, 0.0)));
    yard.set(cube, Joint::rope(hook, 2.0));
    let expected = format!("the joint of entity {cube}: entity {hook} is not part of a body; give it a `RigidBody`");
    assert!(yard.0.tick().unwrap_err().to_string().starts_with(&expected));
    yard.run(2);
    yard.set(hook, RigidBody::fixed());
    yard.run(120);
    assert_near(yard.position(cube), Vec3::Y * -2.0, 0.02);
}

#[test]
fn a_body_goes_on_with_its_last_good_values_and_takes_the_next() {
    let mut yard = Yard::floored();
    let cube = yard.cube(at(0.0, 0.5, 0.0));
    yard.run(1);
    yard.set(cube, (at(f32::NAN, 0.0, 0.0), Velocity::linear(Vec3::NAN)));
    *yard.edit(cube) = Collider::ball(-1.0);
    assert_eq!(yard.0.tick().unwrap_err().to_string().lines().count(), 3);
    yard.run(30);
    assert_near(yard.position(cube), (0.0, 0.5, 0.0), 0.01);
    assert_near(yard.velocity(cube), Vec3::ZERO, 0.01);
    *yard.edit(cube) = Collider::ball(0.2);
    yard.run(90);
    assert_near(yard.position(cube), (0.0, 0.2, 0.0), 0.01);
}

#[test]
fn a_body_that_rapier_gives_up_on_is_named_and_starts_again_when_placed() {
    let mut yard = Yard::floored();
    let (gate, cube) = (yard.gate(at(0.0, 0.5, 0.0)), yard.cube(at(0.0, 0.5, 0.0)));
    yard.run(1);
    let handle = yard.physics().body_handle(cube).unwrap();
    yard.physics().rapier_mut().bodies[handle].set_linvel(Vec3::NAN, true);
    assert!(yard.0.tick().unwrap_err().to_string().starts_with(&format!("the body of entity {cube}: its numbers are")));
    yard.run(2);
    assert_eq!(yard.crossings(gate), [(TriggerState::Enter, cube), (TriggerState::Exit, cube)]);
    yard.set(cube, at(3.0, 2.0, 0.0));
    yard.run(90);
    assert_near(yard.position(cube), (3.0, 0.5, 0.0), 0.01);
}

#[test]
fn bad_gravity_is_refused() {
    let mut yard = Yard::with(Physics::with_gravity(Vec3::NAN));
    let ball = yard.ball(at(0.0, 0.0, 0.0), Vec3::X);
    assert!(yard.0.tick().unwrap_err().to_string().starts_with("physics goes on without gravity: `gravity` is (NaN"));
    assert!(yard.physics().set_gravity(Vec3::INFINITY).is_err());
    yard.run(59);
    assert_near(yard.position(ball), Vec3::X, 1e-4);
}

#[test]
fn extreme_but_valid_values_never_panic() {
    let random = graftwork::ecs::Random::new(3);
    let number = || [1e-4, 1e-2, 1.0, 1e3, 1e7][(random.f32() * 5.0) as usize];
    let vector = || Vec3::new(number(), number(), number());
    for round in 0..200 {
        let mut yard = Yard::floored();
        yard.gate(at(0.0, 0.0, 0.0));
        for _ in 0..3 {
            let collider = match round % 5 {
                0 => Collider::cuboid(vector()),
                1 => Collider::ball(number()),
                2 => Collider::capsule(number(), number()),
                3 => Collider::cylinder(number(), number()),
                _ => Collider::convex_hull([Vec3::ZERO, vector(), vector(), -vector(), -vector()]),
            };
            let place = Transform::from_position(vector()).with_scale(vector());
            yard.spawn((
                place,
                RigidBody::dynamic().with_mass(number()),
                collider,
                Velocity { linear: -vector(), angular: vector() },
            ));
        }
        for _ in 0..5 {
            let errors = yard.0.tick().err().map(|error| error.to_string()).unwrap_or_default();
            assert!(errors.lines().all(|line| line.contains("entity ")), "{errors}");
        }
    }
}
