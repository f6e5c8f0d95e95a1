//! The colours and the parts that the HUD, the menu and the tools share.

use super::canvas::{Canvas, Pen, Rect};
use crate::render::Color;
use crate::render::input::Editor;

pub(crate) const PANEL: Color = Color::rgb(16, 22, 36).with_alpha(222);
/// Lifts a part from its panel.
pub(crate) const RAISED: Color = Color::WHITE.with_alpha(24);
pub(crate) const TEXT: Color = Color::rgb(236, 241, 250);
pub(crate) const FAINT: Color = Color::rgb(152, 165, 189);
pub(crate) const ACCENT: Color = Color::rgb(255, 205, 84);
pub(crate) const ALARM: Color = Color::rgb(255, 128, 118);
pub(crate) const ROUNDING: f32 = 9.0;
/// Between a panel and the window's edge.
pub(crate) const MARGIN: f32 = 16.0;

impl Canvas {
    /// A line that is being typed, moved to the left as far as its cursor needs.
    pub fn editor(&mut self, editor: &Editor, rect: Rect, pen: Pen) {
        let before = editor.before_cursor();
        let starts: Vec<_> = before.char_indices().map(|(start, _)| start).chain([before.len()]).collect();
        let hidden = starts.partition_point(|&start| self.width(&before[start..], pen) > rect.size.x - 2.0 * pen.size);
        let start = starts[hidden.min(starts.len() - 1)];
        self.text(&editor.text()[start..], rect, 0.0, pen);
        let cursor = rect.at(0.0, 0.5).with_x(rect.corner.x + self.width(&before[start..], pen));
        self.fill(Rect { corner: cursor, ..Rect::default() }.grown(1.0, pen.size * 0.6), 0.0, ACCENT);
    }
}
