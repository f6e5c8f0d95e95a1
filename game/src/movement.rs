//! Controls become velocity. The physics does the rest.

use graftwork::physics::{Physics, Velocity};
use graftwork::prelude::*;

use crate::controls::Controls;
use crate::platforms::Platform;

/// While a runner steers, friction eases off below this sideways speed, in m/s. Otherwise it would hold the runner
/// against a post that it should slide around.
const SLOW_DRIFT: f32 = 5.0;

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

/// `Predict` is the stage for turning controls into motion: it runs just before the physics, on the server for
/// everyone and on a client for those that it predicts.
#[system(stage = Predict)]
fn run(
    time: Res<Time>,
    platforms: Query<&Platform>,
    mut runners: Query<(&Controls, &Runner, &Transform, &mut Velocity)>,
) {
    for (controls, runner, place, velocity) in runners.iter_mut() {
        let ground = platforms.iter().find_map(|platform| platform.carries(place.position)).unwrap_or(Vec3::ZERO);
        let direction = controls.direction();
        let along_ground = (velocity.linear - ground).with_y(0.0);
        let wanted = direction * along_ground.dot(direction).max(0.0);
        let drift = if direction == Vec3::ZERO { 1.0 } else { (along_ground.distance(wanted) / SLOW_DRIFT).min(1.0) };
        let braked = along_ground.move_towards(wanted, runner.friction * drift * time.dt());
        let steered = braked + direction * runner.speed * time.dt();
        velocity.linear = (ground + steered.clamp_length_max(runner.top_speed.max(0.0))).with_y(velocity.linear.y);
    }
}

#[system(stage = Predict)]
fn jump(physics: Res<Physics>, mut jumpers: Query<(Entity, &Controls, &Jumper, &mut Velocity)>) {
    for (entity, controls, jumper, velocity) in jumpers.iter_mut() {
        if controls.jump && physics.is_grounded(entity) {
            velocity.linear.y = jumper.speed;
        }
    }
}
