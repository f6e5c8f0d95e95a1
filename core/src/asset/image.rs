//! PNG images.

use std::sync::Arc;

use png::{ColorType, Decoder, Limits, Transformations};

use super::model::Picture;
use super::store::Asset;
use super::{AssetPath, Assets, invalid, over_limit};
use crate::Result;

const MAX_SIDE: u32 = 4096;

#[derive(Debug)]
pub(crate) struct Image {
    pub width: usize,
    pub height: usize,
    /// sRGB and opacity, row by row from the top.
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    fn decode(file: &[u8]) -> Result<Self> {
        if !file.starts_with(b"\x89PNG") {
            return Err(invalid("it is not a PNG image, the only kind that can be read"));
        }
        let broken = |error| invalid(format_args!("the PNG image is broken ({error})"));
        let mut decoder = Decoder::new_with_limits(file, Limits { bytes: 16 << 20 });
        decoder.set_transformations(Transformations::normalize_to_color8());
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let (width, height) = decoder.read_header_info().map_err(broken)?.size();
        if width.max(height) > MAX_SIDE {
            return Err(over_limit(
                format_args!("it is {width} by {height} pixels"),
                format_args!("{MAX_SIDE} a side"),
            ));
        }
        let mut reader = decoder.read_info().map_err(broken)?;
        let mut samples = vec![0; reader.output_buffer_size()];
        let frame = reader.next_frame(&mut samples).map_err(broken)?;
        let widen: fn(&[u8]) -> [u8; 4] = match frame.color_type {
            ColorType::Rgba => |it| [it[0], it[1], it[2], it[3]],
            ColorType::Rgb => |it| [it[0], it[1], it[2], u8::MAX],
            ColorType::GrayscaleAlpha => |it| [it[0], it[0], it[0], it[1]],
            ColorType::Grayscale | ColorType::Indexed => |it| [it[0], it[0], it[0], u8::MAX],
        };
        let pixels = samples[..frame.buffer_size()].chunks_exact(frame.color_type.samples()).map(widen).collect();
        Ok(Self { width: frame.width as usize, height: frame.height as usize, pixels })
    }
}

impl Asset for Image {
    const NOUN: &str = "texture";

    fn read(file: &[u8], _: &AssetPath, _: &Assets) -> Result<Self> {
        Self::decode(file)
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.pixels[..])
    }
}

impl Picture {
    pub(crate) fn image(&self, assets: &Assets) -> Result<Arc<Image>> {
        match self {
            Self::File(path) => assets.load(path),
            Self::Embedded(file) => assets.keep(Image::decode(file)?),
            Self::Faulty(error) => Err(error.clone()),
        }
    }
}
