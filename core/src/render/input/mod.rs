//! The keyboard and the mouse, as ticks and frames see them.

mod buttons;
mod editor;
mod keyboard;
mod mouse;
mod text_entry;

#[cfg(feature = "render")]
pub(crate) use editor::Editor;
pub use keyboard::{Key, Keyboard};
pub use mouse::{Mouse, MouseButton};
pub use text_entry::TextEntry;

/// Who is about to read the input. Each has its own record of what it has not yet seen, because a frame may hold
/// no tick or several.
#[derive(Clone, Copy)]
pub(super) enum Reader {
    Tick,
    Frame,
}
