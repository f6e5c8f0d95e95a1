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
    window: Option<Vec2>,
    /// Whether the game, or else its camera, wants the pointer captured, and whether the player has it all the same.
    is_wanted_by_game: bool,
    pub(crate) is_wanted_by_camera: bool,
    pub(crate) is_freed: bool,
    now: Travel,
    /// The movement that ticks and frames have yet to see, indexed by [`Reader`].
    unseen: [Travel; 2],
}

/// How far the pointer and the wheel have moved.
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

    /// The window's size, in the same pixels: 1280 by 720 until a window says otherwise.
    pub fn window_size(&self) -> Vec2 {
        self.window.unwrap_or(Vec2::new(1280.0, 720.0))
    }

    /// Asks the window to hide the pointer and keep it, for mouse look. A `FirstPersonCamera` and an `OrbitCamera` do
    /// so by themselves. The player gets it back with the menu or by leaving the window, until their next click.
    pub fn capture(&mut self, is_wanted: bool) {
        self.is_wanted_by_game = is_wanted;
    }

    /// Whether the window has the pointer.
    pub fn is_captured(&self) -> bool {
        self.is_wanted() && !self.is_freed
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.is_wanted_by_game || self.is_wanted_by_camera
    }

    /// How many pixels the pointer has just moved, right and down. While it is captured, this is the mouse's own
    /// motion, with no acceleration; and zero while the player has taken it back.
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
        if !(self.is_wanted() && self.is_freed) {
            self.move_by(motion);
        }
    }

    /// Moves the mouse but not the pointer, as the window does while it has captured that.
    pub fn move_by(&mut self, motion: Vec2) {
        self.unseen.iter_mut().for_each(|travel| travel.motion += motion);
    }

    /// Sets [`window_size`](Self::window_size), as the window does.
    pub fn set_window_size(&mut self, size: Vec2) {
        self.window = Some(size.max(Vec2::ONE));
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

    pub(crate) fn begin(&mut self, reader: Reader) {
        self.buttons.begin(reader);
        self.now = mem::take(&mut self.unseen[reader as usize]);
    }
}
