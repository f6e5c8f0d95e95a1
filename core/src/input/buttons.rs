//! Which buttons are down, and which presses and releases the next tick and frame have yet to see.

use std::mem;

use super::Reader;

/// A set of buttons, a bit each.
type Set = u128;

pub(super) const MAX_BUTTONS: usize = Set::BITS as usize;

/// Taps beyond these are dropped, so that mashing a key during a stall does not play on afterwards.
const MAX_WAITING_TAPS: usize = 4;

/// The buttons that went down, and those that came up, in one tick or frame.
#[derive(Clone, Copy, Debug, Default)]
struct Edges {
    pressed: Set,
    released: Set,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Buttons {
    down: Set,
    /// What the running tick or frame sees.
    now: Edges,
    next_frame: Edges,
    /// A tick takes one tap of each button; a second tap waits for the tick after it.
    next_ticks: [Edges; MAX_WAITING_TAPS],
}

impl Buttons {
    pub fn held(&self, button: u8) -> bool {
        (self.down | self.now.pressed) & bit(button) != 0
    }

    pub fn pressed(&self, button: u8) -> bool {
        self.now.pressed & bit(button) != 0
    }

    pub fn released(&self, button: u8) -> bool {
        self.now.released & bit(button) != 0
    }

    pub fn press(&mut self, button: u8) {
        // The operating system repeats the press of a held key, and that is no new press.
        let new = bit(button) & !self.down;
        self.down |= new;
        self.record(new, |edges| &mut edges.pressed);
    }

    pub fn release(&mut self, button: u8) {
        let was_down = bit(button) & self.down;
        self.down &= !was_down;
        self.record(was_down, |edges| &mut edges.released);
    }

    pub fn release_all(&mut self) {
        (0..MAX_BUTTONS as u8).for_each(|button| self.release(button));
    }

    pub fn begin(&mut self, reader: Reader) {
        self.now = match reader {
            Reader::Frame => mem::take(&mut self.next_frame),
            Reader::Tick => {
                let edges = mem::take(&mut self.next_ticks[0]);
                self.next_ticks.rotate_left(1);
                edges
            }
        };
    }

    fn record(&mut self, button: Set, kind: fn(&mut Edges) -> &mut Set) {
        *kind(&mut self.next_frame) |= button;
        if let Some(free) = self.next_ticks.iter_mut().map(kind).find(|set| **set & button == 0) {
            *free |= button;
        }
    }
}

fn bit(button: u8) -> Set {
    1 << button
}
