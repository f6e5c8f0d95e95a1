//! The keyboard.

use super::Reader;
use super::buttons::{Buttons, MAX_BUTTONS};
use crate::Resource;

/// The keys. With no window, nothing is pressed unless a test does it.
///
/// A tap counts on exactly one tick, whether its frame has no tick or three. `Draw` systems see it on exactly one
/// frame.
#[derive(Clone, Debug, Default, Resource)]
#[resource(outside)]
pub struct Keyboard(Buttons);

impl Keyboard {
    /// Whether `key` is down, or was tapped too briefly for a tick to see it down.
    pub fn held(&self, key: Key) -> bool {
        self.0.held(key as u8)
    }

    /// Whether `key` has just gone down.
    pub fn pressed(&self, key: Key) -> bool {
        self.0.pressed(key as u8)
    }

    /// Whether `key` has just come up.
    pub fn released(&self, key: Key) -> bool {
        self.0.released(key as u8)
    }

    /// -1 while one of `negative` is held, 1 while one of `positive` is, and 0 for neither or both.
    pub fn axis(&self, negative: &[Key], positive: &[Key]) -> i8 {
        let any = |keys: &[Key]| i8::from(keys.iter().any(|&key| self.held(key)));
        any(positive) - any(negative)
    }

    /// Puts `key` down, as the window does.
    pub fn press(&mut self, key: Key) {
        self.0.press(key as u8);
    }

    /// Lets `key` up, as the window does.
    pub fn release(&mut self, key: Key) {
        self.0.release(key as u8);
    }

    /// Lets every key up, as the window does when it loses the focus.
    pub fn release_all(&mut self) {
        self.0.release_all();
    }

    pub(crate) fn begin(&mut self, reader: Reader) {
        self.0.begin(reader);
    }
}

/// Lists each key once, with macroquad's name for it where that differs.
macro_rules! keys {
    ($($key:ident $(= $code:ident)?)*) => {
        /// A key, by its place on a US keyboard: `W` is the one above `S` in every layout.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Key {
            $(#[doc = concat!("The ", stringify!($key), " key.")] $key,)*
        }

        const _: () = assert!(Key::ALL.len() <= MAX_BUTTONS);

        impl Key {
            pub(crate) const ALL: &[Self] = &[$(Self::$key),*];

            #[cfg(feature = "render")]
            pub(crate) fn from_code(code: macroquad::input::KeyCode) -> Option<Self> {
                match code {
                    $(keys!(@code $key $($code)?) => Some(Self::$key),)*
                    macroquad::input::KeyCode::KpEnter => Some(Self::Enter),
                    _ => None,
                }
            }
        }
    };
    (@code $key:ident) => { macroquad::input::KeyCode::$key };
    (@code $key:ident $code:ident) => { macroquad::input::KeyCode::$code };
}

keys! {
    A B C D E F G H I J K L M N O P Q R S T U V W X Y Z
    Digit0 = Key0 Digit1 = Key1 Digit2 = Key2 Digit3 = Key3 Digit4 = Key4
    Digit5 = Key5 Digit6 = Key6 Digit7 = Key7 Digit8 = Key8 Digit9 = Key9
    F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
    Left Right Up Down Space Enter Escape Tab Backspace Insert Delete Home End PageUp PageDown
    LeftShift RightShift LeftControl RightControl LeftAlt RightAlt
    Minus Equal Comma Period Slash Backslash Semicolon Apostrophe LeftBracket RightBracket GraveAccent
}

impl Key {
    /// What a US keyboard has on it.
    pub(super) fn label(self) -> String {
        let name = format!("{self:?}");
        match self {
            Self::Left => "←",
            Self::Right => "→",
            Self::Up => "↑",
            Self::Down => "↓",
            Self::Escape => "Esc",
            Self::PageUp => "Page Up",
            Self::PageDown => "Page Down",
            Self::LeftShift => "Left Shift",
            Self::RightShift => "Right Shift",
            Self::LeftControl => "Left Ctrl",
            Self::RightControl => "Right Ctrl",
            Self::LeftAlt => "Left Alt",
            Self::RightAlt => "Right Alt",
            Self::Minus => "-",
            Self::Equal => "=",
            Self::Comma => ",",
            Self::Period => ".",
            Self::Slash => "/",
            Self::Backslash => "\\",
            Self::Semicolon => ";",
            Self::Apostrophe => "'",
            Self::LeftBracket => "[",
            Self::RightBracket => "]",
            Self::GraveAccent => "`",
            _ => name.trim_start_matches("Digit"),
        }
        .to_owned()
    }
}
