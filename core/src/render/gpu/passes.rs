//! Hands a frame to the graphics card: the shadow maps, the solid meshes, the sky, and then what is translucent.

use glam::{Affine2, Mat4, Vec2, Vec4};
use macroquad::miniquad::{PassAction, RenderPass, RenderingBackend, UniformsSource};
use smallvec::SmallVec;

use super::device::Texture;
use super::draw_list::{DrawCall, Instance, Storage, Style};
use super::drawing::Part;
use super::lamps::{Lamps, TILES};
use super::lens::Lens;
use super::programs::{ATTRIBUTES, FRAME_VECTORS, Features, Programs, SURFACE_VECTORS};
use super::shadows::{Shadows, map_size};
use super::uploads::Uploads;
use crate::Result;
use crate::asset::gltf::{Alpha, Sampler};
use crate::render::{Color, Sky};

/// The lowest opacity that is drawn, and the lowest that casts a shadow, of what has no cutoff of its own.
const FAINTEST: f32 = 0.004;
const HALF: f32 = 0.5;

pub(super) struct Frame<'a> {
    pub lens: &'a Lens,
    pub sky: &'a Sky,
    pub lamps: &'a Lamps,
    pub shadows: &'a Shadows,
    /// The camera's, and then each cascade's.
    pub calls: &'a [Vec<DrawCall<'a>>],
    pub storage: &'a Storage,
    /// Its front face covers the window, to draw the sky on.
    pub cube: &'a Part,
}

/// As the shaders declare them.
#[repr(C)]
struct Uniforms {
    frame: [[f32; 4]; FRAME_VECTORS],
    surface: [[f32; 4]; SURFACE_VECTORS],
}

#[derive(Default)]
pub(super) struct Passes {
    programs: Programs,
    uploads: Uploads,
    targets: Option<Targets>,
}

struct Targets {
    texels: Texture,
    shadow_map: Texture,
    shadow_pass: RenderPass,
}

impl Passes {
    pub fn run(&mut self, gpu: &mut dyn RenderingBackend, frame: &Frame<'_>) -> Result<()> {
        self.uploads.begin_frame(gpu);
        let targets = self.targets.get_or_insert_with(|| {
            let shadow_map = Texture::of_depth(gpu, map_size());
            let shadow_pass = gpu.new_render_pass_mrt(&[], None, Some(shadow_map.id()));
            Targets { texels: Texture::of_texels(gpu), shadow_map, shadow_pass }
        });
        if !frame.storage.texels.is_empty() {
            targets.texels.fill(gpu, &frame.storage.texels);
        }
        let uniforms = Uniforms { frame: frame_vectors(frame), surface: Default::default() };
        let mut pass =
            Pass { gpu, programs: &mut self.programs, uploads: &mut self.uploads, targets, uniforms, last: None };
        let drawn = pass.cast_shadows(frame).and_then(|()| pass.draw_picture(frame));
        pass.gpu.end_render_pass();
        drawn
    }
}

struct Pass<'a> {
    gpu: &'a mut dyn RenderingBackend,
    programs: &'a mut Programs,
    uploads: &'a mut Uploads,
    targets: &'a Targets,
    uniforms: Uniforms,
    /// The features of the pipeline that is in use.
    last: Option<Features>,
}

impl Pass<'_> {
    fn cast_shadows(&mut self, frame: &Frame<'_>) -> Result<()> {
        if frame.shadows.cascades.is_empty() {
            return Ok(());
        }
        let [width, height] = map_size().map(|side| side as i32);
        self.gpu.begin_pass(Some(self.targets.shadow_pass), PassAction::Nothing);
        self.gpu.apply_scissor_rect(0, 0, width, height);
        self.gpu.clear(None, Some(1.0), None);
        for (cascade, calls) in frame.shadows.cascades.iter().zip(&frame.calls[1..]) {
            let [left, bottom, side] = cascade.viewport.map(|texels| texels as i32);
            self.gpu.apply_viewport(left, bottom, side, side);
            self.look_through(frame.shadows.matrix(cascade));
            self.draw_all(calls, frame)?;
        }
        self.gpu.end_render_pass();
        Ok(())
    }

    fn draw_picture(&mut self, frame: &Frame<'_>) -> Result<()> {
        let solid = frame.calls[0].partition_point(|call| !call.style.features.has(Features::BLENDED));
        let (solid, translucent) = frame.calls[0].split_at(solid);
        self.gpu.begin_default_pass(PassAction::clear_color(0.0, 0.0, 0.0, 1.0));
        self.look_through(frame.lens.matrix);
        self.draw_all(solid, frame)?;
        // The sky's matrix goes the other way, from the window to a ray.
        self.look_through((frame.lens.matrix * Mat4::from_translation(frame.lens.eye)).inverse());
        self.draw(Style { part: frame.cube, image: None, features: Features::SKY }, &[Instance::default()])?;
        self.look_through(frame.lens.matrix);
        self.draw_all(translucent, frame)
    }

    fn look_through(&mut self, matrix: Mat4) {
        self.uniforms.frame[..4].copy_from_slice(&matrix.to_cols_array_2d());
    }

    fn draw_all(&mut self, calls: &[DrawCall<'_>], frame: &Frame<'_>) -> Result<()> {
        calls.iter().try_for_each(|call| self.draw(call.style, &frame.storage.instances[call.instances.clone()]))
    }

    fn draw(&mut self, style @ Style { part, image, features }: Style<'_>, instances: &[Instance]) -> Result<()> {
        if self.last.replace(features) != Some(features) {
            let pipeline = self.programs.pipeline(self.gpu, features)?;
            self.gpu.apply_pipeline(&pipeline);
        }
        // A sampler that the shader lacks gets no texture, whatever stands in its place here.
        let mut textures = [self.targets.texels.id(); 8];
        for map in (0..Features::MAPS.len()).filter(|&map| features.has(Features::MAPS[map])) {
            let own = part.images[map].as_ref().zip(part.surface.textures[map].map(|it| it.sampler));
            if let Some((image, sampler)) = image.filter(|_| map == 0).zip(Some(Sampler::default())).or(own) {
                let is_color = [Features::BASE_MAP, Features::EMISSION_MAP].contains(&Features::MAPS[map]);
                textures[map] = self.uploads.texture(self.gpu, image, sampler, is_color);
            }
        }
        let instance_buffer = self.uploads.instances(self.gpu, instances);
        let vertices = self.uploads.vertices(self.gpu, part);
        textures[5] = vertices.morphs.as_ref().map_or(textures[5], Texture::id);
        textures[7] = self.targets.shadow_map.id();
        let used = vertices.attributes.iter().zip(ATTRIBUTES).filter(|(_, it)| it.2.is_none_or(|it| features.has(it)));
        let buffers: SmallVec<[_; 12]> = used.filter_map(|(buffer, _)| *buffer).chain([instance_buffer]).collect();
        self.gpu.apply_bindings_from_slice(&buffers, vertices.indices, &textures);
        self.uniforms.surface = surface_vectors(style);
        self.gpu.apply_uniforms(UniformsSource::table(&self.uniforms));
        self.gpu.draw(0, vertices.count, instances.len() as i32);
        Ok(())
    }
}

fn frame_vectors(Frame { lens, sky, lamps, shadows, .. }: &Frame<'_>) -> [[f32; 4]; FRAME_VECTORS] {
    let encoded = |Color { r, g, b, .. }| Vec4::from_array([r, g, b, 0].map(f32::from)) / 255.0;
    let cascade = |number: usize| shadows.cascades.get(number).or(shadows.cascades.last());
    let [first, second, third, fourth] =
        [0, 1, 2, 3].map(|number| cascade(number).map_or(Vec4::ZERO, |it| it.lookup()));
    let ([across, up, depth], window) = (shadows.rows(), Vec2::from(macroquad::miniquad::window::screen_size()));
    let (tiles, texel) = (TILES.as_vec2() / window, Vec2::from_array(map_size().map(|side| (side as f32).recip())));
    let vectors = [
        across,
        up,
        depth,
        first,
        second,
        third,
        fourth,
        Vec4::from_array([0, 1, 2, 3].map(|number| cascade(number).map_or(0.0, |it| it.end))),
        Vec4::new(texel.x, texel.y, tiles.x, tiles.y),
        lens.eye.extend(sky.fog_distance.recip()),
        lamps.towards_sun.extend(TILES.x as f32),
        lamps.sunlight.extend(0.0),
        lamps.ambient[0].extend(0.0),
        lamps.ambient[1].extend(0.0),
        encoded(sky.horizon),
        encoded(sky.zenith),
    ];
    std::array::from_fn(|index| index.checked_sub(4).map_or([0.0; 4], |index| vectors[index].into()))
}

fn surface_vectors(Style { part, image, features }: Style<'_>) -> [[f32; 4]; SURFACE_VECTORS] {
    let surface = &part.surface;
    let cutoff = match surface.alpha {
        Alpha::Mask(cutoff) if image.is_none() => cutoff,
        Alpha::Blend if image.is_none() && !features.has(Features::SHADOW) => FAINTEST,
        _ => HALF,
    };
    let mut vectors = [[0.0; 4]; SURFACE_VECTORS];
    vectors[0] = surface.color.into();
    vectors[1] = [surface.metallic, surface.roughness, surface.normal_scale, surface.occlusion_strength];
    vectors[2] = surface.emission.extend(cutoff).into();
    for (map, rows) in vectors[3..].as_chunks_mut::<2>().0.iter_mut().enumerate() {
        let texture = surface.textures[map].filter(|_| map > 0 || image.is_none());
        let (Affine2 { matrix2, translation }, set) =
            texture.map_or((Affine2::IDENTITY, 0), |it| (it.transform, it.set));
        *rows = [0, 1].map(|row| matrix2.row(row).extend(translation[row]).extend(set as f32).into());
    }
    vectors
}
