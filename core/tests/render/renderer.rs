#![cfg(feature = "render")]

use graftwork::asset::Assets;
use graftwork::prelude::*;
use graftwork::render::{Material, Mesh, Pattern, Renderer};
use serde_json::json;

use crate::files::{glb, png, square, square_buffer};
use crate::memory::within_mib;

fn app_with(assets: Assets) -> App {
    let mut app = App::new();
    app.add_module(Renderer::default()).world_mut().insert_resource(assets);
    app
}

fn half_extents(app: &mut App, entity: Entity) -> Option<Vec3> {
    app.tick().unwrap();
    app.world().resource::<Renderer>().unwrap().bounds(entity).map(|(_, half_extents)| half_extents)
}

fn faults(app: &App) -> Vec<String> {
    app.world().resource::<Renderer>().unwrap().faults().iter().map(ToString::to_string).collect()
}

fn faults_of_texture(file: Vec<u8>) -> Vec<String> {
    let mut app = app_with(Assets::default().with_file("it.png", file));
    let pattern = Pattern::Texture { path: "it.png".parse().unwrap(), size: 1.0 };
    app.world_mut().spawn((Mesh::Ball { radius: 1.0 }, Material::default().with_pattern(pattern)));
    app.tick().unwrap();
    faults(&app)
}

#[test]
fn what_is_drawn_follows_the_components_also_across_a_rewind() {
    let mut app = app_with(Assets::default().with_file("it.glb", glb(&square(), &square_buffer())));
    let old = app.world_mut().spawn(Mesh::Ball { radius: 2.0 });
    assert_eq!(half_extents(&mut app, old), Some(Vec3::splat(2.0)));
    let checkpoint = app.checkpoint().unwrap();

    *app.world_mut().get_mut::<Mesh>(old).unwrap() = Mesh::model("it.glb").unwrap();
    let young = app.world_mut().spawn(Mesh::Ball { radius: 3.0 });
    assert_eq!(half_extents(&mut app, old), Some(Vec3::new(1.0, 0.0, 1.0)));
    app.restore(&checkpoint).unwrap();
    assert_eq!([old, young].map(|entity| half_extents(&mut app, entity)), [Some(Vec3::splat(2.0)), None]);

    app.world_mut().despawn(old).unwrap();
    assert_eq!((half_extents(&mut app, old), faults(&app)), (None, vec![]));
}

#[test]
fn a_missing_model_is_one_fault_and_a_cube() {
    let mut app = app_with(Assets::default());
    let [first, _] = [(); 2].map(|()| app.world_mut().spawn(Mesh::model("gone.glb").unwrap()));
    assert_eq!(half_extents(&mut app, first), Some(Vec3::splat(0.5)));
    let [fault] = &faults(&app)[..] else { panic!("expected one fault") };
    assert!(fault.starts_with("cannot load the model `gone.glb`: there is no such file in "), "{fault}");
}

#[test]
fn a_model_outlives_the_fault_of_its_texture() {
    let mut document = square();
    document["materials"][0] = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    (document["textures"], document["images"]) = (json!([{ "source": 0 }]), json!([{ "uri": "skin.png" }]));
    let not_png = "a texture of the model `a/it.glb`: cannot load the texture `a/skin.png`: \
        it is not a PNG, JPEG or WebP image; save it as one of those";
    for (skin, expected) in [(png(2, 2), vec![]), (b"GIF89a".to_vec(), vec![not_png.to_owned()])] {
        let assets = Assets::default().with_file("a/it.glb", glb(&document, &square_buffer()));
        let mut app = app_with(assets.with_file("a/skin.png", skin));
        let entity = app.world_mut().spawn(Mesh::model("a/it.glb").unwrap());
        assert_eq!((half_extents(&mut app, entity), faults(&app)), (Some(Vec3::new(1.0, 0.0, 1.0)), expected));
    }
}

#[test]
fn a_texture_that_is_too_large_or_damaged_is_a_named_fault() {
    assert_eq!(faults_of_texture(png(4096, 1)), [""; 0]);
    let too_large = "cannot load the texture `it.png`: it is 4097 by 1 pixels; the limit is 4096 a side";
    assert_eq!(within_mib(1, || faults_of_texture(png(4097, 1))), [too_large]);
    // The last 12 bytes only mark the end.
    let file = png(3, 3);
    for place in 0..file.len() - 12 {
        let mut damaged = file.clone();
        damaged[place] ^= 0x81;
        assert_eq!([damaged, file[..place].to_vec()].map(|file| faults_of_texture(file).len()), [1, 1], "{place}");
    }
}

#[test]
fn no_damage_to_a_jpeg_or_webp_image_panics_and_a_large_one_keeps_the_limit() {
    let webp = |width: u32| {
        let (mut file, pixels) = (Vec::new(), (0..width * 24).map(|it| (it * 7) as u8).collect::<Vec<_>>());
        image_webp::WebPEncoder::new(&mut file).encode(&pixels, width, 8, image_webp::ColorType::Rgb8).unwrap();
        file
    };
    assert!(faults_of_texture(webp(4097))[0].ends_with("it is 4097 by 8 pixels; the limit is 4096 a side"));
    for file in [include_bytes!("pictures/quarters.jpg").to_vec(), webp(8)] {
        assert_eq!(faults_of_texture(file.clone()), [""; 0]);
        assert_eq!(faults_of_texture(file[..file.len() / 2].to_vec()).len(), 1);
        for place in 0..file.len() {
            let mut damaged = file.clone();
            damaged[place] ^= 0x81;
            assert!(within_mib(160, || faults_of_texture(damaged)).iter().all(|it| it.contains("`it.png`")));
        }
    }
}

#[test]
fn equal_images_are_decoded_once() {
    let mut document = square();
    document["materials"][0] = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    let image = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, png(1024, 1024));
    (document["textures"], document["images"]) =
        (json!([{ "source": 0 }]), json!([{ "uri": format!("data:;base64,{image}") }]));
    let paths = (0..200).map(|number| format!("{number}.glb"));
    let mut app = app_with(
        paths.clone().fold(Assets::default(), |it, path| it.with_file(&path, glb(&document, &square_buffer()))),
    );
    paths.for_each(|path| _ = app.world_mut().spawn(Mesh::model(&path).unwrap()));
    within_mib(16, || app.tick().unwrap());
    assert_eq!(faults(&app), [""; 0]);
}

#[test]
fn saving_a_model_replaces_it_and_its_fault() {
    let folder = tempfile::tempdir().unwrap();
    let assets = Assets::new(folder.path());
    let mut app = app_with(assets.clone());
    let entity = app.world_mut().spawn(Mesh::model("it.glb").unwrap());
    assert_eq!(
        (half_extents(&mut app, entity), faults(&app).len(), assets.refresh()),
        (Some(Vec3::splat(0.5)), 1, false)
    );
    std::fs::write(folder.path().join("it.glb"), glb(&square(), &square_buffer())).unwrap();
    crate::files::refresh(&assets);
    assert_eq!((half_extents(&mut app, entity), faults(&app)), (Some(Vec3::new(1.0, 0.0, 1.0)), vec![]));
}
