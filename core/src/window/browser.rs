//! A page's sound and gamepads, in the place of those of `graftwork-devices`.

use std::convert::Infallible;

use graftwork_devices::pads::Change;
use graftwork_devices::speaker::Source;

use crate::platform::page;

pub(super) const HAS_SPEAKER: bool = true;

pub(super) struct Speaker(Source);

impl Speaker {
    pub fn start(source: Source) -> Result<Self, Infallible> {
        Ok(Self(source))
    }

    /// Mixes as much as the page lacks. It has no thread that could ask.
    pub fn feed(&self) {
        let Some((frames @ 1.., rate)) = page::ask_for::<(usize, u32)>("sound wanted", []) else { return };
        let mut samples = vec![0.0; 2 * frames];
        (self.0)(&mut samples, 2, rate);
        page::ask("sound", Vec::from_iter(samples.into_iter().flat_map(f32::to_le_bytes)));
    }
}

pub(super) struct Gamepads;

impl Gamepads {
    pub fn open() -> Result<Self, Infallible> {
        Ok(Self)
    }

    /// The next change, and the number of its gamepad. The page numbers the 16 buttons, and then the 4 axes.
    pub fn poll(&mut self) -> Option<(usize, Change)> {
        let (id, control, value) = page::ask_for::<(usize, u8, f32)>("gamepad", [])?;
        let change = match control {
            0..16 => Change::Button(control, value),
            16..20 => Change::Axis(control - 16, value),
            _ => Change::Unplugged,
        };
        Some((id, change))
    }
}
