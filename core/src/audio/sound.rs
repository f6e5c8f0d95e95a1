//! What to play, and on which bus.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::asset::AssetPath;
use crate::ecs::Entity;

/// One playing of an Ogg Vorbis, MP3 or WAV file. One of over ten seconds is streamed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sound {
    /// Where it is among the game's [`Assets`](crate::asset::Assets).
    pub path: AssetPath,
    /// From 0 to 1, which is as recorded.
    pub volume: f32,
    /// Where it comes from. It fades beyond 10 m from the camera's target, and leans to its side of the picture.
    pub position: Option<Vec3>,
    /// The entity that it moves with. Once that is gone, a loop stops, and any other sound ends where it is.
    pub follows: Option<Entity>,
    /// How fast it plays, from 1/16 to 16. 2 is an octave higher.
    pub pitch: f32,
    /// Whether it starts again until it is stopped.
    pub is_looping: bool,
    /// The seconds in which it rises from silence.
    pub fade_in: f32,
    /// Which of the player's volumes applies.
    pub bus: Bus,
}

impl Sound {
    /// An effect that plays once, at full volume, from everywhere.
    ///
    /// # Errors
    /// If `path` is not an [`AssetPath`]. The file is not looked at yet.
    pub fn new(path: &str) -> Result<Self> {
        path.parse::<AssetPath>().map(Self::from)
    }

    /// Sets [`volume`](Self::volume).
    #[must_use]
    pub fn with_volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Sets [`position`](Self::position).
    #[must_use]
    pub fn at(self, position: Vec3) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Sets [`follows`](Self::follows).
    #[must_use]
    pub fn following(self, entity: Entity) -> Self {
        Self { follows: Some(entity), ..self }
    }

    /// Sets [`pitch`](Self::pitch).
    #[must_use]
    pub fn with_pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// Sets [`is_looping`](Self::is_looping).
    #[must_use]
    pub fn looping(self) -> Self {
        Self { is_looping: true, ..self }
    }

    /// Sets [`fade_in`](Self::fade_in).
    #[must_use]
    pub fn fading_in(self, seconds: f32) -> Self {
        Self { fade_in: seconds, ..self }
    }

    /// Sets [`bus`](Self::bus).
    #[must_use]
    pub fn on(self, bus: Bus) -> Self {
        Self { bus, ..self }
    }
}

impl From<AssetPath> for Sound {
    fn from(path: AssetPath) -> Self {
        let (position, follows, bus) = (None, None, Bus::Effects);
        Self { path, volume: 1.0, position, follows, pitch: 1.0, is_looping: false, fade_in: 0.0, bus }
    }
}

/// A group of sounds with one of the player's [`Volumes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bus {
    /// What happens in the game.
    Effects,
    /// Music.
    Music,
    /// Speech.
    Voices,
}

/// What each [`Bus`] is multiplied by, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Volumes {
    /// It applies to every bus.
    pub master: f32,
    /// For [`Bus::Effects`].
    pub effects: f32,
    /// For [`Bus::Music`].
    pub music: f32,
    /// For [`Bus::Voices`].
    pub voices: f32,
}

impl Volumes {
    /// The master, and then each bus.
    pub(crate) fn all(self) -> [f32; 4] {
        [self.master, self.effects, self.music, self.voices]
    }
}

impl Default for Volumes {
    fn default() -> Self {
        Self { master: 1.0, effects: 1.0, music: 1.0, voices: 1.0 }
    }
}
