//! Finds where on a floor shadows may fall.
//!
//! A floor is most of a picture, and looking up shadows is most of what a software renderer does for a pixel. So the
//! floor is drawn twice: patches around the shadows with the lookup, and just behind them all of it without. Such
//! patches are also all of the shadow map that has to be wiped for the next frame.

use glam::{Affine3A, Vec2, Vec3, Vec3A, Vec3Swizzles};

use crate::spatial::Transform;

/// The patches are made of the cells of a grid with this many rows and columns.
const CELLS: usize = u128::BITS as usize;
/// So many fit a draw call, and more would cost more than they save.
const MAX_PATCHES: usize = 2000;
/// A shadow's soft edge reaches less far than this, in metres.
const BLUR: f32 = 0.25;
/// Under a lower sun, shadows are so long that there is nothing to gain.
const LOWEST_SUN: f32 = 0.2;
/// Neighbouring patches overlap by this share of a cell, so that no pixel falls between them.
const SEAM: f32 = 0.02;

/// From the cube between -1 and 1 to a mesh's box in the world.
pub(super) fn box_of(transform: &Transform, centre: Vec3, half_extents: Vec3) -> Affine3A {
    let (scale, centre) = (transform.scale * half_extents, transform.transform_point(centre));
    Affine3A::from_scale_rotation_translation(scale, transform.rotation, centre)
}

/// The parts of the top of `floor`'s cube that the `casters` may shade, each as its lowest and highest X and Z. `None`
/// if it is better to take all of it.
pub(super) fn patches(floor: Affine3A, casters: &[Affine3A], towards_sun: Vec3) -> Option<Vec<(Vec2, Vec2)>> {
    let height_of_sun = floor.y_axis.normalize().dot(towards_sun.into());
    let (to_floor, size) = (floor.inverse(), Vec2::new(floor.x_axis.length(), floor.z_axis.length()));
    if !(height_of_sun >= LOWEST_SUN && to_floor.is_finite()) {
        return None;
    }
    let (sun, blur) = (to_floor.transform_vector3a(towards_sun.into()), BLUR / height_of_sun / size);
    let along_rays = |vector: Vec3A| (vector - sun * (vector.y / sun.y)).xz();
    let shadows = casters.iter().filter_map(|&caster| {
        let caster = to_floor * caster;
        let middle = along_rays(caster.translation - Vec3A::Y);
        let reach: Vec2 = [caster.x_axis, caster.y_axis, caster.z_axis].map(|it| along_rays(it).abs()).iter().sum();
        let (low, high) = ((middle - reach - blur).max(Vec2::NEG_ONE), (middle + reach + blur).min(Vec2::ONE));
        low.cmplt(high).all().then_some((low, high))
    });
    Some(cover(&shadows.collect::<Vec<_>>())).filter(|patches| patches.len() <= MAX_PATCHES)
}

/// Rectangles that cover all of `rectangles` and hardly overlap, each as its lowest and highest corner.
fn cover(rectangles: &[(Vec2, Vec2)]) -> Vec<(Vec2, Vec2)> {
    let Some((start, end)) = rectangles.iter().copied().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
        return Vec::new();
    };
    let cell = (end - start) / CELLS as f32;
    let span = |first: u32, count: u32| u128::MAX >> (u128::BITS - count) << first;
    let mut rows = [0; CELLS];
    for &(low, high) in rectangles {
        let [low, high] = [low, high].map(|it| ((it - start) / cell).as_uvec2().min([u128::BITS - 1; 2].into()));
        rows[low.y as usize..=high.y as usize].iter_mut().for_each(|row| *row |= span(low.x, high.x - low.x + 1));
    }
    let mut patches = Vec::new();
    for y in 0..CELLS {
        while rows[y] != 0 {
            let x = rows[y].trailing_zeros();
            let width = (rows[y] >> x).trailing_ones();
            let run = span(x, width);
            let depth = rows[y..].iter().take_while(|&row| row & run == run).count();
            rows[y..y + depth].iter_mut().for_each(|row| *row &= !run);
            let (corner, size) = (Vec2::new(x as f32, y as f32), Vec2::new(width as f32, depth as f32));
            patches
                .push(((start + (corner - SEAM) * cell).max(start), (start + (corner + size + SEAM) * cell).min(end)));
        }
    }
    patches
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    const SUN: Vec3 = Vec3::new(0.6, 0.8, 0.0);

    fn block(position: Vec3, half_extents: Vec3) -> Affine3A {
        box_of(&Transform::from_position(position), Vec3::ZERO, half_extents)
    }

    fn in_the_world(floor: Affine3A, casters: &[Affine3A]) -> Vec<(Vec3, Vec3)> {
        let place = |corner: Vec2| floor.transform_point3(Vec3::new(corner.x, 1.0, corner.y));
        let corners = patches(floor, casters, SUN).unwrap().into_iter().map(|(low, high)| (place(low), place(high)));
        corners.map(|(a, b)| (a.min(b), a.max(b))).collect()
    }

    #[test]
    fn a_patch_lies_where_the_shadow_falls_however_many_casters_share_it() {
        let caster = block(Vec3::new(10.0, 4.0, 5.0), Vec3::ONE);
        let beyond_the_edge = block(Vec3::new(90.0, 4.0, 5.0), Vec3::ONE);
        for turn in [0.0, std::f32::consts::FRAC_PI_2] {
            let floor =
                block(Vec3::NEG_Y, Vec3::new(50.0, 1.0, 50.0)) * Affine3A::from_quat(Quat::from_rotation_y(turn));
            let [(low, high)] = in_the_world(floor, &[caster, beyond_the_edge, caster])[..] else {
                panic!("one patch")
            };
            let reach = Vec3::new(1.75 + BLUR / SUN.y, 0.0, 1.0 + BLUR / SUN.y);
            assert!(low.abs_diff_eq(Vec3::new(7.0, 0.0, 5.0) - reach, 1e-3), "{low}");
            assert!(high.abs_diff_eq(Vec3::new(7.0, 0.0, 5.0) + reach, 1e-3), "{high}");
        }
    }

    #[test]
    fn every_rectangle_is_covered_and_little_else() {
        let square = |number: u8| {
            let corner = Vec2::new(f32::from(number) * 7.3 % 41.0, f32::from(number) * 3.1 % 37.0);
            (corner, corner + 2.0)
        };
        let rectangles: Vec<_> = (0..60).map(square).collect();
        let patches = cover(&rectangles);
        for point in rectangles.iter().flat_map(|&(low, high)| [low, high, low.midpoint(high), low.with_y(high.y)]) {
            assert!(patches.iter().any(|(low, high)| (low.cmple(point) & high.cmpge(point)).all()), "{point}");
        }
        let area: f32 = patches.iter().map(|(low, high)| (high - low).element_product()).sum();
        assert!(area < 60.0 * 4.0 * 1.5, "{area}");
    }

    #[test]
    fn a_low_sun_or_a_flattened_floor_is_drawn_the_plain_way() {
        let floor = block(Vec3::ZERO, Vec3::splat(50.0));
        assert!(patches(floor, &[], Vec3::X).is_none());
        assert!(patches(block(Vec3::ZERO, Vec3::new(50.0, 0.0, 50.0)), &[], SUN).is_none());
        assert_eq!(in_the_world(floor, &[]), []);
    }
}
