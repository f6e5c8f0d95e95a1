//! Saves the picture as a PNG file.

use std::fs::File;
use std::path::Path;

use macroquad::texture::{Image, get_screen_data};

use super::outputs::{Output, refusal};
use crate::Result;

/// The PNG text chunk that marks a file as a screenshot, so that a texture is never overwritten.
const SOFTWARE: [&str; 2] = ["Software", "Graftwork"];

pub(super) const SCREENSHOT: Output = Output { name: "an earlier screenshot", is_one };

fn is_one(file: File) -> bool {
    let reader = png::Decoder::new(file).read_info();
    reader.is_ok_and(|it| it.info().uncompressed_latin1_text.iter().any(|it| [&it.keyword, &it.text] == SOFTWARE))
}

/// Saves the last frame. macroquad's own export is not used, since it panics when the file cannot be written.
pub(super) fn save(path: &Path) -> Result<()> {
    let file = encode(&get_screen_data()).map_err(|error| refusal(path, error))?;
    SCREENSHOT.write(path, &file)
}

/// OpenGL's rows run from the bottom up, and its alpha is only what blending left behind.
fn encode(image: &Image) -> Result<Vec<u8>, png::EncodingError> {
    let rows = image.bytes.chunks(image.width().max(1) * 4).rev();
    let pixels: Vec<u8> = rows.flat_map(|row| row.chunks(4)).flat_map(|rgba| &rgba[..3]).copied().collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, image.width.into(), image.height.into());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Best);
    encoder.add_text_chunk(SOFTWARE[0].to_owned(), SOFTWARE[1].to_owned())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(file)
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

    #[test]
    fn a_screenshot_replaces_an_earlier_one() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for red in [1, 2] {
            let picture = encode(&Image { bytes: vec![red, 0, 0, 0], width: 1, height: 1 }).unwrap();
            SCREENSHOT.write(file.path(), &picture).unwrap();
            assert_eq!(std::fs::read(file.path()).unwrap(), picture);
        }
    }

    #[test]
    fn a_window_that_would_overwrite_a_scene_or_a_texture_does_not_open() {
        use crate::render::Window;
        let (file, mut texture) = (tempfile::NamedTempFile::new().unwrap(), Vec::new());
        png::Encoder::new(&mut texture, 1, 1).write_header().unwrap().write_image_data(&[9]).unwrap();
        for content in [&b"(version: 1)"[..], br#"{"version": 1}"#, &texture] {
            std::fs::write(file.path(), content).unwrap();
            for window in [Window::new("a").screenshot(file.path()), Window::new("b").frame_times(file.path())] {
                let error = window.run(crate::app::App::new()).map(drop).unwrap_err().to_string();
                assert!(error.contains("that file exists and is not an earlier"), "{error}");
            }
            assert_eq!(std::fs::read(file.path()).unwrap(), content);
        }
    }
}
