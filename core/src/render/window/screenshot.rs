//! Saves the picture as a PNG file.

use std::fmt::Display;
use std::path::Path;

use macroquad::texture::{Image, get_screen_data};

use crate::{Error, ErrorKind, Result};

/// Finds the likely mistakes before the game is played rather than after.
pub(super) fn check_destination(path: &Path) -> Result<()> {
    match path.parent() {
        _ if path.is_dir() => Err(refusal(path, "it is a folder")),
        Some(folder) if !folder.as_os_str().is_empty() && !folder.is_dir() => {
            Err(refusal(path, "its folder does not exist"))
        }
        _ => Ok(()),
    }
}

/// macroquad's own export panics when the file cannot be written.
pub(super) fn save(path: &Path) -> Result<()> {
    let file = encode(&get_screen_data()).map_err(|error| refusal(path, error))?;
    std::fs::write(path, file).map_err(|error| refusal(path, error))
}

/// OpenGL's rows run from the bottom up, and its alpha is only what blending left behind.
fn encode(image: &Image) -> Result<Vec<u8>, png::EncodingError> {
    let rows = image.bytes.chunks(image.width().max(1) * 4).rev();
    let pixels: Vec<u8> = rows.flat_map(|row| row.chunks(4)).flat_map(|rgba| &rgba[..3]).copied().collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, image.width.into(), image.height.into());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Best);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(file)
}

pub(super) fn refusal(path: &Path, reason: impl Display) -> Error {
    Error::new(ErrorKind::Io, format!("cannot write {}: {reason}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_is_upright_and_solid() {
        let file = encode(&Image { bytes: vec![1, 2, 3, 0, 4, 5, 6, 9], width: 1, height: 2 }).unwrap();
        let mut pixels = [0; 6];
        png::Decoder::new(file.as_slice()).read_info().unwrap().next_frame(&mut pixels).unwrap();
        assert_eq!(pixels, [4, 5, 6, 1, 2, 3]);
    }
}
