//! The sky, the sun and the fog.

use glam::Vec3;

use super::Color;
use super::bounds::positive;
use crate::scene::Authoring;
use crate::{Resource, Result};

/// The backdrop and the light. A scene sets it under `resources`, and may leave any field out.
#[derive(Clone, Debug, PartialEq, Resource, Authoring)]
#[authoring(default, check = Self::check)]
#[non_exhaustive]
pub struct Sky {
    /// The colour straight up.
    pub zenith: Color,
    /// The colour at the horizon, and of the fog.
    pub horizon: Color,
    /// How many metres away things vanish in the fog. Nothing further is drawn.
    pub fog_distance: f32,
    /// The direction towards the sun, of any length.
    pub sun: Vec3,
}

impl Sky {
    fn check(&self) -> Result<()> {
        positive("fog_distance", self.fog_distance)
    }
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            zenith: Color::rgb(66, 135, 220),
            horizon: Color::rgb(205, 226, 243),
            fog_distance: 200.0,
            sun: Vec3::new(-0.5, 1.0, 0.45),
        }
    }
}
