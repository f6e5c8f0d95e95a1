//! The shaders. Each is compiled for just the features that a draw call needs, since a software renderer pays for
//! whatever a shader can do.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::BitOr;

use macroquad::miniquad::{
    BlendFactor, BlendState, BlendValue, BufferLayout, Comparison, CullFace, Equation, FrontFaceOrder, Pipeline,
    PipelineParams, PrimitiveType, RenderingBackend, ShaderId, ShaderMeta, ShaderSource, UniformBlockLayout,
    UniformDesc, UniformType, VertexAttribute, VertexFormat, VertexStep,
};

use super::driver::has_graphics_card;
use crate::{Error, ErrorKind, Result};

/// The vectors in the shaders' `Frame` and `Surface`. `shaders/common.glsl` names them.
pub(super) const FRAME_VECTORS: usize = 20;
pub(super) const SURFACE_VECTORS: usize = 13;

/// The samplers, in the order in which their textures are bound.
const SAMPLERS: [&str; 8] =
    ["BaseMap", "MetalMap", "NormalMap", "OcclusionMap", "EmissionMap", "Morphs", "Texels", "ShadowMap"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Features(u32);

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name),* }

        impl Features {
            $($(#[$doc])* pub const $name: Self = Self(1 << Bit::$name as u32);)*
            const NAMED: &[(Self, &str)] = &[$((Self::$name, stringify!($name))),*];
        }
    };
}

features! {
    SHAPE NORMALS TANGENTS FIRST_SET SECOND_SET COLORS SKINNED MORPHED
    BASE_MAP METAL_MAP NORMAL_MAP OCCLUSION_MAP EMISSION_MAP PATTERN
    /// It has holes where its opacity is below a cutoff.
    MASKED
    /// Its own opacity counts, and not only that of the entity's material.
    OWN_ALPHA
    UNLIT
    /// It is lit at its vertices, with a highlight only if it is `CURVED`.
    MATTE CURVED
    LAMPS
    /// No shadow falls on it. Its bit is above that of `LAMPS`, so that a floor is drawn after its patches.
    SUNLIT
    SHADOW SKY
    // These change the pipeline, and not the shader.
    BLENDED MIRRORED TWO_SIDED LINES POINTS
}

impl BitOr for Features {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Features {
    pub const NONE: Self = Self(0);
    pub const MAPS: [Self; 5] =
        [Self::BASE_MAP, Self::METAL_MAP, Self::NORMAL_MAP, Self::OCCLUSION_MAP, Self::EMISSION_MAP];

    #[inline]
    pub fn with(self, feature: Self, is_on: bool) -> Self {
        Self(if is_on { self.0 | feature.0 } else { self.0 & !feature.0 })
    }

    #[inline]
    pub fn has(self, feature: Self) -> bool {
        self.0 & feature.0 != 0
    }

    /// What the same mesh needs in a shadow map. A model casts from both sides, since it may not be closed.
    #[inline]
    pub fn of_shadow(self) -> Self {
        let of_holes = Self::MASKED | Self::BASE_MAP | Self::FIRST_SET | Self::SECOND_SET | Self::COLORS;
        let kept = (Self::SHAPE | Self::SKINNED | Self::MORPHED).with(of_holes, self.has(Self::MASKED));
        (Self(self.0 & kept.0) | Self::SHADOW)
            .with(Self::TWO_SIDED, !self.has(Self::SHAPE))
            .with(Self::MIRRORED, self.has(Self::SHAPE) && self.has(Self::MIRRORED))
    }
}

/// Each attribute of a vertex has a buffer of its own, in this order, and is read if there is its feature.
pub(super) const ATTRIBUTES: [(&str, VertexFormat, Option<Features>); 10] = [
    ("position", VertexFormat::Float3, None),
    ("normal", VertexFormat::Float3, Some(Features::NORMALS)),
    ("tangent", VertexFormat::Float4, Some(Features::TANGENTS)),
    ("first_set", VertexFormat::Float2, Some(Features::FIRST_SET)),
    ("second_set", VertexFormat::Float2, Some(Features::SECOND_SET)),
    ("color", VertexFormat::Float4, Some(Features::COLORS)),
    ("joints", VertexFormat::Short4, Some(Features::SKINNED)),
    ("weights", VertexFormat::Float4, Some(Features::SKINNED)),
    ("across", VertexFormat::Float4, Some(Features::SHAPE)),
    ("along", VertexFormat::Float3, Some(Features::SHAPE)),
];

/// The fields of an `Instance`.
const OF_INSTANCE: [&str; 7] = ["row_x", "row_y", "row_z", "paint", "finish", "cells", "size"];

#[derive(Default)]
pub(super) struct Programs {
    shaders: HashMap<Features, ShaderId>,
    pipelines: HashMap<Features, Pipeline>,
}

impl Programs {
    pub fn pipeline(&mut self, gpu: &mut dyn RenderingBackend, features: Features) -> Result<Pipeline> {
        if let Some(&known) = self.pipelines.get(&features) {
            return Ok(known);
        }
        let of_shader = Features(features.0 & (Features::BLENDED.0 - 1));
        let shader = self.shaders.get(&of_shader).copied().map_or_else(|| compile(gpu, of_shader), Ok)?;
        self.shaders.insert(of_shader, shader);
        let used = ATTRIBUTES.iter().filter(|(.., needs)| needs.is_none_or(|it| features.has(it)));
        let mut attributes: Vec<_> =
            (0..).zip(used).map(|(buffer, it)| VertexAttribute::with_buffer(it.0, it.1, buffer)).collect();
        let mut layouts = vec![BufferLayout::default(); attributes.len()];
        attributes
            .extend(OF_INSTANCE.map(|name| VertexAttribute::with_buffer(name, VertexFormat::Float4, layouts.len())));
        layouts.push(BufferLayout { step_func: VertexStep::PerInstance, ..BufferLayout::default() });
        let pipeline = gpu.new_pipeline(&layouts, &attributes, shader, params(features));
        Ok(*self.pipelines.entry(features).or_insert(pipeline))
    }
}

/// Every pipeline writes depth, because miniquad tests depth only where it also writes it.
fn params(features: Features) -> PipelineParams {
    let (alpha, rest) =
        (BlendFactor::Value(BlendValue::SourceAlpha), BlendFactor::OneMinusValue(BlendValue::SourceAlpha));
    let pick = |feature| features.has(feature);
    PipelineParams {
        cull_face: if pick(Features::TWO_SIDED) { CullFace::Nothing } else { CullFace::Back },
        front_face_order: if pick(Features::MIRRORED) {
            FrontFaceOrder::Clockwise
        } else {
            FrontFaceOrder::CounterClockwise
        },
        depth_test: Comparison::LessOrEqual,
        depth_write: true,
        color_blend: pick(Features::BLENDED).then(|| BlendState::new(Equation::Add, alpha, rest)),
        primitive_type: match (pick(Features::POINTS), pick(Features::LINES)) {
            (true, _) => PrimitiveType::Points,
            (_, true) => PrimitiveType::Lines,
            _ => PrimitiveType::Triangles,
        },
        ..PipelineParams::default()
    }
}

fn compile(gpu: &mut dyn RenderingBackend, features: Features) -> Result<ShaderId> {
    let mut head = format!("#version {}\n", if gpu.info().glsl_support.v300es { "300 es" } else { "330" });
    let names = Features::NAMED.iter().filter(|(feature, _)| features.has(*feature)).map(|(_, name)| *name);
    names.chain(has_graphics_card().then_some("FINE")).for_each(|name| _ = writeln!(head, "#define {name}"));
    let [vertex, fragment] = match features.has(Features::SKY) {
        true => [include_str!("shaders/sky.vert"), include_str!("shaders/sky.frag")],
        false => [include_str!("shaders/mesh.vert"), include_str!("shaders/mesh.frag")],
    };
    let [vertex, fragment] = [("out", vertex), ("in", fragment)]
        .map(|(way, main)| format!("{head}#define VARYING {way}\n{}{main}", include_str!("shaders/common.glsl")));
    let uniforms = [("Frame", FRAME_VECTORS), ("Surface", SURFACE_VECTORS)]
        .map(|(name, count)| UniformDesc::new(name, UniformType::Float4).array(count));
    let meta = ShaderMeta {
        uniforms: UniformBlockLayout { uniforms: uniforms.into() },
        images: SAMPLERS.map(Into::into).into(),
    };
    gpu.new_shader(ShaderSource::Glsl { vertex: &vertex, fragment: &fragment }, meta).map_err(|error| {
        Error::new(ErrorKind::Io, format!("the graphics driver refused a shader; it needs OpenGL 3.3: {error}"))
    })
}
