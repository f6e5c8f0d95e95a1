//! Sounds that code makes.

const RATE: u32 = 22_050;

/// A mono WAV file for [`Assets::with_file`](crate::asset::Assets::with_file). `wave` gives the sample, from -1 to 1,
/// for a time in seconds. It is called in order, 22,050 times a second, for at most ten minutes.
///
/// ```
/// use graftwork::{asset::Assets, render::synthesize};
///
/// let ping = synthesize(0.4, |time| (time * 880.0 * std::f32::consts::TAU).sin() * (-12.0 * time).exp());
/// let assets = Assets::default().with_file("ping.wav", ping);
/// ```
pub fn synthesize(seconds: f32, mut wave: impl FnMut(f32) -> f32) -> Vec<u8> {
    let times = (0..(seconds.min(600.0) * RATE as f32).round() as u32).map(|number| number as f32 / RATE as f32);
    let data: Vec<u8> = times.flat_map(|time| ((wave(time) * f32::from(i16::MAX)) as i16).to_le_bytes()).collect();
    let chunk = |name: &[u8], bytes: &[u8]| [name, &(bytes.len() as u32).to_le_bytes(), bytes].concat();
    let format = [[1, 0, 1, 0], RATE.to_le_bytes(), (2 * RATE).to_le_bytes(), [2, 0, 16, 0]].concat();
    chunk(b"RIFF", &[&b"WAVE"[..], &chunk(b"fmt ", &format), &chunk(b"data", &data)].concat())
}
