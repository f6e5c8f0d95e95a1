//! Adds up the sounds that are playing.

use std::sync::Arc;

use glam::Vec2;

use crate::asset::Recording;
use crate::render::camera::facing;
use crate::render::sounds::MAX_SOUNDS;
use crate::render::{Camera, Sound};

/// Within this many metres of the camera's target, a sound has its full volume.
const NEARBY: f32 = 10.0;

pub(super) struct Voice {
    recording: Arc<Recording>,
    /// Left and right.
    gain: Vec2,
    /// In the recording's frames.
    position: f64,
}

impl Voice {
    pub fn new(recording: Arc<Recording>, sound: &Sound, camera: &Camera) -> Self {
        let (forward, up) = facing(camera.target - camera.position);
        let offset = sound.position.map_or(glam::Vec3::ZERO, |position| position - camera.target);
        let distance = offset.length().max(NEARBY);
        let lean = 0.8 * offset.dot(forward.cross(up).normalize()) / distance;
        let gain = Vec2::new(1.0 - lean, 1.0 + lean).min(Vec2::ONE) * sound.volume.clamp(0.0, 1.0) * NEARBY / distance;
        Self { recording, gain: if gain.is_finite() && offset.is_finite() { gain } else { Vec2::ZERO }, position: 0.0 }
    }

    fn next(&mut self, rate: u32) -> Option<Vec2> {
        let (frames, number) = (&self.recording.frames, self.position as usize);
        let (now, next) = (*frames.get(number)?, frames.get(number + 1).copied().unwrap_or_default());
        let frame = Vec2::from(now).lerp(next.into(), self.position.fract() as f32);
        self.position += f64::from(self.recording.rate) / f64::from(rate);
        Some(frame * self.gain)
    }
}

pub(super) struct Mixer {
    /// The device's frames a second.
    rate: u32,
    voices: Vec<Voice>,
}

impl Mixer {
    pub fn new(rate: u32) -> Self {
        Self { rate, voices: Vec::with_capacity(MAX_SOUNDS) }
    }

    /// Ends the oldest voice if there is no room.
    pub fn start(&mut self, voice: Voice) {
        if self.voices.len() == MAX_SOUNDS {
            self.voices.remove(0);
        }
        self.voices.push(voice);
    }

    pub fn next_frame(&mut self) -> Vec2 {
        let mut sum = Vec2::ZERO;
        self.voices.retain_mut(|voice| voice.next(self.rate).map(|frame| sum += frame).is_some());
        sum.clamp(Vec2::NEG_ONE, Vec2::ONE)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::asset::Assets;
    use crate::memory::within_mib;

    fn wav(samples: &[i16]) -> Vec<u8> {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: 8000,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut file = std::io::Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
        samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
        writer.finalize().unwrap();
        file.into_inner()
    }

    fn voice(file: Vec<u8>, adjust: fn(Sound) -> Sound) -> crate::Result<Voice> {
        let sound = adjust(Sound::new("it.wav")?);
        Ok(Voice::new(Assets::default().with_file("it.wav", file).load(&sound.path)?, &sound, &Camera::default()))
    }

    #[test]
    fn sounds_are_brought_to_the_devices_rate_and_added_up_and_end() {
        let mut mixer = Mixer::new(16_000);
        mixer.start(voice(wav(&[0, 16384]), |sound| sound).unwrap());
        mixer.start(voice(wav(&[16384]), |sound| sound.with_volume(0.25)).unwrap());
        assert_eq!([(); 5].map(|()| mixer.next_frame().x), [0.125, 0.3125, 0.5, 0.25, 0.0]);
        assert!(mixer.voices.is_empty());
    }

    #[test]
    fn a_far_sound_is_fainter_and_leans_to_its_side() {
        let gain = |adjust| voice(wav(&[0]), adjust).unwrap().gain;
        assert!(gain(|sound| sound.at(Vec3::X * 40.0)).abs_diff_eq(Vec2::new(0.05, 0.25), 1e-6));
        assert_eq!(gain(|sound| sound.at(Vec3::NAN)), Vec2::ZERO);
    }

    #[test]
    fn a_sound_that_is_too_long_is_refused_by_its_heading() {
        let mut file = wav(&[]);
        let end = file.len();
        file[end - 4..].copy_from_slice(&32_000_002_u32.to_le_bytes());
        let error = within_mib(1, || voice(file, |sound| sound)).err().expect("it is too long").to_string();
        assert!(error.ends_with("it has 16000001 samples a channel; the limit is 16000000"), "{error}");
    }

    #[test]
    fn no_damage_to_a_file_panics_and_one_cut_short_is_named() {
        let file = wav(&[1, 2, 3, 4]);
        for (place, byte) in (0..file.len()).flat_map(|place| [0, 1, 3, 0x80, 0xfe, 0xff].map(|byte| (place, byte))) {
            let mut damaged = file.clone();
            damaged[place] = byte;
            voice(damaged, |sound| sound).iter_mut().for_each(|voice| _ = voice.next(48_000));
            let error = voice(file[..place].to_vec(), |sound| sound).err().expect("it is cut short");
            assert!(error.to_string().starts_with("cannot load the sound `it.wav`: "), "{error}");
        }
    }
}
