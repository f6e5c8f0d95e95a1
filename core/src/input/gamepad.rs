//! The gamepad.

use glam::Vec2;

use super::Reader;
use super::buttons::Buttons;
use crate::Resource;

/// A control counts as pressed from the first strength until it falls to the second, so that it does not chatter.
const PRESSED_FROM: f32 = 0.5;
const RELEASED_FROM: f32 = 0.35;

/// Few sticks reach the very edge.
const FULL_TILT: f32 = 0.95;
const BUTTONS: usize = 16;

macro_rules! pads {
    ($($pad:ident $label:literal)*) => {
        /// A gamepad's button or trigger, or one direction of a stick. The four on the right are named by their places.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Pad {
            $(#[doc = concat!("Shown to players as \"", $label, "\".")] $pad,)*
        }

        impl Pad {
            pub(crate) const ALL: &[Self] = &[$(Self::$pad),*];

            pub(super) fn label(self) -> &'static str {
                [$($label),*][self as usize]
            }
        }
    };
}

// The buttons are in the order of the W3C's standard layout.
pads! {
    South "Pad A" East "Pad B" West "Pad X" North "Pad Y"
    LeftBumper "LB" RightBumper "RB" LeftTrigger "LT" RightTrigger "RT"
    Select "Select" Start "Start" LeftStick "L stick click" RightStick "R stick click"
    Up "D-pad ↑" Down "D-pad ↓" Left "D-pad ←" Right "D-pad →"
    LeftStickLeft "L stick ←" LeftStickRight "L stick →" LeftStickUp "L stick ↑" LeftStickDown "L stick ↓"
    RightStickLeft "R stick ←" RightStickRight "R stick →" RightStickUp "R stick ↑" RightStickDown "R stick ↓"
}

/// The gamepad that was used last. Its presses count once, as the [`Keyboard`](super::Keyboard)'s do.
#[derive(Clone, Debug, Resource)]
#[resource(outside)]
pub struct Gamepad {
    buttons: Buttons,
    strengths: [f32; Pad::ALL.len()],
    pub(crate) dead_zone: f32,
}

impl Default for Gamepad {
    fn default() -> Self {
        Self { buttons: Buttons::default(), strengths: Default::default(), dead_zone: Self::DEAD_ZONE }
    }
}

impl Gamepad {
    pub(crate) const DEAD_ZONE: f32 = 0.15;

    /// Whether `pad` is at least half way down, or was tapped too briefly for a tick to see it so.
    pub fn held(&self, pad: Pad) -> bool {
        self.buttons.held(pad as u8)
    }

    /// Whether `pad` has just gone down.
    pub fn pressed(&self, pad: Pad) -> bool {
        self.buttons.pressed(pad as u8)
    }

    /// Whether `pad` has just come up.
    pub fn released(&self, pad: Pad) -> bool {
        self.buttons.released(pad as u8)
    }

    /// How far down `pad` is, from 0 to 1.
    pub fn strength(&self, pad: Pad) -> f32 {
        match self.strengths[pad as usize] {
            0.0 if self.pressed(pad) => 1.0,
            strength => strength,
        }
    }

    /// The left stick, right and down, with a length of 0 at the edge of its dead zone and at most 1.
    pub fn left_stick(&self) -> Vec2 {
        self.stick(0)
    }

    /// The right stick, as [`left_stick`](Self::left_stick).
    pub fn right_stick(&self) -> Vec2 {
        self.stick(1)
    }

    /// Puts `pad` down by a share from 0 to 1, as the window does for a button.
    pub fn set(&mut self, pad: Pad, strength: f32) {
        let strength = if strength > 0.0 { strength.min(1.0) } else { 0.0 };
        self.strengths[pad as usize] = strength;
        if strength >= PRESSED_FROM {
            self.buttons.press(pad as u8);
        } else if strength <= RELEASED_FROM {
            self.buttons.release(pad as u8);
        }
    }

    /// Tilts both sticks, right and down, as the window does. The dead zone is then taken off.
    pub fn tilt(&mut self, left: Vec2, right: Vec2) {
        for (tilt, pads) in [left, right].into_iter().zip(Pad::ALL[BUTTONS..].chunks(4)) {
            let length = ((tilt.length() - self.dead_zone) / (FULL_TILT - self.dead_zone)).clamp(0.0, 1.0);
            let Vec2 { x, y } = tilt.normalize_or_zero() * length;
            pads.iter().zip([-x, x, -y, y]).for_each(|(&pad, strength)| self.set(pad, strength));
        }
    }

    /// Lets everything go, as the window does when the gamepad is unplugged.
    pub fn release_all(&mut self) {
        Pad::ALL.iter().for_each(|&pad| self.set(pad, 0.0));
    }

    pub(crate) fn begin(&mut self, reader: Reader) {
        self.buttons.begin(reader);
    }

    fn stick(&self, number: usize) -> Vec2 {
        let [left, right, up, down] = self.strengths[BUTTONS..].as_chunks().0[number];
        Vec2::new(right - left, down - up)
    }
}
