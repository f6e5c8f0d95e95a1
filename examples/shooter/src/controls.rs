//! What a player can do, and the motion that comes of it.

use std::f32::consts::{FRAC_PI_2, PI};

use graftwork::net::Mine;
use graftwork::physics::Velocity;
use graftwork::prelude::*;
use graftwork::render::{Key, MouseButton, Pad, ViewAngles};

use crate::lives::Health;
use crate::teams::Team;

const WALKING_SPEED: f32 = 7.0;

/// From a soldier's middle to his eyes, as the scene's camera has it.
pub const EYES: Vec3 = Vec3::new(0.0, 0.6, 0.0);

/// What a player sends each tick. It steers the soldier, or the buggy while he sits in that.
#[derive(Actions, Component, Input, Clone, Debug, Default, PartialEq)]
pub struct Controls {
    #[action(wasd)]
    #[input(range = -1.0..=1.0, step = 0.125)]
    pub walk: Vec2,
    #[action(yaw)]
    #[input(range = -PI..=PI, step = 0.001)]
    pub yaw: f32,
    #[action(pitch)]
    #[input(range = -FRAC_PI_2..=FRAC_PI_2, step = 0.001)]
    pub pitch: f32,
    #[action(held = [MouseButton::Left, Pad::RightTrigger])]
    pub fire: bool,
    #[action(pressed = [Key::G, Pad::RightBumper], label = "Grenade")]
    pub throw: bool,
    #[action(pressed = [Key::E, Pad::West], label = "Buggy")]
    pub board: bool,
}

/// What the server need not know of in each tick.
#[derive(Actions, Default)]
pub struct Hotkeys {
    #[action(pressed = [Key::R, Pad::South])]
    pub ready: bool,
    #[action(held = [Key::Tab, Pad::Select])]
    pub scores: bool,
}

impl Controls {
    pub fn aim(&self) -> Vec3 {
        self.facing() * Quat::from_rotation_x(self.pitch) * Vec3::NEG_Z
    }

    pub fn aim_along(&mut self, way: Vec3) {
        (self.yaw, self.pitch) = ((-way.x).atan2(-way.z), way.y.atan2(way.xz().length()));
    }

    pub fn heading(&self) -> Vec3 {
        self.facing() * Vec3::new(self.walk.x, 0.0, self.walk.y).clamp_length_max(1.0)
    }

    pub fn head_along(&mut self, way: Vec3) {
        self.walk = (self.facing().inverse() * way).xz();
    }

    fn facing(&self) -> Quat {
        Quat::from_rotation_y(self.yaw)
    }
}

#[system(stage = Predict)]
fn walk(mut soldiers: Query<(&Controls, &Health, &mut Transform, &mut Velocity)>) {
    for (controls, health, at, velocity) in soldiers.iter_mut() {
        let heading = if health.is_alive() { controls.heading() } else { Vec3::ZERO };
        velocity.linear = (heading * WALKING_SPEED).with_y(velocity.linear.y);
        at.rotation = controls.facing();
    }
}

/// Turns the view towards the other base when the soldier comes to life.
#[system(stage = Draw)]
fn face_the_enemy(me: Single<(&Health, &Team), With<Mine>>, mut view: ResMut<ViewAngles>, mut was_alive: Local<bool>) {
    let (health, team) = *me;
    if !std::mem::replace(&mut *was_alive, health.is_alive()) && health.is_alive() {
        (view.yaw, view.pitch) = (FRAC_PI_2.copysign(team.base()), 0.0);
    }
}
