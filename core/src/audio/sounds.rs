//! The sounds that a game has started, and what it wants of each.

use std::collections::BTreeMap;

use super::Sound;
use super::predicted::PredictedStarts;
use crate::Resource;
use crate::ecs::Moment;

/// The most sounds that can play at once.
pub(super) const MAX_SOUNDS: usize = 64;

/// The seconds in which a mispredicted loop fades out.
const MISPREDICTED_FADE: f32 = 0.1;

/// A sound that was [started](Sounds::start). Once that has ended, calls with it do nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SoundHandle(u64);

/// What the game wants of a sound that has not ended.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(mixer), allow(dead_code, reason = "only the mixer reads it"))]
pub(super) struct Wish {
    pub volume: f32,
    /// The time that is left to reach that volume.
    pub seconds: f32,
    pub pitch: f32,
    pub is_stopping: bool,
    pub is_looping: bool,
}

/// Plays sounds. Start them from an `#[on(effect)]` handler or a `Draw` system, so that every client hears each once.
///
/// With no window or no sound device, nothing is heard and nothing fails.
#[derive(Debug, Default, Resource)]
#[resource(outside)]
pub struct Sounds {
    waiting: Vec<Sound>,
    /// The handle of each that waits.
    handles: Vec<SoundHandle>,
    pub(super) wishes: BTreeMap<SoundHandle, Wish>,
    started: u64,
    predicted: PredictedStarts,
}

impl Sounds {
    /// [`start`](Self::start), for a sound that needs no handle. Predicted code does not play it again in a replay.
    pub fn play(&mut self, sound: Sound) {
        if !self.predicted.is_in_replay() {
            self.start(sound);
        }
    }

    /// Starts `sound` with the next frame. If 64 are playing, the oldest that is no loop ends, or else the oldest.
    ///
    /// In a replay, predicted code gets the handle that it got before. A loop that the replay does not start again was
    /// mispredicted, and stops.
    pub fn start(&mut self, sound: Sound) -> SoundHandle {
        if let Some(handle) = self.predicted.repeat(&sound) {
            return handle;
        }
        if self.wishes.len() == MAX_SOUNDS {
            let oldest = self.wishes.iter().min_by_key(|(_, wish)| wish.is_looping).map(|(&handle, _)| handle);
            oldest.into_iter().for_each(|oldest| self.forget(oldest));
        }
        self.started += 1;
        let (handle, Sound { volume, fade_in, pitch, is_looping, .. }) = (SoundHandle(self.started), &sound);
        let wish =
            Wish { volume: *volume, seconds: *fade_in, pitch: *pitch, is_stopping: false, is_looping: *is_looping };
        self.wishes.insert(handle, wish);
        self.predicted.note_start(&sound, handle);
        self.waiting.push(sound);
        self.handles.push(handle);
        handle
    }

    /// Brings its volume evenly to `volume` in so many seconds, unless it is stopping.
    pub fn fade(&mut self, sound: SoundHandle, volume: f32, seconds: f32) {
        if let Some(wish) = self.wishes.get_mut(&sound).filter(|wish| !wish.is_stopping) {
            (wish.volume, wish.seconds) = (volume, seconds);
        }
    }

    /// Fades it out in so many seconds, and ends it.
    pub fn stop(&mut self, sound: SoundHandle, seconds: f32) {
        self.predicted.note_stop(sound);
        if let Some(wish) = self.wishes.get_mut(&sound).filter(|wish| !wish.is_stopping || seconds < wish.seconds) {
            (wish.volume, wish.seconds, wish.is_stopping) = (0.0, seconds, true);
        }
    }

    /// Changes its [`pitch`](Sound::pitch).
    pub fn set_pitch(&mut self, sound: SoundHandle, pitch: f32) {
        self.wishes.get_mut(&sound).into_iter().for_each(|wish| wish.pitch = pitch);
    }

    /// Whether it has neither ended nor been stopped.
    pub fn is_playing(&self, sound: SoundHandle) -> bool {
        self.wishes.get(&sound).is_some_and(|wish| !wish.is_stopping)
    }

    /// The sounds that no window has taken yet, oldest first.
    pub fn waiting(&self) -> &[Sound] {
        &self.waiting
    }

    #[cfg_attr(not(feature = "net"), allow(dead_code, reason = "nothing predicts"))]
    pub(crate) fn observe(&mut self, moment: Moment) {
        for sound in self.predicted.observe(moment) {
            // The rewind took its handle, so nothing else could stop it.
            if self.wishes.get(&sound).is_some_and(|wish| wish.is_looping) {
                self.stop(sound, MISPREDICTED_FADE);
            }
        }
    }

    pub(super) fn forget(&mut self, sound: SoundHandle) {
        self.wishes.remove(&sound);
        if let Ok(place) = self.handles.binary_search(&sound) {
            self.handles.remove(place);
            self.waiting.remove(place);
        }
    }

    #[cfg(feature = "render")]
    pub(crate) fn take_waiting(&mut self) -> impl Iterator<Item = (SoundHandle, Sound)> {
        self.handles.drain(..).zip(self.waiting.drain(..))
    }

    /// What a window with no mixer does: every sound ends at once, but for a loop. Says whether any was new.
    #[cfg(all(feature = "render", not(mixer)))]
    pub(crate) fn skip(&mut self) -> bool {
        self.wishes.retain(|_, wish| wish.is_looping && !wish.is_stopping);
        self.take_waiting().count() > 0
    }
}
