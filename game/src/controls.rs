//! Keys become controls. Controls are all that a client tells the server.

use graftwork::net::Mine;
use graftwork::prelude::*;
use graftwork::render::{Key, Keyboard};

/// What a player wants on one tick. The server drops values outside their range, so nobody steers harder than 1.
#[derive(Component, Input, Clone, Copy, Debug, Default, PartialEq)]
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
fn read_keys(keys: Res<Keyboard>, mut controls: Single<&mut Controls, With<Mine>>) {
    controls.right = keys.axis(&[Key::A, Key::Left], &[Key::D, Key::Right]);
    controls.forward = keys.axis(&[Key::S, Key::Down], &[Key::W, Key::Up]);
    controls.jump = keys.held(Key::Space);
}
