//! A model, flattened into one list of triangles.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::store::Asset;
use super::{AssetPath, Assets, gltf};
use crate::Result;

/// The triangles of a glTF file's scene, with each node's transform applied. Get one from [`Assets::model`].
#[derive(Debug, Default)]
pub struct Model {
    pub(crate) vertices: Arc<Vec<Vec3>>,
    pub(crate) triangles: Arc<Vec<[u32; 3]>>,
    /// One of each for every vertex. A normal of zero means that the triangle is flat; colours are linear.
    pub(crate) normals: Vec<Vec3>,
    pub(crate) coordinates: Vec<Vec2>,
    pub(crate) colors: Vec<Vec4>,
    pub(crate) surfaces: Vec<Surface>,
    pub(crate) pictures: Vec<Picture>,
}

/// Triangles that share a material.
#[derive(Debug)]
#[cfg_attr(not(feature = "render"), expect(dead_code))]
pub(crate) struct Surface {
    pub triangles: Range<usize>,
    /// Among the model's pictures.
    pub picture: Option<usize>,
    pub is_double_sided: bool,
}

/// A texture. A server never decodes it, and its fault does not spoil the model.
#[derive(Debug)]
#[cfg_attr(not(any(feature = "net", feature = "render")), expect(dead_code))]
pub(crate) enum Picture {
    File(AssetPath),
    Embedded(Vec<u8>),
    Faulty(crate::Error),
}

impl Model {
    /// The corners, in metres.
    pub fn vertices(&self) -> &Arc<Vec<Vec3>> {
        &self.vertices
    }

    /// Three indices into [`vertices`](Self::vertices) each, anticlockwise from outside.
    pub fn triangles(&self) -> &Arc<Vec<[u32; 3]>> {
        &self.triangles
    }
}

impl Asset for Model {
    const NOUN: &str = "model";

    fn read(file: &[u8], path: &AssetPath, assets: &Assets) -> Result<Self> {
        gltf::read(file, path, assets)
    }

    fn bytes(&self) -> usize {
        let embedded = self.pictures.iter().map(|it| if let Picture::Embedded(file) = it { file.len() } else { 0 });
        let for_a_vertex = 2 * size_of::<Vec3>() + size_of::<Vec2>() + size_of::<Vec4>();
        self.vertices.len() * for_a_vertex + size_of_val(&self.triangles[..]) + embedded.sum::<usize>()
    }
}
