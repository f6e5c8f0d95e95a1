//! A whole tick of physics, through the bindings, against rapier's step alone: 64 capsules and 200 boxes.

use graftwork::physics::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use graftwork::physics::{Axes, Collider, Physics, RigidBody, Sensor, Velocity};
use graftwork::prelude::*;
use harness::task::checksum;
use harness::{Contestant, Meter, Race, Size, Unit, Workload};

pub const RACES: &[Race] = &[
    race::<true, 0>("physics_tick"),
    race::<false, 0>("physics_tick_awake"),
    race::<true, 100>("physics_tick_sensors"),
];

/// Boxes that sleep cost rapier nothing, but are still read. Those that cannot are written back as they jitter.
const fn race<const SLEEP: bool, const SENSORS: usize>(name: &'static str) -> Race {
    let peers: &[Contestant] = &[("bare rapier", bare::<SLEEP, SENSORS>)];
    Race {
        workload: Workload { name, unit: Unit::Microseconds, operations: TICKS, size: Size::Fixed, target: 0.8, peers },
        ours: bound::<SLEEP, SENSORS>,
    }
}

const SETTLING_TICKS: usize = 180;
const TICKS: usize = 300;
const FLOOR: Vec3 = Vec3::new(100.0, 0.5, 100.0);

fn capsule_positions() -> impl Iterator<Item = Vec3> {
    (0..64).map(|i| Vec3::new((i % 8) as f32 * 3.0 - 40.0, 1.5, (i / 8) as f32 * 3.0))
}

fn box_positions() -> impl Iterator<Item = Vec3> {
    (0..200).map(|i| Vec3::new((i % 20) as f32 * 2.0, 1.0, (i / 20) as f32 * 2.0))
}

/// Among the capsules.
fn sensor_positions(count: usize) -> impl Iterator<Item = Vec3> {
    (0..count).map(|i| Vec3::new((i % 10) as f32 * 4.0 - 48.0, 1.5, (i / 10) as f32 * 4.0 - 6.0))
}

/// Hands each tick a heading. The capsules run in circles, so their velocities are written every tick, as players' are.
fn run(meter: &mut Meter, mut tick: impl FnMut(Vec3)) {
    let mut steer = |number: usize| {
        let (sin, cos) = (number as f32 * 0.03).sin_cos();
        tick(Vec3::new(4.0 * cos, 0.0, 4.0 * sin));
    };
    (0..SETTLING_TICKS).for_each(&mut steer);
    meter.time(|| (SETTLING_TICKS..SETTLING_TICKS + TICKS).for_each(steer));
}

fn bare<const SLEEP: bool, const SENSORS: usize>(meter: &mut Meter) -> u64 {
    let mut world = PhysicsWorld::new();
    world.insert_collider(ColliderBuilder::cuboid(FLOOR.x, FLOOR.y, FLOOR.z), None);
    let mut add = |body: RigidBodyBuilder, position, collider| world.insert(body.translation(position), collider).0;
    let capsules: Vec<RigidBodyHandle> = capsule_positions()
        .map(|position| {
            add(RigidBodyBuilder::dynamic().lock_rotations(), position, ColliderBuilder::capsule_y(0.5, 0.5))
        })
        .collect();
    for position in box_positions() {
        add(RigidBodyBuilder::dynamic().can_sleep(SLEEP), position, ColliderBuilder::cuboid(0.5, 0.5, 0.5));
    }
    for position in sensor_positions(SENSORS) {
        world.insert_collider(ColliderBuilder::cuboid(0.5, 0.5, 0.5).translation(position).sensor(true), None);
    }
    run(meter, |heading| {
        for capsule in &capsules {
            let body = &mut world.bodies[*capsule];
            body.set_linvel(heading.with_y(body.linvel().y), true);
        }
        world.step();
    });
    checksum(world.bodies.iter().map(|(_, body)| body.translation().to_array()))
}

#[derive(Component)]
struct Steered;

fn bound<const SLEEP: bool, const SENSORS: usize>(meter: &mut Meter) -> u64 {
    let mut app = App::new();
    app.add_module(Physics::default());
    let world = app.world_mut();
    world.spawn((Transform::IDENTITY, Collider::cuboid(FLOOR)));
    for position in capsule_positions() {
        let body = RigidBody::dynamic().with_locked(Axes::ROTATION);
        world.spawn((Transform::from_position(position), body, Collider::capsule(2.0, 0.5), Velocity::ZERO, Steered));
    }
    for position in box_positions() {
        let body = RigidBody::dynamic().with_can_sleep(SLEEP);
        world.spawn((Transform::from_position(position), body, Collider::cuboid(Vec3::splat(0.5)), Velocity::ZERO));
    }
    for position in sensor_positions(SENSORS) {
        world.spawn((Transform::from_position(position), Collider::cuboid(Vec3::splat(0.5)), Sensor));
    }
    run(meter, |heading| {
        for velocity in app.world_mut().query_filtered::<&mut Velocity, With<Steered>>() {
            velocity.linear = heading.with_y(velocity.linear.y);
        }
        app.tick().expect("the scene is valid");
    });
    checksum(app.world().view_filtered::<&Transform, With<RigidBody>>().iter().map(|place| place.position.to_array()))
}
