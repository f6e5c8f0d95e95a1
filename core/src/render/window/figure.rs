//! A model, cut into pieces that each fit a draw call.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3, Vec4};

use super::batch::{MAX_INDICES, MAX_VERTICES};
use crate::asset::{Asset, AssetPath, Assets, Image, Model};
use crate::{Error, Result};

#[derive(Debug)]
pub(super) struct Figure {
    pub pieces: Vec<Piece>,
    /// The box around it.
    pub centre: Vec3,
    pub half_extents: Vec3,
    /// Of its textures, for which placeholders stand.
    pub faults: Vec<Error>,
}

#[derive(Debug, Default)]
pub(super) struct Piece {
    pub corners: Vec<Corner>,
    pub indices: Vec<u16>,
    pub image: Option<Arc<Image>>,
    pub is_translucent: bool,
}

#[derive(Debug)]
pub(super) struct Corner {
    pub position: Vec3,
    pub normal: Vec3,
    pub coordinates: Vec2,
    pub color: [u8; 4],
}

/// Stands for a texture or a model that could not be loaded.
pub(super) fn placeholder() -> Arc<Image> {
    static CHESSBOARD: LazyLock<Arc<Image>> = LazyLock::new(|| {
        let pixel = |number: usize| [[255, 0, 255, 255], [30, 0, 30, 255]][(number / 16 + number / 1024) % 2];
        Arc::new(Image { width: 64, height: 64, pixels: (0..64 * 64).map(pixel).collect() })
    });
    Arc::clone(&CHESSBOARD)
}

impl Asset for Figure {
    const NOUN: &str = "model";

    fn read(file: &[u8], path: &AssetPath, assets: &Assets) -> Result<Self> {
        let model = Model::read(file, path, assets)?;
        let (low, high) =
            model.vertices.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &it| (low.min(it), high.max(it)));
        let (mut faults, mut pieces) = (Vec::new(), Vec::new());
        let mut stand_in = |error: Error| {
            faults.push(error.context(format_args!("a texture of the model `{path}`")));
            placeholder()
        };
        let images: Vec<_> = model.pictures.iter().map(|it| it.image(assets).unwrap_or_else(&mut stand_in)).collect();
        for surface in &model.surfaces {
            let (triangles, image) =
                (&model.triangles[surface.triangles.clone()], surface.picture.map(|it| &images[it]));
            cut(&model, triangles, image, false, &mut pieces);
            if surface.is_double_sided {
                cut(&model, triangles, image, true, &mut pieces);
            }
        }
        Ok(Self { pieces, centre: (low + high) / 2.0, half_extents: (high - low) / 2.0, faults })
    }

    fn bytes(&self) -> usize {
        let bytes =
            |piece: &Piece| size_of::<Piece>() + size_of_val(&piece.corners[..]) + size_of_val(&piece.indices[..]);
        self.pieces.iter().map(bytes).sum()
    }
}

fn cut(model: &Model, triangles: &[[u32; 3]], image: Option<&Arc<Image>>, is_back: bool, pieces: &mut Vec<Piece>) {
    let empty = || Piece { image: image.cloned(), ..Piece::default() };
    let (mut piece, mut shared) = (empty(), HashMap::new());
    for &[a, b, c] in triangles {
        if piece.corners.len() + 3 >= MAX_VERTICES || piece.indices.len() + 3 >= MAX_INDICES {
            pieces.push(std::mem::replace(&mut piece, empty()));
            shared.clear();
        }
        let vertices = if is_back { [a, c, b] } else { [a, b, c] }.map(|vertex| vertex as usize);
        let [a, b, c] = vertices.map(|vertex| model.vertices[vertex]);
        for vertex in vertices {
            let mut add = |normal| {
                let (position, coordinates) = (model.vertices[vertex], model.coordinates[vertex]);
                let color = to_srgb(model.colors[vertex]);
                piece.is_translucent |= color[3] < u8::MAX;
                piece.corners.push(Corner { position, normal, coordinates, color });
                piece.corners.len() as u16 - 1
            };
            let index = match model.normals[vertex] {
                Vec3::ZERO => add((b - a).cross(c - a).normalize_or(Vec3::Y)),
                normal => *shared.entry(vertex).or_insert_with(|| add(if is_back { -normal } else { normal })),
            };
            piece.indices.push(index);
        }
    }
    pieces.push(piece);
}

fn to_srgb(linear: Vec4) -> [u8; 4] {
    let encode = |value: f32| if value < 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    [encode(linear.x), encode(linear.y), encode(linear.z), linear.w].map(|channel| (channel * 255.0).round() as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_surface_is_cut_up_whole_and_its_back_faces_the_other_way() {
        let model = Model {
            vertices: Arc::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y]),
            normals: vec![Vec3::ZERO; 3],
            coordinates: vec![Vec2::ZERO; 3],
            colors: vec![Vec4::new(1.0, 0.216, 0.0, 1.0); 3],
            ..Model::default()
        };
        for (is_back, normal) in [(false, Vec3::Z), (true, Vec3::NEG_Z)] {
            let mut pieces = Vec::new();
            cut(&model, &[[0, 1, 2]; 10_000], None, is_back, &mut pieces);
            assert_eq!(pieces.iter().map(|piece| piece.indices.len()).sum::<usize>(), 30_000);
            assert!(pieces.iter().all(|piece| piece.corners.len() < MAX_VERTICES));
            let mut corners = pieces.iter().flat_map(|piece| &piece.corners);
            assert!(corners.all(|corner| corner.normal == normal && corner.color == [255, 128, 0, 255]));
        }
    }
}
