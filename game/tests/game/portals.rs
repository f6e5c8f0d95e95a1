use graftwork::physics::Sensor;
use graftwork::prelude::*;
use graftwork::render::Material;

use crate::{play_in_space, put, run};

/// Along X, the temporary red reaches from 8 to 12, and the temporary blue from 11 to 15.
const LEVEL: &str = r##"(version: 1,
    prefabs: [(name: "volume", components: { "Collider": (shape: Cuboid(half_extents: (2, 2, 2))), "Sensor": () })],
    entities: [
        (name: "red", components: { "Material": (color: "#ff0000") }),
        (name: "blue", components: { "Material": (color: "#0000ff") }),
        (name: "green", components: { "Material": (color: "#00ff00") }),
        (name: "body", components: {
            "Transform": (), "RigidBody": (), "Collider": (shape: Ball(radius: 0.1)), "Material": (color: "#ffffff"),
        }),
        (prefab: "volume", components: { "Transform": (position: (10, 0, 0)), "TemporaryPortal": (sample: "red") }),
        (prefab: "volume", components: { "Transform": (position: (13, 0, 0)), "TemporaryPortal": (sample: "blue") }),
        (prefab: "volume", components: { "Transform": (position: (20, 0, 0)), "PersistentPortal": (sample: "blue") }),
        (prefab: "volume", components: {
            "Transform": (position: (30, 0, 0)), "TemporaryPortal": (sample: "red", restores: "green"),
        }),
    ],
)"##;

const RED: &str = "#ff0000";
const BLUE: &str = "#0000ff";
const GREEN: &str = "#00ff00";
const ORIGINAL: &str = "#ffffff";

/// What the body shows one tick after it is put at each place.
fn colors<const N: usize>(is_sensor: bool, places: [f32; N]) -> [String; N] {
    let (mut app, level) = play_in_space(LEVEL);
    let body = level.entity("body").unwrap();
    if is_sensor {
        app.world_mut().insert(body, Sensor).unwrap();
    }
    places.map(|x| {
        put(&mut app, body, Vec3::X * x);
        run(&mut app, 1);
        app.draw(0.0).unwrap();
        app.world().get::<Material>(body).unwrap().color.to_string()
    })
}

#[test]
fn a_persistent_portal_paints_on_entry_and_for_good() {
    assert_eq!(colors(false, [0.0, 20.0, 0.0, 0.0]), [ORIGINAL, BLUE, BLUE, BLUE]);
}

#[test]
fn red_in_blue_in_red_out_blue_out_shows_red_blue_blue_original() {
    assert_eq!(colors(false, [9.0, 11.5, 14.0, 16.0]), [RED, BLUE, BLUE, ORIGINAL]);
}

#[test]
fn backing_out_of_the_later_portal_shows_the_earlier_again() {
    assert_eq!(colors(false, [9.0, 11.5, 9.0, 7.0]), [RED, BLUE, RED, ORIGINAL]);
    assert_eq!(colors(false, [14.0, 11.5, 11.5, 14.0]), [BLUE, RED, RED, BLUE]);
}

#[test]
fn persistent_blue_then_through_temporary_red_shows_the_original() {
    assert_eq!(colors(false, [20.0, 0.0, 9.0, 0.0]), [BLUE, BLUE, RED, ORIGINAL]);
}

#[test]
fn a_temporary_portal_may_name_the_material_to_leave_with() {
    assert_eq!(colors(false, [30.0, 0.0, 9.0, 0.0]), [RED, GREEN, RED, ORIGINAL]);
}

#[test]
fn a_body_that_is_a_trigger_is_not_painted() {
    assert_eq!(colors(true, [9.0, 20.0]), [ORIGINAL, ORIGINAL]);
}
