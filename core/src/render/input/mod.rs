//! The keyboard and the mouse, as ticks and frames see them.

mod buttons;
mod keyboard;
mod mouse;

pub use keyboard::{Key, Keyboard};
pub use mouse::{Mouse, MouseButton};

/// Who is about to read the input. Each has its own record of what it has not yet seen, because a frame may hold
/// no tick or several.
#[derive(Clone, Copy)]
pub(super) enum Reader {
    Tick,
    Frame,
}
