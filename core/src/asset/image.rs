//! PNG, JPEG and WebP images.

use std::hash::Hasher;
use std::io::Cursor;
use std::sync::Arc;

use image_webp::WebPDecoder;
use png::{ColorType, Decoder, Limits, Transformations};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::gltf::Picture;
use super::store::Asset;
use super::{AssetPath, Assets, invalid, over_limit};
use crate::Result;
use crate::registry::Digest;

const MAX_SIDE: usize = 4096;

/// For what a decoder holds besides the pixels.
const DECODER_BYTES: usize = 16 << 20;

#[derive(Debug)]
pub(crate) struct Image {
    pub width: usize,
    pub height: usize,
    /// Red, green, blue and opacity, row by row from the top.
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    /// Files with equal bytes give the same image, which is decoded once.
    fn shared(file: &[u8], assets: &Assets) -> Result<Arc<Self>> {
        let mut digest = Digest::default();
        digest.write(file);
        if let Some(known) = assets.images().get(&digest.finish()) {
            return Ok(Arc::clone(known));
        }
        let image = match file {
            [0x89, b'P', b'N', b'G', ..] => decode_png(file),
            [0xff, 0xd8, ..] => decode_jpeg(file),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => decode_webp(file),
            _ => Err(invalid("it is not a PNG, JPEG or WebP image; save it as one of those")),
        }?;
        let image = assets.keep(size_of_val(&image.pixels[..]), image)?;
        assets.images().insert(digest.finish(), Arc::clone(&image));
        Ok(image)
    }

    /// From `samples` that hold grey, grey and opacity, RGB or RGBA for each pixel.
    fn widened(width: usize, height: usize, samples: &[u8], channels: usize) -> Result<Self> {
        let widen: fn(&[u8]) -> [u8; 4] = match channels {
            1 => |it| [it[0], it[0], it[0], u8::MAX],
            2 => |it| [it[0], it[0], it[0], it[1]],
            3 => |it| [it[0], it[1], it[2], u8::MAX],
            _ => |it| [it[0], it[1], it[2], it[3]],
        };
        if samples.is_empty() || samples.len() != width * height * channels {
            return Err(invalid("the image is empty, or lacks pixels"));
        }
        Ok(Self { width, height, pixels: samples.chunks_exact(channels).map(widen).collect() })
    }
}

fn check_size(width: usize, height: usize) -> Result<()> {
    if width.max(height) <= MAX_SIDE {
        return Ok(());
    }
    Err(over_limit(format_args!("it is {width} by {height} pixels"), format_args!("{MAX_SIDE} a side")))
}

fn decode_png(file: &[u8]) -> Result<Image> {
    let broken = |error| invalid(format_args!("the PNG image is broken ({error})"));
    let mut decoder = Decoder::new_with_limits(file, Limits { bytes: DECODER_BYTES });
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(broken)?.size();
    check_size(width as usize, height as usize)?;
    let mut reader = decoder.read_info().map_err(broken)?;
    let mut samples = vec![0; reader.output_buffer_size()];
    let frame = reader.next_frame(&mut samples).map_err(broken)?;
    let channels = ColorType::samples(frame.color_type);
    Image::widened(frame.width as usize, frame.height as usize, &samples[..frame.buffer_size()], channels)
}

fn decode_jpeg(file: &[u8]) -> Result<Image> {
    let broken = |error: zune_jpeg::errors::DecodeErrors| {
        invalid(format_args!("the JPEG image is broken ({})", error.to_string().trim().escape_debug()))
    };
    // Unless it is strict, the decoder fills in for damage with grey.
    let options = DecoderOptions::default().set_strict_mode(true).jpeg_set_out_colorspace(ColorSpace::RGB);
    let options = options.set_max_width(u16::MAX.into()).set_max_height(u16::MAX.into());
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(file), options);
    decoder.decode_headers().map_err(broken)?;
    let (width, height) = decoder.output_dimensions().unwrap_or_default();
    check_size(width, height)?;
    Image::widened(width, height, &decoder.decode().map_err(broken)?, 3)
}

fn decode_webp(file: &[u8]) -> Result<Image> {
    let broken = |error| invalid(format_args!("the WebP image is broken ({error})"));
    let mut decoder = WebPDecoder::new(Cursor::new(file)).map_err(broken)?;
    decoder.set_memory_limit(DECODER_BYTES);
    let [width, height] = <[u32; 2]>::from(decoder.dimensions()).map(|side| side as usize);
    check_size(width, height)?;
    let channels = 3 + usize::from(decoder.has_alpha());
    let mut samples = vec![0; width * height * channels];
    decoder.read_image(&mut samples).map_err(broken)?;
    Image::widened(width, height, &samples, channels)
}

impl Asset for Image {
    const NOUN: &str = "texture";

    fn read(path: &AssetPath, assets: &Assets) -> Result<Arc<Self>> {
        Self::shared(&assets.file(path)?, assets)
    }
}

impl Picture {
    pub(crate) fn image(&self, assets: &Assets) -> Result<Arc<Image>> {
        match self {
            Self::File(path) => assets.load(path),
            Self::Embedded(file) => Image::shared(file, assets),
            Self::Faulty(error) => Err(error.clone()),
        }
    }
}
