//! A chime for a cube. It is heard only in a build with the `audio` feature.

use std::f32::consts::TAU;

use graftwork::prelude::*;
use graftwork::render::{Sound, Sounds};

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

/// Two notes that fade, as a WAV file of 16-bit mono samples.
pub fn file() -> Vec<u8> {
    const RATE: u32 = 22_050;
    let note = |hertz: f32, age: f32| if age < 0.0 { 0.0 } else { (age * hertz * TAU).sin() * (-18.0 * age).exp() };
    let sample = |seconds| ((note(988.0, seconds) + note(1319.0, seconds - 0.07)) * 7000.0) as i16;
    let data: Vec<u8> = (0..RATE * 2 / 5).flat_map(|index| sample(index as f32 / RATE as f32).to_le_bytes()).collect();

    let chunk = |name: &[u8], bytes: &[u8]| [name, &(bytes.len() as u32).to_le_bytes(), bytes].concat();
    let format = [[1, 0, 1, 0], RATE.to_le_bytes(), (2 * RATE).to_le_bytes(), [2, 0, 16, 0]].concat();
    chunk(b"RIFF", &[&b"WAVE"[..], &chunk(b"fmt ", &format), &chunk(b"data", &data)].concat())
}
