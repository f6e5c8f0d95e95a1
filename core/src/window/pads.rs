//! Turns what all gamepads do into the events of one.

use std::collections::HashMap;
use std::time::Duration;

use glam::Vec2;
use graftwork_devices::pads::Change;

use crate::input::{Event, Gamepad, Pad, Reader};

const FIRST_REPEAT: Duration = Duration::from_millis(400);
const NEXT_REPEAT: Duration = Duration::from_millis(110);

#[derive(Default)]
pub(super) struct Pads {
    /// The one that plays. Another takes over by pressing something, so one that lies about and drifts does not.
    active: Option<usize>,
    /// Each one's axes.
    axes: HashMap<usize, [f32; 4]>,
    /// The active one, as the events so far have it.
    state: Gamepad,
    /// The direction that is held, and the time until it repeats.
    repeating: Option<(Pad, Duration)>,
}

impl Pads {
    pub fn change(&mut self, id: usize, change: Change, dead_zone: f32, events: &mut Vec<Event>) {
        if let Change::Axis(axis, place) = change {
            self.axes.entry(id).or_default()[usize::from(axis)] = place;
        }
        let is_firm = matches!(change, Change::Button(_, share) | Change::Axis(_, share) if share.abs() > 0.6);
        let before = self.state.clone();
        if self.active != Some(id) && (is_firm || (self.active.is_none() && change != Change::Unplugged)) {
            self.active = Some(id);
            self.state.release_all();
        }
        let [left, right] =
            [0, 2].map(|it| self.axes.get(&id).map_or(Vec2::ZERO, |axes| Vec2::from_slice(&axes[it..])));
        self.state.dead_zone = dead_zone;
        if change == Change::Unplugged {
            self.axes.remove(&id);
        }
        match change {
            _ if self.active != Some(id) => return,
            Change::Button(button, share) => self.state.set(Pad::ALL[usize::from(button)], share),
            Change::Axis(..) => self.state.tilt(left, right),
            Change::Unplugged => {
                self.active = None;
                self.state.release_all();
            }
        }
        self.report(&before, events);
    }

    fn report(&mut self, before: &Gamepad, events: &mut Vec<Event>) {
        // Two frames on, it has no edges left that would pass for being held.
        (0..2).for_each(|_| self.state.begin(Reader::Frame));
        for &pad in Pad::ALL {
            if self.state.held(pad) && !before.held(pad) {
                events.push(Event::Press(pad.into()));
                let is_direction = (Pad::Up as u8..=Pad::LeftStickDown as u8).contains(&(pad as u8));
                self.repeating = is_direction.then_some((pad, FIRST_REPEAT));
            }
            let strength = self.state.strength(pad);
            events.extend((strength != before.strength(pad)).then_some(Event::Strength(pad, strength)));
        }
    }

    /// A held direction repeats, as an arrow key does.
    pub fn repeat(&mut self, elapsed: Duration) -> Option<Event> {
        let (pad, left) = self.repeating.as_mut().filter(|(pad, _)| self.state.held(*pad))?;
        *left = left.saturating_sub(elapsed);
        left.is_zero().then(|| {
            *left = NEXT_REPEAT;
            Event::Repeat((*pad).into())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pad_that_is_used_plays_and_unplugging_lets_go() {
        let mut pads = Pads::default();
        let mut events_of = |id, change| {
            let mut events = Vec::new();
            pads.change(id, change, 0.15, &mut events);
            events
        };
        let down = |pad: Pad| [Event::Press(pad.into()), Event::Strength(pad, 1.0)];
        assert_eq!(events_of(0, Change::Axis(0, 0.1)), [], "it is within the dead zone");
        assert_eq!(events_of(0, Change::Button(0, 1.0)), down(Pad::South));
        assert_eq!(events_of(7, Change::Axis(3, 0.3)), [], "another one drifts");
        assert_eq!(events_of(7, Change::Axis(3, 0.0)), []);
        let taking_over = [&[Event::Strength(Pad::South, 0.0)][..], &down(Pad::LeftStickUp)].concat();
        assert_eq!(events_of(7, Change::Axis(1, -1.0)), taking_over);
        assert_eq!(events_of(0, Change::Unplugged), []);
        assert_eq!(events_of(7, Change::Unplugged), [Event::Strength(Pad::LeftStickUp, 0.0)]);
    }

    #[test]
    fn a_held_direction_repeats_and_a_button_does_not() {
        for (button, count) in [(13, 4), (0, 0)] {
            let mut pads = Pads::default();
            pads.change(0, Change::Button(button, 1.0), 0.15, &mut Vec::new());
            assert_eq!((0..75).filter_map(|_| pads.repeat(Duration::from_millis(10))).count(), count);
        }
    }
}
