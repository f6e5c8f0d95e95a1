//! What a window reports, and its way to the [`Keyboard`], the [`Mouse`] and the [`Gamepad`].

use glam::Vec2;

use super::{Control, Gamepad, Key, Keyboard, Mouse, Pad};
use crate::Result;
use crate::ecs::World;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Event {
    Press(Control),
    /// The auto-repeat of a held key or direction.
    Repeat(Control),
    Release(Control),
    /// How far down a gamepad's control now is. The game goes by this, and menus by the presses.
    Strength(Pad, f32),
    Type(String),
    /// A letter with Ctrl or Cmd, as the layout has it.
    Shortcut(Key),
    /// The pointer has moved there, in the [`Mouse`]'s pixels.
    Point(Vec2),
    /// The mouse has moved while the pointer is captured.
    Turn(Vec2),
    Scroll(f32),
    LoseFocus,
}

impl Event {
    pub fn is_press_of(&self, key: Key) -> bool {
        *self == Self::Press(Control::Key(key))
    }

    /// Whether the game must get this event even if a menu or the tools took it. Otherwise a key could stay down.
    pub fn is_for_all(&self) -> bool {
        matches!(self, Self::Release(_) | Self::Strength(_, 0.0) | Self::Point(_) | Self::LoseFocus)
    }

    pub fn deliver(&self, world: &mut World) -> Result<()> {
        match *self {
            Self::Press(Control::Key(key)) => world.resource_mut::<Keyboard>()?.press(key),
            // A key that went down while a screen had it starts to count, unless it is one that closed the screen.
            Self::Repeat(Control::Key(key)) if !matches!(key, Key::Enter | Key::Escape | Key::Space) => {
                world.resource_mut::<Keyboard>()?.press(key);
            }
            Self::Release(Control::Key(key)) => world.resource_mut::<Keyboard>()?.release(key),
            Self::Press(Control::Mouse(button)) => world.resource_mut::<Mouse>()?.press(button),
            Self::Release(Control::Mouse(button)) => world.resource_mut::<Mouse>()?.release(button),
            Self::Press(Control::Pad(_)) | Self::Release(Control::Pad(_)) => {}
            Self::Repeat(_) | Self::Type(_) | Self::Shortcut(_) => {}
            Self::Strength(pad, strength) => world.resource_mut::<Gamepad>()?.set(pad, strength),
            Self::Point(pixel) => world.resource_mut::<Mouse>()?.move_to(pixel),
            Self::Turn(motion) => world.resource_mut::<Mouse>()?.move_by(motion),
            Self::Scroll(steps) => world.resource_mut::<Mouse>()?.scroll(steps),
            Self::LoseFocus => {
                world.resource_mut::<Keyboard>()?.release_all();
                world.resource_mut::<Mouse>()?.release_all();
                world.resource_mut::<Gamepad>()?.release_all();
            }
        }
        Ok(())
    }
}
