//! Draws a small model for each feature, and checks its pixels. It needs a display: `cargo xtask ci window` runs it.
#![cfg(feature = "render")]

mod cases;

use std::cell::RefCell;

use graftwork::asset::Assets;
use graftwork::prelude::*;
use graftwork::render::{Camera, CloseWindow, Renderer, Window, macroquad};
use graftwork::scene::SceneInstance;

/// Looks at the origin from 4 m along Z, before a black sky. The sun is behind the camera.
const VIEW: &str = r##""Camera": (position: (0, 0, 4), fov_degrees: 60),
    "Sky": (zenith: "#000000", horizon: "#000000", fog_distance: 4000, sun: (0, 0, 1))"##;

/// A point of the world, and the colour that must show there.
type Probe = (Vec3, [u8; 3]);

struct Case {
    name: String,
    files: Vec<(String, Vec<u8>)>,
    /// The scene's entities and its `Lighting`.
    entities: String,
    lighting: String,
    probes: Vec<Probe>,
    /// How far a channel may be off.
    tolerance: u8,
    /// Part of the one fault that it must have.
    fault: Option<&'static str>,
}

#[derive(Resource)]
#[resource(outside)]
struct Gallery {
    cases: Vec<Case>,
    /// The last case's entities, and how many frames have shown them.
    shown: Option<(SceneInstance, u32)>,
}

thread_local! {
    /// The window takes the app, and does not give it back.
    static FAILURES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

#[test]
#[ignore = "needs a display"]
fn each_feature_is_drawn_as_it_should_be() {
    let mut app = App::new();
    app.world_mut().insert_resource(Gallery { cases: cases::all(), shown: None });
    app.add_system(System::new(show_next).stage(Stage::Draw));
    FAILURES.set(vec!["the window closed early".to_owned()]);
    Window::new("pictures").run(app).unwrap();
    assert!(FAILURES.with_borrow(Vec::is_empty), "{}", FAILURES.take().join("\n"));
}

fn show_next(world: &mut World) -> graftwork::Result<()> {
    world.resource_scope(|world, Gallery { cases, shown }| {
        if let Some((instance, frames)) = shown {
            *frames += 1;
            if *frames < 2 {
                return Ok(());
            }
            check(world, &cases.pop().expect("it is shown"))?;
            instance.despawn(world);
        }
        let Some(Case { files, entities, lighting, .. }) = cases.last() else {
            FAILURES.with_borrow_mut(|failures| failures.remove(0));
            world.insert_resource(CloseWindow);
            return Ok(());
        };
        let assets =
            files.iter().fold(Assets::new("no such folder"), |it, (path, file)| it.with_file(path, file.clone()));
        let text = format!("(version: 1, entities: [{entities}], resources: {{ {VIEW}, \"Lighting\": ({lighting}) }})");
        *shown = Some((Scene::from_ron_with(&text, &assets)?.spawn(world)?, 0));
        world.insert_resource(assets);
        Ok(())
    })?
}

fn check(world: &World, case: &Case) -> graftwork::Result<()> {
    let (picture, camera) = (macroquad::texture::get_screen_data(), world.resource::<Camera>()?);
    let size = Vec2::new(picture.width.into(), picture.height.into());
    let fail = |what: String| FAILURES.with_borrow_mut(|failures| failures.push(format!("{}: {what}", case.name)));
    for &(point, expected) in &case.probes {
        let half_height = (camera.position.z - point.z) * (camera.fov_degrees.to_radians() / 2.0).tan();
        // The picture's rows run upwards.
        let pixel = (size / 2.0 + point.xy() / half_height * size.y / 2.0).as_uvec2();
        let [found @ .., _] = picture.get_image_data()[pixel.y as usize * picture.width() + pixel.x as usize];
        if found.into_iter().zip(expected).any(|(a, b)| a.abs_diff(b) > case.tolerance) {
            fail(format!("{point} is {found:?}, not {expected:?}"));
        }
    }
    let faults: Vec<_> = world.resource::<Renderer>()?.faults().iter().map(ToString::to_string).collect();
    if faults.len() != case.fault.iter().len() || faults.iter().zip(case.fault).any(|(it, part)| !it.contains(part)) {
        fail(format!("the faults are {faults:?}"));
    }
    Ok(())
}
