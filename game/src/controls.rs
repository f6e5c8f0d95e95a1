//! Keys become controls. Controls are all that a client tells the server.

use graftwork::net::Mine;
use graftwork::prelude::*;
use graftwork::render::{ActionState, Key, Pad};

/// What a player can do. The settings page rebinds these.
#[derive(Actions, Default)]
pub struct Keys {
    /// Along the ground.
    #[action(wasd, label = "Move")]
    pub walk: Vec2,
    /// Whether to jump.
    #[action(held = [Key::Space, Pad::South])]
    pub jump: bool,
    /// Whether to show the whole scoreboard.
    #[action(held = [Key::Tab, Pad::Select])]
    pub scores: bool,
}

/// What a player wants on one tick. The server drops values outside their range, so nobody steers harder than 1.
#[derive(Component, Input, Clone, Copy, Debug, Default, PartialEq)]
#[component(skip_save)]
pub struct Controls {
    /// 1 is right (+X), -1 is left.
    #[input(range = -1..=1)]
    pub right: i8,
    /// 1 is away from the camera (-Z), -1 is towards it.
    #[input(range = -1..=1)]
    pub forward: i8,
    /// Whether to jump as soon as there is ground to jump from.
    pub jump: bool,
}

impl Controls {
    /// The way to go along the ground: zero, or of length 1 even on a diagonal.
    pub fn direction(self) -> Vec3 {
        Vec3::new(self.right.into(), 0.0, -f32::from(self.forward)).normalize_or_zero()
    }
}

/// `Input` systems run on clients, and `Mine` marks the capsule that this client steers.
#[system(stage = Input)]
fn read_keys(keys: Res<ActionState<Keys>>, mut controls: Single<&mut Controls, With<Mine>>) {
    controls.right = keys.walk.x.round() as i8;
    controls.forward = -keys.walk.y.round() as i8;
    controls.jump = keys.jump;
}
