//! Collectibles spin. That is only for show, so each client does it alone and it costs no bandwidth.

use std::f32::consts::TAU;

use graftwork::prelude::*;

/// Stands a cube on its corner, and turns it.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
pub struct Spin {
    /// How fast.
    pub turns_per_second: f32,
}

/// `Draw` runs every frame, and `blend` says how far the frame is between two ticks.
#[system(stage = Draw)]
fn spin(time: Res<Time>, mut spinners: Query<(&Spin, &mut Transform)>) {
    let seconds = (time.tick() as f32 + time.blend()) * time.dt();
    let on_corner = Quat::from_rotation_arc(Vec3::ONE.normalize(), Vec3::Y);
    for (spin, transform) in spinners.iter_mut() {
        let out_of_step = transform.position.x;
        transform.rotation = Quat::from_rotation_y(seconds * spin.turns_per_second * TAU + out_of_step) * on_corner;
    }
}
