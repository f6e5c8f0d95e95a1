//! Shows a model, and draws around it with macroquad. Click to throw sparks where the mouse points.
//!
//! `cargo run -p graftwork --features audio --example drawing -- FOLDER MODEL [TEXTURE] [SOUND]`

use graftwork::asset::{AssetPath, Assets};
use graftwork::prelude::*;
use graftwork::render::macroquad::prelude as quad;
use graftwork::render::{
    Anchor, Burst, Camera, Color, Hud, Material, Mesh, Mouse, MouseButton, Particles, Pattern, Sounds, Window,
    draw_world,
};

struct ClickSound(Option<AssetPath>);

/// What moves the camera must come before the world is drawn.
#[system(stage = Draw, before = draw_world)]
fn orbit(time: Res<Time>, mut camera: ResMut<Camera>) {
    let seconds = time.elapsed() as f32 + time.blend() * time.dt();
    (camera.position, camera.target) = (Quat::from_rotation_y(seconds / 8.0) * Vec3::new(0.0, 3.0, 6.0), Vec3::Y);
}

/// Any other `Draw` system comes after, and may call macroquad: in the window's pixels, or among the meshes.
#[system(stage = Draw)]
fn aim(mouse: Res<Mouse>, camera: Res<Camera>, mut hud: ResMut<Hud>) {
    hud.line(Anchor::BottomLeft, "Sparks").set_value("Click");
    let Some((pixel, spot)) = mouse.position().zip(ground_under(&mouse, &camera)) else { return };
    quad::draw_circle_lines(pixel.x, pixel.y, 14.0, 2.0, quad::WHITE);
    quad::set_camera(&*camera);
    // macroquad has vectors of its own.
    quad::draw_cube_wires(spot.with_y(0.5).to_array().into(), quad::Vec3::ONE, quad::RED);
    quad::set_default_camera();
}

#[system]
fn click(
    mouse: Res<Mouse>,
    camera: Res<Camera>,
    sound: Res<ClickSound>,
    mut particles: ResMut<Particles>,
    mut sounds: ResMut<Sounds>,
) {
    if let Some(spot) = ground_under(&mouse, &camera).filter(|_| mouse.pressed(MouseButton::Left)) {
        particles.burst(Burst::new(spot, Color::rgb(255, 205, 84)));
        sound.0.iter().for_each(|path| sounds.play(path.clone().into()));
    }
}

fn ground_under(mouse: &Mouse, camera: &Camera) -> Option<Vec3> {
    mouse.ray(camera)?.at_height(0.0)
}

fn main() -> graftwork::Result<()> {
    let mut words = std::env::args().skip(1);
    let folder = words.next().unwrap_or("assets".into());
    let model = Mesh::model(&words.next().unwrap_or("model.glb".into()))?;
    let pattern = match words.next() {
        Some(path) => Pattern::Texture { path: path.parse()?, size: 2.0 },
        None => Pattern::Checker { size: 1.0, contrast: 0.15 },
    };
    let mut app = App::new();
    let world = app.discover(module_path!()).world_mut();
    world.insert_resource(Assets::new(folder));
    world.insert_resource(ClickSound(words.next().map(|path| path.parse()).transpose()?));
    world.spawn((Transform::from_xyz(0.0, 1.0, 0.0), model));
    world.spawn((
        Transform::from_xyz(0.0, -0.5, 0.0),
        Mesh::Cuboid { half_extents: Vec3::new(200.0, 0.5, 200.0) },
        Material::default().with_pattern(pattern).without_shadow(),
    ));
    Window::new("Drawing").run(app)
}
