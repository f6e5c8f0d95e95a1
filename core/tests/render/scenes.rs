use graftwork::prelude::*;
use graftwork::render::{Color, Material, Mesh, Pattern, Sky};

fn scene_with(components: &str) -> graftwork::Result<Scene> {
    Scene::from_ron(&format!(
        "(version: 1, resources: {{ \"Sky\": (fog_distance: 80) }},\nentities: [(name: \"it\", components: {{ {components} }})])"
    ))
}

#[test]
fn a_world_with_no_window_loads_meshes_materials_and_the_sky() {
    let components = r##""Mesh": Capsule(height: 2, radius: 0.5), "Material": (color: "#FF8000c0", pattern: Checker(size: 2, contrast: 0.5))"##;
    let mut world = World::new();
    let it = scene_with(components).unwrap().spawn(&mut world).unwrap().entity("it").unwrap();
    let color = Color::rgb(255, 128, 0).with_alpha(192);
    assert_eq!(world.get::<Mesh>(it).unwrap().half_extents(), Vec3::new(0.5, 1.0, 0.5));
    assert_eq!(
        *world.get::<Material>(it).unwrap(),
        Material::new(color).with_pattern(Pattern::Checker { size: 2.0, contrast: 0.5 })
    );
    assert_eq!(world.resource::<Sky>().unwrap().fog_distance, 80.0);
}

#[test]
fn a_bad_size_or_colour_is_a_fault_with_its_line() {
    for (components, expected) in [
        (r#""Mesh": Ball(radius: -1)"#, "`radius` is -1; make it more than 0"),
        (r#""Mesh": Cuboid(half_extents: (1, 0, 1))"#, "`half_extents` is 0; make it more than 0"),
        (r#""Mesh": Capsule(height: 1, radius: 2)"#, "`height` is 1; make it at least 4"),
        (r#""Material": (glow: 2)"#, "`glow` is 2; make it from 0 to 1"),
        (r#""Material": (pattern: Stripes(size: 0, contrast: 1))"#, "`size` is 0; make it more than 0"),
        (r#""Material": (color: "red")"#, "\"red\" is not a colour; write \"#rrggbb\""),
    ] {
        let fault = scene_with(components).expect_err(components).to_string();
        assert!(fault.contains(expected) && fault.contains(":2:"), "{fault}");
    }
}

#[test]
fn a_colour_is_written_as_it_is_read() {
    for text in ["#00ff7f", "#01020304"] {
        assert_eq!(text.parse::<Color>().unwrap().to_string(), text);
    }
    for text in ["", "#", "ff8800", "#f80", "#+f8800", "#ff88é", "#ff8800aa0"] {
        assert!(text.parse::<Color>().is_err(), "{text}");
    }
}
