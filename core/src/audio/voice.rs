//! One sound as kira plays it.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;
use graftwork_devices::kira::sound::PlaybackState;
use graftwork_devices::kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use graftwork_devices::kira::sound::streaming::{Decoder, StreamingSoundData, StreamingSoundHandle};
use graftwork_devices::kira::track::TrackHandle;
use graftwork_devices::kira::{Decibels, Frame, Panning, Tween};

use super::Sound;
use super::sounds::Wish;
use crate::asset::{Recording, SoundDecoder};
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
    Decoded(StaticSoundData),
    Streamed(StreamingSoundData<Error>),
}

impl Track {
    pub fn of(recording: &Recording) -> Result<Self> {
        Ok(match recording {
            Recording::Decoded { rate, frames } => {
                let (sample_rate, frames) = (*rate, Arc::clone(frames));
                Self::Decoded(StaticSoundData { sample_rate, frames, settings: Default::default(), slice: None })
            }
            Recording::Streamed(file) => {
                let stream = Stream { decoder: SoundDecoder::open(file)?, file: Arc::clone(file), frames: 0 };
                Self::Streamed(StreamingSoundData::from_decoder(stream))
            }
        })
    }
}

/// kira's own stream never returns from a file that is shorter than it claims.
struct Stream {
    file: Arc<[u8]>,
    decoder: SoundDecoder,
    /// How many have been decoded since the start.
    frames: usize,
}

impl Decoder for Stream {
    type Error = Error;

    fn sample_rate(&self) -> u32 {
        self.decoder.rate
    }

    fn num_frames(&self) -> usize {
        self.decoder.length
    }

    fn decode(&mut self) -> Result<Vec<Frame>> {
        let lacking = self.decoder.length.saturating_sub(self.frames);
        let frames = match self.decoder.next()? {
            Some(frames) => frames,
            // The length of an MP3 may be an estimate.
            None if lacking <= self.decoder.length / 50 => vec![Frame::ZERO; lacking.clamp(1, 4096)],
            None => return Err(Error::new(ErrorKind::Invalid, "it is cut short")),
        };
        self.frames += frames.len();
        Ok(frames)
    }

    /// Only a loop seeks, and to the start.
    fn seek(&mut self, _: usize) -> Result<usize> {
        if std::mem::take(&mut self.frames) > 0 {
            self.decoder = SoundDecoder::open(&self.file)?;
        }
        Ok(0)
    }
}

enum Handle {
    Decoded(StaticSoundHandle),
    Streamed(StreamingSoundHandle<Error>),
}

/// kira's two kinds of handle share no trait.
macro_rules! either {
    ($handle:expr, $it:ident => $work:expr) => {
        match $handle {
            Handle::Decoded($it) => $work,
            Handle::Streamed($it) => $work,
        }
    };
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
        macro_rules! play {
            ($data:expr) => {{
                let data = $data.volume(decibels(volume * gain)).panning(panning).playback_rate(rate(wish.pitch));
                bus.play(if sound.is_looping { data.loop_region(..) } else { data })
            }};
        }
        let handle = match track {
            Track::Decoded(data) => Handle::Decoded(play!(data).map_err(|error| refused(error.to_string()))?),
            Track::Streamed(data) => Handle::Streamed(play!(data).map_err(|error| refused(error.to_string()))?),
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
        either!(&mut self.handle, handle => {
            handle.set_volume(decibels(self.volume * gain), tween);
            handle.set_panning(panning, tween);
            handle.set_playback_rate(rate(wish.pitch), tween);
        });
        if let Handle::Streamed(handle) = &mut self.handle {
            handle.pop_error().map_or(Ok(()), Err)?;
        }
        let has_ended = either!(&self.handle, handle => handle.state()) == PlaybackState::Stopped;
        Ok(!(has_ended || (wish.is_stopping && wish.seconds == 0.0)))
    }
}

impl Drop for Voice {
    fn drop(&mut self) {
        either!(&mut self.handle, handle => handle.stop(Tween::default()));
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
