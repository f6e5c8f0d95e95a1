//! The lights of one frame, and for each tile of the window those that reach into it.

use glam::{Affine3A, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::draw_list::DrawList;
use super::drawing::Bounds;
use super::lens::{Lens, NEAR};
use crate::asset::gltf::{GltfLight, LightShape};
use crate::asset::srgb;
use crate::render::{Color, Light, LightKind, Lighting};

/// The window's tiles, across and up.
pub(super) const TILES: UVec2 = UVec2::new(32, 18);

/// The most lamps that shine in a frame, and in one tile. Those nearest to the camera go first.
const MAX_LAMPS: usize = 1024;
const MAX_IN_A_TILE: usize = 64;

/// Daylight, linear.
const SUNLIGHT: Vec3 = Vec3::new(0.76, 0.72, 0.62);
const FROM_ABOVE: Vec3 = Vec3::new(0.325, 0.375, 0.485);
const FROM_BELOW: Vec3 = Vec3::new(0.375, 0.325, 0.28);

pub(super) fn linear(Color { r, g, b, a }: Color) -> Vec4 {
    Vec3::from_array([r, g, b].map(srgb::decode)).extend(f32::from(a) / 255.0)
}

struct Lamp {
    position: Vec3,
    range: f32,
    light: Vec3,
    /// Its axis and an offset, so scaled that with a ray they give from 0 at the cone's edge to 1 inside.
    cone: Vec4,
}

pub(super) struct Lamps {
    pub towards_sun: Vec3,
    pub sunlight: Vec3,
    /// The light from above, and from below.
    pub ambient: [Vec3; 2],
    has_own_sun: bool,
    lamps: Vec<Lamp>,
}

impl Lamps {
    pub fn new(towards_sun: Vec3, lighting: &Lighting) -> Self {
        let ambient = linear(lighting.ambient_color).truncate() * lighting.ambient_intensity;
        Self {
            towards_sun: towards_sun.normalize_or(Vec3::Y),
            sunlight: SUNLIGHT * linear(lighting.sun_color).truncate() * lighting.sun_intensity,
            ambient: [FROM_ABOVE * ambient, FROM_BELOW * ambient],
            has_own_sun: false,
            lamps: Vec::new(),
        }
    }

    pub fn add(&mut self, light: &Light, place: &Affine3A, lens: &Lens) {
        let shape = match light.kind {
            LightKind::Sun => LightShape::Sun,
            LightKind::Point => LightShape::Point,
            LightKind::Spot { inner_degrees, outer_degrees } => {
                LightShape::Spot([inner_degrees, outer_degrees].map(f32::to_radians))
            }
        };
        let Light { color, intensity, range, .. } = *light;
        self.add_of_model(
            &GltfLight { shape, color: linear(color).truncate(), intensity, range: Some(range) },
            place,
            lens,
        );
    }

    pub fn add_of_model(&mut self, lamp: &GltfLight, place: &Affine3A, lens: &Lens) {
        let (position, axis) = (place.translation.into(), -Vec3::from(place.z_axis).normalize_or(Vec3::Y));
        let (light, range) = ((lamp.color * lamp.intensity).max(Vec3::ZERO), lamp.reach());
        let cone = match lamp.shape {
            LightShape::Sun => {
                if !std::mem::replace(&mut self.has_own_sun, true) || light.element_sum() > self.sunlight.element_sum()
                {
                    (self.towards_sun, self.sunlight) = (-axis, light);
                }
                return;
            }
            LightShape::Point => Vec4::W,
            LightShape::Spot([inner, outer]) => axis.extend(-outer.cos()) / (inner.cos() - outer.cos()).max(0.001),
        };
        if light.max_element() > 0.0 && lens.sees(position, range) {
            self.lamps.push(Lamp { position, range, light, cone });
        }
        // Keeps the list short, whatever a scene holds.
        if self.lamps.len() == 2 * MAX_LAMPS {
            self.keep_nearest(lens);
        }
    }

    pub fn keep_nearest(&mut self, lens: &Lens) {
        let distance = |lamp: &Lamp| lamp.position.distance_squared(lens.eye);
        self.lamps.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        self.lamps.truncate(MAX_LAMPS);
    }

    pub fn is_empty(&self) -> bool {
        self.lamps.is_empty()
    }

    /// A box around what each lamp reaches.
    pub fn reaches(&self) -> impl Iterator<Item = Bounds> {
        self.lamps.iter().map(|lamp| Bounds { centre: lamp.position, half_extents: Vec3::splat(lamp.range) })
    }

    pub fn may_reach(&self, Bounds { centre, half_extents }: Bounds) -> bool {
        // Among many, looking would take longer than it saves.
        let gap = |lamp: &Lamp| ((lamp.position - centre).abs() - half_extents).max(Vec3::ZERO);
        self.lamps.len() > 32 || self.lamps.iter().any(|lamp| gap(lamp).length_squared() < lamp.range * lamp.range)
    }

    /// Writes a texel for each tile with where its lamps start and end, and then three for each of those. They must be
    /// the first of the frame.
    pub fn write_tiles(&self, lens: &Lens, list: &mut DrawList<'_, '_>) {
        if self.lamps.is_empty() {
            return;
        }
        let mut tiles = vec![Vec::new(); TILES.element_product() as usize];
        for lamp in &self.lamps {
            let [low, high] =
                covered(lamp, lens).map(|it| ((it + 1.0) / 2.0 * TILES.as_vec2()).as_uvec2().min(TILES - 1));
            for tile in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (y * TILES.x + x) as usize)) {
                let has_room = tiles[tile].len() < MAX_IN_A_TILE;
                tiles[tile].extend(has_room.then_some(lamp));
            }
        }
        let spans = tiles.iter().scan(tiles.len(), |next, lamps| {
            let start = std::mem::replace(next, *next + 3 * lamps.len());
            Some([start as f32, *next as f32, 0.0, 0.0])
        });
        let texels =
            |it: &&Lamp| [it.position.extend(it.range.powi(-2)), it.light.extend(0.0), it.cone].map(Into::into);
        list.add_texels(spans.chain(tiles.iter().flatten().flat_map(texels)));
    }
}

/// The corners, in clip space, of a rectangle around all that the lamp reaches.
fn covered(lamp: &Lamp, lens: &Lens) -> [Vec2; 2] {
    let (centre, matrix) = (lens.matrix * lamp.position.extend(1.0), &lens.matrix);
    if centre.w - lamp.range < NEAR {
        return [Vec2::NEG_ONE, Vec2::ONE];
    }
    let half = Vec2::from_array([0, 1].map(|row| matrix.row(row).truncate().length())) * lamp.range;
    let [near, far] = [centre.w - lamp.range, centre.w + lamp.range];
    let (low, high) = (centre.truncate().xy() - half, centre.truncate().xy() + half);
    [(low / near).min(low / far), (high / near).max(high / far)]
}
