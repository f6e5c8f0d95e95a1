//! What a mesh's surface looks like.

use super::Color;
use super::bounds::{fraction, positive};
use crate::asset::AssetPath;
use crate::scene::Authoring;
use crate::{Component, Result};

/// The surface of the entity's [`Mesh`](super::Mesh). A scene may leave any field out.
#[derive(Clone, Debug, PartialEq, Component, Authoring)]
#[authoring(default, check = Self::check)]
#[non_exhaustive]
pub struct Material {
    /// Its colour. One that is not solid makes the mesh translucent, and then it casts no shadow.
    pub color: Color,
    /// Darker patches or an image, which let the eye see the surface move.
    pub pattern: Pattern,
    /// How fast the pattern drifts up the surface, in metres a second.
    pub flow: f32,
    /// From 0 (lit by the sun and the sky) to 1 (its full colour, even in shadow).
    pub glow: f32,
    /// Turn this off for a floor: it shades nothing, and would fill the shadow map.
    pub casts_shadow: bool,
}

/// What a [`Material`]'s colour is multiplied by.
#[derive(Clone, Debug, Default, PartialEq, Authoring)]
#[non_exhaustive]
pub enum Pattern {
    /// One colour; on a model, the colours and textures of its file.
    #[default]
    Plain,
    /// A chessboard.
    Checker {
        /// The side of a square, in metres.
        size: f32,
        /// How much darker every other square is, from 0 to 1 (black).
        contrast: f32,
    },
    /// Diagonal stripes. With a contrast of 0.9 on yellow, they warn of a hazard.
    Stripes {
        /// The width of a stripe, in metres.
        size: f32,
        /// How much darker every other stripe is, from 0 to 1 (black).
        contrast: f32,
    },
    /// A PNG, JPEG or WebP image, repeated. One that cannot be loaded shows as a magenta chessboard.
    Texture {
        /// Where it is among the game's [`Assets`](crate::asset::Assets).
        path: AssetPath,
        /// The side of one copy, in metres. On a model, the file's texture coordinates count as metres.
        #[authoring(default = 1.0)]
        size: f32,
    },
}

impl Material {
    /// A plain, lit material that casts a shadow.
    pub const fn new(color: Color) -> Self {
        Self { color, pattern: Pattern::Plain, flow: 0.0, glow: 0.0, casts_shadow: true }
    }

    /// Sets [`pattern`](Self::pattern).
    #[must_use]
    pub fn with_pattern(self, pattern: Pattern) -> Self {
        Self { pattern, ..self }
    }

    /// Sets [`flow`](Self::flow).
    #[must_use]
    pub fn with_flow(self, flow: f32) -> Self {
        Self { flow, ..self }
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
            Pattern::Texture { size, .. } => positive("size", size),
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
