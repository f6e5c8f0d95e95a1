//! Controls become velocity. The physics does the rest.

use graftwork::physics::{Physics, Velocity};
use graftwork::prelude::*;

use crate::controls::Controls;

/// How a capsule runs. `Authoring` lets the scene's player prefab give the numbers.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
pub struct Runner {
    /// The speed gained in a second of steering, in m/s.
    pub speed: f32,
    /// The most that it reaches along the ground, in m/s.
    pub top_speed: f32,
    /// The speed lost in a second, in m/s, in every direction but the one steered in. 0 is ice.
    pub friction: f32,
}

/// How a capsule jumps.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
pub struct Jumper {
    /// How fast it leaves the ground, in m/s.
    pub speed: f32,
}

/// `Predict` is the stage for turning controls into motion: it runs just before the physics.
#[system(stage = Predict)]
fn run(time: Res<Time>, mut runners: Query<(&Controls, &Runner, &mut Velocity)>) {
    for (controls, runner, velocity) in runners.iter_mut() {
        let direction = controls.direction();
        let along_ground = velocity.linear.with_y(0.0);
        let wanted = direction * along_ground.dot(direction).max(0.0);
        let steered =
            along_ground.move_towards(wanted, runner.friction * time.dt()) + direction * runner.speed * time.dt();
        velocity.linear = steered.clamp_length_max(runner.top_speed.max(0.0)).with_y(velocity.linear.y);
    }
}

#[system(stage = Predict, side = Server)]
fn jump(physics: Res<Physics>, mut jumpers: Query<(Entity, &Controls, &Jumper, &mut Velocity)>) {
    for (entity, controls, jumper, velocity) in jumpers.iter_mut() {
        if controls.jump && physics.is_grounded(entity) {
            velocity.linear.y = jumper.speed;
        }
    }
}
