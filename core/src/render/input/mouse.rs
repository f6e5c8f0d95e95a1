//! The mouse.

use std::mem;

use glam::Vec2;

use super::Reader;
use super::buttons::Buttons;
use crate::Resource;

/// The pointer, its buttons and its wheel. Clicks, motion and scrolling count once, as the
/// [`Keyboard`](super::Keyboard)'s taps do.
#[derive(Clone, Debug, Default, Resource)]
#[resource(outside)]
pub struct Mouse {
    buttons: Buttons,
    position: Option<Vec2>,
    now: Travel,
    /// By [`Reader`].
    unseen: [Travel; 2],
}

#[derive(Clone, Copy, Debug, Default)]
struct Travel {
    motion: Vec2,
    wheel: f32,
}

/// A button of the [`Mouse`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MouseButton {
    /// The main button.
    Left,
    /// The wheel, pressed.
    Middle,
    /// The second button.
    Right,
}

impl Mouse {
    /// Pixels from the window's top left corner; `None` until the pointer has been over the window.
    pub fn position(&self) -> Option<Vec2> {
        self.position
    }

    /// How many pixels the pointer has just moved, right and down.
    pub fn motion(&self) -> Vec2 {
        self.now.motion
    }

    /// How far the wheel has just turned away from the player. The size of a step depends on the platform.
    pub fn wheel(&self) -> f32 {
        self.now.wheel
    }

    /// Whether `button` is down, or was clicked too briefly for a tick to see it down.
    pub fn held(&self, button: MouseButton) -> bool {
        self.buttons.held(button as u8)
    }

    /// Whether `button` has just gone down.
    pub fn pressed(&self, button: MouseButton) -> bool {
        self.buttons.pressed(button as u8)
    }

    /// Whether `button` has just come up.
    pub fn released(&self, button: MouseButton) -> bool {
        self.buttons.released(button as u8)
    }

    /// Moves the pointer, as the window does.
    pub fn move_to(&mut self, position: Vec2) {
        let motion = position - self.position.replace(position).unwrap_or(position);
        self.unseen.iter_mut().for_each(|travel| travel.motion += motion);
    }

    /// Turns the wheel, as the window does.
    pub fn scroll(&mut self, steps: f32) {
        self.unseen.iter_mut().for_each(|travel| travel.wheel += steps);
    }

    /// Puts `button` down, as the window does.
    pub fn press(&mut self, button: MouseButton) {
        self.buttons.press(button as u8);
    }

    /// Lets `button` up, as the window does.
    pub fn release(&mut self, button: MouseButton) {
        self.buttons.release(button as u8);
    }

    /// Lets every button up, as the window does when it loses the focus.
    pub fn release_all(&mut self) {
        self.buttons.release_all();
    }

    pub(in crate::render) fn begin(&mut self, reader: Reader) {
        self.buttons.begin(reader);
        self.now = mem::take(&mut self.unseen[reader as usize]);
    }
}
