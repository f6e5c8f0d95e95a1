//! One sound as kira plays it.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;
use graftwork_devices::kira::sound::PlaybackState;
use graftwork_devices::kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use graftwork_devices::kira::track::TrackHandle;
use graftwork_devices::kira::{Decibels, Panning, Tween};

use super::Sound;
use super::sounds::Wish;
use super::stream::{Stream, StreamHandle};
use crate::asset::Recording;
use crate::{Error, ErrorKind, Result};

/// Within this many metres of the listener, a sound has its full volume.
const NEARBY: f32 = 10.0;

/// Where sounds are heard from.
#[derive(Clone, Copy)]
pub(crate) struct Ears {
    pub position: Vec3,
    /// A unit vector towards the listener's right.
    pub right: Vec3,
}

impl Ears {
    /// The gain and the panning of a sound from there.
    fn hear(self, position: Option<Vec3>) -> (f32, Panning) {
        let offset = position.map_or(Vec3::ZERO, |position| position - self.position);
        let distance = offset.length().max(NEARBY);
        let lean = 0.9 * offset.dot(self.right) / distance;
        if lean.is_finite() { (NEARBY / distance, Panning(lean)) } else { (0.0, Panning::CENTER) }
    }
}

/// A sound's samples, ready to play.
pub(super) enum Track {
    Decoded(Box<StaticSoundData>),
    Streamed(Box<Stream>),
}

impl Track {
    pub fn of(recording: &Recording) -> Result<Self> {
        Ok(match recording {
            Recording::Decoded { rate, frames } => {
                let (sample_rate, frames) = (*rate, Arc::clone(frames));
                Self::Decoded(Box::new(StaticSoundData {
                    sample_rate,
                    frames,
                    settings: Default::default(),
                    slice: None,
                }))
            }
            Recording::Streamed(file) => Self::Streamed(Box::new(Stream::open(file)?)),
        })
    }
}

enum Handle {
    Decoded(StaticSoundHandle),
    Streamed(StreamHandle),
}

pub(super) struct Voice {
    pub sound: Sound,
    handle: Handle,
    /// How far a fade has come.
    volume: f32,
}

impl Voice {
    pub fn start(sound: Sound, track: Track, wish: &Wish, ears: Ears, bus: &mut TrackHandle) -> Result<Self> {
        let volume = if wish.seconds > 0.0 && sound.fade_in > 0.0 { 0.0 } else { share(sound.volume) };
        let volume = if wish.seconds > 0.0 { volume } else { share(wish.volume) };
        let (gain, panning) = ears.hear(sound.position);
        let refused = |why: String| Error::new(ErrorKind::Limit, why);
        let handle = match track {
            Track::Decoded(data) => {
                let data = data.volume(decibels(volume * gain)).panning(panning).playback_rate(rate(wish.pitch));
                let played = bus.play(if sound.is_looping { data.loop_region(..) } else { data });
                Handle::Decoded(played.map_err(|error| refused(error.to_string()))?)
            }
            Track::Streamed(mut stream) => {
                stream.is_looping = sound.is_looping;
                stream.handle.controls().set(volume * gain, panning, rate(wish.pitch));
                Handle::Streamed(bus.play(*stream).map_err(|error| refused(error.to_string()))?)
            }
        };
        Ok(Self { sound, handle, volume })
    }

    /// Moves on by `seconds`, and says whether it goes on. An error comes from a stream's file.
    pub fn update(&mut self, wish: &mut Wish, ears: Ears, seconds: f32) -> Result<bool> {
        let progress = if wish.seconds > seconds { seconds / wish.seconds } else { 1.0 };
        wish.seconds = (wish.seconds - seconds).max(0.0);
        self.volume += (share(wish.volume) - self.volume) * progress;
        let (gain, panning) = ears.hear(self.sound.position);
        let tween = Tween { duration: Duration::from_secs_f32(seconds.clamp(0.005, 0.05)), ..Tween::default() };
        let has_ended = match &mut self.handle {
            Handle::Decoded(handle) => {
                handle.set_volume(decibels(self.volume * gain), tween);
                handle.set_panning(panning, tween);
                handle.set_playback_rate(rate(wish.pitch), tween);
                handle.state() == PlaybackState::Stopped
            }
            Handle::Streamed(handle) => {
                let mut controls = handle.controls();
                controls.set(self.volume * gain, panning, rate(wish.pitch));
                controls.outcome.clone().transpose()?.is_some()
            }
        };
        Ok(!(has_ended || (wish.is_stopping && wish.seconds == 0.0)))
    }
}

impl Drop for Voice {
    fn drop(&mut self) {
        match &mut self.handle {
            Handle::Decoded(handle) => handle.stop(Tween::default()),
            Handle::Streamed(handle) => handle.controls().is_stopping = true,
        }
    }
}

fn share(volume: f32) -> f32 {
    if volume > 0.0 { volume.min(1.0) } else { 0.0 }
}

fn rate(pitch: f32) -> f64 {
    if pitch.is_nan() { 1.0 } else { pitch.clamp(1.0 / 16.0, 16.0).into() }
}

pub(super) fn decibels(volume: f32) -> Decibels {
    Decibels((20.0 * share(volume).log10()).max(Decibels::SILENCE.0))
}
