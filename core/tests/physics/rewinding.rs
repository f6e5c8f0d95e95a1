//! Checkpoints of a world with physics.

use graftwork::physics::*;
use graftwork::prelude::*;

use crate::yard::*;

/// A stack that a ball is about to topple, inside a sensor, with one of everything else nearby.
fn busy_yard() -> (Yard, Entity, Entity) {
    let mut yard = Yard::floored();
    let zone = yard.spawn((at(0.0, 2.0, 0.0), Collider::cuboid(Vec3::new(1.5, 2.0, 1.5)), Sensor));
    for level in 0..8 {
        yard.cube(at(0.05 * level as f32, 0.5 + level as f32, 0.0));
    }
    yard.spawn((
        at(-50.0, 3.0, 0.1),
        RigidBody::dynamic().with_mass(5.0).with_gravity_scale(0.0),
        Collider::ball(0.4),
        Velocity::linear(Vec3::X * 20.0),
    ));
    let sleeper = yard.cube(at(20.0, 0.5, 0.0));
    yard.child(sleeper, (at(0.0, 1.0, 0.0), unit_cube(), Sensor));
    let hook = yard.spawn((at(-9.0, 5.0, 9.0), RigidBody::fixed()));
    yard.child(
        hook,
        (
            at(2.0, 0.0, 0.0),
            RigidBody::dynamic(),
            unit_cube(),
            Joint::ball(hook).with_anchors(Vec3::X * -2.0, Vec3::ZERO),
        ),
    );
    let walk = Velocity::linear(Vec3::NEG_Z * 2.0);
    yard.spawn((
        at(1.2, 1.02, 8.0),
        RigidBody::kinematic(),
        Collider::capsule(2.0, 0.5),
        CharacterController::default(),
        walk,
    ));
    (yard, zone, sleeper)
}

/// The hash of each tick. Things come and go on the way.
fn play(yard: &mut Yard, ticks: u32) -> Vec<u64> {
    let mut dropped = None;
    let tick = |tick| {
        if tick % 50 == 20 {
            let x = yard.world().random().f32();
            let old = dropped.replace(yard.cube(at(x, 5.0, 0.0)));
            old.into_iter().for_each(|old| yard.world().despawn(old).unwrap());
        }
        yard.run(1);
        yard.world().state_hash()
    };
    (0..ticks).map(tick).collect()
}

#[test]
fn a_toppling_stack_runs_the_same_300_ticks_after_a_restore() {
    let (mut yard, zone, sleeper) = busy_yard();
    yard.run(165);
    let inside: Vec<_> = yard.get::<TriggerEvents>(zone).inside().collect();
    assert!(yard.raw(sleeper).is_sleeping() && inside.iter().any(|body| yard.velocity(*body).length() > 1.0));
    yard.triggers(zone);
    let checkpoint = yard.0.checkpoint().unwrap();

    let first = (play(&mut yard, 300), yard.triggers(zone));
    assert!(first.1.iter().any(|(state, _)| *state == TriggerState::Exit));
    yard.0.restore(&checkpoint).unwrap();
    assert_eq!((play(&mut yard, 300), yard.triggers(zone)), first);

    yard.0.restore(&checkpoint).unwrap();
    yard.run(1);
    assert!(yard.raw(sleeper).is_sleeping());
    let heard = yard.triggers(zone);
    assert!(!heard.is_empty() && inside.iter().all(|body| !heard.contains(&(TriggerState::Enter, *body))));
}

#[test]
fn a_world_that_is_rewound_every_tick_ends_as_one_that_never_is() {
    let ((mut plain, ..), (mut rewound, ..)) = (busy_yard(), busy_yard());
    for tick in 0..300 {
        plain.run(1);
        let checkpoint = rewound.0.checkpoint().unwrap();
        rewound.run(2);
        rewound.0.restore(&checkpoint).unwrap();
        rewound.run(1);
        assert_eq!(rewound.world().state_hash(), plain.world().state_hash(), "tick {tick}");
    }
}

#[test]
fn the_hash_covers_what_only_rapier_knows() {
    let mut yard = Yard::weightless();
    let body = yard.spawn((at(0.0, 0.0, 0.0), RigidBody::dynamic()));
    yard.run(1);
    let (before, handle) = (yard.world().state_hash(), yard.physics().body_handle(body).unwrap());
    yard.physics().rapier_mut().bodies[handle].set_linvel(Vec3::X, true);
    assert_ne!(yard.world().state_hash(), before);
}
