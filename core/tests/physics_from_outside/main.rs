//! Compiles the physics floor as a user's crate, which holds it to the public API.

#![cfg(feature = "physics")]

#[allow(dead_code, unused_imports)]
#[path = "../../src/physics/mod.rs"]
mod physics;

use graftwork::prelude::*;
// What its `crate::…` paths then mean.
use graftwork::*;
use physics::{Collider, Physics, RigidBody, Sensor, TriggerEvents};

#[test]
fn physics_needs_nothing_that_another_binding_cannot_have() -> Result<()> {
    let mut app = App::new();
    app.add_module(Physics::default());
    let pit = app.world_mut().spawn((Transform::from_xyz(0.0, -5.0, 0.0), Collider::ball(1.0), Sensor));
    let ball = app.world_mut().spawn((Transform::IDENTITY, RigidBody::dynamic(), Collider::ball(0.5)));
    (0..60).try_for_each(|_| app.tick())?;
    assert_eq!(app.world().get::<TriggerEvents>(pit)?.inside().collect::<Vec<_>>(), [ball]);
    Ok(())
}
