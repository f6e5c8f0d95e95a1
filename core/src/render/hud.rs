//! Text over the picture.

use std::fmt::{self, Display, Write};

use super::Color;
use crate::Resource;
use crate::ecs::Entity;

/// The text of this frame. It starts each frame empty, and `Draw` systems fill it.
///
/// Lines with the same [`Anchor`] stack on one panel, in the order given, and their values line up as a table.
///
/// ```
/// use graftwork::render::{Anchor, Color, Hud};
///
/// let mut hud = Hud::default();
/// hud.line(Anchor::TopRight, "Score").set_value(120).set_color(Color::rgb(255, 210, 70));
/// assert_eq!(hud.lines()[0].value(), "120");
/// ```
#[derive(Debug, Default, Resource)]
#[resource(outside)]
pub struct Hud {
    /// Those past `used` are kept for their strings' memory.
    lines: Vec<HudLine>,
    used: usize,
}

/// Where a line of the [`Hud`] goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Anchor {
    /// The top left corner.
    TopLeft,
    /// The middle of the top edge.
    Top,
    /// The top right corner.
    TopRight,
    /// The middle of the left edge.
    Left,
    /// The middle of the window.
    Center,
    /// The middle of the right edge.
    Right,
    /// The bottom left corner.
    BottomLeft,
    /// The middle of the bottom edge.
    Bottom,
    /// The bottom right corner.
    BottomRight,
    /// Below the top edge, with no panel: for an announcement in large letters.
    Banner,
    /// Over an entity's mesh, as a name tag. It is left out while the entity is out of view, or gone.
    Above(Entity),
}

/// The part that a line plays in its panel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineStyle {
    /// An ordinary line.
    #[default]
    Plain,
    /// The head of a table: fainter, and ruled off.
    Heading,
    /// Stands out on a band of its colour.
    Highlight,
}

/// One line of the [`Hud`].
///
/// Its text may come from a player: control characters show as `�`, and it ends after [`MAX_CHARS`](Self::MAX_CHARS).
#[derive(Debug)]
pub struct HudLine {
    anchor: Anchor,
    text: String,
    /// Each value follows a tab, which no value can hold.
    values: String,
    color: Color,
    size: f32,
    style: LineStyle,
}

impl Hud {
    /// Adds a line of white text.
    pub fn line(&mut self, anchor: Anchor, text: impl Display) -> &mut HudLine {
        if self.used == self.lines.len() {
            self.lines.push(HudLine {
                anchor,
                text: String::new(),
                values: String::new(),
                color: Color::WHITE,
                size: 0.0,
                style: LineStyle::Plain,
            });
        }
        let line = &mut self.lines[self.used];
        self.used += 1;
        line.anchor = anchor;
        line.text.clear();
        line.values.clear();
        append(&mut line.text, text);
        line.set_color(Color::WHITE).set_size(HudLine::DEFAULT_SIZE).set_style(LineStyle::Plain)
    }

    /// The lines of this frame so far.
    pub fn lines(&self) -> &[HudLine] {
        &self.lines[..self.used]
    }

    pub(super) fn clear(&mut self) {
        self.used = 0;
    }
}

impl HudLine {
    /// The most characters that a text or a value shows.
    pub const MAX_CHARS: usize = 200;
    const DEFAULT_SIZE: f32 = 18.0;

    /// Gives it one more column, aligned to the right: a score beside a name.
    pub fn set_value(&mut self, value: impl Display) -> &mut Self {
        self.values.clear();
        self.add_value(value)
    }

    /// Adds a further column, aligned to the right.
    pub fn add_value(&mut self, value: impl Display) -> &mut Self {
        self.values.push('\t');
        append(&mut self.values, value);
        self
    }

    /// Makes it a heading, or highlights it.
    pub fn set_style(&mut self, style: LineStyle) -> &mut Self {
        self.style = style;
        self
    }

    /// Sets the colour of all its columns. A panel fades with the most solid of its lines.
    pub fn set_color(&mut self, color: Color) -> &mut Self {
        self.color = color;
        self
    }

    /// Sets the height of the letters, from 6 to 120, in pixels of a window 720 high. It is 18 otherwise.
    pub fn set_size(&mut self, size: f32) -> &mut Self {
        self.size = if size.is_nan() { Self::DEFAULT_SIZE } else { size.clamp(6.0, 120.0) };
        self
    }

    /// Where it goes.
    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// The first column.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The second column; empty if there is none.
    pub fn value(&self) -> &str {
        self.values().next().unwrap_or_default()
    }

    /// All columns but the first.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.values.split('\t').skip(1)
    }

    /// The part that it plays in its panel.
    pub fn style(&self) -> LineStyle {
        self.style
    }

    /// Its colour.
    pub fn color(&self) -> Color {
        self.color
    }

    /// The height of its letters.
    pub fn size(&self) -> f32 {
        self.size
    }
}

pub(super) fn append(string: &mut String, text: impl Display) {
    // An error comes from the user's own `Display`; what it wrote until then is shown.
    let _ = write!(Printable { string, room: HudLine::MAX_CHARS }, "{text}");
}

struct Printable<'a> {
    string: &'a mut String,
    room: usize,
}

impl Write for Printable<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars().take(self.room) {
            self.string.push(if character.is_control() { char::REPLACEMENT_CHARACTER } else { character });
            self.room -= 1;
        }
        Ok(())
    }
}
