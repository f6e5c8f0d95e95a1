//! What the window shows behind the menu when there is no game.

use glam::Vec3;

use crate::app::App;
use crate::render::{self, Camera, Color, Material, Mesh, Pattern, Sky};
use crate::spatial::Transform;

/// A plain with a few shapes on it.
pub(super) fn backdrop() -> App {
    let mut app = App::new();
    let world = app.world_mut();
    world.insert_resource(Camera { target: Vec3::Y * 8.0, ..Camera::default() });
    let floor = Material::new(Color::rgb(120, 160, 215)).with_pattern(Pattern::Checker { size: 5.0, contrast: 0.12 });
    let plain = Mesh::Cuboid { half_extents: Vec3::new(400.0, 1.0, 400.0) };
    world.spawn((Transform::default(), plain, floor.without_shadow()));
    world.insert_resource(Sky { horizon: Color::rgb(150, 205, 255), ..Sky::default() });
    let (ball, capsule) = (Mesh::Ball { radius: 2.0 }, Mesh::Capsule { height: 6.0, radius: 1.5 });
    let cube = Mesh::Cuboid { half_extents: Vec3::splat(1.5) };
    for (x, z, mesh, color) in [
        (-14.0, -6.0, &capsule, Color::rgb(255, 160, 60)),
        (-24.0, -20.0, &cube, Color::rgb(255, 216, 58)),
        (-22.0, -40.0, &ball, Color::rgb(255, 130, 200)),
        (15.0, -8.0, &ball, Color::rgb(50, 220, 210)),
        (27.0, -22.0, &capsule, Color::rgb(195, 145, 255)),
        (24.0, -42.0, &cube, Color::rgb(255, 216, 58)),
    ] {
        let place = Transform::from_xyz(x, 1.0 + mesh.half_extents().y, z);
        world.spawn((place, mesh.clone(), Material::new(color).with_glow(0.3)));
    }
    render::install(&mut app);
    app
}
