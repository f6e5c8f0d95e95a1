//! Reads glTF 2.0 into a [`Model`].
//!
//! Not by the `gltf` crate: that panics on several kinds of malformed file, such as an image with no source.

mod buffers;
mod document;

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Mat3, Mat4, Quat, Vec3, Vec4};

use self::buffers::{Buffers, Source};
use self::document::{Document, Material, Node, Primitive, item};
use super::model::{Picture, Surface};
use super::store::MAX_FILE_BYTES;
use super::{AssetPath, Assets, Model, invalid, over_limit};
use crate::Result;

/// These count a mesh again for each node that shows it.
const MAX_VERTICES: usize = 500_000;
const MAX_TRIANGLES: usize = 500_000;
const MAX_PRIMITIVES: usize = 4096;
/// In metres from the model's origin.
const FARTHEST: f32 = 1e6;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

pub(super) fn read(file: &[u8], path: &AssetPath, assets: &Assets) -> Result<Model> {
    let (document, own_buffer) = document::parse(file)?;
    let buffers = Buffers::load(&document, own_buffer, path, assets)?;
    let (model, pictures, primitives, embedded_bytes) = Default::default();
    let mut reader =
        Reader { document: &document, buffers: &buffers, path, model, pictures, primitives, embedded_bytes };
    reader.add_scene()?;
    if reader.model.triangles.is_empty() { Err(invalid("its scene has no triangles")) } else { Ok(reader.model) }
}

struct Reader<'a> {
    document: &'a Document,
    buffers: &'a Buffers<'a>,
    path: &'a AssetPath,
    model: Model,
    /// The model's picture for each of the document's images that is in use.
    pictures: HashMap<Option<usize>, usize>,
    primitives: usize,
    embedded_bytes: usize,
}

impl Reader<'_> {
    fn add_scene(&mut self) -> Result<()> {
        let Document { scene, scenes, nodes, meshes, .. } = self.document;
        let mut is_met = vec![false; nodes.len()];
        let mut waiting = vec![(&item(scenes, *scene, "scene")?.nodes, Mat4::IDENTITY)];
        while let Some((siblings, parent)) = waiting.pop() {
            for &number in siblings {
                let node = item(nodes, number, "node")?;
                if std::mem::replace(&mut is_met[number], true) {
                    return Err(invalid(format_args!("node {number} is its own ancestor, or has two parents")));
                }
                let place = parent * local_matrix(node);
                waiting.push((&node.children, place));
                let Some(mesh) = node.mesh else { continue };
                for primitive in &item(meshes, mesh, "mesh")?.primitives {
                    self.add_primitive(primitive, place).map_err(|error| error.context(format_args!("mesh {mesh}")))?;
                }
            }
        }
        Ok(())
    }

    fn add_primitive(&mut self, primitive: &Primitive, place: Mat4) -> Result<()> {
        self.primitives += 1;
        if self.primitives > MAX_PRIMITIVES {
            return Err(over_limit("the model has too many primitives", MAX_PRIMITIVES));
        }
        // Points and lines have no surface.
        let (Some(positions), TRIANGLES..=FAN) = (primitive.attributes.position, primitive.mode.unwrap_or(TRIANGLES))
        else {
            return Ok(());
        };
        let plain = Material::default();
        let material = primitive.material.map_or(Ok(&plain), |it| item(&self.document.materials, it, "material"))?;
        let (first_vertex, first_triangle) = (self.model.vertices.len(), self.model.triangles.len());
        let count = self.add_vertices(positions, primitive, material, place)?;
        self.add_triangles(primitive, first_vertex as u32, count, place.determinant() < 0.0)?;
        let texture = material.pbr_metallic_roughness.base_color_texture.as_ref();
        let picture = texture.map(|texture| self.picture(texture.index)).transpose()?;
        self.model.surfaces.push(Surface {
            triangles: first_triangle..self.model.triangles.len(),
            picture,
            is_double_sided: material.double_sided,
        });
        Ok(())
    }

    /// Returns how many.
    fn add_vertices(&mut self, positions: usize, of: &Primitive, material: &Material, place: Mat4) -> Result<usize> {
        let (buffers, model) = (self.buffers, &mut self.model);
        let positions = buffers.accessor(positions)?;
        if model.vertices.len() + positions.count > MAX_VERTICES {
            return Err(over_limit("the model has too many vertices", MAX_VERTICES));
        }
        for position in positions.vectors().map(|position| place.transform_point3(position.truncate())) {
            if !position.abs().cmple(Vec3::splat(FARTHEST)).all() {
                return Err(invalid(format_args!("a vertex is at {position}; each must be within {FARTHEST} m")));
            }
            Arc::make_mut(&mut model.vertices).push(position);
        }
        let attribute =
            |accessor: Option<usize>, otherwise| match accessor.map(|it| buffers.accessor(it)).transpose()? {
                None => Ok(vec![otherwise; positions.count]),
                Some(it) if it.count == positions.count => {
                    Ok(it.vectors().map(|value| if value.is_finite() { value } else { otherwise }).collect())
                }
                Some(it) => {
                    Err(invalid(format_args!("an attribute has {} values for {} vertices", it.count, positions.count)))
                }
            };
        // The cofactors turn a normal as the inverse's transpose does, and exist for a flat matrix too.
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(place);
        let turn = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * place.determinant().signum();
        let normals = attribute(of.attributes.normal, Vec4::ZERO)?;
        model.normals.extend(normals.iter().map(|normal| (turn * normal.truncate()).normalize_or_zero()));
        model
            .coordinates
            .extend(attribute(of.attributes.coordinates, Vec4::ZERO)?.iter().map(|it| it.truncate().truncate()));
        let factor = material.pbr_metallic_roughness.base_color_factor.map_or(Vec4::ONE, Vec4::from);
        let paint = |color: Vec4| if material.alpha_mode == "BLEND" { color } else { color.with_w(1.0) };
        model.colors.extend(attribute(of.attributes.color, Vec4::ONE)?.iter().map(|color| paint(color * factor)));
        Ok(positions.count)
    }

    fn add_triangles(&mut self, primitive: &Primitive, first: u32, vertices: usize, is_mirrored: bool) -> Result<()> {
        let accessor = primitive.indices.map(|indices| self.buffers.accessor(indices)).transpose()?;
        let (mode, corners) = (primitive.mode.unwrap_or(TRIANGLES), accessor.as_ref().map_or(vertices, |it| it.count));
        let count = if mode == TRIANGLES { corners / 3 } else { corners.saturating_sub(2) };
        if self.model.triangles.len() + count > MAX_TRIANGLES {
            return Err(over_limit("the model has too many triangles", MAX_TRIANGLES));
        }
        let indices: Vec<_> = accessor.map_or_else(|| (0..vertices as u32).collect(), |it| it.indices().collect());
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices) {
            return Err(invalid(format_args!("a triangle names vertex {index}, but there are {vertices}")));
        }
        Arc::make_mut(&mut self.model.triangles).extend((0..count).map(|n| {
            let [a, b, c] = match mode {
                STRIP => [n, n + 1 + n % 2, n + 2 - n % 2],
                FAN => [n + 1, n + 2, 0],
                _ => [3 * n, 3 * n + 1, 3 * n + 2],
            };
            if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| first + indices[corner])
        }));
        Ok(())
    }

    fn picture(&mut self, texture: usize) -> Result<usize> {
        let source = item(&self.document.textures, texture, "texture")?.source;
        if let Some(&known) = self.pictures.get(&source) {
            return Ok(known);
        }
        let picture = self.read_picture(source).unwrap_or_else(Picture::Faulty);
        self.model.pictures.push(picture);
        Ok(*self.pictures.entry(source).or_insert(self.model.pictures.len() - 1))
    }

    fn read_picture(&mut self, image: Option<usize>) -> Result<Picture> {
        let image = image.map(|image| item(&self.document.images, image, "image")).transpose()?;
        let file = match image.map(|image| (&image.uri, image.buffer_view)) {
            Some((Some(uri), _)) => match Source::of(uri, self.path)? {
                Source::File(path) => return Ok(Picture::File(path)),
                Source::Inline(file) => file,
            },
            Some((None, Some(view))) => {
                // Many images could share one view, and each would be copied.
                let file = self.buffers.view(view)?;
                self.embedded_bytes = self.embedded_bytes.saturating_add(file.len());
                if self.embedded_bytes > MAX_FILE_BYTES {
                    return Err(over_limit("its images are too large", "64 MiB together"));
                }
                file.to_vec()
            }
            _ => return Err(invalid("it has no image")),
        };
        Ok(Picture::Embedded(file))
    }
}

fn local_matrix(node: &Node) -> Mat4 {
    node.matrix.as_ref().map(Mat4::from_cols_array).unwrap_or_else(|| {
        let rotation = Quat::from_vec4(node.rotation.map_or(Vec4::W, Vec4::from).normalize_or(Vec4::W));
        Mat4::from_scale_rotation_translation(
            node.scale.map_or(Vec3::ONE, Vec3::from),
            rotation,
            node.translation.into(),
        )
    })
}
