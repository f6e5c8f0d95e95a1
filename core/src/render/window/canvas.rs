//! Flat drawing over the picture: rectangles, lines and text, all in one draw call.
//!
//! Lengths are in units, which are the pixels of a window of 1280 by 720 and grow with it. Only
//! [`show`](Canvas::show) needs a display.

use glam::camera::rh::proj::opengl::orthographic;
use glam::{BVec2, Vec2};
use macroquad::material::gl_use_default_material;
use macroquad::models::{Mesh, Vertex, draw_mesh};
use macroquad::texture::{FilterMode, Image, Texture2D};

use super::batch::MAX_VERTICES;
use super::glyphs::{Glyph, Glyphs, SIDE, Weight};
use super::passes::look_through;
use crate::render::Color;

/// A window has at least this many units, unless that would make them too small to read.
const LEAST_SIZE: Vec2 = Vec2::new(1024.0, 720.0);
const MAX_QUADS: usize = 100_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rect {
    pub corner: Vec2,
    pub size: Vec2,
}

impl Rect {
    /// The point at a share of its width and height.
    pub fn at(self, x: f32, y: f32) -> Vec2 {
        self.corner + self.size * Vec2::new(x, y)
    }

    pub fn contains(self, point: Vec2) -> bool {
        (point.cmpge(self.corner) & point.cmplt(self.corner + self.size)).all()
    }

    pub fn grown(self, x: f32, y: f32) -> Self {
        Self { corner: self.corner - Vec2::new(x, y), size: self.size + Vec2::new(x, y) * 2.0 }
    }

    /// A rectangle of `size` inside it: at its left or top for a share of 0, at its right or bottom for 1.
    pub fn place(self, size: Vec2, x: f32, y: f32) -> Self {
        Self { corner: self.corner + (self.size - size) * Vec2::new(x, y), size }
    }

    /// Cuts a strip off its top.
    pub fn take_top(&mut self, height: f32) -> Self {
        let strip = Self { size: self.size.with_y(height), ..*self };
        (self.corner.y, self.size.y) = (self.corner.y + height, self.size.y - height);
        strip
    }

    /// Cuts a strip off its left.
    pub fn take_left(&mut self, width: f32) -> Self {
        let strip = Self { size: self.size.with_x(width), ..*self };
        (self.corner.x, self.size.x) = (self.corner.x + width, self.size.x - width);
        strip
    }
}

/// How text looks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pen {
    pub size: f32,
    pub color: Color,
    weight: Weight,
}

impl Pen {
    pub const fn regular(size: f32, color: Color) -> Self {
        Self { size, color, weight: Weight::Regular }
    }

    pub const fn bold(size: f32, color: Color) -> Self {
        Self { size, color, weight: Weight::Bold }
    }

    pub fn line_height(self) -> f32 {
        self.size * 1.4
    }
}

pub(crate) struct Canvas {
    /// The window, in the display's own pixels, and how many of those make a unit.
    pixels: Vec2,
    scale: f32,
    glyphs: Glyphs,
    quads: Vec<[Vertex; 4]>,
    mesh: Mesh,
}

impl Default for Canvas {
    fn default() -> Self {
        let mesh = Mesh { vertices: Vec::new(), indices: Vec::new(), texture: None };
        Self { pixels: Vec2::new(1280.0, 720.0), scale: 1.0, glyphs: Glyphs::default(), quads: Vec::new(), mesh }
    }
}

impl Canvas {
    pub fn begin_frame(&mut self, pixels: Vec2) {
        // In steps, so that dragging the window's edge does not draw every letter anew each frame.
        self.scale = (((pixels / LEAST_SIZE).min_element() * 8.0).floor() / 8.0).clamp(0.5, 6.0);
        self.pixels = pixels.max(Vec2::ONE);
        self.quads.clear();
        self.glyphs.begin_frame();
    }

    pub fn area(&self) -> Rect {
        Rect { corner: Vec2::ZERO, size: self.pixels / self.scale }
    }

    pub(super) fn units(&self, pixels: Vec2) -> Vec2 {
        pixels / self.scale
    }

    pub fn fill(&mut self, rect: Rect, radius: f32, color: Color) {
        let low = (rect.corner * self.scale).round();
        let high = ((rect.corner + rect.size) * self.scale).round().max(low + 1.0);
        let radius = (radius * self.scale).min((high - low).min_element() / 2.0).floor();
        let Some(disc) = self.glyphs.sprite(Glyph::Disc { radius: radius as u16 }) else { return };
        // Nine pieces: the disc's quarters, and its middle stretched between them.
        let middle = disc.corner + radius + 0.5;
        let starts = [(low, disc.corner), (low + radius, middle), (high - radius, middle + 0.5)];
        let ends = [(low + radius, middle - 0.5), (high - radius, middle), (high, disc.corner + disc.size)];
        for (x, y) in (0..9).map(|piece| (piece % 3, piece / 3)).filter(|&piece| radius > 0.0 || piece == (1, 1)) {
            let [from, to] = [starts, ends].map(|it| (it[x].0.with_y(it[y].0.y), it[x].1.with_y(it[y].1.y)));
            self.blit(from.0, to.0, from.1, to.1, color);
        }
    }

    #[cfg(any(feature = "net", feature = "physics"))]
    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        let Some(dot) = self.glyphs.sprite(Glyph::Disc { radius: 0 }) else { return };
        let side = (to - from).perp().normalize_or_zero() * (width * self.scale).max(1.0) / 2.0;
        let (from, to) = (from * self.scale, to * self.scale);
        self.quad([from - side, to - side, to + side, from + side].map(|corner| (corner, dot.corner + 0.5)), color);
    }

    /// Writes one line in the middle of `rect`'s height: at its left for an `align` of 0, at its right for 1.
    /// What does not fit ends in `…`.
    pub fn text(&mut self, text: &str, rect: Rect, align: f32, pen: Pen) {
        let mut width = self.width(text, pen);
        let (kept, tail) = if width > rect.size.x + 1.0 {
            let kept = &text[..self.fitting(text, rect.size.x - self.width("…", pen), pen)];
            width = self.width(kept, pen) + self.width("…", pen);
            (kept, "…")
        } else {
            (text, "")
        };
        // Capitals are 0.73 of the size high.
        let start = Vec2::new(rect.corner.x + (rect.size.x - width) * align, rect.at(0.0, 0.5).y + pen.size * 0.365);
        let (mut at, size) = ((start * self.scale).round(), self.pixel_size(pen));
        for (index, advance) in letters(kept, pen.weight, size).chain(letters(tail, pen.weight, size)) {
            if let Some(sprite) = self.glyphs.sprite(Glyph::Letter { weight: pen.weight, index, size: size as u16 }) {
                let corner = at.round() + sprite.offset;
                self.blit(corner, corner + sprite.size, sprite.corner, sprite.corner + sprite.size, pen.color);
            }
            at.x += advance;
        }
    }

    pub fn width(&self, text: &str, pen: Pen) -> f32 {
        letters(text, pen.weight, self.pixel_size(pen)).map(|(_, advance)| advance).sum::<f32>() / self.scale
    }

    /// Breaks `text` into lines of at most `width`, at spaces where it can. There is always at least one.
    pub fn wrap<'a>(&self, text: &'a str, width: f32, pen: Pen) -> Vec<&'a str> {
        let (mut lines, mut rest) = (Vec::new(), text);
        loop {
            let fits = self.fitting(rest, width, pen).max(rest.ceil_char_boundary(1));
            let is_at_space = fits == rest.len() || rest[fits..].starts_with(' ');
            let end = rest[..fits].rfind(' ').filter(|&space| space > 0 && !is_at_space).unwrap_or(fits);
            lines.push(&rest[..end]);
            rest = rest[end..].trim_start_matches(' ');
            if rest.is_empty() {
                return lines;
            }
        }
    }

    /// Draws all that was asked for since the frame began.
    pub(super) fn show(&mut self) {
        let texture = self.mesh.texture.get_or_insert_with(|| {
            let texture = Texture2D::from_rgba8(SIDE as u16, SIDE as u16, &vec![0; SIDE * SIDE * 4]);
            texture.set_filter(FilterMode::Nearest);
            texture
        });
        if let Some((first, coverage)) = self.glyphs.take_changes() {
            let bytes = coverage.iter().map(|&alpha| [255, 255, 255, alpha]).collect::<Vec<_>>().into_flattened();
            let rows = Image { bytes, width: SIDE as u16, height: (coverage.len() / SIDE) as u16 };
            texture.update_part(&rows, 0, first as i32, SIDE as i32, rows.height.into());
        }
        look_through(orthographic(0.0, self.pixels.x, self.pixels.y, 0.0, -1.0, 1.0), None, false);
        gl_use_default_material();
        for quads in self.quads.chunks(MAX_VERTICES / 4 - 1) {
            quads.as_flattened().clone_into(&mut self.mesh.vertices);
            self.mesh.indices.clear();
            self.mesh
                .indices
                .extend((0..quads.len() as u16).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|it| quad * 4 + it)));
            draw_mesh(&self.mesh);
        }
    }

    fn pixel_size(&self, pen: Pen) -> f32 {
        (pen.size * self.scale).round()
    }

    /// How many bytes of `text` fit in `width`.
    fn fitting(&self, text: &str, width: f32, pen: Pen) -> usize {
        let mut room = width * self.scale + 0.01;
        let mut letters = text.char_indices().zip(letters(text, pen.weight, self.pixel_size(pen)));
        let overflows = letters.find(|(_, (_, advance))| {
            room -= advance;
            room < 0.0
        });
        overflows.map_or(text.len(), |((start, _), _)| start)
    }

    fn blit(&mut self, from: Vec2, to: Vec2, source_from: Vec2, source_to: Vec2, color: Color) {
        let corner = |x, y| {
            let is_far = BVec2::new(x, y);
            (Vec2::select(is_far, to, from), Vec2::select(is_far, source_to, source_from))
        };
        self.quad([corner(false, false), corner(true, false), corner(true, true), corner(false, true)], color);
    }

    fn quad(&mut self, corners: [(Vec2, Vec2); 4], Color { r, g, b, a }: Color) {
        if self.quads.len() < MAX_QUADS {
            self.quads.push(corners.map(|(at, source)| Vertex {
                position: [at.x, at.y, 0.0].into(),
                uv: (source / SIDE as f32).to_array().into(),
                color: [r, g, b, a],
                normal: Default::default(),
            }));
        }
    }
}

/// Each character's glyph, and how many pixels it moves the pen.
fn letters(text: &str, weight: Weight, size: f32) -> impl Iterator<Item = (u16, f32)> {
    let font = weight.font();
    let mut indices = text.chars().map(|character| font.lookup_glyph_index(character)).peekable();
    std::iter::from_fn(move || {
        let index = indices.next()?;
        let kerning = indices.peek().and_then(|&next| font.horizontal_kern_indexed(index, next, size));
        Some((index, font.metrics_indexed(index, size).advance_width + kerning.unwrap_or(0.0)))
    })
}

#[cfg(test)]
impl Canvas {
    /// The box around all that has been drawn, in units.
    pub fn inked(&self) -> Rect {
        let corners = self.quads.as_flattened().iter().map(|it| Vec2::new(it.position.x, it.position.y) / self.scale);
        let (low, high) = corners.fold((Vec2::MAX, Vec2::MIN), |(low, high), it| (low.min(it), high.max(it)));
        Rect { corner: low, size: high - low }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PEN: Pen = Pen::bold(20.0, Color::WHITE);

    #[test]
    fn text_wraps_at_spaces_or_else_anywhere_and_always_ends() {
        let canvas = Canvas::default();
        assert_eq!(canvas.wrap("один два три", canvas.width("один два", PEN) + 1.0, PEN), ["один два", "три"]);
        assert_eq!(canvas.wrap("ωωωωω", canvas.width("ωω", PEN), PEN), ["ωω", "ωω", "ω"]);
        assert_eq!(canvas.wrap("é é", -5.0, PEN), ["é", "é"]);
        assert_eq!(canvas.wrap("", 0.0, PEN), [""]);
    }

    #[test]
    fn text_that_does_not_fit_is_cut_at_any_scale() {
        for pixels in [Vec2::new(640.0, 360.0), Vec2::new(3840.0, 2160.0)] {
            let mut canvas = Canvas::default();
            canvas.begin_frame(pixels);
            canvas.text(&"W".repeat(99), Rect { corner: Vec2::X * 10.0, size: Vec2::new(200.0, 30.0) }, 0.0, PEN);
            assert_eq!(canvas.area().size, Vec2::new(1280.0, 720.0));
            assert!((180.0..=212.0).contains(&canvas.inked().at(1.0, 0.0).x), "{:?}", canvas.inked());
        }
    }
}
