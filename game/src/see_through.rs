//! A gate that the player has run through stands between it and the camera, so there it fades.

use graftwork::animation::Tint;
use graftwork::glam::Vec4;
use graftwork::net::Mine;
use graftwork::prelude::*;
use graftwork::render::{Camera, draw_world};
use graftwork::spatial::{Children, Placement};

/// What is left of its opacity, right on the line of sight.
const FAINTEST: f32 = 0.3;
/// In metres from that line: up to the first it is faintest, and from the second on it is itself.
const FADE: (f32, f32) = (3.0, 5.5);

/// Fades the entity's mesh and its children's while they would hide the player.
#[derive(Component, Authoring, Clone, Copy, Debug, PartialEq)]
pub struct SeeThrough;

#[system(stage = Draw, before = draw_world)]
fn fade(
    camera: Res<Camera>,
    me: Single<&Transform, With<Mine>>,
    gates: Query<(Entity, Option<&Children>), With<SeeThrough>>,
    places: Query<Placement>,
    tints: Query<&Tint>,
    mut commands: Commands,
) -> graftwork::Result<()> {
    let to_camera = (camera.position - me.position).normalize_or_zero();
    for (gate, children) in gates.iter() {
        let offset = places.world_transform(gate)?.position - me.position;
        let behind = offset.with_y(0.0).dot(to_camera).clamp(0.0, 1.0);
        let in_line =
            ((FADE.1 - offset.reject_from_normalized(to_camera).length()) / (FADE.1 - FADE.0)).clamp(0.0, 1.0);
        let tint = Tint(Vec4::ONE.with_w(1.0 - (1.0 - FAINTEST) * behind * in_line));
        if tints.get(gate).ok().copied().unwrap_or_default() != tint {
            let children = children.map_or(&[][..], |children| children);
            children.iter().chain([&gate]).for_each(|&part| commands.insert(part, tint));
        }
    }
    Ok(())
}
