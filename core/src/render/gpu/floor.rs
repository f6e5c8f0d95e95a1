//! Finds where on a floor shadows and lamplight may fall.
//!
//! A floor is most of a picture, and looking those up is most of what a software renderer does for a pixel. So there the
//! floor is drawn twice: these patches with the lookups, and just behind them all of it without.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::drawing::Bounds;

/// The patches are made of the cells of a grid with this many rows and columns.
const CELLS: usize = u128::BITS as usize;
/// More patches would cost more than they save.
const MAX_PATCHES: usize = 2000;
/// Below this sine of the sun's elevation, shadows are so long that patches gain nothing.
const LOWEST_SUN: f32 = 0.2;
/// Neighbouring patches overlap by this share of a cell, so that no pixel falls between them.
const SEAM: f32 = 0.02;

/// The parts of the top of `floor`'s cube that the `casters` may shade or the `lamps` light, each as its lowest and
/// highest X and Z. `None` if it is better to take all of it.
pub(super) fn patches(
    floor: Affine3A,
    casters: &[Bounds],
    towards_sun: Vec3,
    lamps: impl Iterator<Item = Bounds>,
) -> Option<Vec<(Vec2, Vec2)>> {
    let (up, to_floor) = (Vec3::from(floor.y_axis.normalize()), floor.inverse());
    if !((casters.is_empty() || up.dot(towards_sun) >= LOWEST_SUN) && to_floor.is_finite()) {
        return None;
    }
    let footprint = |Bounds { centre, half_extents }, way: Vec3| {
        let (body, way) = (
            to_floor * Affine3A::from_scale_rotation_translation(half_extents, Quat::IDENTITY, centre),
            to_floor.transform_vector3a(way.into()),
        );
        let along_rays = |vector: Vec3A| (vector - way * (vector.y / way.y)).xz();
        let middle = along_rays(body.translation - Vec3A::Y);
        let reach: Vec2 = [body.x_axis, body.y_axis, body.z_axis].map(|it| along_rays(it).abs()).iter().sum();
        let (low, high) = ((middle - reach).max(Vec2::NEG_ONE), (middle + reach).min(Vec2::ONE));
        low.cmplt(high).all().then_some((low, high))
    };
    let shadows = casters.iter().filter_map(|&caster| footprint(caster, towards_sun));
    let all: Vec<_> = shadows.chain(lamps.filter_map(|lamp| footprint(lamp, up))).collect();
    Some(cover(&all)).filter(|patches| patches.len() <= MAX_PATCHES)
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
    use super::*;

    const SUN: Vec3 = Vec3::new(0.6, 0.8, 0.0);

    fn block(position: Vec3, half_extents: Vec3) -> Affine3A {
        Affine3A::from_scale_rotation_translation(half_extents, Quat::IDENTITY, position)
    }

    fn in_the_world(floor: Affine3A, casters: &[Bounds]) -> Vec<(Vec3, Vec3)> {
        let place = |corner: Vec2| floor.transform_point3(Vec3::new(corner.x, 1.0, corner.y));
        let corners = patches(floor, casters, SUN, [].into_iter())
            .unwrap()
            .into_iter()
            .map(|(low, high)| (place(low), place(high)));
        corners.map(|(a, b)| (a.min(b), a.max(b))).collect()
    }

    #[test]
    fn a_patch_lies_where_the_shadow_falls_however_many_casters_share_it() {
        let [caster, beyond_the_edge] =
            [10.0, 90.0].map(|x| Bounds { centre: Vec3::new(x, 4.0, 5.0), half_extents: Vec3::ONE });
        for turn in [0.0, std::f32::consts::FRAC_PI_2] {
            let floor =
                block(Vec3::NEG_Y, Vec3::new(50.0, 1.0, 50.0)) * Affine3A::from_quat(Quat::from_rotation_y(turn));
            let [(low, high)] = in_the_world(floor, &[caster, beyond_the_edge, caster])[..] else {
                panic!("one patch")
            };
            let reach = Vec3::new(1.75, 0.0, 1.0);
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
        assert!(patches(floor, &[Bounds::default()], Vec3::X, [].into_iter()).is_none());
        assert!(patches(block(Vec3::ZERO, Vec3::new(50.0, 0.0, 50.0)), &[], SUN, [].into_iter()).is_none());
        assert_eq!(in_the_world(floor, &[]), []);
    }
}
