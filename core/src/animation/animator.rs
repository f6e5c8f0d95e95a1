//! The clips of an entity, which of them plays, and how a frame is laid over the entity's own pose.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use graftwork_macros::Component;
use smallvec::SmallVec;

use super::clip::{Clip, ClipFrame};
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

/// Factors for the red, green, blue and opacity that an entity is drawn with. Clips with colour keys add and set it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Tint(pub Vec4);

impl Default for Tint {
    /// Changes nothing.
    fn default() -> Self {
        Self(Vec4::ONE)
    }
}

/// An entity's clips. One of them may play, unless an animated behaviour has put its own in that place.
/// Clones share the clips.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Animator {
    pub(crate) clips: Arc<[Clip]>,
    pub(crate) playing: Option<usize>,
    pub(crate) elapsed_ticks: u64,
    /// The clips of the animated behaviours that are running. The last one shows.
    /// Inline, so that a checkpoint allocates nothing.
    pub(crate) held: SmallVec<[usize; 4]>,
    pub(crate) posed: Option<Posed>,
    /// The tint to go back to, while a clip sets it.
    pub(crate) rest_tint: Option<Vec4>,
}

/// The transform with and without the clip. Keeping both lets the clip be removed exactly, and shows what other code
/// has changed since.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Posed {
    /// The transform without the clip.
    pub rest: Transform,
    /// The transform as the clip left it.
    pub shown: Transform,
}

impl Posed {
    /// The transform without the clip, including whatever other code has changed to make it `current`.
    fn rest(&self, current: &Transform) -> Transform {
        let Self { mut rest, shown } = *self;
        rest.position += current.position - shown.position;
        if current.rotation != shown.rotation {
            rest.rotation = (current.rotation * shown.rotation.inverse() * rest.rotation).normalize();
        }
        if current.scale != shown.scale {
            let scaled = rest.scale * current.scale / shown.scale;
            rest.scale = Vec3::select(scaled.is_finite_mask(), scaled, rest.scale);
        }
        rest
    }
}

impl Animator {
    /// An animator that plays nothing yet.
    ///
    /// # Errors
    /// If two clips have one name, or a key has a negative time or a number that is not finite.
    pub fn new(clips: impl IntoIterator<Item = Clip>) -> Result<Self> {
        let clips: Arc<[Clip]> = clips.into_iter().collect();
        clips.iter().try_for_each(Clip::check)?;
        let mut names: Vec<_> = clips.iter().map(Clip::name).collect();
        names.sort_unstable();
        if let Some([name, _]) = names.array_windows().find(|[a, b]| a == b) {
            return Err(Error::new(ErrorKind::Conflict, format!("two clips are called {name:?}; rename one")));
        }
        Ok(Self { clips, playing: None, elapsed_ticks: 0, held: SmallVec::new(), posed: None, rest_tint: None })
    }

    /// Plays a clip from its start: at once, or when the animated behaviours have ended.
    ///
    /// # Errors
    /// If it has none of that name.
    pub fn play(&mut self, clip: &str) -> Result<()> {
        (self.playing, self.elapsed_ticks) = (Some(self.find(clip)?), 0);
        Ok(())
    }

    /// Ends what [`play`](Self::play) began. In the next tick the entity stands as it would without it.
    pub fn stop(&mut self) {
        (self.playing, self.elapsed_ticks) = (None, 0);
    }

    /// The name of the clip that shows.
    pub fn current(&self) -> Option<&str> {
        self.held.last().copied().or(self.playing).map(|clip| self.clips[clip].name())
    }

    /// All its clips.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    pub(crate) fn find(&self, name: &str) -> Result<usize> {
        self.clips.iter().position(|clip| clip.name() == name).ok_or_else(|| {
            const LISTED: usize = 10;
            let names: Vec<_> = self.clips.iter().take(LISTED).map(Clip::name).collect();
            let among = if self.clips.len() > LISTED { ", among others" } else { "" };
            Error::new(ErrorKind::Missing, format!("there is no clip {name:?}; the `Animator` has {names:?}{among}"))
        })
    }

    /// The frame of the clip that [`play`](Self::play) chose.
    pub(super) fn own_frame(&self, dt: f32) -> ClipFrame {
        self.playing.map(|clip| self.clips[clip].frame(self.elapsed_ticks, dt)).unwrap_or_default()
    }

    /// Returns `current` with the clip's previous offset replaced by `offset`.
    pub(super) fn pose(&mut self, offset: Option<Transform>, current: &Transform) -> Transform {
        let rest = self.posed.take().map_or(*current, |posed| posed.rest(current));
        let Some(offset) = offset else { return rest };
        let shown = Transform {
            position: rest.transform_point(offset.position),
            rotation: rest.rotation * offset.rotation,
            scale: rest.scale * offset.scale,
        };
        self.posed = Some(Posed { rest, shown });
        shown
    }

    /// Returns `current` with the clip's previous colour replaced by `color`.
    pub(super) fn tint(&mut self, color: Option<Vec4>, current: Tint) -> Tint {
        let rest = self.rest_tint.take().unwrap_or(current.0);
        self.rest_tint = color.map(|_| rest);
        Tint(color.unwrap_or(rest))
    }
}
