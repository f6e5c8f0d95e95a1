//! Meshes: the vertices and indices of their primitives.

use std::sync::{Arc, OnceLock};

use glam::{Vec3, Vec4};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Accessor, Index};

use super::Node;
use super::buffers::Buffers;
use super::document::{item, known};
use crate::Result;
use crate::asset::{Model, invalid, over_limit};

/// A primitive's vertices times its morph targets. They fill a texture, with two texels each.
const MAX_MORPHED_VERTICES: usize = 2 << 20;

#[derive(Debug, Default)]
pub(crate) struct GltfMesh {
    pub name: String,
    pub primitives: Vec<Primitive>,
    /// A node that shows only this mesh, at the origin.
    pub alone: Node,
    /// What colliders make of that node.
    pub(in crate::asset) model: OnceLock<Result<Arc<Model>>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Topology {
    Points,
    Lines,
    #[default]
    Triangles,
}

/// Vertices that share a material. Each list of attributes is empty, or as long as `positions`.
#[derive(Debug, Default)]
pub(crate) struct Primitive {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub tangents: Vec<[f32; 4]>,
    /// The sets of texture coordinates that its material uses.
    pub coordinates: [Vec<[f32; 2]>; 2],
    /// Linear.
    pub colors: Vec<[f32; 4]>,
    /// The four joints that move each vertex most, and their weights, which add up to 1.
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
    /// For each morph target and each vertex, how far it moves the position and the normal.
    pub morphs: Vec<[[f32; 4]; 2]>,
    pub topology: Topology,
    pub indices: Vec<u32>,
    pub surface: usize,
    /// The corners of the box around `positions`, and for each morph target the furthest that it moves a vertex.
    pub corners: [Vec3; 2],
    pub morph_reaches: Vec<f32>,
}

impl Primitive {
    /// The positions with these weights of the morph targets.
    pub fn morphed<'a>(&'a self, weights: &'a [f32]) -> impl Iterator<Item = Vec3> + 'a {
        self.positions.iter().enumerate().map(move |(vertex, &position)| {
            let moves = self.morphs.iter().skip(vertex).step_by(self.positions.len()).zip(weights);
            moves.fold(position.into(), |at: Vec3, ([by, _], &weight)| at + Vec3::from_slice(by) * weight)
        })
    }

    /// `sets` gives the two sets of texture coordinates that a material uses. `None` if there is nothing to draw.
    pub(super) fn read(
        written: &json::mesh::Primitive,
        buffers: &Buffers<'_>,
        sets: impl Fn(usize) -> [Option<u32>; 2],
    ) -> Result<Option<Self>> {
        let attribute = |semantic| written.attributes.get(&Checked::Valid(semantic)).copied();
        let Some(positions) = attribute(Semantic::Positions) else { return Ok(None) };
        let (materials, positions) = (&buffers.document.materials, buffers.floats(positions)?);
        let surface = written.material.map(|it| item(materials, it.value(), "material").map(|_| it.value()));
        let (surface, count) = (surface.transpose()?.unwrap_or(materials.len()), positions.len());
        let corners = positions.iter().try_fold([Vec3::MAX, Vec3::MIN], |[low, high], &it| {
            Vec3::from(it).is_finite().then(|| [low.min(it.into()), high.max(it.into())])
        });
        buffers.spend::<Self>(1)?;
        let [first_set, second_set] = sets(surface).map(|set| attribute(Semantic::TexCoords(set?)));
        let mut primitive = Self {
            corners: corners.ok_or_else(|| invalid("a vertex is not at a finite place"))?,
            positions,
            normals: values(buffers, attribute(Semantic::Normals), count)?,
            tangents: values(buffers, attribute(Semantic::Tangents), count)?,
            coordinates: [values(buffers, first_set, count)?, values(buffers, second_set, count)?],
            colors: values(buffers, attribute(Semantic::Colors(0)), count)?,
            surface,
            ..Self::default()
        };
        primitive.read_indices(written, buffers)?;
        primitive.read_morphs(written.targets.as_deref().unwrap_or_default(), buffers)?;
        for set in 0.. {
            let Some(pair) = attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set))) else { break };
            primitive.add_influences(pair, buffers)?;
        }
        for weights in &mut primitive.weights {
            let total: f32 = weights.iter().sum();
            *weights = if total.is_normal() { weights.map(|it| it / total) } else { Vec4::X.into() };
        }
        Ok((!primitive.indices.is_empty()).then_some(primitive))
    }

    /// Turns strips, fans and loops into lists.
    fn read_indices(&mut self, written: &json::mesh::Primitive, buffers: &Buffers<'_>) -> Result<()> {
        let count = self.positions.len();
        let listed: Vec<u32> = match written.indices {
            Some(indices) => buffers.integers::<1>(indices)?.into_flattened(),
            None => buffers.spend::<u32>(count).map(|()| (0..count as u32).collect())?,
        };
        if let Some(index) = listed.iter().find(|&&index| index as usize >= count) {
            return Err(invalid(format_args!("a triangle names vertex {index}, but there are {count}")));
        }
        let (mode, length) = (known(&written.mode, "mode")?, listed.len());
        let lines = |count: usize| {
            buffers.spend::<[u32; 2]>(count)?;
            Ok::<_, crate::Error>((0..count).flat_map(|n| [listed[n], listed[(n + 1) % length]]).collect())
        };
        let triangles = |corners: fn(usize) -> [usize; 3]| {
            buffers.spend::<[u32; 3]>(length)?;
            Ok::<_, crate::Error>((0..length.saturating_sub(2)).flat_map(corners).map(|it| listed[it]).collect())
        };
        (self.topology, self.indices) = match mode {
            Mode::LineLoop => (Topology::Lines, lines(length)?),
            Mode::LineStrip => (Topology::Lines, lines(length.saturating_sub(1))?),
            Mode::TriangleStrip => (Topology::Triangles, triangles(|n| [n, n + 1 + n % 2, n + 2 - n % 2])?),
            Mode::TriangleFan => (Topology::Triangles, triangles(|n| [n + 1, n + 2, 0])?),
            Mode::Points => (Topology::Points, listed),
            Mode::Lines => (Topology::Lines, listed),
            Mode::Triangles => (Topology::Triangles, listed),
        };
        let corners = self.topology as usize + 1;
        self.indices.truncate(self.indices.len() / corners * corners);
        Ok(())
    }

    fn read_morphs(&mut self, targets: &[json::mesh::MorphTarget], buffers: &Buffers<'_>) -> Result<()> {
        let count = self.positions.len();
        if count.saturating_mul(targets.len()) > MAX_MORPHED_VERTICES {
            let what = format_args!("it has {} morph targets of {count} vertices", targets.len());
            return Err(over_limit(what, format_args!("{MAX_MORPHED_VERTICES} together")));
        }
        buffers.spend::<[[f32; 4]; 2]>(count * targets.len())?;
        for target in targets {
            let moves: [Vec<[f32; 3]>; 2] =
                [values(buffers, target.positions, count)?, values(buffers, target.normals, count)?];
            let texel =
                |moves: &Vec<[f32; 3]>, vertex: usize| moves.get(vertex).map_or([0.0; 4], |&[x, y, z]| [x, y, z, 0.0]);
            self.morphs.extend((0..count).map(|vertex| moves.each_ref().map(|moves| texel(moves, vertex))));
            self.morph_reaches.push(moves[0].iter().map(|&by| Vec3::from(by).length()).fold(0.0, f32::max));
        }
        Ok(())
    }

    /// Takes in one set of four joints for each vertex, and keeps the four strongest so far.
    fn add_influences(
        &mut self,
        (joints, weights): (Index<Accessor>, Index<Accessor>),
        buffers: &Buffers<'_>,
    ) -> Result<()> {
        let count = self.positions.len();
        let (joints, weights) = (buffers.integers::<4>(joints)?, values::<4>(buffers, Some(weights), count)?);
        check_count(joints.len(), count)?;
        self.joints.resize(count, [0; 4]);
        self.weights.resize(count, [0.0; 4]);
        for vertex in 0..count {
            let (kept_joints, kept) = (&mut self.joints[vertex], &mut self.weights[vertex]);
            for (joint, weight) in joints[vertex].into_iter().zip(weights[vertex]) {
                let weakest = (0..4).min_by(|&a, &b| kept[a].total_cmp(&kept[b])).unwrap_or(0);
                if weight > kept[weakest] {
                    (kept_joints[weakest], kept[weakest]) = (joint.try_into().unwrap_or(u16::MAX), weight);
                }
            }
        }
        Ok(())
    }
}

/// An attribute's value for each of `count` vertices, or none. What is not finite becomes 0.
fn values<const N: usize>(
    buffers: &Buffers<'_>,
    accessor: Option<Index<Accessor>>,
    count: usize,
) -> Result<Vec<[f32; N]>> {
    let Some(accessor) = accessor else { return Ok(Vec::new()) };
    let mut values = buffers.floats::<N>(accessor)?;
    values.as_flattened_mut().iter_mut().filter(|it| !it.is_finite()).for_each(|it| *it = 0.0);
    check_count(values.len(), count).map(|()| values)
}

fn check_count(values: usize, vertices: usize) -> Result<()> {
    if values == vertices {
        return Ok(());
    }
    Err(invalid(format_args!("an attribute has {values} values for {vertices} vertices")))
}
