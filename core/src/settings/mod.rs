//! What a player chooses once and finds again at the next start.

#[cfg(feature = "render")]
mod file;
mod format;

#[cfg(feature = "render")]
pub(crate) use file::SettingsFile;

use std::ops::RangeInclusive;

use crate::Resource;
use crate::audio::Volumes;
use crate::input::{Gamepad, InputAction, InputMap};

pub(crate) const SENSITIVITIES: RangeInclusive<f32> = 0.1..=10.0;
pub(crate) const DEAD_ZONES: RangeInclusive<f32> = 0.0..=0.6;

/// The player's settings. A window loads them as it opens, and saves whatever the settings page or the game changes.
#[derive(Clone, Debug, PartialEq, Resource)]
#[resource(outside)]
#[non_exhaustive]
pub struct Settings {
    /// The name under which they join, unless `--name` gives another.
    pub name: String,
    /// Whether the window fills the screen.
    pub full_screen: bool,
    /// How fast the view turns, from 0.1 to 10 times the game's own pace.
    pub sensitivity: f32,
    /// Whether pushing the mouse or the stick forward looks down.
    pub invert_y: bool,
    /// The share of a stick's way that counts for nothing, from 0 to 0.6.
    pub dead_zone: f32,
    /// How loud each bus is.
    pub volumes: Volumes,
    /// The controls of each action.
    pub input: InputMap,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: "player".to_owned(),
            full_screen: false,
            sensitivity: 1.0,
            invert_y: false,
            dead_zone: Gamepad::DEAD_ZONE,
            volumes: Volumes::default(),
            input: InputMap::default(),
        }
    }
}

impl Settings {
    /// [`InputMap::prompt`].
    pub fn prompt(&self, action: InputAction) -> String {
        self.input.prompt(action)
    }
}
