//! Which of a client's inputs acts in a tick, so that a press counts once although it comes late or its release does.

use std::collections::VecDeque;

use super::Word;

/// For how many ticks the last input stands in for ones that have not arrived.
const EXPIRY: u64 = 15;

/// How many ticks late a press still counts.
pub(super) const LATEST: u64 = 32;

/// One bit for each word that is not zero: the buttons that are down, and the sticks that are off centre.
type Pressed = u64;

/// Leaves out the last word, which is the client's lag.
fn pressed(words: &[Word]) -> Pressed {
    words.iter().rev().skip(1).fold(0, |bits, &word| bits << 1 | u64::from(word != 0))
}

#[derive(Default)]
pub(super) struct Presses {
    /// What the last two inputs that arrived pressed, the newest first.
    arrived: [Pressed; 2],
    /// The bits whose latest press lasted only one tick, as a key's `pressed` does.
    pulses: Pressed,
    /// The bits whose latest press lasted longer. One that has never been pressed is in neither.
    holds: Pressed,
    /// If the newest input begins a press that is not known to last, the input before it. Otherwise it is empty.
    before_tap: Vec<Word>,
    /// The tick of the input that acted last, and what it pressed.
    acted: (u64, Pressed),
    /// If the input that acted last has a pulse, the input before it. That stands in for missing inputs, so that the
    /// pulse is not repeated.
    stand_in: Option<Vec<Word>>,
    before: Vec<Word>,
}

/// What acts in one tick.
pub(super) enum Choice<'a> {
    /// The queue's input at this position. Those before it are done with.
    Queued(usize),
    StandIn(&'a [Word]),
    Neutral,
}

impl Presses {
    /// Call it for each input that arrives, in order, with the one before it.
    pub fn note(&mut self, words: &[Word], previous: &[Word]) {
        let (now, [last, before]) = (pressed(words), self.arrived);
        self.pulses = (self.pulses | last & !before & !now) & !(last & now);
        self.holds = (self.holds | last & now) & !self.pulses;
        self.arrived = [now, last];
        self.before_tap.clear();
        if now & !last & !self.holds != 0 {
            self.before_tap.extend_from_slice(previous);
        }
    }

    /// The best guess at the input after the newest, if that is not the newest again. A press that others predict too
    /// briefly is corrected gently, whereas one that they repeat multiplies a jump or a shove.
    pub fn likely_release(&self) -> Option<&[Word]> {
        Some(&self.before_tap[..]).filter(|words| !words.is_empty())
    }

    /// Call it once a tick. The first `due` of `queue` are for this tick or earlier.
    pub fn choose(&mut self, queue: &VecDeque<(u64, Vec<Word>)>, due: usize, tick: u64) -> Choice<'_> {
        let Some(newest) = due.checked_sub(1) else { return Choice::Neutral };
        let is_change = |position: &usize| {
            let (meant_for, words) = &queue[*position];
            *meant_for > self.acted.0 && meant_for + LATEST >= tick && pressed(words) != self.acted.1
        };
        // A change that is over again by now would never act, so it goes first.
        let is_over =
            |&first: &usize| (first + 1..due).any(|later| pressed(&queue[later].1) != pressed(&queue[first].1));
        let position = (0..due).find(is_change).filter(is_over).unwrap_or(newest);
        let (meant_for, words) = &queue[position];
        if position == newest && tick - meant_for > EXPIRY {
            return Choice::Neutral;
        } else if *meant_for == self.acted.0 {
            self.acted.1 = pressed(self.stand_in.as_ref().unwrap_or(words));
            return self.stand_in.as_deref().map_or(Choice::Queued(position), Choice::StandIn);
        }
        let has_pulse = pressed(words) & !self.acted.1 & self.pulses != 0 && !self.before.is_empty();
        self.stand_in = has_pulse.then(|| self.before.clone());
        self.before.clone_from(words);
        self.acted = (*meant_for, pressed(words));
        Choice::Queued(position)
    }
}
