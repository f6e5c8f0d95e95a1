//! Lays the [`Hud`]'s lines out on panels, and draws them.

use glam::Vec2;
use macroquad::shapes::draw_rectangle;
use macroquad::text::{Font, TextParams, draw_text_ex, load_ttf_font_from_bytes, measure_text};

use crate::ecs::Entity;
use crate::render::{Anchor, Color, Hud, HudLine};
use crate::{Error, Result};

const PANEL_COLOR: Color = Color::rgb(16, 22, 36).with_alpha(215);

/// Lengths are in pixels of a window this high, and grow with it.
const REFERENCE_HEIGHT: f32 = 720.0;
const MARGIN: f32 = 16.0;
const PADDING: Vec2 = Vec2::new(14.0, 8.0);
const TAG_PADDING: Vec2 = Vec2::new(6.0, 0.0);
const COLUMN_GAP: f32 = 28.0;
/// These two are shares of the letters' size.
const LINE_HEIGHT: f32 = 1.4;
const BASELINE: f32 = 1.05;

pub(super) struct Overlay {
    font: Font,
    scale: f32,
    panels: Vec<Panel>,
}

struct Panel {
    anchor: Anchor,
    /// The top left corner of its text, and the text's size.
    corner: Vec2,
    size: Vec2,
}

impl Overlay {
    pub fn new() -> Result<Self> {
        let font = load_ttf_font_from_bytes(dejavu::sans::bold()).map_err(Error::other)?;
        Ok(Self { font, scale: 1.0, panels: Vec::new() })
    }

    pub fn draw(&mut self, hud: &Hud, window: Vec2, above: impl Fn(Entity) -> Option<Vec2>) {
        // In steps, because each size of each letter stays in the font's atlas for good.
        self.scale = ((window.y / REFERENCE_HEIGHT * 4.0).round() / 4.0).clamp(0.75, 4.0);
        // Measuring also fills the atlas. It must not grow once text is queued: that would free its texture.
        self.measure(hud);
        self.place(window, above);
        // Name tags pass beneath the fixed panels. Backgrounds and letters are apart, to make few draw calls.
        for tags in [true, false] {
            let panels = self.panels.iter().filter(|panel| is_tag(panel.anchor) == tags);
            panels.clone().for_each(|panel| self.draw_background(panel));
            panels.for_each(|panel| self.draw_lines(panel, hud));
        }
    }

    fn measure(&mut self, hud: &Hud) {
        self.panels.clear();
        for line in hud.lines() {
            let gap = if line.value().is_empty() { 0.0 } else { COLUMN_GAP * self.scale };
            let width = self.width(line, line.text()) + gap + self.width(line, line.value());
            let height = self.letter_size(line) * LINE_HEIGHT;
            match self.panels.iter_mut().find(|panel| panel.anchor == line.anchor()) {
                Some(panel) => panel.size = Vec2::new(panel.size.x.max(width), panel.size.y + height),
                None => self.panels.push(Panel {
                    anchor: line.anchor(),
                    corner: Vec2::ZERO,
                    size: Vec2::new(width, height),
                }),
            }
        }
    }

    fn place(&mut self, window: Vec2, above: impl Fn(Entity) -> Option<Vec2>) {
        let inset = (PADDING + MARGIN) * self.scale;
        self.panels.retain_mut(|panel| {
            let docked = |x, y| Some(inset + (window - inset * 2.0 - panel.size) * Vec2::new(x, y));
            let corner = match panel.anchor {
                Anchor::TopLeft => docked(0.0, 0.0),
                Anchor::Top => docked(0.5, 0.0),
                Anchor::TopRight => docked(1.0, 0.0),
                Anchor::Center => docked(0.5, 0.5),
                Anchor::BottomLeft => docked(0.0, 1.0),
                Anchor::Bottom => docked(0.5, 1.0),
                Anchor::BottomRight => docked(1.0, 1.0),
                Anchor::Above(entity) => above(entity).map(|foot| foot - panel.size * Vec2::new(0.5, 1.0)),
            };
            corner.map(|corner| panel.corner = corner.round()).is_some()
        });
    }

    fn draw_background(&self, panel: &Panel) {
        let padding = if is_tag(panel.anchor) { TAG_PADDING } else { PADDING } * self.scale;
        let (corner, size) = (panel.corner - padding, panel.size + padding * 2.0);
        draw_rectangle(corner.x, corner.y, size.x, size.y, ink(PANEL_COLOR));
    }

    fn draw_lines(&self, panel: &Panel, hud: &Hud) {
        let centred = matches!(panel.anchor, Anchor::Top | Anchor::Center | Anchor::Bottom | Anchor::Above(_));
        let mut top = panel.corner.y;
        for line in hud.lines().iter().filter(|line| line.anchor() == panel.anchor) {
            let size = self.letter_size(line);
            let params = TextParams {
                font: Some(&self.font),
                font_size: size as u16,
                color: ink(line.color()),
                ..Default::default()
            };
            let text_alignment = if centred && line.value().is_empty() { 0.5 } else { 0.0 };
            for (text, alignment) in [(line.text(), text_alignment), (line.value(), 1.0)] {
                let left = panel.corner.x + (panel.size.x - self.width(line, text)) * alignment;
                draw_text_ex(text, left.round(), (top + size * BASELINE).round(), params.clone());
            }
            top += size * LINE_HEIGHT;
        }
    }

    fn letter_size(&self, line: &HudLine) -> f32 {
        (line.size() * self.scale).round()
    }

    fn width(&self, line: &HudLine, text: &str) -> f32 {
        measure_text(text, Some(&self.font), self.letter_size(line) as u16, 1.0).width
    }
}

fn is_tag(anchor: Anchor) -> bool {
    matches!(anchor, Anchor::Above(_))
}

fn ink(Color { r, g, b, a }: Color) -> macroquad::color::Color {
    macroquad::color::Color::from_rgba(r, g, b, a)
}
