//! Four numbers are a quaternion, unless they are a slip.

use graftwork::prelude::*;

use crate::saves::reloaded;
use crate::{faults, spawn};

fn turned(rotation: &str) -> String {
    format!(r#"entities: [(components: {{ "Transform": (rotation: {rotation}) }})]"#)
}

fn rotation_in(world: &World) -> Quat {
    world.view::<&Transform>().into_iter().next().unwrap().rotation
}

#[test]
fn four_numbers_far_from_unit_length_are_a_fault() {
    for (slip, length) in
        [("(0, 22,5, 0)", "22.56"), ("(0, 1, 0, 90)", "90.01"), ("(0, 0,5, 0)", "5.00"), ("(0, 0.5, 0, 0)", "0.50")]
    {
        let expected = format!(
            "<ron>:1:64: `rotation`: four numbers are a quaternion, whose length must be 1 and not {length}; for \
             degrees write three numbers, and decimals with a point, like `(0, 22.5, 0)`"
        );
        assert_eq!(faults(&turned(slip)), expected);
    }
}

#[test]
fn a_rounded_quaternion_is_normalised_and_so_is_any_in_a_save_of_version_1() {
    for fields in [turned("(0, 0.7, 0, 0.7)"), format!("saved_prefabs: [], {}", turned("(0, 3, 0, 3)"))] {
        assert!(rotation_in(&spawn(&fields).0).abs_diff_eq(Quat::from_rotation_y(90_f32.to_radians()), 1e-6));
    }
}

#[test]
fn a_rotation_that_has_drifted_comes_back_from_a_save_as_it_was() {
    let (mut world, drifted) = (World::new(), Quat::from_rotation_y(1.0) * 1.01);
    world.spawn(Transform::IDENTITY.with_rotation(drifted));
    reloaded(&world).into_iter().for_each(|(loaded, _)| assert_eq!(rotation_in(&loaded), drifted));
}
