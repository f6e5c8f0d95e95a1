//! Colliders, as lines over the picture.
//!
//! They stand where the simulation has them, so the gap to a mesh shows how much smoothing hides.

use std::f32::consts::{PI, TAU};

use egui::{Color32, Painter};
use glam::{Vec2, Vec3, Vec4};

use crate::asset::Assets;
use crate::ecs::{Entity, Predicted, World};
use crate::physics::rapier3d::parry::transformation::try_convex_hull;
use crate::physics::{BodyKind, Collider, RigidBody, Sensor, Shape};
use crate::render::Color;
use crate::render::gpu::lens::{Lens, NEAR};
use crate::ui::theme::ACCENT;

const FIXED: Color = Color::rgb(255, 255, 255).with_alpha(190);
const MOVING: Color = Color::rgb(255, 90, 40);
const PREDICTED: Color = Color::rgb(255, 40, 220);
const SENSOR: Color = Color::rgb(0, 235, 255).with_alpha(200);

/// An outline with an edge longer than this, in metres, is drawn fainter.
const VAST: f32 = 40.0;
const MAX_LINES: usize = 20_000;
/// A larger hull is shown by its box: working it out each frame would take too long.
const MAX_HULL_POINTS: usize = 4096;

pub(super) fn draw(painter: &Painter, world: &World, lens: &Lens, selected: Option<Entity>) {
    let (size, mut lines, mut room) = (Vec2::from(<[f32; 2]>::from(painter.clip_rect().size())), Vec::new(), MAX_LINES);
    let mut shapes = Vec::new();
    for (entity, collider) in world.view::<(Entity, &Collider)>().iter() {
        let Ok(transform) = world.world_transform(entity) else { continue };
        let matrix = lens.matrix * transform.to_matrix();
        // Further away, a circle needs fewer sides.
        let sides = if matrix.w_axis.w > 35.0 { 8 } else { 20 };
        lines.clear();
        edges(&collider.shape.loaded_or_placeholder(Assets::of(world), drop), sides, room, &mut lines);
        let (color, width) =
            if Some(entity) == selected { (ACCENT, 2.0) } else { (Color32::from(color(world, entity)), 1.0) };
        // Floors and unseen barriers would otherwise cross the whole picture.
        let is_vast = lines.iter().any(|[from, to]| ((to - from) * transform.scale).length() > VAST);
        let color = if is_vast && Some(entity) != selected { color.gamma_multiply(1.0 / 3.0) } else { color };
        for [from, to] in lines.iter().filter_map(|ends| clip(ends.map(|end| matrix * end.extend(1.0)))).take(room) {
            let [from, to] = [from, to].map(|end| Vec2::new(end.w + end.x, end.w - end.y) / end.w * size / 2.0);
            shapes.push(egui::Shape::line_segment([from, to].map(|end| end.to_array().into()), (width, color)));
            room -= 1;
        }
    }
    painter.extend(shapes);
}

fn color(world: &World, entity: Entity) -> Color {
    let mut lineage = std::iter::successors(Some(entity), |&child| world.parent(child));
    let body = lineage.find(|&it| world.has::<RigidBody>(it));
    match body.filter(|&it| world.get::<RigidBody>(it).is_ok_and(|body| body.kind != BodyKind::Fixed)) {
        _ if world.has::<Sensor>(entity) => SENSOR,
        Some(body) if world.has::<Predicted>(body) => PREDICTED,
        Some(_) => MOVING,
        None => FIXED,
    }
}

/// The part of a line, in clip space, that is in view.
fn clip([from, to]: [Vec4; 2]) -> Option<[Vec4; 2]> {
    let inside = |at: Vec4| [at.w - NEAR, at.w - at.x, at.w + at.x, at.w - at.y, at.w + at.y];
    let (mut start, mut end) = (0f32, 1f32);
    for (a, b) in inside(from).into_iter().zip(inside(to)) {
        match (a >= 0.0, b >= 0.0) {
            (true, true) => {}
            (true, false) => end = end.min(a / (a - b)),
            (false, true) => start = start.max(a / (a - b)),
            (false, false) => return None,
        }
    }
    (start < end && (from + to).is_finite()).then(|| [from.lerp(to, start), from.lerp(to, end)])
}

fn edges(shape: &Shape, sides: u8, most: usize, lines: &mut Vec<[Vec3; 2]>) {
    let mut add_triangles = |vertices: &[Vec3], triangles: &[[u32; 3]]| {
        let corner = |index: u32| vertices.get(index as usize).copied().unwrap_or_default();
        let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        lines.extend(sides.take(most).map(|ends| ends.map(corner)));
    };
    match shape {
        Shape::Mesh { vertices, triangles } => add_triangles(vertices, triangles),
        Shape::ConvexHull { points } => {
            let is_simple = points.len() <= MAX_HULL_POINTS && shape.check().is_ok();
            match is_simple.then(|| try_convex_hull(points).ok()).flatten() {
                Some((vertices, triangles)) => add_triangles(&vertices, &triangles),
                None => cuboid(
                    points.iter().copied().fold(Vec3::MAX, Vec3::min),
                    points.iter().copied().fold(Vec3::MIN, Vec3::max),
                    lines,
                ),
            }
        }
        &Shape::Cuboid { half_extents } => cuboid(-half_extents, half_extents, lines),
        &Shape::Ball { radius } => round(0.0, radius, true, sides, lines),
        &Shape::Capsule { height, radius } => round(height / 2.0 - radius, radius, true, sides, lines),
        &Shape::Cylinder { height, radius } => round(height / 2.0, radius, false, sides, lines),
        Shape::Model { .. } => {}
    }
}

fn cuboid(low: Vec3, high: Vec3, lines: &mut Vec<[Vec3; 2]>) {
    let corner = |bits: u8| Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), high, low);
    let pairs = (0..8)
        .flat_map(|bits| [1, 2, 4].into_iter().filter(move |bit| bits & bit == 0).map(move |bit| [bits, bits | bit]));
    lines.extend(pairs.map(|ends| ends.map(corner)));
}

/// A cylinder that reaches `half` up and down, with or without round ends.
fn round(half: f32, radius: f32, has_caps: bool, sides: u8, lines: &mut Vec<[Vec3; 2]>) {
    let (x, z, top) = (Vec3::X * radius, Vec3::Z * radius, Vec3::Y * half);
    if half > 0.0 {
        lines.extend([x, -x, z, -z].map(|side| [side - top, side + top]));
    }
    let mut arc = |centre: Vec3, from: Vec3, towards: Vec3, angle: f32| {
        let steps = (f32::from(sides) * angle / TAU) as u8;
        let point = |step: u8| {
            let (sin, cos) = (angle * f32::from(step) / f32::from(steps)).sin_cos();
            centre + from * cos + towards * sin
        };
        lines.extend((0..steps).map(|step| [point(step), point(step + 1)]));
    };
    for end in [1.0, -1.0] {
        if end > 0.0 || half > 0.0 {
            arc(top * end, x, z, TAU);
        }
        if has_caps {
            [x, z].into_iter().for_each(|side| arc(top * end, side, Vec3::Y * radius * end, PI));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outline_reaches_as_far_as_its_shape() {
        let points = vec![Vec3::new(1.0, 3.0, 1.0), Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z, Vec3::ZERO];
        for (collider, count) in [
            (Collider::cuboid(Vec3::new(1.0, 3.0, 1.0)), 12),
            (Collider::capsule(6.0, 1.0), 4 + 4 * 8),
            (Collider::cylinder(6.0, 1.0), 4 + 2 * 8),
            (Collider::convex_hull(points), 4 * 3),
        ] {
            let mut lines = Vec::new();
            edges(&collider.shape, 8, 99, &mut lines);
            let reach = lines.as_flattened().iter().copied().fold(Vec3::ZERO, Vec3::max);
            assert!(lines.len() == count && reach.abs_diff_eq(Vec3::new(1.0, 3.0, 1.0), 1e-4), "{collider:?}: {reach}");
        }
    }

    #[test]
    fn a_line_is_cut_where_it_leaves_the_view() {
        let (middle, right, behind) = (Vec4::W, Vec4::new(2.0, 0.0, 0.0, 1.0), Vec4::NEG_W);
        assert_eq!(clip([middle, right]), Some([middle, Vec4::new(1.0, 0.0, 0.0, 1.0)]));
        assert!(clip([behind, middle]).is_some_and(|[from, _]| (from.w - NEAR).abs() < 1e-6));
        assert_eq!([clip([right, right * 2.0]), clip([middle, Vec4::NAN])], [None, None]);
    }
}
