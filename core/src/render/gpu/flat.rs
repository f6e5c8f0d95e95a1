//! Draws egui's triangles over the picture.

use std::collections::HashMap;

use egui::epaint::{ImageDelta, Primitive};
use macroquad::miniquad::{
    Bindings, BlendFactor, BlendState, BlendValue, BufferId, BufferLayout, BufferSource, BufferType, BufferUsage,
    Equation, FilterMode, MipmapFilterMode, PassAction, Pipeline, PipelineParams, RenderingBackend, ShaderMeta,
    ShaderSource, TextureId, TextureParams, UniformBlockLayout, VertexAttribute, VertexFormat,
};

use super::device::{self, Work};
use super::driver::in_driver;
use crate::ui::Picture;
use crate::{Error, Result};

const VERTEX: &str = "#version 100
attribute vec2 a_position; attribute vec2 a_uv; attribute vec4 a_color;
varying vec2 v_uv; varying vec4 v_color;
void main() { gl_Position = vec4(a_position, 0.0, 1.0); v_uv = a_uv; v_color = a_color; }";

/// egui's colours are premultiplied, and meant to be blended in sRGB.
const FRAGMENT: &str = "#version 100
precision highp float;
uniform sampler2D u_image; varying vec2 v_uv; varying vec4 v_color;
void main() { gl_FragColor = v_color * texture2D(u_image, v_uv); }";

#[derive(Default)]
pub(crate) struct Flat {
    pipeline: Option<Pipeline>,
    /// The vertices' and the indices', each with its size in bytes.
    buffers: [Option<(BufferId, usize)>; 2],
    textures: HashMap<egui::TextureId, TextureId>,
    vertices: Vec<[f32; 8]>,
    indices: Vec<u32>,
}

impl Flat {
    pub fn show(&mut self, picture: Picture) -> Result<()> {
        in_driver(|| device::submit(Work::Flat(self, picture)))
    }

    pub(super) fn run(&mut self, gpu: &mut dyn RenderingBackend, picture: Picture) -> Result<()> {
        picture.textures.set.iter().for_each(|(id, change)| self.upload(gpu, *id, change));
        let calls = self.gather(&picture);
        if !calls.is_empty() {
            let pipeline = self.pipeline.map_or_else(|| pipeline(gpu), Ok)?;
            self.pipeline = Some(pipeline);
            let vertices = fill(gpu, &mut self.buffers[0], BufferType::VertexBuffer, &self.vertices);
            let index_buffer = fill(gpu, &mut self.buffers[1], BufferType::IndexBuffer, &self.indices);
            gpu.begin_default_pass(PassAction::Nothing);
            gpu.apply_pipeline(&pipeline);
            for (texture, [x, y, width, height], indices) in calls {
                gpu.apply_scissor_rect(x, y, width, height);
                gpu.apply_bindings(&Bindings { vertex_buffers: vec![vertices], index_buffer, images: vec![texture] });
                gpu.draw(indices.start as i32, indices.len() as i32, 1);
            }
            gpu.end_render_pass();
        }
        picture.textures.free.iter().filter_map(|id| self.textures.remove(id)).for_each(|it| gpu.delete_texture(it));
        Ok(())
    }

    /// Joins the meshes. Returns the texture, the scissor and the indices of each.
    fn gather(&mut self, picture: &Picture) -> Vec<(TextureId, [i32; 4], std::ops::Range<usize>)> {
        self.vertices.clear();
        self.indices.clear();
        let (scale, pixels) = (picture.pixels_per_point, egui::Vec2::from(picture.pixels.to_array()));
        let calls = picture.meshes.iter().filter_map(|clipped| {
            let Primitive::Mesh(mesh) = &clipped.primitive else { return None };
            let clip = (clipped.clip_rect * scale).intersect(egui::Rect::from_min_size(egui::Pos2::ZERO, pixels));
            // A game can hand egui any mesh, and the driver does not check indices.
            let texture = *self.textures.get(&mesh.texture_id).filter(|_| clip.is_positive() && mesh.is_valid())?;
            let (base, first) = (self.vertices.len() as u32, self.indices.len());
            self.indices.extend(mesh.indices.iter().map(|index| base + index));
            self.vertices.extend(mesh.vertices.iter().map(|vertex| {
                let (at, [r, g, b, a]) =
                    (vertex.pos.to_vec2() * (2.0 * scale) / pixels, vertex.color.to_normalized_gamma_f32());
                [at.x - 1.0, 1.0 - at.y, vertex.uv.x, vertex.uv.y, r, g, b, a]
            }));
            let scissor = [clip.min.x, pixels.y - clip.max.y, clip.width(), clip.height()].map(|it| it.round() as i32);
            Some((texture, scissor, first..self.indices.len()))
        });
        calls.collect()
    }

    fn upload(&mut self, gpu: &mut dyn RenderingBackend, id: egui::TextureId, change: &ImageDelta) {
        let egui::ImageData::Color(image) = &change.image;
        let bytes = image.pixels.iter().map(egui::Color32::to_array).collect::<Vec<_>>().into_flattened();
        let [width, height] = image.size;
        if let Some([x, y]) = change.pos {
            let [x, y, width, height] = [x, y, width, height].map(|it| it as i32);
            self.textures.get(&id).into_iter().for_each(|&it| gpu.texture_update_part(it, x, y, width, height, &bytes));
            return;
        }
        let is_sharp = change.options.magnification == egui::TextureFilter::Nearest;
        // The letters change in parts, and are never scaled.
        let has_mipmaps = id != egui::TextureId::default();
        let parameters = TextureParams {
            width: width as u32,
            height: height as u32,
            mag_filter: if is_sharp { FilterMode::Nearest } else { FilterMode::Linear },
            allocate_mipmaps: has_mipmaps,
            ..TextureParams::default()
        };
        let texture = gpu.new_texture_from_data_and_format(&bytes, parameters);
        if has_mipmaps {
            gpu.texture_generate_mipmaps(texture);
            gpu.texture_set_min_filter(texture, FilterMode::Linear, MipmapFilterMode::Linear);
        }
        self.textures.insert(id, texture).into_iter().for_each(|old| gpu.delete_texture(old));
    }
}

fn fill<T>(
    gpu: &mut dyn RenderingBackend,
    slot: &mut Option<(BufferId, usize)>,
    kind: BufferType,
    data: &[T],
) -> BufferId {
    slot.take_if(|(_, size)| *size < size_of_val(data)).into_iter().for_each(|(old, _)| gpu.delete_buffer(old));
    let room = data.len().next_power_of_two();
    let make = || (gpu.new_buffer(kind, BufferUsage::Stream, BufferSource::empty::<T>(room)), room * size_of::<T>());
    let buffer = slot.get_or_insert_with(make).0;
    gpu.buffer_update(buffer, BufferSource::slice(data));
    buffer
}

fn pipeline(gpu: &mut dyn RenderingBackend) -> Result<Pipeline> {
    let meta = ShaderMeta { images: vec!["u_image".to_owned()], uniforms: UniformBlockLayout { uniforms: Vec::new() } };
    let shader = gpu.new_shader(ShaderSource::Glsl { vertex: VERTEX, fragment: FRAGMENT }, meta);
    let shader =
        shader.map_err(|error| Error::other(error).context("the graphics driver refuses the screens' shader"))?;
    let attributes =
        [("a_position", VertexFormat::Float2), ("a_uv", VertexFormat::Float2), ("a_color", VertexFormat::Float4)];
    let blend = BlendState::new(Equation::Add, BlendFactor::One, BlendFactor::OneMinusValue(BlendValue::SourceAlpha));
    let parameters = PipelineParams { color_blend: Some(blend), ..PipelineParams::default() };
    let attributes = attributes.map(|(name, format)| VertexAttribute::new(name, format));
    Ok(gpu.new_pipeline(&[BufferLayout::default()], &attributes, shader, parameters))
}
