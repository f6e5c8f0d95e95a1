//! Lays the [`Hud`](crate::render::Hud)'s lines out as tables on panels, and draws them, its images and the
//! [`TextEntry`].

use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{Align, Align2, Area, Color32, Frame, Galley, Id, LayerId, Painter, Pos2, Rect, RichText, Vec2, pos2, vec2};

use crate::ecs::Entity;
use crate::render::{Anchor, Color, HudImage, HudLine, LineStyle, TextEntry};
use crate::ui::Gui;
use crate::ui::theme::{ACCENT, ALARM, INK, MARGIN, PANEL, ROUNDING, bold, regular};
use crate::{Error, Result};

const COLUMN_GAP: f32 = 28.0;
/// The room for the rule below a heading.
const RULE: f32 = 7.0;
/// These are in the size of a line's letters.
const LINE_HEIGHT: f32 = 1.4;
const BAR: Vec2 = vec2(9.0, 0.7);

/// Where the HUD goes.
pub(crate) struct Places<'a> {
    /// What is kept free at the left and the right.
    pub inset: [f32; 2],
    /// The point over an entity, if that is in view.
    pub above: &'a dyn Fn(Entity) -> Option<Pos2>,
}

impl Places<'_> {
    /// The rectangle for something of `size`, unless its entity is out of view.
    fn rect(&self, window: Rect, anchor: Anchor, size: Vec2) -> Option<Rect> {
        let mut area = window.shrink(MARGIN);
        (area.min.x, area.max.x) = (area.min.x + self.inset[0], area.max.x - self.inset[1]);
        match anchor {
            // A crosshair must stay where the camera looks.
            Anchor::Center => area = window,
            Anchor::Above(entity) => area = Rect::from_pos((self.above)(entity)?),
            _ => {}
        }
        Some(Rect::from_min_size(area.min + (area.size() - size) * shares(anchor).0, size))
    }
}

/// How far right and down an anchor is, and the share of the window's width that its panel may take.
fn shares(anchor: Anchor) -> (Vec2, f32) {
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
    (vec2(x, y), most_width)
}

/// Paints beneath all of egui's windows.
pub(crate) fn painter(gui: &Gui) -> Painter {
    gui.context().layer_painter(LayerId::background())
}

impl From<Color> for Color32 {
    fn from(Color { r, g, b, a }: Color) -> Self {
        Self::from_rgba_unmultiplied(r, g, b, a)
    }
}

pub(crate) fn draw_image(gui: &Gui, image: &HudImage, places: &Places<'_>) -> Result<()> {
    let (texture, painter) = (gui.texture(&image.path)?, painter(gui));
    let rect = places.rect(painter.clip_rect(), image.anchor, texture.size * (image.height / texture.size.y));
    if let Some(rect) = rect.map(|rect| rect.translate(image.offset.to_array().into())).filter(Rect::is_finite) {
        painter.image(texture.id, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), image.color.into());
    }
    Ok(())
}

pub(crate) fn draw_lines(gui: &Gui, mut lines: Vec<&HudLine>, places: &Places<'_>) {
    lines.sort_by_key(|line| layer(line.anchor()));
    let painter = painter(gui);
    let window = painter.clip_rect();
    for lines in lines.chunk_by(|a, b| a.anchor() == b.anchor()) {
        let anchor = lines[0].anchor();
        let padding = match anchor {
            Anchor::Above(entity) if (places.above)(entity).is_none() => continue,
            Anchor::Above(_) => vec2(8.0, 1.0),
            Anchor::Center => vec2(26.0, 18.0),
            _ => vec2(14.0, 9.0),
        };
        let room = window.shrink(MARGIN).size() * vec2(shares(anchor).1, 1.0) - padding * 2.0;
        let table = Table::new(&painter, lines, room);
        places.rect(window, anchor, table.size + padding * 2.0).into_iter().for_each(|it| table.draw(&painter, it));
    }
}

/// Name tags pass beneath the panels, and the middle of the window lies over its edges.
fn layer(anchor: Anchor) -> (u8, Option<Entity>) {
    use Anchor::*;
    let panels = [TopLeft, Top, TopRight, Left, Right, BottomLeft, Bottom, BottomRight, Center, Banner];
    let position = panels.iter().position(|&panel| panel == anchor).map_or(0, |position| position as u8 + 1);
    (position, if let Above(entity) = anchor { Some(entity) } else { None })
}

struct Table<'a> {
    anchor: Anchor,
    rows: Vec<Row<'a>>,
    /// The widths of the values' columns.
    columns: Vec<f32>,
    size: Vec2,
}

struct Row<'a> {
    line: &'a HudLine,
    text: Arc<Galley>,
    values: Vec<Arc<Galley>>,
    height: f32,
}

impl<'a> Table<'a> {
    /// Wraps the lines that are wider than `room`, and leaves out those that come below it.
    fn new(painter: &Painter, lines: &[&'a HudLine], room: Vec2) -> Self {
        let mut table = Self { anchor: lines[0].anchor(), rows: Vec::new(), columns: Vec::new(), size: Vec2::ZERO };
        // The colour is left out, so that egui lays a fading line out only once.
        let lay_out = |line: &HudLine, text: &str, width: f32, max_rows, halign| {
            let mut job = LayoutJob::simple(text.to_owned(), bold(line.size()), Color32::PLACEHOLDER, width);
            (job.wrap.max_rows, job.halign) = (max_rows, halign);
            painter.layout_job(job)
        };
        let values = |line: &&HudLine| line.values().map(|it| lay_out(line, it, room.x / 2.0, 1, Align::Max)).collect();
        let values: Vec<Vec<_>> = lines.iter().map(values).collect();
        for (column, value) in values.iter().flat_map(|values| values.iter().enumerate()) {
            let width = crate::ecs::at_or_default(&mut table.columns, column);
            *width = width.max(value.size().x);
        }
        let (columns, is_middle) =
            (table.columns.iter().map(|it| COLUMN_GAP + it).sum(), shares(table.anchor).0.x == 0.5);
        for (line, values) in lines.iter().zip(values) {
            let gap = if line.text().is_empty() { 0.0 } else { COLUMN_GAP / 2.0 };
            let bar = line.bar().map_or(0.0, |_| BAR.x * line.size() + gap);
            let tail = bar + if values.is_empty() { 0.0 } else { columns };
            let align = if is_middle && tail == 0.0 { Align::Center } else { Align::Min };
            let most_rows = (room.y / (line.size() * LINE_HEIGHT)).max(1.0) as usize;
            let text = lay_out(line, line.text(), (room.x - tail).max(room.x / 4.0), most_rows, align);
            let leading = line.size() * LINE_HEIGHT - text.size().y / text.rows.len().max(1) as f32;
            let row = Row { line, height: text.size().y + leading, text, values };
            if table.size.y + row.height + row.rule() > room.y && !table.rows.is_empty() {
                break;
            }
            table.size = vec2(table.size.x.max(row.text.size().x + tail), table.size.y + row.height + row.rule());
            table.rows.push(row);
        }
        table
    }

    fn draw(&self, painter: &Painter, panel: Rect) {
        let opacity = self.rows.iter().map(|row| row.line.color().a).max().unwrap_or(0);
        match self.anchor {
            Anchor::Banner => {}
            Anchor::Above(_) => {
                _ = painter.rect_filled(panel, ROUNDING, PANEL.gamma_multiply_u8(opacity).gamma_multiply(0.75))
            }
            _ => _ = painter.rect_filled(panel, ROUNDING, PANEL.gamma_multiply_u8(opacity)),
        }
        let mut corner = panel.center() - self.size / 2.0;
        for row in &self.rows {
            let (rect, mut color) =
                (Rect::from_min_size(corner, vec2(self.size.x, row.height)), Color32::from(row.line.color()));
            corner.y += row.height + row.rule();
            match row.line.style() {
                LineStyle::Plain => {}
                LineStyle::Heading => {
                    let rule = Color32::from_white_alpha(60).gamma_multiply_u8(opacity);
                    painter.hline(rect.x_range(), rect.bottom() + 0.4 * RULE, (1.0, rule));
                    color = color.gamma_multiply(0.65);
                }
                LineStyle::Highlight => {
                    _ = painter.rect_filled(rect.expand2(vec2(8.0, 0.0)), 5, color.gamma_multiply(0.19))
                }
            }
            self.draw_row(painter, row, rect, color);
        }
    }

    fn draw_row(&self, painter: &Painter, row: &Row<'_>, rect: Rect, color: Color32) {
        let top = rect.center().y - row.text.size().y / 2.0;
        let write = |galley: &Arc<Galley>, x: f32| {
            if self.anchor == Anchor::Banner {
                outline(painter, galley, pos2(x, top), row.line.size(), color);
            }
            painter.galley(pos2(x, top), Arc::clone(galley), color);
        };
        write(&row.text, if row.text.job.halign == Align::Center { rect.center().x } else { rect.left() });
        let widths = row.values.first().map_or(0.0, |_| self.columns.iter().map(|width| COLUMN_GAP + width).sum());
        let mut x = rect.right() - widths;
        if let Some(share) = row.line.bar() {
            let track = Align2::RIGHT_CENTER.anchor_size(pos2(x, rect.center().y), BAR * row.line.size());
            painter.rect_filled(track, 4, color.gamma_multiply(0.2));
            painter.rect_filled(
                track.with_max_x(track.left() + share * track.width()),
                4,
                color.gamma_multiply(f32::from(share > 0.0)),
            );
        }
        for (value, width) in row.values.iter().zip(&self.columns) {
            x += COLUMN_GAP + width;
            write(value, x);
        }
    }
}

impl Row<'_> {
    fn rule(&self) -> f32 {
        if self.line.style() == LineStyle::Heading { RULE } else { 0.0 }
    }
}

/// Keeps letters with no panel readable over any picture.
fn outline(painter: &Painter, galley: &Arc<Galley>, at: Pos2, size: f32, color: Color32) {
    // Twelve layers add up, so a fading outline must fade faster than its letters.
    let dark = INK.gamma_multiply((f32::from(color.a()) / 255.0).powi(3));
    for step in 0..12u8 {
        let offset = Vec2::angled(f32::from(step) * std::f32::consts::TAU / 12.0) + vec2(0.0, 0.3);
        painter.galley(at + offset * (1.0 + size / 28.0), Arc::clone(galley), dark);
    }
}

fn panel() -> Frame {
    Frame::new().fill(PANEL).corner_radius(ROUNDING).inner_margin(vec2(14.0, 8.0))
}

pub(crate) fn draw_text_entry(gui: &Gui, entry: &mut TextEntry) {
    let prompt = entry.prompt().to_owned();
    let Some(typed) = &mut entry.typed else { return };
    let context = gui.context();
    let window = context.content_rect();
    Area::new(Id::new("text entry")).anchor(Align2::CENTER_BOTTOM, [0.0, -0.14 * window.height()]).show(
        &context,
        |ui| {
            panel().show(ui, |ui| {
                ui.set_width((window.width() - 4.0 * MARGIN).min(540.0));
                ui.horizontal(|ui| {
                    ui.add(egui::Label::new(RichText::new(prompt).font(bold(17.0)).color(ACCENT)).truncate());
                    let id = Id::new("typed line");
                    ui.memory_mut(|memory| memory.request_focus(id));
                    let field = egui::TextEdit::singleline(typed).id(id).char_limit(HudLine::MAX_CHARS).frame(false);
                    ui.add(field.font(regular(17.0)).desired_width(f32::INFINITY));
                });
            });
        },
    );
    if context.input(|input| input.key_pressed(egui::Key::Enter)) {
        entry.submit();
    } else if context.input(|input| input.key_pressed(egui::Key::Escape)) {
        entry.cancel();
    }
    // Otherwise the next frame's keys would still go to the field.
    context.output_mut(|output| output.ime.take_if(|_| !entry.is_open()));
}

/// Shows what is wrong, at the top.
pub(crate) fn draw_faults(gui: &Gui, faults: &[&Error]) {
    let context = gui.context();
    let area = Area::new(Id::new("faults")).order(egui::Order::Tooltip).interactable(false);
    area.anchor(Align2::CENTER_TOP, [0.0, 88.0]).default_width(640.0).show(&context, |ui| {
        for fault in &faults[faults.len().saturating_sub(3)..] {
            panel().show(ui, |ui| ui.label(RichText::new(fault.to_string()).font(regular(14.0)).color(ALARM)));
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_lines_and_long_tables_stay_inside_any_window() {
        for anchor in [Anchor::TopRight, Anchor::Center, Anchor::BottomLeft, Anchor::Banner] {
            let mut hud = crate::render::Hud::default();
            for row in 0..80 {
                hud.line(anchor, "Ωmega ".repeat(30)).set_value(row).add_value("Ж".repeat(9));
            }
            for pixels in [[1280.0, 720.0], [480.0, 900.0], [2560.0, 700.0], [3840.0, 2160.0]] {
                let gui = Gui::default();
                gui.set_window(pixels.into(), 0.0);
                let window = gui.context().content_rect();
                draw_lines(&gui, hud.lines().iter().collect(), &Places { inset: [0.0; 2], above: &|_| None });
                let inked = gui.shown().into_iter().fold(Rect::NOTHING, |all, (_, place)| all | place);
                assert!(window.shrink(MARGIN / 2.0).contains_rect(inked), "{anchor:?} {inked:?}");
                assert!(inked.height() > window.height() / 2.0, "{anchor:?} {inked:?}");
            }
        }
    }

    #[test]
    fn a_line_is_typed_and_edited_until_enter() {
        use crate::input::Key;
        let (gui, mut entry) = (Gui::default(), TextEntry::default());
        entry.open("Say");
        let frame = |entry: &mut TextEntry| {
            gui.begin_frame(crate::asset::Assets::shared());
            draw_text_entry(&gui, entry);
        };
        frame(&mut entry);
        gui.type_text("wжx");
        [Key::Backspace, Key::Home].into_iter().for_each(|key| gui.press(key));
        gui.type_text("я");
        gui.press(Key::Enter);
        gui.type_text("late");
        (0..3).for_each(|_| frame(&mut entry));
        assert_eq!((entry.take_line().as_deref(), entry.is_open()), (Some("яwж"), false));
    }
}
