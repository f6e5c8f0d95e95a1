//! A chime for a cube. On Linux it is heard only in a build with the `audio` feature.

use std::f32::consts::TAU;

use graftwork::prelude::*;
use graftwork::render::{Sound, Sounds, synthesize};

use crate::hud::news::News;

/// Its name among the game's assets.
pub const PATH: &str = "chime.wav";

/// A type of the framework's can hear the game's notifications too.
#[notification]
impl News for Sounds {
    fn touched_cube(&mut self) {
        if let Ok(chime) = Sound::new(PATH) {
            self.play(chime);
        }
    }
}

/// Two notes that fade, as a WAV file.
pub fn file() -> Vec<u8> {
    let note = |hertz: f32, age: f32| if age < 0.0 { 0.0 } else { (age * hertz * TAU).sin() * (-18.0 * age).exp() };
    synthesize(0.4, |seconds| (note(988.0, seconds) + note(1319.0, seconds - 0.07)) * 0.21)
}
