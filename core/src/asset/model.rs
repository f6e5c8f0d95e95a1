//! A model, flattened into one list of triangles.

use std::sync::Arc;

use glam::Vec3;

use super::gltf::{Gltf, Node, Primitive, Topology, rest_places};
use super::{AssetPath, Assets, invalid, over_limit};
use crate::Result;

/// The limit on vertices, and on triangles. It counts a mesh once for each node that shows it.
const MAX_COUNT: usize = 2_000_000;

/// How far a vertex may be from the model's origin, in metres.
const FARTHEST: f32 = 1e6;

/// The triangles of a glTF file's scene as it stands when no clip plays. Get one from [`Assets::model`].
#[derive(Debug, Default)]
pub struct Model {
    vertices: Arc<Vec<Vec3>>,
    triangles: Arc<Vec<[u32; 3]>>,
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

    fn flatten(gltf: &Gltf, nodes: &[Node]) -> Result<Self> {
        let primitives = |node: &Node| gltf.primitives(node).iter().filter(|it| it.topology == Topology::Triangles);
        let total = |count: fn(&Primitive) -> usize| nodes.iter().flat_map(primitives).map(count).sum::<usize>();
        for (count, what) in
            [(total(|it| it.positions.len()), "vertices"), (total(|it| it.indices.len() / 3), "triangles")]
        {
            if count > MAX_COUNT {
                return Err(over_limit(format_args!("it has {count} {what} to collide with"), MAX_COUNT));
            }
        }
        let (places, mut vertices, mut triangles) = (rest_places(nodes), Vec::new(), Vec::new());
        for (node, place) in nodes.iter().zip(&places) {
            for primitive in primitives(node) {
                let first = vertices.len() as u32;
                for (vertex, position) in primitive.morphed(&node.weights).enumerate() {
                    let position = match node.skin.filter(|_| !primitive.joints.is_empty()) {
                        Some(skin) => gltf.skins[skin].deform(primitive, vertex, position, &places),
                        None => place.transform_point3(position),
                    };
                    if !position.abs().cmple(Vec3::splat(FARTHEST)).all() {
                        return Err(invalid(format_args!(
                            "a vertex is at {position}; each must be within {FARTHEST} m"
                        )));
                    }
                    vertices.push(position);
                }
                let is_mirrored = node.skin.is_none() && place.determinant() < 0.0;
                let outwards = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
                triangles.extend(primitive.indices.as_chunks().0.iter().map(|it| outwards(it).map(|it| first + it)));
            }
        }
        if triangles.is_empty() {
            return Err(invalid("its scene has no triangles"));
        }
        Ok(Self { vertices: Arc::new(vertices), triangles: Arc::new(triangles) })
    }
}

impl Assets {
    /// The glTF model at `path`: a `.glb` file, or a `.gltf` file with its buffers.
    ///
    /// # Errors
    /// If it is missing, broken or over a limit. The error names the file.
    pub fn model(&self, path: &AssetPath) -> Result<Arc<Model>> {
        let figure = self.figure(path)?;
        let flatten = || {
            let kept = Model::flatten(&figure.gltf, figure.nodes())
                .and_then(|it| self.keep(size_of_val(&it.vertices[..]) + size_of_val(&it.triangles[..]), it));
            kept.map_err(|error| error.context(format_args!("cannot load the model `{path}`")))
        };
        match figure.mesh {
            // A level has many meshes, which must not count against the limit on files.
            Some(mesh) => figure.gltf.meshes[mesh].model.get_or_init(flatten).clone(),
            None => self.cached(path, flatten),
        }
    }
}
