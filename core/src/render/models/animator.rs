//! The component that says which of a model's clips play.

use std::sync::Arc;

use super::Playback;
use super::track::{End, Track};
use crate::Component;
use crate::scene::Authoring;

/// The most tracks that show. Beyond that, those that are fading go at once, and then the oldest.
pub(super) const MAX_TRACKS: usize = 16;

/// Plays the clips of the entity's [`Mesh::Model`](crate::render::Mesh::Model), or else of its first child's.
///
/// It may be driven from predicted code, from the server or from a client alone. An unknown clip or bone is an error
/// of the next tick.
#[derive(Component, Authoring, Clone, Debug, Default, PartialEq)]
#[authoring(via = AnimatorForm)]
pub struct ModelAnimator {
    /// Each is laid over those before it. Shared, so that a checkpoint allocates nothing.
    pub(super) tracks: Arc<Vec<Track>>,
}

#[cfg(feature = "net")]
crate::net::replicate_fields! {
    struct ModelAnimator { tracks }
}

impl ModelAnimator {
    /// One that starts with `playback`.
    pub fn new(playback: Playback) -> Self {
        let mut animator = Self::default();
        animator.play(playback);
        animator
    }

    /// Fades to `playback` from what its layer plays. If its clips play there already they go on, with the new speed and
    /// blend, so this can be called in every tick.
    pub fn play(&mut self, playback: Playback) {
        let new = Track::new(playback, false);
        let is_same = |old: &Track| {
            let [a, b] = [old, &new].map(|it| it.playback.clips.iter().map(|(name, _)| name));
            replaces(&new, old) && old.playback.mode == new.playback.mode && a.eq(b)
        };
        match self.tracks.iter().position(is_same) {
            Some(index) if self.tracks[index].playback == new.playback => {}
            Some(index) => {
                let track = &mut Arc::make_mut(&mut self.tracks)[index];
                (track.playback, track.is_retimed) = (new.playback, true);
            }
            None => self.add(new),
        }
    }

    /// Like [`play`](Self::play), but from the start even if it plays already.
    pub fn restart(&mut self, playback: Playback) {
        self.add(Track::new(playback, false));
    }

    /// Fades `clip` out, with any blend that it is in.
    pub fn stop(&mut self, clip: &str) {
        self.stop_where(|track| !track.is_held && has(track, clip));
    }

    /// Whether `clip` has been asked for, and has not ended, been stopped or been replaced.
    pub fn is_playing(&self, clip: &str) -> bool {
        self.tracks.iter().any(|track| track.is_live() && has(track, clip))
    }

    pub(super) fn stop_where(&mut self, is_meant: impl Fn(&Track) -> bool) {
        if self.tracks.iter().any(|track| track.is_live() && is_meant(track)) {
            Arc::make_mut(&mut self.tracks).iter_mut().filter(|track| is_meant(track)).for_each(Track::stop);
        }
    }

    pub(super) fn add(&mut self, new: Track) {
        let tracks = Arc::make_mut(&mut self.tracks);
        for old in tracks.iter_mut().filter(|old| replaces(&new, old)) {
            old.end = End::Asked { seconds: new.playback.fade, fades: false };
        }
        if tracks.len() >= MAX_TRACKS {
            tracks.remove(tracks.iter().position(|track| !track.is_live()).unwrap_or(0));
        }
        tracks.insert(tracks.partition_point(|old| old.layer() <= new.layer()), new);
    }
}

fn replaces(new: &Track, old: &Track) -> bool {
    old.is_live() && !new.is_held && old.layer() == new.layer() && old.playback.bone == new.playback.bone
}

pub(super) fn has(track: &Track, clip: &str) -> bool {
    track.playback.clips.iter().any(|(name, _)| name == clip)
}

/// Plays the clips of the entity's model, or else of its first child's.
#[derive(Authoring)]
#[authoring(rename = "ModelAnimator")]
struct AnimatorForm {
    /// What it starts with: one for the whole body, and any that are layered over that.
    #[authoring(default)]
    playing: Vec<Playback>,
    /// Written by saves.
    #[authoring(default)]
    tracks: Vec<Track>,
}

impl From<&ModelAnimator> for AnimatorForm {
    fn from(animator: &ModelAnimator) -> Self {
        Self { playing: Vec::new(), tracks: animator.tracks.to_vec() }
    }
}

impl From<AnimatorForm> for ModelAnimator {
    fn from(AnimatorForm { playing, tracks }: AnimatorForm) -> Self {
        let mut animator = Self { tracks: Arc::new(tracks) };
        playing.into_iter().for_each(|playback| animator.play(playback));
        animator
    }
}
