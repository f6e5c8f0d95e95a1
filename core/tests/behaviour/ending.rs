//! Whatever started gets one of `finish` and `cancel`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use graftwork::animation::MoveBy;
use graftwork::behaviour::{Action, Parallel, Race, Repeat, Sequence};
use graftwork::prelude::*;
use graftwork::{Error, Result};

use crate::common::{assert_names, panic_of};
use crate::stage::{Climb, Height, Meddle, Stage, note, steps};

fn despawn_me(cx: &mut Context) -> Result<()> {
    cx.commands().despawn(cx.entity());
    Ok(())
}

fn stumble(_: &mut Context) -> Result<()> {
    Err(Error::other("stumbled"))
}

#[test]
fn cancel_runs_before_a_needed_component_leaves_and_the_queue_goes_on() {
    let mut stage = Stage::doing(Climb);
    stage.later(steps("b", 1));
    stage.run(2);
    stage.with(World::remove::<Transform>).unwrap();
    assert_eq!(stage.log(), "");
    stage.with(World::remove::<Height>).unwrap();
    assert_eq!(stage.log(), "2 climb.cancel at 2, 2 b.start");
}

#[test]
fn a_component_that_only_a_finished_part_needed_may_leave() {
    let mut stage = Stage::doing(Sequence::new().then(Race::new().with(steps("a", 1)).with(Climb)).then(steps("b", 2)));
    stage.run(1);
    stage.log();
    stage.with(World::remove::<Height>).unwrap();
    assert_eq!((stage.log(), stage.run_out()), (String::new(), 2));
}

#[test]
fn a_component_that_a_running_part_needs_takes_the_whole_combination_with_it() {
    let mut stage = Stage::doing(Repeat::forever(Parallel::new().with(steps("a", 9)).with(Climb)));
    stage.with(World::remove::<Height>).unwrap();
    assert_eq!((stage.log(), stage.is_busy()), ("0 a.start, 0 a.cancel, 0 climb.cancel at 0".to_owned(), false));
}

#[test]
fn despawning_cancels_once_and_starts_nothing() {
    let mut stage = Stage::doing(Climb);
    stage.later(steps("b", 1));
    stage.run(1);
    stage.with(World::despawn).unwrap();
    stage.run(1);
    assert_eq!(stage.log(), "1 climb.cancel at 1");

    let mut stage = Stage::doing(steps("needs nothing", 1));
    stage.with(World::despawn).unwrap();
    assert_eq!(stage.log(), "0 needs nothing.start, 0 needs nothing.cancel");
}

#[test]
fn the_end_of_the_app_cancels_and_drops() {
    struct Counted(Arc<AtomicU32>);

    #[behaviour]
    impl Counted {
        fn update(&mut self) -> Status {
            Status::Running
        }

        fn cancel(&mut self) {
            self.0.fetch_add(1, Ordering::Relaxed);
        }
    }

    let cancels = Arc::new(AtomicU32::new(0));
    let mut stage = Stage::doing(Counted(cancels.clone()));
    stage.later(Counted(cancels.clone()));
    drop(stage);
    assert_eq!((cancels.load(Ordering::Relaxed), Arc::strong_count(&cancels)), (1, 1));
}

#[test]
fn one_that_despawns_its_actor_is_cancelled_unless_it_is_done() {
    let log_of = |method| {
        let mut stage = Stage::doing(Parallel::new().with(Meddle { method, act: despawn_me }).with(steps("a", 2)));
        stage.run(2);
        stage.log()
    };
    assert_eq!(log_of("start"), "0 m.start, 0 m.cancel");
    assert_eq!(log_of("update"), "0 m.start, 0 a.start, 1 m.update, 1 m.finish, 1 a.cancel");
    assert_eq!(log_of("finish"), "0 m.start, 0 a.start, 1 m.update, 1 m.finish, 1 a.cancel");
}

#[test]
fn an_error_from_update_cancels_clears_the_queue_and_is_a_message() {
    let mut stage = Stage::doing(Meddle { method: "update", act: stumble });
    stage.later(steps("b", 1));
    stage.run(2);
    assert_eq!(stage.log(), "0 m.start, 1 m.update, 1 m.cancel, 1 Meddle failed: stumbled");
    assert!(!stage.is_busy());
}

#[test]
fn an_error_from_the_start_of_a_part_does_the_same_to_the_whole() {
    let failing = Sequence::new().then(steps("a", 1)).then(Meddle { method: "start", act: stumble });
    let mut stage = Stage::doing(Parallel::new().with(failing).with(Climb));
    stage.later(steps("b", 1));
    stage.run(2);
    let expected =
        "0 a.start, 1 a.update, 1 a.finish, 1 m.start, 1 m.cancel, 1 climb.cancel at 0, 1 Meddle failed: stumbled";
    assert_eq!((&*stage.log(), stage.is_busy()), (expected, false));
}

#[test]
fn an_error_from_finish_comes_out_of_the_tick_and_the_queue_goes_on() {
    let mut stage = Stage::doing(Meddle { method: "finish", act: stumble });
    stage.later(steps("b", 1));
    assert_eq!(stage.tick().unwrap_err().to_string(), "`Meddle::finish` on entity 0v1: stumbled");
    assert_eq!(stage.log(), "0 m.start, 1 m.update, 1 m.finish, 1 b.start");
}

#[test]
fn one_whose_component_left_while_it_waited_fails_without_a_call() {
    let mut stage = Stage::doing(steps("a", 1));
    stage.later(Climb);
    stage.with(World::remove::<Height>).unwrap();
    stage.run(1);
    assert!(stage.log().ends_with("1 a.finish, 1 Climb failed: cannot do `Climb`: entity 0v1 has no `Height`"));
}

#[test]
fn a_missing_resource_comes_out_of_the_tick_too() {
    struct Weather;
    struct Shelter;

    #[behaviour]
    impl Shelter {
        fn update(&mut self, _: Res<Weather>) -> Status {
            Status::Running
        }
    }

    let mut stage = Stage::doing(Shelter);
    assert_names(stage.tick(), &["`Shelter::update` on entity 0v1", "no resource", "Weather"]);
    assert!(stage.log().starts_with("1 Shelter failed") && !stage.is_busy());
}

#[test]
fn a_panic_in_any_method_leaves_the_queues_usable() {
    for method in ["start", "update", "finish", "cancel"] {
        let mut stage = Stage::new();
        let panic = panic_of(|| {
            stage.later(Meddle { method, act: |_| panic!("slipped") });
            stage.run((method != "cancel").into());
            stage.with(World::clear_behaviours).unwrap();
        });
        assert_eq!(panic, "slipped");
        stage.with(World::clear_behaviours).unwrap();
        let log = stage.log();
        let count = |call| log.matches(call).count();
        assert_eq!((count("start"), count("finish") + count("cancel")), (1, 1), "{log}");
        stage.later(steps("a", 2));
        assert_eq!(stage.run_out(), 2);
    }
}

/// For each start, how often that behaviour has ended.
#[derive(Default)]
struct Endings(BTreeMap<usize, u32>);

/// Each of its methods may give a random order to a random actor, or fail.
#[derive(Clone, Default)]
struct Unruly(usize);

#[behaviour]
impl Unruly {
    fn start(&mut self, mut endings: ResMut<Endings>, cx: &mut Context) -> Result<()> {
        self.0 = endings.0.len();
        endings.0.insert(self.0, 0);
        Self::misbehave(cx)
    }

    fn update(&mut self, _: &mut Height, endings: Res<Endings>, cx: &mut Context) -> Result<Status> {
        assert_eq!(endings.0[&self.0], 0);
        Self::misbehave(cx).map(|()| Status::done_if(cx.random().below(2) == 0))
    }

    fn finish(&mut self, _: &Height, mut endings: ResMut<Endings>, cx: &mut Context) {
        *endings.0.get_mut(&self.0).unwrap() += 1;
        _ = Self::misbehave(cx);
    }

    fn cancel(&mut self, height: &Height, endings: ResMut<Endings>, cx: &mut Context) {
        self.finish(height, endings, cx);
    }

    fn misbehave(cx: &mut Context) -> Result<()> {
        if cx.random().below(8) == 0 {
            cx.commands().run(give_random_order);
        }
        if cx.random().below(40) == 0 { stumble(cx) } else { Ok(()) }
    }
}

fn random_behaviour(random: &Random, depth: u32) -> Action {
    let parts = (0..random.below(4)).map(|_| random_behaviour(random, depth - 1));
    match if depth == 0 { 4 } else { random.below(6) } {
        0 => Action::new(parts.collect::<Sequence>()),
        1 => Action::new(parts.collect::<Parallel>()),
        2 => Action::new(parts.collect::<Race>()),
        3 => Action::new(Repeat::times(2, random_behaviour(random, depth - 1))),
        _ => Action::new(Unruly::default()),
    }
}

fn give_random_order(world: &mut World) -> Result<()> {
    let actors: Vec<_> = world.entities().collect();
    let actor = actors[world.random().below(actors.len())];
    let behaviour = random_behaviour(world.random(), 2);
    // An actor without its `Height` refuses some of these.
    _ = match world.random().below(16) {
        0..=4 => world.do_later(actor, behaviour),
        5..=7 => world.do_now(actor, behaviour),
        8 => world.pause_behaviours(actor),
        9 | 10 => world.resume_behaviours(actor),
        11 => world.clear_behaviours(actor),
        12 => world.remove::<Height>(actor),
        13 | 14 => world.insert(actor, Height(0.0)),
        _ => {
            world.spawn(Height(0.0));
            world.despawn(actor)
        }
    };
    Ok(())
}

#[test]
fn under_random_orders_every_start_has_exactly_one_ending() {
    for seed in 0..20 {
        let mut app = App::new();
        app.world_mut().set_seed(seed);
        app.world_mut().insert_resource(Endings::default());
        app.world_mut().spawn_batch([Height(0.0); 4]);
        for _ in 0..400 {
            give_random_order(app.world_mut()).unwrap();
            app.tick().unwrap();
        }
        let world = app.world_mut();
        while let Some(actor) = { world.entities().find(|&actor| world.is_busy(actor)) } {
            world.clear_behaviours(actor).unwrap();
        }
        let endings = &world.resource::<Endings>().unwrap().0;
        assert!(endings.len() > 100 && endings.values().all(|&count| count == 1), "seed {seed}: {endings:?}");
    }
}

/// Done at its first update, and with neither `start` nor `finish`.
#[derive(Clone)]
struct Blink;

#[behaviour]
impl Blink {
    fn update(&mut self, _: &Height) -> Status {
        Status::Done
    }

    fn cancel(&mut self, cx: &mut Context) {
        note(cx, "blink.cancel");
    }
}

#[test]
fn one_that_is_done_is_not_cancelled_by_a_later_actor_of_that_tick() {
    let clear_all = |cx: &mut Context| {
        cx.view::<Entity>()?.iter().for_each(|actor| cx.commands().clear_behaviours(actor));
        Ok(())
    };
    let mut stage = Stage::doing(Blink);
    let other = stage.world().spawn(());
    stage.world().do_later(other, Meddle { method: "update", act: clear_all }).unwrap();
    stage.run(1);
    assert_eq!(stage.log(), "0 m.start, 1 m.update, 1 m.finish");
}

#[test]
fn a_successor_is_checked_and_started_in_that_tick_with_no_finish_before_it() {
    let mut stage = Stage::doing(Blink);
    stage.later(steps("a", 1));
    stage.later(Blink);
    stage.later(MoveBy::new(Vec3::X, 1.0));
    stage.with(World::remove::<Transform>).unwrap();
    assert_eq!(stage.run_out(), 3);
    let expected =
        "1 a.start, 2 a.update, 2 a.finish, 3 MoveBy failed: cannot do `MoveBy`: entity 0v1 has no `Transform`";
    assert_eq!(stage.log(), expected);
}

#[test]
fn a_panic_of_one_actor_does_not_lose_the_ending_of_another() {
    let mut stage = Stage::doing(Blink);
    stage.later(steps("a", 1));
    let other = stage.world().spawn(());
    stage.world().do_later(other, Meddle { method: "update", act: |_| panic!("slipped") }).unwrap();
    panic_of(|| stage.run(1));
    stage.world().flush();
    assert_eq!(stage.log(), "0 m.start, 1 m.update, 1 a.start");
}
