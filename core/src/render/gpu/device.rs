//! The way to the graphics card, and the kinds of texture that miniquad lacks: sRGB, 32-bit float, and depth that is
//! compared. WebGL2 has all three.

#![allow(unsafe_code)]

use std::ptr;

use macroquad::miniquad::gl::{self, GLenum};
use macroquad::miniquad::{RawId, RenderingBackend, TextureId};

use super::driver::has_graphics_card;
use super::flat::Flat;
use super::passes::{Frame, Passes};
use crate::Result;
use crate::asset::Image;
use crate::asset::gltf::Sampler;
use crate::ui::Picture;

const GL_SRGB8_ALPHA8: GLenum = 0x8c43;
const GL_TEXTURE_COMPARE_MODE: GLenum = 0x884c;
const GL_COMPARE_REF_TO_TEXTURE: GLenum = 0x884e;

/// miniquad remembers what it has bound to its first twelve texture units, and never uses this one.
const OWN_UNIT: GLenum = gl::GL_TEXTURE0 + 15;

/// The width of a texture of texels that shaders look up by number. `shaders/common.glsl` has it too.
const ROW_TEXELS: usize = 2048;

/// A frame's draw calls. They may call only miniquad, through the reference that they are given, and never macroquad.
pub(super) enum Work<'a> {
    Meshes(&'a mut Passes, &'a Frame<'a>),
    Flat(&'a mut Flat, Picture),
}

/// Draws after whatever macroquad has queued.
pub(super) fn submit(work: Work<'_>) -> Result<()> {
    // SAFETY: This gives out macroquad's own context, so macroquad must not be called while the result is in use.
    // No `Work` calls it. It panics on any thread but the window's.
    let mut internal = unsafe { macroquad::window::get_internal_gl() };
    internal.flush();
    match work {
        Work::Meshes(passes, frame) => passes.run(internal.quad_context, frame),
        Work::Flat(flat, picture) => flat.run(internal.quad_context, picture),
    }
}

/// A texture of OpenGL's. Each function takes the backend, to show that its context is current.
pub(super) struct Texture(u32);

impl Texture {
    pub fn id(&self) -> TextureId {
        TextureId::from_raw_id(RawId::OpenGl(self.0))
    }

    /// An image of colours is decoded from sRGB before it is filtered; any other holds plain numbers.
    pub fn of_image(gpu: &mut dyn RenderingBackend, image: &Image, sampler: Sampler, is_color: bool) -> Self {
        let usual = if has_graphics_card() { gl::GL_LINEAR_MIPMAP_LINEAR } else { gl::GL_LINEAR_MIPMAP_NEAREST };
        let texture = Self::new(
            gpu,
            &[
                (gl::GL_TEXTURE_MAG_FILTER, sampler.magnify.unwrap_or(gl::GL_LINEAR)),
                (gl::GL_TEXTURE_MIN_FILTER, sampler.minify.unwrap_or(usual)),
                (gl::GL_TEXTURE_WRAP_S, sampler.wrap[0]),
                (gl::GL_TEXTURE_WRAP_T, sampler.wrap[1]),
            ],
        );
        let format = if is_color { GL_SRGB8_ALPHA8 } else { gl::GL_RGBA8 };
        assert_eq!(image.pixels.len(), image.width * image.height);
        let (width, height, pixels) = (image.width as i32, image.height as i32, image.pixels.as_ptr().cast());
        // SAFETY: The texture is bound. OpenGL reads four bytes for each pixel, with no padding between rows at that
        // size, and that many were just asserted.
        unsafe {
            gl::glTexImage2D(
                gl::GL_TEXTURE_2D,
                0,
                format as i32,
                width,
                height,
                0,
                gl::GL_RGBA,
                gl::GL_UNSIGNED_BYTE,
                pixels,
            );
            gl::glGenerateMipmap(gl::GL_TEXTURE_2D);
        }
        texture
    }

    /// One for [`fill`](Self::fill).
    pub fn of_texels(gpu: &mut dyn RenderingBackend) -> Self {
        Self::new(gpu, &[gl::GL_TEXTURE_MAG_FILTER, gl::GL_TEXTURE_MIN_FILTER].map(|name| (name, gl::GL_NEAREST)))
    }

    /// Replaces its content with `texels`, row after row.
    pub fn fill(&self, gpu: &mut dyn RenderingBackend, texels: &[[f32; 4]]) {
        self.bind(gpu);
        let (rows, rest) = texels.as_chunks::<ROW_TEXELS>();
        let (width, whole, format) = (ROW_TEXELS as i32, rows.len() as i32, gl::GL_RGBA32F as i32);
        let height = texels.len().div_ceil(ROW_TEXELS).max(1) as i32;
        let parts = [(0, width, whole, texels.as_ptr()), (whole, rest.len() as i32, 1, rest.as_ptr())];
        // SAFETY: The texture is bound. A null pointer only makes room. Each part then reads its width times its height
        // of texels, which are the whole rows and the rest.
        unsafe {
            gl::glTexImage2D(gl::GL_TEXTURE_2D, 0, format, width, height, 0, gl::GL_RGBA, gl::GL_FLOAT, ptr::null());
            for (top, width, height, start) in parts.into_iter().filter(|part| part.1 * part.2 > 0) {
                gl::glTexSubImage2D(
                    gl::GL_TEXTURE_2D,
                    0,
                    0,
                    top,
                    width,
                    height,
                    gl::GL_RGBA,
                    gl::GL_FLOAT,
                    start.cast(),
                );
            }
        }
    }

    /// A shadow map. A lookup gives the share of the four nearest texels that lie behind a depth.
    pub fn of_depth(gpu: &mut dyn RenderingBackend, size: [u32; 2]) -> Self {
        let texture = Self::new(
            gpu,
            &[
                (gl::GL_TEXTURE_MAG_FILTER, gl::GL_LINEAR),
                (gl::GL_TEXTURE_MIN_FILTER, gl::GL_LINEAR),
                (gl::GL_TEXTURE_WRAP_S, gl::GL_CLAMP_TO_EDGE),
                (gl::GL_TEXTURE_WRAP_T, gl::GL_CLAMP_TO_EDGE),
                (GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE),
            ],
        );
        let ([width, height], format) = (size.map(|side| side as i32), gl::GL_DEPTH_COMPONENT24 as i32);
        // SAFETY: The texture is bound, and a null pointer only makes room.
        unsafe {
            gl::glTexImage2D(
                gl::GL_TEXTURE_2D,
                0,
                format,
                width,
                height,
                0,
                gl::GL_DEPTH_COMPONENT,
                gl::GL_UNSIGNED_INT,
                ptr::null(),
            );
        }
        texture
    }

    fn new(gpu: &mut dyn RenderingBackend, parameters: &[(GLenum, GLenum)]) -> Self {
        let mut texture = Self(0);
        // SAFETY: It writes one name.
        unsafe { gl::glGenTextures(1, &raw mut texture.0) };
        texture.bind(gpu);
        // SAFETY: It takes no pointer, and refuses a number that it does not know.
        parameters
            .iter()
            .for_each(|&(name, value)| unsafe { gl::glTexParameteri(gl::GL_TEXTURE_2D, name, value as i32) });
        texture
    }

    fn bind(&self, _: &mut dyn RenderingBackend) {
        // SAFETY: They take no pointer. miniquad chooses its unit anew whenever it binds a texture.
        unsafe {
            gl::glActiveTexture(OWN_UNIT);
            gl::glBindTexture(gl::GL_TEXTURE_2D, self.0);
        }
    }
}
