//! Sounds that wait to be played.

use glam::Vec3;

use crate::asset::AssetPath;
use crate::{Resource, Result};

/// As many as can sound at once.
pub(super) const MAX_SOUNDS: usize = 32;

/// One playing of a WAV file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sound {
    /// Where it is among the game's [`Assets`](crate::asset::Assets).
    pub path: AssetPath,
    /// From 0 to 1, which is as recorded.
    pub volume: f32,
    /// Where it comes from. It fades beyond 10 m from the camera's target, and leans to its side of the picture.
    pub position: Option<Vec3>,
}

impl Sound {
    /// At full volume, from everywhere.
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
}

impl From<AssetPath> for Sound {
    fn from(path: AssetPath) -> Self {
        Self { path, volume: 1.0, position: None }
    }
}

/// Plays sounds. Call it from an `#[on(effect)]` handler, so that each happens once.
///
/// Without the `audio` feature, a window or a sound device, nothing is heard and nothing fails.
#[derive(Debug, Default, Resource)]
#[resource(outside)]
pub struct Sounds {
    pub(super) waiting: Vec<Sound>,
}

impl Sounds {
    /// Starts `sound` with the next frame. Of more than 32 in one frame, the last are played.
    pub fn play(&mut self, sound: Sound) {
        if self.waiting.len() == MAX_SOUNDS {
            self.waiting.remove(0);
        }
        self.waiting.push(sound);
    }

    /// The sounds that no window has taken yet, oldest first.
    pub fn waiting(&self) -> &[Sound] {
        &self.waiting
    }
}
