//! A playback on the game's clock.
//!
//! A track holds the ticks at which things happened to it, and not how far it has got. So it costs no bytes while it
//! plays, and whoever has it, a late joiner or a replayed tick, works out the same point.

use super::playback::{Mode, Playback};
use crate::scene::Authoring;

/// Written by saves.
#[derive(Clone, Debug, PartialEq, Authoring)]
pub(super) struct Track {
    pub playback: Playback,
    /// Whether a behaviour plays it.
    pub is_held: bool,
    /// `None` until the first tick after it was asked for.
    pub timing: Option<Timing>,
    /// Whether its speed or its blend has changed since `timing` was worked out.
    pub is_retimed: bool,
    pub end: End,
}

/// Written by saves.
#[derive(Clone, Copy, Debug, PartialEq, Authoring)]
pub(super) struct Timing {
    pub started: u64,
    /// At the tick `anchor` it had played this share of its length, and each tick adds `rate`.
    pub anchor: u64,
    pub phase: f32,
    pub rate: f32,
}

/// Written by saves.
#[derive(Clone, Copy, Debug, PartialEq, Authoring)]
pub(super) enum End {
    Open,
    /// It goes within `seconds` of the next tick. It fades, unless another fades in over it.
    Asked {
        seconds: f32,
        fades: bool,
    },
    At {
        tick: u64,
        fades: bool,
    },
}

impl Track {
    pub fn new(playback: Playback, is_held: bool) -> Self {
        Self { playback, is_held, timing: None, is_retimed: false, end: End::Open }
    }

    pub fn is_live(&self) -> bool {
        self.end == End::Open
    }

    pub fn is_fading(&self) -> bool {
        matches!(self.end, End::At { fades: true, .. })
    }

    /// Tracks are laid over each other in this order. The first is the whole body's own.
    pub fn layer(&self) -> u8 {
        let Playback { bone, mode, .. } = &self.playback;
        if self.is_held { 4 } else { 2 * u8::from(bone.is_some()) + u8::from(*mode == Mode::Once) }
    }

    pub fn stop(&mut self) {
        if self.is_live() {
            self.end = End::Asked { seconds: self.playback.fade, fades: true };
        }
    }

    /// The share of its length that has played at `now`, from 0 to 1.
    pub fn phase_at(&self, now: f64) -> f32 {
        let Some(Timing { anchor, phase, rate, .. }) = self.timing else { return f32::from(self.playback.speed < 0.0) };
        let phase = f64::from(phase) + (now - anchor as f64) * f64::from(rate);
        (if self.playback.mode == Mode::Loop { phase.rem_euclid(1.0) } else { phase.clamp(0.0, 1.0) }) as f32
    }

    /// How much of it shows at `now`, from 0 to 1.
    pub fn weight_at(&self, now: f64, tick_rate: f32) -> f32 {
        let share = |ticks: f64| (ticks as f32 / (self.playback.fade * tick_rate).max(0.01)).clamp(0.0, 1.0);
        let rising = self.timing.map_or(0.0, |timing| share(now - timing.started as f64));
        match self.end {
            End::At { tick, fades: true } => rising * share(tick as f64 - now),
            _ => rising,
        }
    }

    fn has_played_once(&self, now: u64) -> bool {
        let last = f32::from(self.playback.speed >= 0.0);
        self.playback.mode == Mode::Once && self.is_live() && self.timing.is_some() && self.phase_at(now as f64) == last
    }

    pub fn is_over(&self, now: u64) -> bool {
        matches!(self.end, End::At { tick, .. } if tick <= now)
    }

    /// Whether [`settle`](Self::settle) or its removal is due.
    pub fn is_due(&self, now: u64) -> bool {
        let is_asked = self.timing.is_none() || self.is_retimed || matches!(self.end, End::Asked { .. });
        is_asked || self.has_played_once(now) || self.is_over(now)
    }

    /// Puts what has been asked of it on the clock. `seconds` gives its length as it is blended now.
    pub fn settle(&mut self, now: u64, tick_rate: f32, seconds: impl FnOnce(&Playback) -> f32) {
        if self.timing.is_none() || self.is_retimed {
            let (started, phase) = (self.timing.map_or(now, |it| it.started), self.phase_at(now as f64));
            let rate = self.playback.speed / (seconds(&self.playback) * tick_rate).max(1.0);
            let rate = if rate.is_finite() { rate } else { 0.0 };
            (self.timing, self.is_retimed) = (Some(Timing { started, anchor: now, phase, rate }), false);
        }
        if self.has_played_once(now) {
            self.stop();
        }
        if let End::Asked { seconds, fades } = self.end {
            self.end = End::At { tick: now.saturating_add((seconds * tick_rate).ceil() as u64), fades };
        }
    }
}

#[cfg(feature = "net")]
crate::net::replicate_fields! {
    struct Playback { clips, at, speed, mode, fade, bone }
    struct Track { playback, is_held, timing, is_retimed, end }
    struct Timing { started, anchor, phase, rate }
}

#[cfg(feature = "net")]
crate::net::replicate_fields! {
    enum Mode { 0: Loop {}, 1: Hold {}, 2: Once {} }
    enum End { 0: Open {}, 1: Asked { seconds, fades }, 2: At { tick, fades } }
}
