//! Materials, their textures, and where the images are.

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::{self, Index};
use serde::Deserialize;

use super::Gltf;
use super::buffers::{Buffers, UriTarget};
use super::document::{Document, item, known};
use crate::Result;
use crate::asset::{AssetPath, invalid};

/// A glTF material. Colours are linear.
#[derive(Clone, Debug)]
pub(crate) struct Surface {
    pub color: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    pub emission: Vec3,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha: Alpha,
    pub is_double_sided: bool,
    pub is_unlit: bool,
    /// The base colour, metallic-roughness, normal, occlusion and emissive maps.
    pub textures: [Option<Texture>; 5],
    /// The numbers of the sets of texture coordinates that those use.
    pub(super) sets: [Option<u32>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Alpha {
    Opaque,
    /// There is a hole where the opacity is below this.
    Mask(f32),
    Blend,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Texture {
    pub picture: usize,
    pub sampler: Sampler,
    /// Which of a primitive's two sets of coordinates it uses, and how it transforms them.
    pub set: usize,
    pub transform: Affine2,
}

/// In OpenGL's numbers, which are glTF's too. A filter that the file leaves open is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampler {
    pub magnify: Option<u32>,
    pub minify: Option<u32>,
    pub wrap: [u32; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self { magnify: None, minify: None, wrap: [json::texture::REPEAT; 2] }
    }
}

/// An image's file. A server never decodes it, and its fault does not spoil the model.
#[derive(Debug)]
pub(crate) enum Picture {
    File(AssetPath),
    Embedded(Vec<u8>),
    Faulty(crate::Error),
}

impl Gltf {
    pub(super) fn read_surfaces(&mut self, buffers: &Buffers<'_>, path: &AssetPath) -> Result<()> {
        let document = buffers.document;
        buffers.spend::<Surface>(document.materials.len() + 1)?;
        for (number, material) in document.materials.iter().chain([&json::Material::default()]).enumerate() {
            let surface = Surface::read(material, document);
            self.surfaces.push(surface.map_err(|error| error.context(format_args!("material {number}")))?);
        }
        let pictures = document.images.iter().map(|image| read_picture(image, buffers, path));
        self.pictures = pictures.map(|picture| picture.unwrap_or_else(Picture::Faulty)).collect();
        self.pictures.push(Picture::Faulty(invalid("it has no image; export it as PNG, JPEG or WebP")));
        buffers.spend::<Picture>(self.pictures.len())
    }
}

fn read_picture(image: &json::Image, buffers: &Buffers<'_>, path: &AssetPath) -> Result<Picture> {
    let embedded = |file: &[u8]| {
        // Only a window decodes images.
        let file = if cfg!(feature = "render") { file } else { &[] };
        buffers.spend::<u8>(file.len()).map(|()| Picture::Embedded(file.to_vec()))
    };
    match (&image.uri, image.buffer_view) {
        (Some(uri), _) => match UriTarget::of(uri, path)? {
            UriTarget::File(path) => Ok(Picture::File(path)),
            UriTarget::Inline(file) => embedded(&file),
        },
        (None, Some(view)) => embedded(buffers.view(view.value())?),
        (None, None) => Err(invalid("it has no image")),
    }
}

/// A material's use of a texture: which, with what set of coordinates, and how transformed.
type Use = (Index<json::Texture>, u32, Option<TextureTransform>);

impl Surface {
    /// White paint, which a shape's own colour multiplies.
    pub const PAINT: Self = Self {
        color: Vec4::ONE,
        metallic: 0.0,
        roughness: 0.5,
        emission: Vec3::ZERO,
        normal_scale: 1.0,
        occlusion_strength: 1.0,
        alpha: Alpha::Opaque,
        is_double_sided: false,
        is_unlit: false,
        textures: [None; 5],
        sets: [None; 2],
    };

    fn read(material: &json::Material, document: &Document) -> Result<Self> {
        let (paint, extensions) = (&material.pbr_metallic_roughness, material.extensions.as_ref());
        let strength = extensions.and_then(|it| it.emissive_strength.as_ref()).map_or(1.0, |it| it.emissive_strength.0);
        let mut surface = Self {
            color: paint.base_color_factor.0.into(),
            metallic: paint.metallic_factor.0,
            roughness: paint.roughness_factor.0,
            emission: Vec3::from(material.emissive_factor.0) * strength,
            normal_scale: material.normal_texture.as_ref().map_or(1.0, |it| it.scale),
            occlusion_strength: material.occlusion_texture.as_ref().map_or(1.0, |it| it.strength.0),
            alpha: match known(&material.alpha_mode, "alphaMode")? {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Mask(material.alpha_cutoff.unwrap_or_default().0),
                AlphaMode::Blend => Alpha::Blend,
            },
            is_double_sided: material.double_sided,
            is_unlit: extensions.is_some_and(|it| it.unlit.is_some()),
            ..Self::PAINT
        };
        let plain = |info: &Option<json::texture::Info>| {
            let info = info.as_ref()?;
            Some((info.index, info.tex_coord, info.extensions.as_ref().and_then(|it| it.texture_transform.clone())))
        };
        // The crate does not look for a transform on the normal and occlusion maps.
        let transform = |others: Option<&serde_json::Map<_, _>>| {
            TextureTransform::deserialize(others?.get("KHR_texture_transform")?).ok()
        };
        let (normal, occlusion) = (material.normal_texture.as_ref(), material.occlusion_texture.as_ref());
        let uses: [Option<Use>; 5] = [
            plain(&paint.base_color_texture),
            plain(&paint.metallic_roughness_texture),
            normal.map(|it| (it.index, it.tex_coord, transform(it.extensions.as_ref().map(|it| &it.others)))),
            occlusion.map(|it| (it.index, it.tex_coord, transform(it.extensions.as_ref().map(|it| &it.others)))),
            plain(&material.emissive_texture),
        ];
        for (map, written) in uses.into_iter().enumerate() {
            surface.textures[map] = written.map(|it| surface.read_texture(it, document)).transpose()?;
        }
        // A pattern may take the place of its textures.
        surface.sets[0].get_or_insert(0);
        Ok(surface)
    }

    fn read_texture(&mut self, (index, set, transform): Use, document: &Document) -> Result<Texture> {
        let (texture, transform) = (item(&document.textures, index.value(), "texture")?, transform.unwrap_or_default());
        let number = transform.tex_coord.unwrap_or(set);
        let set = self.sets.iter_mut().position(|known| *known.get_or_insert(number) == number);
        let webp = texture.extensions.as_ref().and_then(|it| it.others.get("EXT_texture_webp")?["source"].as_u64());
        let source = webp.map_or(texture.source.value(), |source| source as usize);
        let sampler = texture.sampler.map(|it| item(&document.samplers, it.value(), "sampler")).transpose()?;
        let (scale, offset) = (Vec2::from(transform.scale.0), Vec2::from(transform.offset.0));
        Ok(Texture {
            picture: source.min(document.images.len()),
            sampler: sampler.map(Sampler::read).transpose()?.unwrap_or_default(),
            set: set.ok_or_else(|| invalid("it uses three UV maps; export it with at most two"))?,
            // Texture coordinates run downwards, and the angle is anticlockwise as the image is seen.
            transform: Affine2::from_scale_angle_translation(scale, -transform.rotation.0, offset),
        })
    }
}

impl Sampler {
    fn read(sampler: &json::texture::Sampler) -> Result<Self> {
        let wrap = |mode| known(mode, "wrapS` or `wrapT").map(|it: WrappingMode| it.as_gl_enum());
        let magnify = sampler.mag_filter.map(|it| known(&it, "magFilter").map(|it: MagFilter| it.as_gl_enum()));
        let minify = sampler.min_filter.map(|it| known(&it, "minFilter").map(|it: MinFilter| it.as_gl_enum()));
        let wrap = [wrap(&sampler.wrap_s)?, wrap(&sampler.wrap_t)?];
        Ok(Self { magnify: magnify.transpose()?, minify: minify.transpose()?, wrap })
    }
}
