//! The three shader passes: shadows, lit meshes and the sky.

use glam::{Mat4, Vec3};
use macroquad::camera::{Camera as Target, set_camera};
use macroquad::color::{BLACK, BLANK, WHITE};
use macroquad::material::{Material as Shader, MaterialParams, gl_use_material, load_material};
use macroquad::miniquad::{
    BlendFactor, BlendState, BlendValue, Comparison, CullFace, Equation, PipelineParams, ShaderSource, UniformDesc,
    UniformType,
};
use macroquad::shapes::draw_rectangle;
use macroquad::texture::{FilterMode, RenderPass, RenderTarget, RenderTargetParams, render_target_ex};
use macroquad::window::clear_background;

use super::batch::Batch;
use super::lens::{Lens, SHADOW_TEXELS, SHADOW_WIDTH};
use crate::render::{Color, Sky};
use crate::{Error, ErrorKind, Result};

/// The shadow map holds 48 metres of height, starting this far below what the camera looks at.
const SHADOW_DROP: f32 = 24.0;

/// What the passes of one frame share.
pub(super) struct View {
    pub eye: Vec3,
    pub target: Vec3,
    pub lens: Lens,
    pub towards_sun: Vec3,
    pub sun_lens: Lens,
    pub sky: Sky,
}

pub(super) struct Passes {
    shadow_map: RenderTarget,
    shadow: Shader,
    lit: Shader,
    sky: Shader,
}

impl Passes {
    pub fn new() -> Result<Self> {
        let shadow_map =
            render_target_ex(SHADOW_TEXELS, SHADOW_TEXELS, RenderTargetParams { sample_count: 1, depth: true });
        shadow_map.texture.set_filter(FilterMode::Linear);
        let lit = lit_shader()?;
        lit.set_texture("ShadowMap", shadow_map.texture.clone());
        lit.set_uniform("ShadowLift", 1.2 * SHADOW_WIDTH / SHADOW_TEXELS as f32);
        Ok(Self { shadow_map, shadow: shadow_shader()?, lit, sky: sky_shader()? })
    }

    pub fn cast_shadows(&self, view: &View, casters: [&Batch; 2]) {
        set_camera(&Through { matrix: view.sun_lens.matrix, pass: Some(self.shadow_map.render_pass.clone()) });
        clear_background(BLANK);
        for shader in [&self.shadow, &self.lit] {
            shader.set_uniform("ShadowFloor", view.target.y.round() - SHADOW_DROP);
        }
        gl_use_material(&self.shadow);
        casters.into_iter().for_each(Batch::draw);
    }

    /// Turns from the shadow map to the window.
    pub fn begin_picture(&self, view: &View) {
        set_camera(&Through { matrix: view.lens.matrix, pass: None });
        clear_background(BLACK);
        self.lit.set_uniform("SunProjection", view.sun_lens.matrix.to_cols_array());
        self.lit.set_uniform("Sun", view.towards_sun.to_array());
        self.lit.set_uniform("FogDistance", view.sky.fog_distance);
        self.sky.set_uniform("Unproject", view.lens.matrix.inverse().to_cols_array());
        self.sky.set_uniform("Zenith", channels(view.sky.zenith));
        for shader in [&self.lit, &self.sky] {
            shader.set_uniform("Eye", view.eye.to_array());
            shader.set_uniform("Horizon", channels(view.sky.horizon));
        }
    }

    pub fn draw_lit(&self, batch: &Batch) {
        gl_use_material(&self.lit);
        batch.draw();
    }

    pub fn draw_sky(&self) {
        gl_use_material(&self.sky);
        draw_rectangle(-1.0, -1.0, 2.0, 2.0, WHITE);
    }
}

fn shadow_shader() -> Result<Shader> {
    let uniforms = vec![UniformDesc::new("ShadowFloor", UniformType::Float1)];
    let params = MaterialParams { pipeline_params: solid(), uniforms, textures: Vec::new() };
    compile(include_str!("shaders/shadow.vert"), include_str!("shaders/shadow.frag"), params)
}

fn lit_shader() -> Result<Shader> {
    let (alpha, rest) =
        (BlendFactor::Value(BlendValue::SourceAlpha), BlendFactor::OneMinusValue(BlendValue::SourceAlpha));
    let params = MaterialParams {
        pipeline_params: PipelineParams { color_blend: Some(BlendState::new(Equation::Add, alpha, rest)), ..solid() },
        uniforms: vec![
            UniformDesc::new("SunProjection", UniformType::Mat4),
            UniformDesc::new("Sun", UniformType::Float3),
            UniformDesc::new("Eye", UniformType::Float3),
            UniformDesc::new("Horizon", UniformType::Float3),
            UniformDesc::new("FogDistance", UniformType::Float1),
            UniformDesc::new("ShadowFloor", UniformType::Float1),
            UniformDesc::new("ShadowLift", UniformType::Float1),
        ],
        textures: vec!["ShadowMap".to_owned()],
    };
    compile(include_str!("shaders/lit.vert"), include_str!("shaders/lit.frag"), params)
}

fn sky_shader() -> Result<Shader> {
    let params = MaterialParams {
        pipeline_params: PipelineParams { cull_face: CullFace::Nothing, ..solid() },
        uniforms: vec![
            UniformDesc::new("Unproject", UniformType::Mat4),
            UniformDesc::new("Eye", UniformType::Float3),
            UniformDesc::new("Zenith", UniformType::Float3),
            UniformDesc::new("Horizon", UniformType::Float3),
        ],
        textures: Vec::new(),
    };
    compile(include_str!("shaders/sky.vert"), include_str!("shaders/sky.frag"), params)
}

/// Every pass writes depth, because miniquad tests depth only where it also writes it.
fn solid() -> PipelineParams {
    PipelineParams {
        cull_face: CullFace::Back,
        depth_test: Comparison::LessOrEqual,
        depth_write: true,
        ..Default::default()
    }
}

fn compile(vertex: &str, fragment: &str, params: MaterialParams) -> Result<Shader> {
    load_material(ShaderSource::Glsl { vertex, fragment }, params)
        .map_err(|error| Error::new(ErrorKind::Io, format!("the graphics driver refused a shader: {error}")))
}

fn channels(color: Color) -> [f32; 3] {
    [color.r, color.g, color.b].map(|channel| f32::from(channel) / 255.0)
}

struct Through {
    matrix: Mat4,
    pass: Option<RenderPass>,
}

impl Target for Through {
    fn matrix(&self) -> macroquad::math::Mat4 {
        macroquad::math::Mat4::from_cols_array(&self.matrix.to_cols_array())
    }

    fn depth_enabled(&self) -> bool {
        true
    }

    fn render_pass(&self) -> Option<RenderPass> {
        self.pass.clone()
    }

    fn viewport(&self) -> Option<(i32, i32, i32, i32)> {
        None
    }
}
