//! From the controls to a moving capsule.

use std::f32::consts::PI;

use graftwork::physics::{Physics, Velocity};
use graftwork::prelude::*;
use graftwork::render::{Key, Pad};

/// All that a client tells the server, once a tick. `Actions` fills it in, and lets the player rebind it.
#[derive(Actions, Component, Input, Clone, Default, PartialEq)]
pub struct Controls {
    /// To the right and backwards, as the camera sees it.
    #[action(wasd)]
    #[input(range = -1.0..=1.0, step = 0.125)]
    pub walk: Vec2,
    /// Which way the camera looks, in radians.
    #[action(yaw)]
    #[input(range = -PI..=PI, step = 0.01)]
    pub yaw: f32,
    /// Whether to jump.
    #[action(held = [Key::Space, Pad::South])]
    pub jump: bool,
}

/// How a player moves. `Authoring` lets the scene give the numbers.
#[hybrid_component]
#[derive(Authoring, Clone, Debug)]
pub struct Walker {
    /// Along the ground, in metres a second.
    pub speed: f32,
    /// Upwards, as a jump starts.
    pub jump_speed: f32,
}

#[listener(side = Server)]
impl Walker {
    #[start]
    fn find_room(&mut self, transform: &mut Transform, cx: &mut Context) {
        transform.position.x += cx.random().range(-8.0..8.0);
    }
}

/// Runs on the server, and ahead of it on a client, so that a key acts at once.
#[system(stage = Predict)]
fn walk(physics: Res<Physics>, mut players: Query<(Entity, &Controls, &Walker, &mut Velocity)>) {
    for (entity, controls, walker, velocity) in players.iter_mut() {
        let wanted = Vec2::from_angle(-controls.yaw).rotate(controls.walk.clamp_length_max(1.0)) * walker.speed;
        velocity.linear = velocity.linear.lerp(Vec3::new(wanted.x, velocity.linear.y, wanted.y), 0.2);
        if controls.jump && physics.is_grounded(entity) {
            velocity.linear.y = walker.jump_speed;
        }
    }
}
