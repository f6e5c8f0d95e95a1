use capsules::controls::Controls;
use capsules::movement::Runner;
use graftwork::physics::{Collider, RigidBody};
use graftwork::prelude::*;

use crate::{arena, assert_near, bare_arena, place, player, position, run, steering, velocity};

#[test]
fn a_player_is_a_capsule_two_high_and_half_wide_of_mass_one() {
    let mut app = bare_arena();
    let me = player(&mut app, 0.0, 0.0, Controls::default());
    assert_eq!(app.world().get::<Collider>(me).unwrap().shape, Collider::capsule(2.0, 0.5).shape);
    assert_eq!(app.world().get::<RigidBody>(me).unwrap().mass, Some(1.0));
}

#[test]
fn with_no_friction_or_cap_sixty_ticks_give_25_straight_or_diagonal() {
    let diagonal = Vec3::new(-1.0, 0.0, 1.0).normalize();
    for (controls, way) in [(steering(1, 0), Vec3::X), (steering(0, 1), Vec3::NEG_Z), (steering(-1, -1), diagonal)] {
        let mut app = bare_arena();
        let me = player(&mut app, 0.0, 0.0, controls);
        let runner = app.world_mut().get_mut::<Runner>(me).unwrap();
        (runner.friction, runner.top_speed) = (0.0, f32::INFINITY);
        run(&mut app, 60);
        assert_near(velocity(&app, me), way * 25.0);
    }
}

#[test]
fn a_runner_tops_out_at_12_and_stops_when_the_keys_are_let_go() {
    for controls in [steering(1, 0), steering(1, 1)] {
        let mut app = bare_arena();
        let me = player(&mut app, 0.0, 0.0, controls);
        run(&mut app, 24);
        assert_near(velocity(&app, me), controls.direction() * 10.0);
        run(&mut app, 36);
        assert_near(velocity(&app, me), controls.direction() * 12.0);
        app.world_mut().insert(me, Controls::default()).unwrap();
        run(&mut app, 24);
        assert_near(velocity(&app, me), Vec3::ZERO);
    }
}

#[test]
fn a_jump_leaves_at_8_and_only_from_the_ground() {
    let mut app = bare_arena();
    let me = player(&mut app, 0.0, 0.0, Controls::default());
    run(&mut app, 10);
    app.world_mut().get_mut::<Controls>(me).unwrap().jump = true;
    // The key stays down for the whole flight, which only gravity may change.
    for tick in 1..=95 {
        run(&mut app, 1);
        assert_near(velocity(&app, me), Vec3::Y * (8.0 - 9.81 * tick as f32 / 60.0));
    }
    run(&mut app, 10);
    assert!(velocity(&app, me).y > 6.0, "it jumps again on landing");
}

#[test]
fn no_wall_can_be_jumped_or_climbed() {
    for (right, forward) in [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1)] {
        let mut app = bare_arena();
        let me = player(&mut app, 0.0, 0.0, Controls { right, forward, jump: true });
        run(&mut app, 500);
        for _ in 0..200 {
            run(&mut app, 1);
            let at = position(&app, me);
            assert!((48.0..49.6).contains(&at.x.abs().max(at.z.abs())) && (0.8..4.4).contains(&at.y), "at {at}");
        }
    }
}

#[test]
fn a_runner_who_hits_a_post_almost_head_on_slides_around_it() {
    let mut app = bare_arena();
    let me = player(&mut app, 0.1, 3.0, steering(0, 1));
    place(&mut app, "post", 0.0, 0.0);
    run(&mut app, 90);
    assert!(position(&app, me).z < -1.0, "{}", position(&app, me));
}

#[test]
fn a_player_pushes_a_crate_and_stays_upright() {
    let mut app = bare_arena();
    let me = player(&mut app, 0.0, 0.0, steering(1, 0));
    let pushed = place(&mut app, "crate", 3.0, 0.0);
    run(&mut app, 120);
    assert!(position(&app, pushed).x > 8.0);
    assert_eq!(app.world().get::<Transform>(me).unwrap().rotation, Quat::IDENTITY);
}

#[test]
fn a_player_who_has_dozed_off_still_runs_and_jumps() {
    let mut app = bare_arena();
    let me = player(&mut app, 0.0, 0.0, Controls::default());
    run(&mut app, 600);
    app.world_mut().insert(me, Controls { right: 1, forward: 0, jump: true }).unwrap();
    run(&mut app, 1);
    assert_near(velocity(&app, me), Vec3::new(25.0 / 60.0, 8.0 - 9.81 / 60.0, 0.0));
}

#[test]
fn a_rider_stays_on_the_platform_there_and_back_standing_or_jumping() {
    for jump in [false, true] {
        let (mut app, level) = arena();
        let platform = level.entity("platform").unwrap();
        let start = position(&app, platform);
        let me = player(&mut app, start.x, start.z, Controls { jump, ..Controls::default() });
        app.world_mut().get_mut::<Transform>(me).unwrap().position.y = 2.1;
        let mut farthest = start.x;
        for _ in 0..16 * 60 {
            run(&mut app, 1);
            let offset = position(&app, me) - position(&app, platform);
            assert!(offset.with_y(0.0).length() < 0.5 && offset.y > 1.4, "{offset}");
            farthest = farthest.max(position(&app, platform).x);
        }
        assert_eq!((farthest - start.x, position(&app, platform)), (24.0, start));
    }
}
