//! The three shader passes: shadows, lit meshes and the sky.

use glam::{Affine3A, Mat4, Vec2, Vec3};
use macroquad::camera::{Camera as Target, set_camera};
use macroquad::color::{BLACK, BLANK, WHITE};
use macroquad::material::{Material as Shader, MaterialParams, gl_use_material, load_material};
use macroquad::miniquad::{
    BlendFactor, BlendState, BlendValue, Comparison, CullFace, Equation, PipelineParams, ShaderSource, UniformDesc,
    UniformType,
};
use macroquad::models::{Mesh, Vertex, draw_mesh};
use macroquad::shapes::draw_rectangle;
use macroquad::texture::{FilterMode, RenderPass, RenderTarget, RenderTargetParams, render_target_ex};
use macroquad::window::clear_background;

use super::batch::{Batch, Part, Shading};
use super::display::has_graphics_card;
use super::floor::patches;
use super::frame_times::in_driver;
use super::lens::{Lens, SHADOW_WIDTH, shadow_texels};
use super::textures::Textures;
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
    /// Covers what the last frame drew in the shadow map, in clip space. `None` if all of it is to be cleared.
    stains: Option<Mesh>,
    wipe: Shader,
    /// By [`Shading`], each plain and textured: a software renderer pays for whatever a shader can do.
    lit: [[Shader; 2]; 3],
    sky: Shader,
    textures: Textures,
}

impl Passes {
    pub fn new() -> Result<Self> {
        let shadow_map =
            render_target_ex(shadow_texels(), shadow_texels(), RenderTargetParams { sample_count: 1, depth: true });
        shadow_map.texture.set_filter(FilterMode::Linear);
        let both = |shading| Ok::<_, Error>([lit_shader(shading, false)?, lit_shader(shading, true)?]);
        let lit = [both(Shading::Solid)?, both(Shading::Translucent)?, both(Shading::Sunlit)?];
        for shader in lit.as_flattened() {
            shader.set_texture("ShadowMap", shadow_map.texture.clone());
            shader.set_uniform("ShadowLift", 1.2 * SHADOW_WIDTH / shadow_texels() as f32);
        }
        let (shadow, sky, textures) = (shadow_shader()?, sky_shader()?, Textures::default());
        Ok(Self { shadow_map, shadow, stains: None, wipe: wipe_shader()?, lit, sky, textures })
    }

    /// macroquad has just cleared the colours, and a software renderer does both in one go if nothing comes between.
    pub fn clear_picture(&self) {
        look_through(Mat4::IDENTITY, None, true);
        in_driver(|| clear_background(BLACK));
    }

    /// `boxes` are those of all that is in the `casters`.
    pub fn cast_shadows(&mut self, view: &View, casters: [&Batch; 2], boxes: &[Affine3A]) {
        look_through(view.sun_lens.matrix, Some(self.shadow_map.render_pass.clone()), true);
        if let Some(stains) = &self.stains {
            gl_use_material(&self.wipe);
            draw_mesh(stains);
        } else {
            in_driver(|| clear_background(BLANK));
        }
        self.stains = (!has_graphics_card()).then(|| stains(view, boxes)).flatten();
        for shader in self.lit.as_flattened().iter().chain([&self.shadow]) {
            shader.set_uniform("ShadowFloor", view.target.y.round() - SHADOW_DROP);
        }
        gl_use_material(&self.shadow);
        casters.into_iter().flat_map(Batch::parts).for_each(|part| draw_mesh(&part.mesh));
    }

    /// Turns from the shadow map to the window.
    pub fn begin_picture(&mut self, view: &View) {
        self.textures.forget_unused();
        look_through(view.lens.matrix, None, true);
        for shader in self.lit.as_flattened() {
            shader.set_uniform("SunProjection", view.sun_lens.matrix.to_cols_array());
            shader.set_uniform("Sun", view.towards_sun.to_array());
            shader.set_uniform("FogDistance", view.sky.fog_distance);
            shader.set_uniform("Eye", view.eye.to_array());
            shader.set_uniform("Horizon", channels(view.sky.horizon));
        }
        let from_eye = view.lens.matrix * Mat4::from_translation(view.eye);
        self.sky.set_uniform("Unproject", from_eye.inverse().to_cols_array());
        self.sky.set_uniform("Zenith", channels(view.sky.zenith));
        self.sky.set_uniform("Horizon", channels(view.sky.horizon));
    }

    pub fn draw_lit(&mut self, batch: &mut Batch) {
        let [plain, textured] = &self.lit[batch.shading as usize];
        for Part { mesh, image } in batch.parts_mut() {
            if let Some(image) = image {
                textured.set_uniform("TextureSize", [image.width as f32, image.height as f32]);
                mesh.texture = Some(self.textures.of(image));
            }
            gl_use_material(if image.is_some() { textured } else { plain });
            draw_mesh(mesh);
            mesh.texture = None;
        }
    }

    pub fn draw_sky(&self) {
        gl_use_material(&self.sky);
        draw_rectangle(-1.0, -1.0, 2.0, 2.0, WHITE);
    }
}

/// Hands what is queued to the graphics driver, and sets the view for what follows.
pub(super) fn look_through(matrix: Mat4, pass: Option<RenderPass>, has_depth: bool) {
    in_driver(|| set_camera(&Through { matrix, pass, has_depth }));
}

fn stains(view: &View, casters: &[Affine3A]) -> Option<Mesh> {
    // Wide enough for every ray that the shadow map holds, under the lowest sun that has patches.
    let ground =
        Affine3A::from_translation(view.target) * Affine3A::from_scale(Vec3::new(4.0, 0.01, 4.0) * SHADOW_WIDTH);
    let (patches, to_map) = (patches(ground, casters, view.towards_sun)?, view.sun_lens.matrix * ground);
    let vertex = |Vec2 { x, y: z }| {
        let at = to_map.transform_point3(Vec3::new(x, 1.0, z));
        Vertex::new(at.x, at.y, 0.0, 0.0, 0.0, BLANK)
    };
    let corners = patches.iter().flat_map(|&(low, high)| [low, low.with_x(high.x), high, low.with_y(high.y)]);
    let indices = (0..patches.len() as u16).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| quad * 4 + corner));
    Some(Mesh { vertices: corners.map(vertex).collect(), indices: indices.collect(), texture: None })
}

fn wipe_shader() -> Result<Shader> {
    let pipeline_params = PipelineParams { cull_face: CullFace::Nothing, depth_test: Comparison::Always, ..solid() };
    let params = MaterialParams { pipeline_params, ..MaterialParams::default() };
    compile(include_str!("shaders/wipe.vert"), include_str!("shaders/wipe.frag"), params)
}

fn shadow_shader() -> Result<Shader> {
    let uniforms = vec![UniformDesc::new("ShadowFloor", UniformType::Float1)];
    let params = MaterialParams { pipeline_params: solid(), uniforms, textures: Vec::new() };
    compile(include_str!("shaders/shadow.vert"), include_str!("shaders/shadow.frag"), params)
}

fn lit_shader(shading: Shading, is_textured: bool) -> Result<Shader> {
    let (alpha, rest) =
        (BlendFactor::Value(BlendValue::SourceAlpha), BlendFactor::OneMinusValue(BlendValue::SourceAlpha));
    let params = MaterialParams {
        pipeline_params: PipelineParams {
            color_blend: (shading == Shading::Translucent).then(|| BlendState::new(Equation::Add, alpha, rest)),
            ..solid()
        },
        uniforms: vec![
            UniformDesc::new("SunProjection", UniformType::Mat4),
            UniformDesc::new("Sun", UniformType::Float3),
            UniformDesc::new("Eye", UniformType::Float3),
            UniformDesc::new("Horizon", UniformType::Float3),
            UniformDesc::new("FogDistance", UniformType::Float1),
            UniformDesc::new("ShadowFloor", UniformType::Float1),
            UniformDesc::new("ShadowLift", UniformType::Float1),
            UniformDesc::new("TextureSize", UniformType::Float2),
        ],
        textures: vec!["ShadowMap".to_owned()],
    };
    let define = |(name, is_on)| if is_on { format!("#define {name}\n") } else { String::new() };
    let options = [
        ("TEXTURED", is_textured),
        ("FINE", has_graphics_card()),
        // A shadow hardly shows on what is translucent.
        ("SUNLIT", shading != Shading::Solid && !has_graphics_card()),
        ("BEHIND", shading == Shading::Sunlit),
    ];
    let head = format!("#version 100\n{}", options.map(define).concat());
    let [vertex, fragment] =
        [include_str!("shaders/lit.vert"), include_str!("shaders/lit.frag")].map(|it| head.clone() + it);
    compile(&vertex, &fragment, params)
}

fn sky_shader() -> Result<Shader> {
    let params = MaterialParams {
        pipeline_params: PipelineParams { cull_face: CullFace::Nothing, ..solid() },
        uniforms: vec![
            UniformDesc::new("Unproject", UniformType::Mat4),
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
    has_depth: bool,
}

impl Target for Through {
    fn matrix(&self) -> macroquad::math::Mat4 {
        macroquad::math::Mat4::from_cols_array(&self.matrix.to_cols_array())
    }

    fn depth_enabled(&self) -> bool {
        self.has_depth
    }

    fn render_pass(&self) -> Option<RenderPass> {
        self.pass.clone()
    }

    fn viewport(&self) -> Option<(i32, i32, i32, i32)> {
        None
    }
}
