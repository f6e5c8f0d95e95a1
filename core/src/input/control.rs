//! One key, mouse button or gamepad control, and its name in a settings file.

use std::fmt;
use std::str::FromStr;

use super::{Key, MouseButton, Pad};
use crate::{Error, ErrorKind, Result, suggest};

/// Something that a player presses. As text it is `Key.W`, `Mouse.Left` or `Pad.South`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Control {
    /// A key.
    Key(Key),
    /// A button of the mouse.
    Mouse(MouseButton),
    /// A control of the gamepad.
    Pad(Pad),
}

impl Control {
    pub(crate) fn is_pad(self) -> bool {
        matches!(self, Self::Pad(_))
    }

    fn all() -> impl Iterator<Item = Self> {
        let buttons = [MouseButton::Left, MouseButton::Middle, MouseButton::Right].map(Self::Mouse);
        Key::ALL.iter().copied().map(Self::Key).chain(buttons).chain(Pad::ALL.iter().copied().map(Self::Pad))
    }
}

impl From<Key> for Control {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

impl From<MouseButton> for Control {
    fn from(button: MouseButton) -> Self {
        Self::Mouse(button)
    }
}

impl From<Pad> for Control {
    fn from(pad: Pad) -> Self {
        Self::Pad(pad)
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => write!(f, "Key.{key:?}"),
            Self::Mouse(button) => write!(f, "Mouse.{button:?}"),
            Self::Pad(pad) => write!(f, "Pad.{pad:?}"),
        }
    }
}

impl FromStr for Control {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::all().find(|control| control.to_string() == text).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(|control| control.to_string()).collect();
            let advice = suggest::closest(text, names.iter().map(String::as_str)).map_or_else(
                || "write it like `Key.W` or `Pad.South`".to_owned(),
                |it| format!("did you mean `{it}`?"),
            );
            Error::new(ErrorKind::Invalid, format!("{} is not a control; {advice}", suggest::quoted(text)))
        })
    }
}
