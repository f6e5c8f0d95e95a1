//! The keyboard, the mouse and the gamepad as ticks and frames see them, and the actions that they work.

mod actions;
mod buttons;
mod control;
#[cfg(feature = "render")]
mod event;
mod gamepad;
pub mod generated;
mod input_map;
mod keyboard;
mod mouse;
pub(crate) mod text;
mod text_entry;

pub use actions::{ActionState, Actions, InputAction};
pub use control::Control;
#[cfg(feature = "render")]
pub(crate) use event::Event;
pub use gamepad::{Gamepad, Pad};
pub use input_map::InputMap;
pub use keyboard::{Key, Keyboard};
pub use mouse::{Mouse, MouseButton};
pub use text_entry::TextEntry;
pub(crate) use {actions::ActionTypes, input_map::Controls};

/// Who is about to read the input. Each has its own record of what it has not yet seen, because a frame may hold
/// no tick or several.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reader {
    Tick,
    Frame,
}
