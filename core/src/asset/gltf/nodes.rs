//! The hierarchy, and what its nodes hold: meshes, skins, lights and custom properties.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::extensions::scene::khr_lights_punctual::Type;
use gltf::json::{self, Index};

use super::buffers::Buffers;
use super::document::{Document, item, known};
use super::{Gltf, GltfMesh, Primitive};
use crate::Result;
use crate::asset::{invalid, over_limit};
use crate::spatial::Transform;

/// The limit on primitives, which counts each once for each node that shows it.
const MAX_PRIMITIVES: usize = 65_536;

/// The limit on the vertices that skins and morph targets move, counted in the same way, and for each target.
const MAX_DEFORMED_VERTICES: usize = 64 << 20;

/// The lux of the light that shows a white surface as white: π W/m², as Blender exports it.
const WHITE_LUX: f32 = 683.0 * std::f32::consts::PI;

#[derive(Debug, Default)]
pub(crate) struct Node {
    /// Empty if it has none.
    pub name: String,
    pub parent: Option<usize>,
    /// Its place when no clip plays.
    pub rest: Transform,
    /// The same, if the file gives it as a matrix. No clip may then move it.
    pub given_matrix: Option<Mat4>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    /// One for each of its mesh's morph targets, and where they start in a pose's list.
    pub weights: Vec<f32>,
    pub first_weight: usize,
    pub light: Option<GltfLight>,
    /// Its custom properties, as JSON.
    pub extras: Option<String>,
}

/// Each node's place in the model when no clip plays. Both sides of a game must get the same bits from this.
pub(crate) fn rest_places(nodes: &[Node]) -> Vec<Mat4> {
    let mut places: Vec<Mat4> = Vec::new();
    for &Node { parent, given_matrix, rest: Transform { position, rotation, scale }, .. } in nodes {
        let local = given_matrix.unwrap_or_else(|| Mat4::from_scale_rotation_translation(scale, rotation, position));
        places.push(parent.map_or(Mat4::IDENTITY, |parent| places[parent]) * local);
    }
    places
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct GltfLight {
    pub shape: LightShape,
    /// Linear.
    pub color: Vec3,
    /// In the unit of `render::Light`.
    pub intensity: f32,
    pub range: Option<f32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum LightShape {
    Sun,
    Point,
    /// The angles from its axis to where it begins to fade and where it ends, in radians.
    Spot([f32; 2]),
}

#[derive(Debug, Default)]
pub(crate) struct Skin {
    pub joints: Vec<Joint>,
}

#[derive(Debug)]
pub(crate) struct Joint {
    pub node: usize,
    pub inverse_bind: Affine3A,
    /// How far from it the furthest vertex is that it moves, or `None` if it moves none.
    pub reach: Option<f32>,
}

impl Skin {
    /// Where the vertex at `position` goes when the nodes are at `places`.
    pub fn deform(&self, primitive: &Primitive, vertex: usize, position: Vec3, places: &[Mat4]) -> Vec3 {
        let moved = |(joint, weight): (u16, f32)| {
            let Joint { node, inverse_bind, .. } = &self.joints[usize::from(joint)];
            places[*node].transform_point3(inverse_bind.transform_point3(position)) * weight
        };
        primitive.joints[vertex].into_iter().zip(primitive.weights[vertex]).map(moved).sum()
    }

    fn read(skin: &json::Skin, buffers: &Buffers<'_>, numbers: &[usize]) -> Result<Self> {
        let matrices = skin.inverse_bind_matrices.map(|it| buffers.floats::<16>(it)).transpose()?;
        buffers.spend::<Joint>(skin.joints.len())?;
        let joint = |(number, node): (usize, &Index<json::Node>)| {
            let matrix = matrices.as_ref().map(|all| item(all, number, "inverse bind matrix")).transpose()?;
            let inverse_bind = matrix.map_or(Affine3A::IDENTITY, |it| Affine3A::from_mat4(Mat4::from_cols_array(it)));
            Ok(Joint { node: *item(numbers, node.value(), "node")?, inverse_bind, reach: None })
        };
        Ok(Self { joints: skin.joints.iter().enumerate().map(joint).collect::<Result<_>>()? })
    }

    /// Checks that the skin has the primitive's joints, and makes their reaches cover it.
    fn take_in(&mut self, primitive: &Primitive) -> Result<()> {
        let (count, morphing) = (self.joints.len(), primitive.morph_reaches.iter().sum::<f32>());
        for ((joints, weights), &position) in primitive.joints.iter().zip(&primitive.weights).zip(&primitive.positions)
        {
            for (&number, &weight) in joints.iter().zip(weights) {
                let lacking = || invalid(format_args!("a vertex names joint {number}, but its skin has {count}"));
                let Joint { inverse_bind, reach, .. } = self.joints.get_mut(usize::from(number)).ok_or_else(lacking)?;
                if weight > 0.0 {
                    let own = inverse_bind.transform_point3(position.into()).length();
                    *reach = Some(reach.unwrap_or(0.0).max(own + morphing * inverse_bind.x_axis.length()));
                }
            }
        }
        Ok(())
    }
}

impl Gltf {
    /// Reads the nodes with their meshes and skins. Returns the index of each of the document's nodes.
    pub(super) fn read_nodes(&mut self, buffers: &Buffers<'_>) -> Result<Vec<usize>> {
        let document = buffers.document;
        let (order, numbers) = self.arrange(document)?;
        buffers.spend::<(Node, GltfMesh)>(order.len() + document.meshes.len())?;
        self.meshes.resize_with(document.meshes.len(), GltfMesh::default);
        self.skins = document.skins.iter().map(|skin| Skin::read(skin, buffers, &numbers)).collect::<Result<_>>()?;
        let (mut primitives, mut deformed, mut first_weight) = (0, 0, 0);
        for (index, (number, parent)) in order.into_iter().enumerate() {
            let written = &document.nodes[number];
            let mut node = Node { parent, first_weight, ..read_node(written, buffers)? };
            if index < self.nodes_in_scene {
                self.furnish(&mut node, written, buffers)?;
            }
            let shown = node.mesh.map_or(&[][..], |mesh| &self.meshes[mesh].primitives);
            primitives += shown.len();
            deformed += shown.iter().map(|it| it.joints.len() + it.morphs.len()).sum::<usize>();
            if primitives > MAX_PRIMITIVES {
                return Err(over_limit("the model has too many primitives", MAX_PRIMITIVES));
            } else if deformed > MAX_DEFORMED_VERTICES {
                return Err(over_limit("skins and morph targets move too many vertices", MAX_DEFORMED_VERTICES));
            } else if let Some(skin) = node.skin {
                shown.iter().try_for_each(|primitive| self.skins[skin].take_in(primitive))?;
            }
            first_weight += node.weights.len();
            self.nodes.push(node);
        }
        Ok(numbers)
    }

    /// Orders the document's nodes, each with its parent's index, and also returns the index of each.
    #[expect(clippy::type_complexity)]
    fn arrange(&mut self, document: &Document) -> Result<(Vec<(usize, Option<usize>)>, Vec<usize>)> {
        const UNSEEN: usize = usize::MAX;
        let (mut order, mut numbers) = (Vec::new(), vec![UNSEEN; document.nodes.len()]);
        let tangled = |number| invalid(format_args!("node {number} is its own ancestor, or has two parents"));
        let visit = |roots: &[Index<json::Node>], order: &mut Vec<_>, numbers: &mut [usize]| {
            let mut waiting = vec![(roots, None)];
            while let Some((siblings, parent)) = waiting.pop() {
                for number in siblings.iter().map(Index::value) {
                    let children = item(&document.nodes, number, "node")?.children.as_deref().unwrap_or_default();
                    if std::mem::replace(&mut numbers[number], order.len()) != UNSEEN {
                        return Err(tangled(number));
                    }
                    waiting.push((children, Some(order.len())));
                    order.push((number, parent));
                }
            }
            Ok(())
        };
        visit(&item(&document.scenes, document.scene, "scene")?.nodes, &mut order, &mut numbers)?;
        self.nodes_in_scene = order.len();
        // A skin's joints may lie outside the scene.
        let mut is_root: Vec<_> = numbers.iter().map(|&index| index == UNSEEN).collect();
        for child in document.nodes.iter().flat_map(|node| node.children.iter().flatten()) {
            is_root.get_mut(child.value()).into_iter().for_each(|it| *it = false);
        }
        let others: Vec<_> = (0..).zip(is_root).filter(|it| it.1).map(|it| Index::new(it.0)).collect();
        visit(&others, &mut order, &mut numbers)?;
        numbers.iter().position(|&index| index == UNSEEN).map_or(Ok((order, numbers)), |number| Err(tangled(number)))
    }

    /// Gives a node of the scene its light, its mesh and its skin.
    fn furnish(&mut self, node: &mut Node, written: &json::Node, buffers: &Buffers<'_>) -> Result<()> {
        let light = written.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref());
        node.light = light.map(|it| read_light(it.light.value(), buffers.document)).transpose()?;
        let Some(number) = written.mesh.map(|it| it.value()) else { return Ok(()) };
        let mesh = item(&buffers.document.meshes, number, "mesh")?;
        if self.meshes[number].alone.mesh.is_none() {
            let read = |it| Primitive::read(it, buffers, |surface| self.surfaces[surface].sets).transpose();
            let primitives: Result<Vec<_>> = mesh.primitives.iter().filter_map(read).collect();
            let primitives = primitives.map_err(|error| error.context(format_args!("mesh {number}")))?;
            let mut weights = mesh.weights.clone().unwrap_or_default();
            weights.resize(primitives.iter().map(|it| it.morph_reaches.len()).max().unwrap_or(0), 0.0);
            let alone = Node { mesh: Some(number), weights, ..Node::default() };
            let name = mesh.name.clone().unwrap_or_default();
            self.meshes[number] = GltfMesh { name, primitives, alone, ..GltfMesh::default() };
        }
        let usual = &self.meshes[number].alone.weights;
        buffers.spend::<f32>(usual.len())?;
        node.weights = written.weights.as_ref().filter(|own| own.len() == usual.len()).unwrap_or(usual).clone();
        node.skin = written.skin.map(|it| item(&self.skins, it.value(), "skin").map(|_| it.value())).transpose()?;
        node.mesh = Some(number);
        Ok(())
    }
}

fn read_node(written: &json::Node, buffers: &Buffers<'_>) -> Result<Node> {
    let given_matrix = written.matrix.as_ref().map(Mat4::from_cols_array);
    let (scale, rotation, position) = match given_matrix {
        Some(matrix) if matrix.determinant() != 0.0 => matrix.to_scale_rotation_translation(),
        Some(flat) => (Vec3::ZERO, Quat::IDENTITY, flat.w_axis.truncate()),
        None => (
            written.scale.map_or(Vec3::ONE, Vec3::from),
            Quat::from_vec4(written.rotation.map_or(Vec4::W, |it| it.0.into()).normalize_or(Vec4::W)),
            written.translation.unwrap_or_default().into(),
        ),
    };
    let (name, extras) = (written.name.clone().unwrap_or_default(), written.extras.as_ref().map(|it| it.get()));
    buffers.spend::<u8>(name.len() + extras.map_or(0, str::len))?;
    let rest = Transform { position, rotation, scale };
    Ok(Node { name, rest, given_matrix, extras: extras.map(str::to_owned), ..Node::default() })
}

fn read_light(number: usize, document: &Document) -> Result<GltfLight> {
    let lights = document.extensions.khr_lights_punctual.as_ref().map_or(&[][..], |it| &it.lights);
    let light = item(lights, number, "light")?;
    let cone = light.spot.as_ref().map(|it| [it.inner_cone_angle, it.outer_cone_angle]);
    let shape = match known(&light.type_, "type")? {
        Type::Directional => LightShape::Sun,
        Type::Point => LightShape::Point,
        Type::Spot => LightShape::Spot(cone.unwrap_or([0.0, std::f32::consts::FRAC_PI_4])),
    };
    Ok(GltfLight { shape, color: light.color.into(), intensity: light.intensity / WHITE_LUX, range: light.range })
}

impl GltfLight {
    /// Its range, or else the distance at which it hardly shows any more.
    pub fn reach(&self) -> f32 {
        const FAINTEST: f32 = 0.02;
        self.range.unwrap_or((self.intensity / FAINTEST).sqrt()).max(0.01)
    }
}
