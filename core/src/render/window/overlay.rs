//! Lays the [`Hud`]'s lines out as tables on panels, and draws them and the [`TextEntry`].

use glam::Vec2;

use super::canvas::{Canvas, Pen, Rect};
use super::widgets::{ACCENT, ALARM, MARGIN, PANEL, RAISED, ROUNDING, TEXT};
use crate::ecs::Entity;
use crate::render::{Anchor, Color, Hud, HudLine, LineStyle, TextEntry};

const COLUMN_GAP: f32 = 28.0;
/// Below a heading.
const RULE: f32 = 7.0;

struct Table<'a> {
    anchor: Anchor,
    /// Each line, and its text once wrapped.
    rows: Vec<(&'a HudLine, Vec<&'a str>)>,
    /// The widths of the values' columns.
    columns: Vec<f32>,
    size: Vec2,
}

/// `inset` is kept free at the left and the right. `above` gives the point over an entity, if that is in view.
pub(super) fn draw_hud(
    canvas: &mut Canvas,
    hud: &Hud,
    [left, right]: [f32; 2],
    above: impl Fn(Entity) -> Option<Vec2>,
) {
    let mut lines: Vec<_> = hud.lines().iter().collect();
    lines.sort_by_key(|line| layer(line.anchor()));
    let mut inside = canvas.area().grown(-MARGIN, -MARGIN);
    // Lines wrap as they would with no inset.
    let room = inside.size;
    inside.take_left(left);
    inside.size.x -= right;
    for lines in lines.chunk_by(|a, b| a.anchor() == b.anchor()) {
        let anchor = lines[0].anchor();
        let (x, y, most_width) = match anchor {
            Anchor::TopLeft => (0.0, 0.0, 0.4),
            Anchor::Top => (0.5, 0.0, 0.4),
            Anchor::TopRight => (1.0, 0.0, 0.4),
            Anchor::Left => (0.0, 0.5, 0.4),
            Anchor::Center => (0.5, 0.5, 1.0),
            Anchor::Right => (1.0, 0.5, 0.4),
            Anchor::BottomLeft => (0.0, 1.0, 0.4),
            Anchor::Bottom => (0.5, 1.0, 0.6),
            Anchor::BottomRight => (1.0, 1.0, 0.4),
            Anchor::Banner => (0.5, 0.14, 1.0),
            Anchor::Above(_) => (0.5, 1.0, 0.3),
        };
        let foot = if let Anchor::Above(entity) = anchor { Some(above(entity)) } else { None };
        let area = match foot {
            Some(Some(foot)) => Rect { corner: foot, size: Vec2::ZERO },
            Some(None) => continue,
            None => inside,
        };
        let padding = padding(anchor);
        let table = Table::new(canvas, lines, room * Vec2::new(most_width, 1.0) - padding * 2.0);
        table.draw(canvas, area.place(table.size + padding * 2.0, x, y));
    }
}

/// Name tags pass beneath the panels, and the middle of the window lies over its edges.
fn layer(anchor: Anchor) -> (u8, Option<Entity>) {
    use Anchor::*;
    let panels = [TopLeft, Top, TopRight, Left, Right, BottomLeft, Bottom, BottomRight, Center, Banner];
    let position = panels.iter().position(|&panel| panel == anchor).map_or(0, |position| position as u8 + 1);
    (position, if let Above(entity) = anchor { Some(entity) } else { None })
}

fn padding(anchor: Anchor) -> Vec2 {
    match anchor {
        Anchor::Above(_) => Vec2::new(8.0, 1.0),
        Anchor::Center => Vec2::new(26.0, 18.0),
        _ => Vec2::new(14.0, 9.0),
    }
}

impl<'a> Table<'a> {
    /// Wraps the lines that are wider than `room`, and leaves out those that come below it.
    fn new(canvas: &Canvas, lines: &[&'a HudLine], room: Vec2) -> Self {
        let mut table = Self { anchor: lines[0].anchor(), rows: Vec::new(), columns: Vec::new(), size: Vec2::ZERO };
        for line in lines {
            for (column, value) in line.values().enumerate() {
                let width = crate::ecs::at_or_default(&mut table.columns, column);
                *width = width.max(canvas.width(value, pen(line)).min(room.x / 2.0));
            }
        }
        for line in lines {
            let values = table.width_of_values(line);
            let parts = canvas.wrap(line.text(), (room.x - values).max(room.x / 4.0), pen(line));
            let height = parts.len() as f32 * pen(line).line_height() + rule(line);
            if table.size.y + height > room.y && !table.rows.is_empty() {
                break;
            }
            let width = parts.iter().map(|part| canvas.width(part, pen(line))).fold(0.0, f32::max);
            table.size = Vec2::new(table.size.x.max(width + values), table.size.y + height);
            table.rows.push((line, parts));
        }
        table
    }

    fn width_of_values(&self, line: &HudLine) -> f32 {
        line.values().next().map_or(0.0, |_| self.columns.iter().map(|width| COLUMN_GAP + width).sum())
    }

    fn draw(&self, canvas: &mut Canvas, panel: Rect) {
        let opacity = self.rows.iter().map(|(line, _)| line.color().a).max().unwrap_or(0);
        match self.anchor {
            Anchor::Banner => {}
            Anchor::Above(_) => canvas.fill(panel, ROUNDING, faded(PANEL.with_alpha(165), opacity)),
            _ => canvas.fill(panel, ROUNDING, faded(PANEL, opacity)),
        }
        let mut rest = panel.place(self.size, 0.5, 0.5);
        for (line, parts) in &self.rows {
            let row = rest.take_top(parts.len() as f32 * pen(line).line_height());
            let below = rest.take_top(rule(line));
            match line.style() {
                LineStyle::Plain => {}
                LineStyle::Heading => canvas.fill(
                    below.place(below.size.with_y(1.0), 0.0, 0.4),
                    0.0,
                    faded(RAISED.with_alpha(60), opacity),
                ),
                LineStyle::Highlight => canvas.fill(row.grown(8.0, 0.0), 5.0, faded(line.color(), 48)),
            }
            self.draw_row(canvas, line, parts, row);
        }
    }

    fn draw_row(&self, canvas: &mut Canvas, line: &HudLine, parts: &[&str], mut row: Rect) {
        let is_middle =
            matches!(self.anchor, Anchor::Top | Anchor::Center | Anchor::Bottom | Anchor::Banner | Anchor::Above(_));
        let (pen, values) = (pen(line), self.width_of_values(line));
        let mut write = |text: &str, rect: Rect, align: f32| {
            if self.anchor == Anchor::Banner {
                outline(canvas, text, rect, align, pen);
            }
            canvas.text(text, rect, align, pen);
        };
        let mut first_column = row.take_left(row.size.x - values);
        for part in parts {
            write(part, first_column.take_top(pen.line_height()), if is_middle && values == 0.0 { 0.5 } else { 0.0 });
        }
        let mut cells = row.take_top(pen.line_height());
        for (value, &width) in line.values().zip(&self.columns) {
            cells.take_left(COLUMN_GAP);
            write(value, cells.take_left(width), 1.0);
        }
    }
}

/// Keeps letters with no panel readable over any picture.
fn outline(canvas: &mut Canvas, text: &str, rect: Rect, align: f32, pen: Pen) {
    let reach = 1.0 + pen.size / 28.0;
    // Twelve layers add up, so a fading outline must fade faster than its letters.
    let opacity = (f32::from(pen.color.a) / 255.0).powi(3) * 255.0;
    let dark = Pen::bold(pen.size, PANEL.with_alpha(opacity as u8));
    for step in 0..12u8 {
        let offset = (Vec2::from_angle(f32::from(step) * std::f32::consts::TAU / 12.0) + Vec2::Y * 0.3) * reach;
        canvas.text(text, Rect { corner: rect.corner + offset, ..rect }, align, dark);
    }
}

fn pen(line: &HudLine) -> Pen {
    Pen::bold(line.size(), if line.style() == LineStyle::Heading { faded(line.color(), 165) } else { line.color() })
}

fn rule(line: &HudLine) -> f32 {
    if line.style() == LineStyle::Heading { RULE } else { 0.0 }
}

fn faded(color: Color, opacity: u8) -> Color {
    color.with_alpha((u16::from(color.a) * u16::from(opacity) / 255) as u8)
}

pub(super) fn draw_text_entry(canvas: &mut Canvas, entry: &TextEntry) {
    let Some(editor) = &entry.editor else { return };
    let inside = canvas.area().grown(-MARGIN, -MARGIN);
    let panel = inside.place(Vec2::new(inside.size.x.min(560.0), 42.0), 0.5, 0.86);
    canvas.fill(panel, ROUNDING, PANEL);
    let (mut row, label) = (panel.grown(-14.0, 0.0), Pen::bold(17.0, ACCENT));
    let width = canvas.width(entry.prompt(), label).min(row.size.x / 2.0);
    canvas.text(entry.prompt(), row.take_left(width + 12.0), 0.0, label);
    canvas.editor(editor, row, Pen::regular(17.0, TEXT));
}

/// The latest faults of the game's files, at the top.
pub(super) fn draw_faults(canvas: &mut Canvas, faults: &[crate::Error]) {
    let (mut area, pen) = (canvas.area().grown(-MARGIN, -MARGIN), Pen::regular(14.0, ALARM));
    area.take_top(72.0);
    for fault in &faults[faults.len().saturating_sub(3)..] {
        let text = fault.to_string();
        let lines = canvas.wrap(&text, area.size.x.min(640.0), pen);
        let width = lines.iter().map(|line| canvas.width(line, pen)).fold(0.0, f32::max);
        let size = Vec2::new(width, lines.len() as f32 * pen.line_height());
        let mut rect = area.take_top(size.y + 20.0).place(size, 0.5, 0.5);
        canvas.fill(rect.grown(14.0, 7.0), ROUNDING, PANEL);
        lines.iter().for_each(|line| canvas.text(line, rect.take_top(pen.line_height()), 0.0, pen));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_lines_and_long_tables_stay_inside_any_window() {
        for anchor in [Anchor::TopRight, Anchor::Center, Anchor::BottomLeft, Anchor::Banner] {
            let mut hud = Hud::default();
            for row in 0..80 {
                hud.line(anchor, "Ωmega ".repeat(30)).set_value(row).add_value("Ж".repeat(9));
            }
            for pixels in [[1280.0, 720.0], [480.0, 900.0], [2560.0, 700.0], [3840.0, 2160.0]] {
                let mut canvas = Canvas::default();
                canvas.begin_frame(pixels.into());
                draw_hud(&mut canvas, &hud, [0.0; 2], |_| None);
                let (inked, area) = (canvas.inked(), canvas.area());
                assert!(area.contains(inked.corner) && area.contains(inked.at(1.0, 1.0)), "{anchor:?} {inked:?}");
                assert!(inked.size.y > area.size.y / 2.0, "{anchor:?} {inked:?}");
            }
        }
    }
}
