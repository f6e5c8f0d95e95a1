use graftwork::animation::{Jump, MoveBy, MoveTo, TurnBy, TurnTo};
use graftwork::behaviour::{Action, Parallel, Repeat, Sequence};
use graftwork::prelude::*;

use crate::stage::Stage;

const START: Vec3 = Vec3::new(0.1, 1.7, -3.3);

fn placed(behaviour: impl graftwork::behaviour::Behaviour) -> Stage {
    let mut stage = Stage::new();
    stage.add(Transform::from_position(START));
    stage.later(behaviour);
    stage
}

fn position(stage: &Stage) -> Vec3 {
    stage.get::<Transform>().position
}

fn faces(stage: &Stage, direction: Vec3) -> bool {
    (stage.get::<Transform>().rotation * Vec3::Z).abs_diff_eq(direction, 1e-4)
}

#[test]
fn moves_are_even_and_end_exactly() {
    let offset = Vec3::new(7.3, 0.0, 1.1);
    for action in [Action::new(MoveBy::new(offset, 2.0)), Action::new(MoveTo::new(START + offset, 2.0))] {
        let mut stage = placed(action);
        stage.run(30);
        assert!(position(&stage).abs_diff_eq(START + offset / 4.0, 1e-4));
        assert_eq!((stage.run_out(), position(&stage)), (90, START + offset));
    }
}

#[test]
fn a_patrol_does_not_drift() {
    let there_and_back = Sequence::new().then(MoveBy::new(Vec3::X * 7.3, 0.1)).then(MoveBy::new(Vec3::X * -7.3, 0.1));
    let mut stage = placed(Repeat::times(500, there_and_back));
    assert_eq!(stage.run_out(), 6000);
    assert!(position(&stage).abs_diff_eq(START, 1e-6));
}

#[test]
fn turns_are_even_and_may_go_right_round() {
    let mut stage = placed(TurnBy::new(Vec3::Y * 3.0, 450.0, 5.0));
    for direction in [Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z, Vec3::X] {
        stage.run(60);
        assert!(faces(&stage, direction));
    }
    assert!(!stage.is_busy());

    let target = Quat::from_rotation_y(-std::f32::consts::FRAC_PI_4);
    stage.later(TurnTo::new(target, 0.75));
    stage.run(30);
    assert!(faces(&stage, Vec3::Z));
    assert_eq!((stage.run_out(), stage.get::<Transform>().rotation), (15, target));
}

#[test]
fn a_jump_returns_to_the_height_that_it_left_from() {
    let mut stage = placed(Jump::new(2.5, 1.0));
    stage.run(30);
    assert_eq!(position(&stage).y, START.y + 2.5);
    assert_eq!((stage.run_out(), position(&stage)), (30, START));

    stage.later(Jump::new(2.5, 1.0));
    stage.run(17);
    stage.with(World::clear_behaviours).unwrap();
    assert_eq!(position(&stage), START);
}

#[test]
fn motions_side_by_side_add_up() {
    let moves = Parallel::new().with(MoveBy::new(Vec3::new(2.0, 1.0, 0.0), 1.0)).with(MoveBy::new(Vec3::X, 0.5));
    let turns = Parallel::new().with(TurnBy::new(Vec3::Y, 30.0, 1.0)).with(TurnBy::new(Vec3::Y, 60.0, 0.7));
    let mut stage = placed(moves.with(turns).with(Jump::new(3.0, 0.8)));
    assert_eq!(stage.run_out(), 60);
    assert!(position(&stage).abs_diff_eq(START + Vec3::new(3.0, 1.0, 0.0), 1e-4) && faces(&stage, Vec3::X));
}

#[test]
fn a_bad_number_fails_before_it_reaches_the_transform() {
    let bad = [
        (Action::new(MoveBy::new(Vec3::NAN, 1.0)), "`offset` must be finite"),
        (Action::new(MoveTo::new(Vec3::INFINITY, 1.0)), "`target` must be finite"),
        (Action::new(TurnBy::new(Vec3::ZERO, 90.0, 1.0)), "`axis` must be finite and not zero"),
        (Action::new(TurnBy::new(Vec3::Y, f32::NAN, 1.0)), "`degrees` must be finite"),
        (Action::new(TurnTo::new(Quat::NAN, 1.0)), "`rotation` must be a unit quaternion"),
        (Action::new(Jump::new(f32::NAN, 1.0)), "`height` must be finite"),
    ];
    for (action, rule) in bad {
        let (expected, mut stage) = (format!("1 {} failed: {rule}", action.name()), placed(action));
        stage.run(2);
        assert_eq!((stage.log(), *stage.get::<Transform>()), (expected, Transform::from_position(START)));
    }
}
