//! Images on the graphics card.
//!
//! macroquad offers neither mipmaps nor repeating without `unsafe`, so the shader does both. Beside each image, in
//! a strip of half its width, lie its copies of a half, a quarter and so on, from the top down.

use std::collections::HashMap;
use std::sync::Arc;

use macroquad::texture::{FilterMode, Texture2D};

use crate::asset::Image;

/// By the image's address, which the `Arc` keeps its own.
#[derive(Default)]
pub(super) struct Textures(HashMap<*const Image, (Arc<Image>, Texture2D)>);

impl Textures {
    pub fn of(&mut self, image: &Arc<Image>) -> Texture2D {
        let upload = || {
            let Image { width, height, pixels } = with_smaller_copies(image);
            let texture = Texture2D::from_rgba8(width as u16, height as u16, pixels.as_flattened());
            texture.set_filter(FilterMode::Linear);
            (Arc::clone(image), texture)
        };
        self.0.entry(Arc::as_ptr(image)).or_insert_with(upload).1.clone()
    }

    pub fn forget_unused(&mut self) {
        self.0.retain(|_, (image, _)| Arc::strong_count(image) > 1);
    }
}

fn with_smaller_copies(image: &Image) -> Image {
    let width = image.width * 3 / 2;
    let mut pixels = vec![[0; 4]; width * image.height];
    for (to, from) in pixels.chunks_mut(width).zip(image.pixels.chunks(image.width)) {
        to[..image.width].copy_from_slice(from);
    }
    let mut larger = 0;
    for level in 1..=image.width.min(image.height).ilog2() {
        let corner = (image.height - (image.height >> (level - 1))) * width + image.width;
        for (x, y) in (0..image.height >> level).flat_map(|y| (0..image.width >> level).map(move |x| (x, y))) {
            let four = [0, 1, width, width + 1].map(|step| pixels[larger + 2 * (y * width + x) + step]);
            let mean = |channel: usize| (four.iter().map(|pixel| u16::from(pixel[channel])).sum::<u16>() + 2) / 4;
            pixels[corner + y * width + x] = [0, 1, 2, 3].map(|channel| mean(channel) as u8);
        }
        larger = corner;
    }
    Image { width, height: image.height, pixels }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_copy_is_the_mean_of_the_one_before_at_any_size() {
        let reds = |width, height| {
            let pixels = (0..width * height).map(|number| [number as u8 * 4, 0, 0, 255]).collect();
            with_smaller_copies(&Image { width, height, pixels }).pixels.iter().map(|it| it[0]).collect::<Vec<_>>()
        };
        let expected =
            [[0, 4, 8, 12, 10, 18], [16, 20, 24, 28, 42, 50], [32, 36, 40, 44, 30, 0], [48, 52, 56, 60, 0, 0]];
        assert_eq!(reds(4, 4), expected.as_flattened());
        for (width, height) in (1..8).flat_map(|width| (1..8).map(move |height| (width, height))) {
            assert_eq!(reds(width, height).len(), width * 3 / 2 * height);
        }
    }
}
