//! What a soldier's whole body does. Shots and throws layer their own clips over this.

use graftwork::prelude::*;
use graftwork::render::{ModelAnimator, Playback};

use crate::controls::Controls;
use crate::lives::Health;

/// A clip for the upper body, which leaves the legs to run.
pub fn gesture(clip: &str) -> Playback {
    Playback::once(clip).from_bone("spine").with_fade(0.05)
}

#[system(stage = Predict)]
fn pose(mut soldiers: Query<(Option<&Controls>, &Health, &mut ModelAnimator)>) {
    for (controls, health, animator) in soldiers.iter_mut() {
        animator.play(match controls {
            _ if !health.is_alive() => Playback::hold("Fall").with_fade(0.1),
            // The buggy has his controls.
            None => Playback::looping("Sit"),
            Some(controls) if controls.heading() == Vec3::ZERO => Playback::looping("Idle"),
            Some(controls) if controls.walk.y > 0.3 => Playback::looping("Run").with_speed(-1.0),
            Some(_) => Playback::looping("Run"),
        });
    }
}
