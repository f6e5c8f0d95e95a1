//! When to draw, and how much time to give the game.
//!
//! A compositor takes a hidden window's frames once a second, and showing one blocks until then. A game cannot move to
//! another thread, so a window that is hidden draws only now and then, and ticks in between.

use std::time::Duration;

use super::desktop::Showing;

/// Showing a frame takes this long only if the compositor holds it back.
const HELD_BACK: Duration = Duration::from_millis(700);
/// The time between a hidden window's frames. They are needed to learn that it was closed, or shows again. The
/// longer one is for a system that holds back even a single frame.
const LEAST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// Ticks that take longer than this in a frame slow the game down, so that it does not fall ever further behind.
pub(super) const LONGEST_STEP: Duration = Duration::from_millis(250);
/// Time that went to anything else is made up for, up to this.
const LONGEST_STALL: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Pacing {
    /// While the window is taken to be hidden, the time between its frames.
    pause: Option<Duration>,
}

impl Pacing {
    /// Notes how long a frame took to show.
    pub fn shown(&mut self, took: Duration, showing: Showing) {
        if took >= HELD_BACK && !showing.has_focus {
            self.pause = Some(self.pause.map_or(LEAST_PAUSE, |_| LONGEST_PAUSE));
        } else if showing.has_stirred {
            self.pause = None;
        }
    }

    /// Whether to draw, `since` the last frame was shown.
    pub fn is_frame_due(&mut self, since: Duration, showing: Showing) -> bool {
        self.pause.take_if(|_| showing.has_stirred && !showing.is_hidden);
        self.pause.or(showing.is_hidden.then_some(LEAST_PAUSE)).is_none_or(|pause| since >= pause)
    }
}

/// The game's share of `elapsed`, of which `ticking` went to its own ticks.
pub(super) fn owed(elapsed: Duration, ticking: Duration) -> Duration {
    ticking.min(LONGEST_STEP) + elapsed.saturating_sub(ticking).min(LONGEST_STALL)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn a_window_that_is_held_back_draws_rarely_until_it_stirs() {
        let (mut pacing, quiet) = (Pacing::default(), Showing::default());
        pacing.shown(SECOND, Showing { has_focus: true, ..quiet });
        assert!(pacing.is_frame_due(Duration::ZERO, quiet), "with the focus it is only slow");
        for pause in [2, 60, 60] {
            pacing.shown(SECOND, quiet);
            assert_eq!((0..99).find(|&seconds| pacing.is_frame_due(seconds * SECOND, quiet)), Some(pause));
        }
        assert!(pacing.is_frame_due(Duration::ZERO, Showing { has_stirred: true, ..quiet }));
        assert!(!pacing.is_frame_due(SECOND, Showing { is_hidden: true, ..quiet }));
    }

    #[test]
    fn slow_drawing_is_made_up_for_and_slow_ticks_are_not() {
        assert_eq!([owed(SECOND, SECOND / 50), owed(SECOND, SECOND)], [SECOND, LONGEST_STEP]);
        assert_eq!(owed(3600 * SECOND, Duration::ZERO), LONGEST_STALL);
    }
}
