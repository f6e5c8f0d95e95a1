//! Colours, and their form in scene files.

use std::fmt;
use std::str::FromStr;

use crate::scene::Authoring;
use crate::{Error, ErrorKind, Result};

/// An sRGB colour. Scene files write it as `"#rrggbb"` or `"#rrggbbaa"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Authoring)]
#[authoring(via = String)]
pub struct Color {
    /// Red.
    pub r: u8,
    /// Green.
    pub g: u8,
    /// Blue.
    pub b: u8,
    /// Opacity: 0 is invisible, 255 is solid.
    pub a: u8,
}

impl Color {
    /// Solid white.
    pub const WHITE: Self = Self::rgb(255, 255, 255);
    /// Solid black.
    pub const BLACK: Self = Self::rgb(0, 0, 0);

    /// A solid colour.
    pub const fn rgb(r: u8, g: u8, b: u8) -> Self {
        Self { r, g, b, a: 255 }
    }

    /// The same colour with another opacity.
    #[must_use]
    pub const fn with_alpha(self, a: u8) -> Self {
        Self { a, ..self }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { r, g, b, a } = *self;
        write!(f, "#{r:02x}{g:02x}{b:02x}")?;
        if a == 255 { Ok(()) } else { write!(f, "{a:02x}") }
    }
}

impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // `from_str_radix` alone would take a sign.
        let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let [r, g, b, a] = match digits.map(|digits| (digits.len(), u32::from_str_radix(digits, 16))) {
            Some((6, Ok(rgb))) => (rgb << 8 | 0xff).to_be_bytes(),
            Some((8, Ok(rgba))) => rgba.to_be_bytes(),
            _ => {
                let message =
                    format!("{text:?} is not a colour; write \"#rrggbb\" or \"#rrggbbaa\", as in \"#ff8800\"");
                return Err(Error::new(ErrorKind::Invalid, message));
            }
        };
        Ok(Self { r, g, b, a })
    }
}

impl TryFrom<String> for Color {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<&Color> for String {
    fn from(color: &Color) -> Self {
        color.to_string()
    }
}
