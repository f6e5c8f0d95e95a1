use graftwork::animation::{AmbientClip, Animate, Animator, Clip, MoveBy, Tint};
use graftwork::behaviour::Parallel;
use graftwork::glam::Vec4;
use graftwork::prelude::*;

use crate::common::assert_names;
use crate::stage::{Stage, Steps, note, steps};

pub const RED: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);

/// `idle` rises 1 in a second and starts again; `wave` goes 6 along X and turns red in half a second.
pub fn animated(side: Side) -> Stage {
    let idle = Clip::new("idle").position(1.0, Vec3::Y).position(0.0, Vec3::ZERO).looping();
    let wave = Clip::new("wave").position(0.0, Vec3::ZERO).position(0.5, Vec3::X * 6.0);
    let mut stage = Stage::on(side);
    stage.add(Animator::new([idle, wave.color(0.0, Vec4::ONE).color(0.5, RED)]).unwrap());
    stage
}

pub fn play(stage: &mut Stage, clip: &str) {
    stage.with(|world, actor| world.get_mut::<Animator>(actor)?.play(clip)).unwrap();
}

fn is_at(stage: &Stage, x: f32, y: f32) -> bool {
    stage.get::<Transform>().position.abs_diff_eq(Vec3::new(x, y, 0.0), 1e-4)
}

struct Wave;

#[behaviour(animation = "wave")]
impl Wave {
    fn start(&mut self, animator: &Animator, cx: &mut Context) {
        note(cx, format_args!("start in {}", animator.current().unwrap()));
    }

    fn finish(&mut self, animator: &Animator, transform: &Transform, cx: &mut Context) {
        note(cx, format_args!("finish in {} at {}", animator.current().unwrap(), transform.position.x));
    }
}

#[test]
fn an_animated_behaviour_switches_the_clip_lasts_as_long_and_restores_the_earlier_one() {
    let mut stage = animated(Side::Both);
    play(&mut stage, "idle");
    stage.run(15);
    stage.later(Wave);
    stage.run(15);
    assert!(is_at(&stage, 3.0, 0.0));
    assert_eq!(stage.get::<Tint>().0, Vec4::new(1.0, 0.5, 0.5, 1.0));
    assert_eq!((stage.run_out(), &*stage.log()), (15, "15 start in wave, 45 finish in wave at 6"));
    assert_eq!((stage.get::<Animator>().current(), stage.get::<Tint>().0), (Some("idle"), Vec4::ONE));
    assert!(is_at(&stage, 0.0, 0.25));
    stage.run(60);
    assert!(is_at(&stage, 0.0, 0.25));
}

#[test]
fn its_own_update_or_its_bases_decides_how_long_it_lasts() {
    struct Waving(Steps);

    #[behaviour(extends = 0, animation = "wave")]
    impl Waving {}

    struct Heir(Wave);

    #[behaviour(extends = 0)]
    impl Heir {}

    let mut stage = animated(Side::Both);
    stage.later(Waving(steps("a", 50)));
    stage.run(49);
    assert!(is_at(&stage, 6.0, 0.0));
    assert_eq!((stage.run_out(), stage.get::<Animator>().current()), (1, None));
    stage.later(Heir(Wave));
    assert_eq!(stage.run_out(), 30);
}

#[test]
fn a_pause_holds_the_clip_and_a_cancel_takes_it_off_exactly() {
    let rest =
        Transform::from_xyz(0.1, 0.7, 0.3).with_rotation(Quat::from_rotation_z(1.0)).with_scale(Vec3::splat(0.3));
    let mut stage = animated(Side::Both);
    stage.add(rest);
    stage.add(Tint(Vec4::splat(0.5)));
    stage.later(Animate::new("wave"));
    stage.run(7);
    let shown = *stage.get::<Transform>();
    stage.with(World::pause_behaviours).unwrap();
    stage.run(7);
    assert!(shown != rest && shown == *stage.get::<Transform>());
    stage.with(World::clear_behaviours).unwrap();
    assert_eq!((*stage.get::<Transform>(), stage.get::<Tint>().0), (rest, Vec4::splat(0.5)));
}

#[test]
fn a_clip_rides_on_the_motion_of_its_entity() {
    let mut stage = animated(Side::Both);
    stage.later(Parallel::new().with(Animate::new("wave")).with(MoveBy::new(Vec3::Y * 4.0, 1.0)));
    stage.run(15);
    assert!(is_at(&stage, 3.0, 1.0));
    assert!(stage.run_out() == 45 && is_at(&stage, 0.0, 4.0));
}

#[test]
fn of_two_at_once_the_later_shows() {
    let mut stage = animated(Side::Both);
    stage.later(Parallel::new().with(Animate::new("idle")).with(Animate::new("wave")));
    stage.run(15);
    assert!(is_at(&stage, 3.0, 0.0));
    stage.run(30);
    assert!(is_at(&stage, 0.0, 0.75) && stage.run_out() == 15);
}

#[test]
fn rotation_and_scale_are_relative_and_a_clip_stays_on_its_last_key_until_stopped() {
    let quarter = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let vanish = Clip::new("vanish").rotation(0.0, Quat::IDENTITY).rotation(1.0, quarter);
    let (mut stage, rest) = (Stage::new(), Transform::from_rotation(quarter).with_scale(Vec3::splat(4.0)));
    stage.add(rest);
    stage.add(Animator::new([vanish.scale(0.0, Vec3::ONE).scale(1.0, Vec3::ZERO)]).unwrap());
    play(&mut stage, "vanish");
    stage.run(30);
    assert_eq!(stage.get::<Transform>().scale, Vec3::splat(2.0));
    stage.run(100);
    let shown = stage.get::<Transform>();
    assert!((shown.rotation * Vec3::Z).abs_diff_eq(Vec3::NEG_Z, 1e-4) && shown.scale == Vec3::ZERO);
    stage.with(|world, actor| world.get_mut::<Animator>(actor).unwrap().stop());
    stage.run(1);
    assert_eq!(*stage.get::<Transform>(), rest);
}

#[test]
fn a_clip_without_keys_takes_one_tick() {
    let mut stage = Stage::new();
    stage.add(Animator::new([Clip::new("none").looping()]).unwrap());
    stage.later(Animate::new("none"));
    assert_eq!(stage.run_out(), 1);
}

#[test]
fn an_actor_without_the_clip_refuses_by_name() {
    assert_names(Stage::new().with(|world, actor| world.do_later(actor, Wave)), &["`Wave`", "no `Animator`"]);
    let refusal = animated(Side::Both).with(|world, actor| world.do_later(actor, Animate::new("wav"))).unwrap_err();
    let expected = r#"cannot do `Animate`: there is no clip "wav"; the `Animator` has ["idle", "wave"]"#;
    assert_eq!(refusal.to_string(), expected);
}

#[test]
fn bad_clips_are_refused_by_name() {
    let clip = || Clip::new("bob");
    assert_names(Animator::new([clip(), Clip::new("other"), clip()]), &["two clips", "\"bob\""]);
    assert_names(Animator::new([clip().position(-1.0, Vec3::X)]), &["\"bob\"", "`position`", "-1", "negative"]);
    assert_names(Animator::new([clip().scale(f32::NAN, Vec3::X)]), &["`scale`", "finite time"]);
    assert_names(Animator::new([clip().color(1.0, Vec4::NAN)]), &["`color` key at 1 seconds must be finite"]);
    assert_names(Animator::new([clip().rotation(1.0, Quat::IDENTITY * 2.0)]), &["`rotation`", "unit"]);
}

#[test]
fn an_ambient_clip_loops_for_the_eye_and_leaves_the_world_alone() {
    const LEVEL: &str = r#"(version: 1, entities: [(name: "coin", components: {
        "Transform": (),
        "AmbientClip": (
            name: "bob", position: [(0, (0, 0, 0)), (2, (0, 4, 0))], color: [(0, (1, 1, 1, 1)), (0.5, (1, 0, 0, 1))],
        ),
    })])"#;
    let mut app = App::new();
    let coin = Scene::from_ron(LEVEL).unwrap().spawn(app.world_mut()).unwrap().entity("coin").unwrap();
    (0..30).for_each(|_| app.tick().unwrap());
    assert_eq!(app.world().get::<Transform>(coin).unwrap(), &Transform::IDENTITY);

    let clip = app.world().get::<AmbientClip>(coin).unwrap();
    for seconds in [0.5, 2.5, 1_000_000.5] {
        assert_eq!(clip.sample(seconds), (Transform::from_xyz(0.0, 1.0, 0.0), Tint(RED)));
    }
    assert!(AmbientClip::new(Clip::new("bad").position(-1.0, Vec3::Y)).is_err());
}
