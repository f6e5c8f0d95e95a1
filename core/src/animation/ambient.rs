//! Clips that are only drawn.

use std::sync::Arc;

use graftwork_macros::Component;

use super::{Clip, Tint};
use crate::Result;
use crate::spatial::Transform;

/// A clip that loops for show: a spinning coin, a pulsing lamp.
///
/// It changes how the entity's own mesh is drawn, and nothing in the world. So it takes no time in a tick and no
/// bandwidth, and is smooth at any frame rate. Colliders and children stay still; an [`Animator`](super::Animator)
/// moves those.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct AmbientClip(pub(crate) Arc<Clip>);

impl AmbientClip {
    /// Loops `clip`, even if it is not marked as looping.
    ///
    /// # Errors
    /// If a key has a negative time or a number that is not finite.
    pub fn new(clip: Clip) -> Result<Self> {
        clip.check().map(|()| Self(Arc::new(clip.looping())))
    }

    /// The offset from the entity's pose, and the tint, when the game is `seconds` old.
    pub fn sample(&self, seconds: f64) -> (Transform, Tint) {
        let frame = self.0.frame_at(seconds);
        (frame.pose.unwrap_or_default(), frame.color.map(Tint).unwrap_or_default())
    }
}
