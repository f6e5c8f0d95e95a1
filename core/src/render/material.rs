//! What a mesh's surface looks like.

use super::Color;
use super::bounds::{fraction, positive};
use crate::scene::Authoring;
use crate::{Component, Result};

/// The surface of the entity's [`Mesh`](super::Mesh). A scene may leave any field out.
#[derive(Clone, Debug, PartialEq, Component, Authoring)]
#[authoring(default, check = Self::check)]
#[non_exhaustive]
pub struct Material {
    /// Its colour. One that is not solid makes the mesh translucent, and then it casts no shadow.
    pub color: Color,
    /// Darker patches, which let the eye see the surface move.
    pub pattern: Pattern,
    /// From 0 (lit by the sun and the sky) to 1 (its full colour, even in shadow).
    pub glow: f32,
    /// Turn this off for a floor: it shades nothing, and would fill the shadow map.
    pub casts_shadow: bool,
}

/// Darker patches on a [`Material`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Authoring)]
#[non_exhaustive]
pub enum Pattern {
    /// One colour.
    #[default]
    Plain,
    /// A chessboard.
    Checker {
        /// The side of a square, in metres.
        size: f32,
        /// How much darker every other square is, from 0 to 1 (black).
        contrast: f32,
    },
    /// Diagonal stripes.
    Stripes {
        /// The width of a stripe, in metres.
        size: f32,
        /// How much darker every other stripe is, from 0 to 1 (black).
        contrast: f32,
    },
}

impl Material {
    /// A plain, lit material that casts a shadow.
    pub const fn new(color: Color) -> Self {
        Self { color, pattern: Pattern::Plain, glow: 0.0, casts_shadow: true }
    }

    /// Sets [`pattern`](Self::pattern).
    #[must_use]
    pub fn with_pattern(self, pattern: Pattern) -> Self {
        Self { pattern, ..self }
    }

    /// Sets [`glow`](Self::glow).
    #[must_use]
    pub fn with_glow(self, glow: f32) -> Self {
        Self { glow, ..self }
    }

    /// Turns [`casts_shadow`](Self::casts_shadow) off.
    #[must_use]
    pub fn without_shadow(self) -> Self {
        Self { casts_shadow: false, ..self }
    }

    fn check(&self) -> Result<()> {
        fraction("glow", self.glow)?;
        match self.pattern {
            Pattern::Plain => Ok(()),
            Pattern::Checker { size, contrast } | Pattern::Stripes { size, contrast } => {
                positive("size", size).and(fraction("contrast", contrast))
            }
        }
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::new(Color::rgb(200, 200, 200))
    }
}
