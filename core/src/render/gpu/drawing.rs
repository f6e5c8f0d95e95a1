//! A model made ready to draw: its images decoded, and its primitives in their places.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Vec3};

use super::programs::Features;
use super::shapes::Shape;
use crate::asset::gltf::{Alpha, Figure, Gltf, Primitive, Surface, Topology, rest_places};
use crate::asset::{AssetPath, Assets, Image};
use crate::{Error, ErrorKind, Result};

/// Vertices and a material: all that the instances of one draw call share.
#[derive(Debug)]
pub(super) struct Part {
    /// Orders the draw calls alike in every run.
    pub number: u32,
    pub geometry: Geometry,
    pub surface: Surface,
    /// One for each of the surface's textures.
    pub images: [Option<Arc<Image>>; 5],
    pub features: Features,
}

#[derive(Debug)]
pub(super) enum Geometry {
    Shape(Shape),
    Primitive { gltf: Arc<Gltf>, mesh: usize, index: usize },
}

impl Part {
    pub fn of_shape(shape: Shape) -> Self {
        Self::new(Geometry::Shape(shape), Surface::PAINT, Default::default(), Features::SHAPE | Features::NORMALS)
    }

    fn new(geometry: Geometry, surface: Surface, images: [Option<Arc<Image>>; 5], features: Features) -> Self {
        static MADE: AtomicU32 = AtomicU32::new(0);
        Self { number: MADE.fetch_add(1, Ordering::Relaxed), geometry, surface, images, features }
    }

    pub fn primitive(&self) -> Option<&Primitive> {
        match &self.geometry {
            Geometry::Shape(_) => None,
            Geometry::Primitive { gltf, mesh, index } => Some(&gltf.meshes[*mesh].primitives[*index]),
        }
    }
}

fn features_of(primitive: &Primitive, surface: &Surface) -> Features {
    let maps = surface.textures.map(|texture| texture.is_some());
    let has_normals = !primitive.normals.is_empty();
    let features = [
        (Features::NORMALS, has_normals),
        (Features::TANGENTS, has_normals && maps[2] && !primitive.tangents.is_empty()),
        (Features::FIRST_SET, !primitive.coordinates[0].is_empty()),
        (Features::SECOND_SET, !primitive.coordinates[1].is_empty()),
        (Features::COLORS, !primitive.colors.is_empty()),
        (Features::MORPHED, !primitive.morphs.is_empty()),
        (Features::MASKED, surface.alpha != Alpha::Opaque),
        (Features::OWN_ALPHA, surface.alpha == Alpha::Blend),
        (Features::UNLIT, surface.is_unlit || primitive.topology != Topology::Triangles && !has_normals),
        (Features::TWO_SIDED, surface.is_double_sided),
        (Features::LINES, primitive.topology == Topology::Lines),
        (Features::POINTS, primitive.topology == Topology::Points),
    ];
    features
        .into_iter()
        .chain(Features::MAPS.into_iter().zip(maps))
        .fold(Features::NONE, |all, it| all.with(it.0, it.1))
}

/// Stands for a texture or a model that could not be loaded.
pub(super) fn placeholder() -> Arc<Image> {
    static CHESSBOARD: LazyLock<Arc<Image>> = LazyLock::new(|| {
        let pixel = |number: usize| [[255, 0, 255, 255], [30, 0, 30, 255]][(number / 16 + number / 1024) % 2];
        Arc::new(Image { width: 64, height: 64, pixels: (0..64 * 64).map(pixel).collect() })
    });
    Arc::clone(&CHESSBOARD)
}

/// The parts of one file, by mesh and primitive.
#[derive(Debug)]
pub(super) struct Parts {
    pub by_mesh: Vec<Vec<Part>>,
    /// Why it has placeholders, or lacks something.
    pub faults: Vec<Error>,
}

impl Parts {
    fn read(gltf: &Arc<Gltf>, file: &AssetPath, assets: &Assets) -> Result<Arc<Self>> {
        let omissions = gltf.omissions.iter().map(|it| it.clone().context(format_args!("the model `{file}`")));
        let (mut faults, mut decoded) = (omissions.collect::<Vec<_>>(), vec![None; gltf.pictures.len()]);
        let mut image = |picture: usize| {
            let stand_in = |error: Error| {
                faults.push(error.context(format_args!("a texture of the model `{file}`")));
                placeholder()
            };
            Arc::clone(
                decoded[picture].get_or_insert_with(|| gltf.pictures[picture].image(assets).unwrap_or_else(stand_in)),
            )
        };
        let mut by_mesh = Vec::new();
        for (mesh, written) in gltf.meshes.iter().enumerate() {
            let part = |(index, primitive): (usize, &Primitive)| {
                let surface = &gltf.surfaces[primitive.surface];
                let images = surface.textures.map(|texture| texture.map(|it| image(it.picture)));
                let geometry = Geometry::Primitive { gltf: Arc::clone(gltf), mesh, index };
                Part::new(geometry, surface.clone(), images, features_of(primitive, surface))
            };
            by_mesh.push(written.primitives.iter().enumerate().map(part).collect::<Vec<_>>());
        }
        assets.keep(by_mesh.iter().map(|parts| size_of_val(&parts[..])).sum(), Self { by_mesh, faults })
    }
}

/// A box, by its middle and half its size.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bounds {
    pub centre: Vec3,
    pub half_extents: Vec3,
}

impl Bounds {
    pub fn between([low, high]: [Vec3; 2]) -> Self {
        Self { centre: (low + high) / 2.0, half_extents: (high - low) / 2.0 }
    }

    /// The upright box around this one, once it is at `place`.
    #[inline]
    pub fn at(&self, place: &Affine3A) -> Self {
        let half_extents = place.matrix3.abs().mul_vec3(self.half_extents);
        Self { centre: place.transform_point3(self.centre), half_extents }
    }
}

/// The corners of the box that also holds `point`.
pub(super) fn grown([low, high]: [Vec3; 2], point: Vec3) -> [Vec3; 2] {
    [low.min(point), high.max(point)]
}

/// What a [`Mesh::Model`](crate::render::Mesh::Model) is drawn with.
#[derive(Debug)]
pub(super) struct Drawing {
    pub figure: Figure,
    pub parts: Arc<Parts>,
    /// The nodes that have a mesh or a light, each with its place when no clip plays.
    pub shown: Vec<(usize, Affine3A)>,
    /// Whether its nodes must be posed in each frame.
    pub is_posed: bool,
    pub has_lights: bool,
    /// When no clip plays.
    pub bounds: Bounds,
}

impl Drawing {
    pub fn load(path: &AssetPath, assets: &Assets) -> Result<Self> {
        let (figure, (file, _)) = (assets.figure(path)?, path.split());
        let blame = |error: Error| error.context(format_args!("cannot load the model `{path}`"));
        let parts = assets.cached(&file, || Parts::read(&figure.gltf, &file, assets).map_err(blame))?;
        let (nodes, gltf) = (figure.nodes(), &figure.gltf);
        let (places, mut corners, mut shown) = (rest_places(nodes), [Vec3::MAX, Vec3::MIN], Vec::new());
        for (index, node) in nodes.iter().enumerate() {
            let place = Affine3A::from_mat4(places[index]);
            for primitive in gltf.primitives(node) {
                corners = match node.skin.filter(|_| !primitive.joints.is_empty()) {
                    Some(skin) => (primitive.positions.iter().enumerate())
                        .map(|(vertex, &it)| gltf.skins[skin].deform(primitive, vertex, it.into(), &places))
                        .fold(corners, grown),
                    None => {
                        let Bounds { centre, half_extents } = Bounds::between(primitive.corners).at(&place);
                        grown(grown(corners, centre - half_extents), centre + half_extents)
                    }
                };
            }
            shown.extend((!gltf.primitives(node).is_empty() || node.light.is_some()).then_some((index, place)));
        }
        let bounds = Bounds::between(if corners[0].x <= corners[1].x { corners } else { [Vec3::ZERO; 2] });
        if shown.is_empty() || !(bounds.centre + bounds.half_extents).is_finite() {
            return Err(blame(Error::new(ErrorKind::Invalid, "its scene has nothing to draw at a finite place")));
        }
        let is_posed = !figure.clips().is_empty() || nodes.iter().any(|node| node.skin.is_some());
        let has_lights = nodes.iter().any(|node| node.light.is_some());
        Ok(Self { parts, shown, is_posed, has_lights, bounds, figure })
    }
}
