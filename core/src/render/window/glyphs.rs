//! One texture of letters and discs, from which everything flat is drawn.
//!
//! macroquad's own text keeps each size of each letter for ever, so chat could fill memory. This starts afresh when full.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use fontdue::{Font, FontSettings};
use glam::{UVec2, Vec2};

pub(super) const SIDE: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Weight {
    Regular,
    Bold,
}

impl Weight {
    pub fn font(self) -> &'static Font {
        fn load(bytes: &[u8]) -> Font {
            let settings = FontSettings { load_substitutions: false, ..FontSettings::default() };
            Font::from_bytes(bytes, settings).expect("the font is part of the program")
        }
        static REGULAR: LazyLock<Font> = LazyLock::new(|| load(dejavu::sans::regular()));
        static BOLD: LazyLock<Font> = LazyLock::new(|| load(dejavu::sans::bold()));
        match self {
            Self::Regular => &REGULAR,
            Self::Bold => &BOLD,
        }
    }
}

/// Sizes are in pixels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Glyph {
    Letter { weight: Weight, index: u16, size: u16 },
    Disc { radius: u16 },
}

/// A glyph's place in the texture.
#[derive(Clone, Copy)]
pub(super) struct Sprite {
    pub corner: Vec2,
    pub size: Vec2,
    /// From the pen, on the baseline, to its top left corner.
    pub offset: Vec2,
}

pub(super) struct Glyphs {
    sprites: HashMap<Glyph, Sprite>,
    /// How much of each pixel is covered.
    coverage: Vec<u8>,
    /// Glyphs are put side by side on shelves: where the next goes, and how far down this shelf reaches.
    next: UVec2,
    shelf_end: u32,
    changed_rows: Option<Range<usize>>,
    is_full: bool,
}

impl Default for Glyphs {
    fn default() -> Self {
        let (sprites, changed_rows, is_full) = Default::default();
        Self { sprites, coverage: vec![0; SIDE * SIDE], next: UVec2::ONE, shelf_end: 0, changed_rows, is_full }
    }
}

impl Glyphs {
    pub fn begin_frame(&mut self) {
        if self.is_full {
            *self = Self { changed_rows: Some(0..SIDE), ..Self::default() };
        }
    }

    /// `None` if there is no room for it before the next frame.
    pub fn sprite(&mut self, glyph: Glyph) -> Option<Sprite> {
        if let Some(&sprite) = self.sprites.get(&glyph) {
            return Some(sprite);
        } else if self.is_full {
            return None;
        }
        let (size, offset, coverage) = rasterize(glyph);
        let corner = self.make_room(size)?;
        for (y, row) in (corner.y as usize..).zip(coverage.chunks(size.x.max(1) as usize)) {
            self.coverage[y * SIDE + corner.x as usize..][..row.len()].copy_from_slice(row);
        }
        let rows = self.changed_rows.get_or_insert(corner.y as usize..corner.y as usize);
        rows.end = rows.end.max((corner.y + size.y) as usize);
        Some(*self.sprites.entry(glyph).or_insert(Sprite { corner: corner.as_vec2(), size: size.as_vec2(), offset }))
    }

    /// The first row that has changed since the last call, and the coverage from there to the last such row.
    pub fn take_changes(&mut self) -> Option<(usize, &[u8])> {
        let rows = self.changed_rows.take().filter(|rows| !rows.is_empty())?;
        Some((rows.start, &self.coverage[rows.start * SIDE..rows.end * SIDE]))
    }

    fn make_room(&mut self, size: UVec2) -> Option<UVec2> {
        if (self.next.x + size.x) as usize >= SIDE {
            self.next = UVec2::new(1, self.shelf_end + 1);
        }
        let corner = self.next;
        self.is_full = (corner + size).max_element() as usize >= SIDE;
        self.next.x += size.x + 1;
        self.shelf_end = self.shelf_end.max(corner.y + size.y);
        (!self.is_full).then_some(corner)
    }
}

fn rasterize(glyph: Glyph) -> (UVec2, Vec2, Vec<u8>) {
    match glyph {
        Glyph::Letter { weight, index, size } => {
            let (metrics, coverage) = weight.font().rasterize_indexed(index, size.into());
            let offset = Vec2::new(metrics.xmin as f32, -(metrics.ymin as f32 + metrics.height as f32));
            (UVec2::new(metrics.width as u32, metrics.height as u32), offset, coverage)
        }
        // With a row and a column in the middle, which can be stretched to make a rounded rectangle.
        Glyph::Disc { radius } => {
            let (side, radius) = (2 * u32::from(radius) + 1, f32::from(radius));
            let cover = |number: u32| {
                let distance = (UVec2::new(number % side, number / side).as_vec2() - radius).length();
                ((radius + 1.0 - distance).clamp(0.0, 1.0) * 255.0) as u8
            };
            (UVec2::splat(side), Vec2::ZERO, (0..side * side).map(cover).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_weights_have_latin_greek_and_cyrillic() {
        let greek = ('Α'..='ώ').filter(|&letter| letter != '\u{3a2}');
        for letter in ('À'..='ž').chain(greek).chain('Ѐ'..='ӹ').chain("�…—›".chars()) {
            assert!(Weight::Regular.font().has_glyph(letter) && Weight::Bold.font().has_glyph(letter), "{letter}");
        }
    }

    #[test]
    fn a_full_texture_starts_afresh_with_the_next_frame() {
        let mut glyphs = Glyphs::default();
        let letter = |index| Glyph::Letter { weight: Weight::Bold, index, size: 700 };
        let refused = (36..200).find(|&index| glyphs.sprite(letter(index)).is_none()).expect("they cannot all fit");
        glyphs.begin_frame();
        assert_eq!(glyphs.sprite(letter(refused)).map(|sprite| sprite.corner), Some(Vec2::ONE));
        assert_eq!(glyphs.take_changes().map(|(first, rows)| (first, rows.len())), Some((0, SIDE * SIDE)));
    }
}
