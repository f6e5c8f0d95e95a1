//! Lamps, and how bright the sun and the sky are.

use super::Color;
use super::bounds::{at_least, positive, within};
use crate::scene::Authoring;
use crate::{Component, Resource, Result};

/// Light from the entity's place. A spot and a sun shine along its -Z. Only the sun casts shadows.
#[derive(Clone, Debug, PartialEq, Component, Authoring)]
#[authoring(default, check = Self::check)]
#[non_exhaustive]
pub struct Light {
    /// Where it shines.
    pub kind: LightKind,
    /// Its colour.
    pub color: Color,
    /// At 1, a white surface that faces it from 1 m away shows its full colour. It fades with the square of the distance,
    /// unless it is a sun.
    pub intensity: f32,
    /// The metres at which it has faded to nothing.
    pub range: f32,
}

/// The ways in which a [`Light`] shines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Authoring)]
#[non_exhaustive]
pub enum LightKind {
    /// In every direction.
    #[default]
    Point,
    /// In a cone.
    Spot {
        /// The angle from its axis at which it begins to fade.
        #[authoring(default)]
        inner_degrees: f32,
        /// The angle at which it ends, up to 90.
        outer_degrees: f32,
    },
    /// From far away, in place of the [`Sky`](super::Sky)'s sun. Of several, the brightest counts.
    Sun,
}

impl Light {
    /// A lamp that shines in every direction.
    pub const fn point(color: Color, intensity: f32, range: f32) -> Self {
        Self { kind: LightKind::Point, color, intensity, range }
    }

    /// A lamp that shines up to `degrees` from its axis, and fades over the last third of those.
    pub const fn spot(color: Color, intensity: f32, range: f32, degrees: f32) -> Self {
        Self { kind: LightKind::Spot { inner_degrees: degrees / 1.5, outer_degrees: degrees }, color, intensity, range }
    }

    fn check(&self) -> Result<()> {
        at_least("intensity", self.intensity, 0.0).and(positive("range", self.range))?;
        let LightKind::Spot { inner_degrees, outer_degrees } = self.kind else { return Ok(()) };
        within("outer_degrees", outer_degrees, 90.0).and(within("inner_degrees", inner_degrees, outer_degrees))
    }
}

impl Default for Light {
    fn default() -> Self {
        Self::point(Color::WHITE, 10.0, 15.0)
    }
}

/// Turns daylight into dusk, night or a cellar. A scene sets it under `resources`; without it, it is day.
#[derive(Clone, Debug, PartialEq, Resource, Authoring)]
#[authoring(default, check = Self::check)]
#[non_exhaustive]
pub struct Lighting {
    /// Tints the [`Sky`](super::Sky)'s sun.
    pub sun_color: Color,
    /// 1 by day. At 0 there is no sun, and no time is spent on shadows.
    pub sun_intensity: f32,
    /// Tints the light that comes from all around, which is all that there is in the shade.
    pub ambient_color: Color,
    /// 1 by day.
    pub ambient_intensity: f32,
}

impl Lighting {
    fn check(&self) -> Result<()> {
        at_least("sun_intensity", self.sun_intensity, 0.0).and(at_least(
            "ambient_intensity",
            self.ambient_intensity,
            0.0,
        ))
    }
}

impl Default for Lighting {
    fn default() -> Self {
        Self { sun_color: Color::WHITE, sun_intensity: 1.0, ambient_color: Color::WHITE, ambient_intensity: 1.0 }
    }
}
