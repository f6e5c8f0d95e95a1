//! Reads glTF 2.0. Every index in what it returns has been checked, so its users need not.

mod buffers;
mod clip;
mod document;
mod mesh;
mod nodes;
mod pose;
mod surface;

use std::sync::Arc;

pub(crate) use self::clip::ModelClip;
pub(crate) use self::mesh::{GltfMesh, Primitive, Topology};
pub(crate) use self::nodes::{GltfLight, LightShape, Node, Skin, rest_places};
#[cfg(any(feature = "net", feature = "render"))]
pub(crate) use self::pose::Pose;
#[cfg(feature = "render")]
pub(crate) use self::surface::{Alpha, Sampler};
pub(crate) use self::surface::{Picture, Surface};
use super::store::Asset;
use super::{AssetPath, Assets};
use crate::suggest::advice;
use crate::{Error, ErrorKind, Result};

/// A parsed file.
#[derive(Debug, Default)]
pub(crate) struct Gltf {
    /// Parents come before their children. Nodes outside the default scene come last, and show nothing.
    pub nodes: Vec<Node>,
    pub nodes_in_scene: usize,
    /// Those that the scene does not show are empty.
    pub meshes: Vec<GltfMesh>,
    /// The file's materials, and then the default one.
    pub surfaces: Vec<Surface>,
    pub pictures: Vec<Picture>,
    pub skins: Vec<Skin>,
    pub clips: Vec<ModelClip>,
    /// What is wrong with it, but leaves the rest usable.
    pub omissions: Vec<Error>,
}

impl Asset for Gltf {
    const NOUN: &str = "model";

    fn read(path: &AssetPath, assets: &Assets) -> Result<Arc<Self>> {
        let file = assets.file(path)?;
        let (document, own_buffer) = document::parse(&file)?;
        let buffers = buffers::Buffers::load(&document, own_buffer, path, assets)?;
        let mut gltf = Self { omissions: document.omissions().collect(), ..Self::default() };
        gltf.read_surfaces(&buffers, path)?;
        let numbers = gltf.read_nodes(&buffers)?;
        gltf.read_clips(&buffers, &numbers)?;
        assets.keep(buffers.spent.get(), gltf)
    }
}

impl Gltf {
    pub fn primitives(&self, node: &Node) -> &[Primitive] {
        node.mesh.map_or(&[], |mesh| &self.meshes[mesh].primitives)
    }

    /// The first mesh of that name, or else the one of that number.
    pub fn find_mesh(&self, name: &str) -> Option<usize> {
        let named = self.meshes.iter().position(|mesh| mesh.name == name);
        named.or(name.parse().ok()).filter(|&mesh| self.meshes.get(mesh).is_some_and(|it| !it.primitives.is_empty()))
    }
}

/// What a path shows: a file's scene, or one of its meshes alone.
#[derive(Clone, Debug)]
pub(crate) struct Figure {
    pub gltf: Arc<Gltf>,
    pub mesh: Option<usize>,
}

impl Figure {
    pub fn nodes(&self) -> &[Node] {
        self.mesh.map_or(&self.gltf.nodes, |mesh| std::slice::from_ref(&self.gltf.meshes[mesh].alone))
    }

    pub fn clips(&self) -> &[ModelClip] {
        if self.mesh.is_some() { &[] } else { &self.gltf.clips }
    }

    /// The index of a node, which the error calls a `noun`.
    pub fn node(&self, name: &str, noun: &str) -> Result<usize> {
        find(self.nodes().iter().map(|node| node.name.as_str()), name, noun)
    }

    pub fn clip(&self, name: &str) -> Result<&ModelClip> {
        find(self.clips().iter().map(|clip| clip.name.as_str()), name, "clip").map(|index| &self.clips()[index])
    }
}

fn find<'a>(names: impl Iterator<Item = &'a str> + Clone, name: &str, noun: &str) -> Result<usize> {
    names.clone().position(|other| other == name).ok_or_else(|| unknown(names, name, noun))
}

#[cold]
fn unknown<'a>(names: impl Iterator<Item = &'a str> + Clone, name: &str, noun: &str) -> Error {
    let plural = if noun == "mesh" { "meshes".to_owned() } else { format!("{noun}s") };
    let advice = advice(name, &plural, names.filter(|name| !name.is_empty()).take(crate::suggest::COMPARED));
    Error::new(ErrorKind::Missing, format!("it has no {noun} {}; {advice}", crate::suggest::quoted(name)))
}

impl Assets {
    pub(crate) fn figure(&self, path: &AssetPath) -> Result<Figure> {
        let (file, name) = path.split();
        let gltf = self.load::<Gltf>(&file)?;
        let mesh = name.map(|name| {
            gltf.find_mesh(name).ok_or_else(|| {
                let names = gltf.meshes.iter().filter(|it| !it.primitives.is_empty()).map(|it| it.name.as_str());
                unknown(names, name, "mesh").context(format_args!("cannot load the model `{path}`"))
            })
        });
        Ok(Figure { mesh: mesh.transpose()?, gltf })
    }
}
