//! What to play, and how.

use crate::render::bounds::at_least;
use crate::scene::Authoring;
use crate::{Error, ErrorKind, Result};

/// A model's clip, or a blend of several, and how a [`ModelAnimator`](super::ModelAnimator) is to play it.
///
/// ```
/// use graftwork::render::{ModelAnimator, Playback};
///
/// let mut animator = ModelAnimator::default();
/// animator.play(Playback::blend([("Idle", 0.0), ("Walk", 2.0), ("Run", 7.0)], 5.5));
/// animator.play(Playback::once("Swing").from_bone("spine").with_speed(1.5));
/// assert!(animator.is_playing("Run") && animator.is_playing("Swing"));
/// ```
#[derive(Clone, Debug, PartialEq, Authoring)]
#[authoring(via = PlaybackForm)]
pub struct Playback {
    /// Each clip with its place on the line that `at` moves along, in order.
    pub(super) clips: Vec<(String, f32)>,
    pub(super) at: f32,
    pub(super) speed: f32,
    pub(super) mode: Mode,
    pub(super) fade: f32,
    pub(super) bone: Option<String>,
}

/// What happens at a clip's end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Authoring)]
pub(super) enum Mode {
    /// It starts again.
    #[default]
    Loop,
    /// It stays in its last pose.
    Hold,
    /// It gives way to what it was played over.
    Once,
}

const USUAL_FADE: f32 = 0.2;

impl Playback {
    /// Plays `clip` again and again.
    pub fn looping(clip: &str) -> Self {
        Self::blend([(clip, 0.0)], 0.0)
    }

    /// Plays `clip` to its end, and stays in its last pose.
    pub fn hold(clip: &str) -> Self {
        Self { mode: Mode::Hold, ..Self::looping(clip) }
    }

    /// Plays `clip` over whatever else plays, which shows again afterwards.
    pub fn once(clip: &str) -> Self {
        Self { mode: Mode::Once, ..Self::looping(clip) }
    }

    /// Loops a mix of the two clips whose numbers lie around `at`, such as a speed. The clips keep in step.
    pub fn blend<'a>(clips: impl IntoIterator<Item = (&'a str, f32)>, at: f32) -> Self {
        let mut clips: Vec<_> = clips.into_iter().map(|(name, place)| (name.to_owned(), place)).collect();
        clips.sort_by(|a, b| a.1.total_cmp(&b.1));
        Self { clips, at, speed: 1.0, mode: Mode::Loop, fade: USUAL_FADE, bone: None }
    }

    /// Multiplies its speed. At 0 it pauses, and below that it plays backwards.
    #[must_use]
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets the seconds over which it fades in and out, 0.2 otherwise.
    #[must_use]
    pub fn with_fade(self, seconds: f32) -> Self {
        Self { fade: seconds, ..self }
    }

    /// Makes it a layer that moves only this bone and those below it, over what the rest of the body plays.
    #[must_use]
    pub fn from_bone(self, bone: &str) -> Self {
        Self { bone: Some(bone.to_owned()), ..self }
    }

    /// The two clips that show, and the share of the second.
    pub(super) fn mix(&self) -> Option<([&str; 2], f32)> {
        let next = self.clips.partition_point(|(_, place)| *place <= self.at);
        let (from, to) = (self.clips.get(next.saturating_sub(1))?, self.clips.get(next).or(self.clips.last())?);
        Some(([&from.0, &to.0], if to.1 > from.1 { (self.at - from.1) / (to.1 - from.1) } else { 0.0 }))
    }

    pub(super) fn check(&self) -> Result<()> {
        let fault = |message| Err(Error::new(ErrorKind::Invalid, message));
        if self.clips.is_empty() {
            return fault("a `Playback` has no clip; give it a `clip`, or clips to `blend`");
        } else if !(self.at + self.speed + self.fade).is_finite() {
            return fault("the numbers of a `Playback` must be finite");
        }
        at_least("fade", self.fade, 0.0)
    }
}

/// A clip, or a blend of several, and how it plays.
#[derive(Authoring)]
#[authoring(rename = "Playback")]
struct PlaybackForm {
    /// The clip's name in the model.
    clip: Option<String>,
    /// In place of `clip`: several, each with a number.
    #[authoring(default)]
    blend: Vec<(String, f32)>,
    /// The number around which the clips of `blend` are mixed.
    #[authoring(default)]
    at: f32,
    /// Multiplies the clip's own.
    #[authoring(default = 1.0)]
    speed: f32,
    /// What happens at its end.
    #[authoring(default)]
    mode: Mode,
    /// The seconds over which it fades in and out.
    #[authoring(default = USUAL_FADE)]
    fade: f32,
    /// Makes it move only this bone and those below it.
    from_bone: Option<String>,
}

impl From<&Playback> for PlaybackForm {
    fn from(&Playback { ref clips, at, speed, mode, fade, ref bone }: &Playback) -> Self {
        Self { clip: None, blend: clips.clone(), at, speed, mode, fade, from_bone: bone.clone() }
    }
}

impl TryFrom<PlaybackForm> for Playback {
    type Error = Error;

    fn try_from(PlaybackForm { clip, blend, at, speed, mode, fade, from_bone }: PlaybackForm) -> Result<Self> {
        if clip.is_some() && !blend.is_empty() {
            return Err(Error::new(ErrorKind::Conflict, "it has both `clip` and `blend`; keep one"));
        }
        let clips = clip.iter().map(|name| (name.as_str(), 0.0)).chain(blend.iter().map(|it| (it.0.as_str(), it.1)));
        let playback = Self { speed, mode, fade, bone: from_bone, ..Self::blend(clips, at) };
        playback.check().map(|()| playback)
    }
}
