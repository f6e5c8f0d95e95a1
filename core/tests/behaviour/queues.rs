use graftwork::behaviour::{Action, Sequence};
use graftwork::prelude::*;
use graftwork::{ErrorKind, Result};

use crate::common::assert_names;
use crate::stage::{Climb, Height, Meddle, Stage, note, steps};

#[test]
fn an_actor_does_one_at_a_time_and_hands_over_within_a_tick() {
    let mut stage = Stage::doing(steps("a", 2));
    stage.later(steps("b", 3));
    assert_eq!(stage.log(), "0 a.start");
    assert_eq!(stage.with(|world, actor| world.behaviour_names(actor)), ["Steps", "Steps"]);
    assert_eq!(stage.run_out(), 5);
    let expected = "1 a.update, 2 a.update, 2 a.finish, 2 b.start, 3 b.update, 4 b.update, 5 b.update, 5 b.finish";
    assert_eq!(stage.log(), expected);
}

#[test]
fn a_successor_of_another_type_is_not_updated_in_the_tick_of_its_start() {
    // `Climb` is updated before `Steps`, and `Meddle` between them.
    let mut stage = Stage::doing(Meddle { method: "", act: |_| Ok(()) });
    stage.later(steps("a", 1));
    stage.later(Climb);
    stage.run(2);
    assert_eq!(stage.log(), "0 m.start, 1 m.update, 1 m.finish, 1 a.start, 2 a.update, 2 a.finish");
    assert_eq!(stage.get::<Height>().0, 0.0);
}

#[test]
fn start_sees_the_actor_as_it_is_when_its_turn_comes() {
    let look = |cx: &mut Context| cx.get::<Height>(cx.entity()).copied().map(|height| note(cx, height.0));
    let mut stage = Stage::doing(steps("a", 1));
    stage.later(Meddle { method: "start", act: look });
    stage.with(|world, actor| world.get_mut::<Height>(actor).unwrap().0 = 7.0);
    stage.run(1);
    assert!(stage.log().ends_with("1 m.start, 1 7"));
}

#[test]
fn a_command_starts_a_behaviour_as_it_applies() {
    let mut stage = Stage::new();
    stage.with(|world, actor| world.commands().do_later(actor, steps("a", 1)));
    assert_eq!((stage.log(), stage.is_busy()), (String::new(), false));
    stage.world().flush();
    assert_eq!((stage.log(), stage.is_busy()), ("0 a.start".to_owned(), true));
}

#[test]
fn an_actor_that_lacks_a_component_refuses_at_once_by_name() {
    let mut stage = Stage::doing(steps("a", 1));
    stage.with(World::remove::<Height>).unwrap();
    let refusal = stage.with(|world, actor| world.do_later(actor, Climb)).unwrap_err();
    assert_eq!(
        (refusal.kind(), &*refusal.to_string()),
        (ErrorKind::Missing, "cannot do `Climb`: entity 0v1 has no `Height`")
    );
    let nested = Sequence::new().then(steps("b", 1)).then(Climb);
    assert_names(stage.with(|world, actor| world.do_now(actor, nested)), &["`Climb`", "`Height`"]);
    assert_eq!((stage.log(), stage.run_out()), ("0 a.start".to_owned(), 1));
}

#[test]
fn every_order_to_a_dead_actor_is_an_error() {
    let mut stage = Stage::doing(Climb);
    stage.with(World::despawn).unwrap();
    let heir = stage.world().spawn(Height(0.0));
    stage.world().do_later(heir, Climb).unwrap();
    let orders: [fn(&mut World, Entity) -> Result<()>; 5] = [
        |world, actor| world.do_later(actor, Climb),
        |world, actor| world.do_now(actor, Climb),
        World::pause_behaviours,
        World::resume_behaviours,
        World::clear_behaviours,
    ];
    for order in orders {
        assert_eq!(stage.with(order).unwrap_err().kind(), ErrorKind::NoEntity);
    }
    assert_eq!(heir.index(), stage.actor.index());
    assert!(!stage.is_busy() && stage.world().is_busy(heir));
}

#[test]
fn parameters_that_could_alias_are_refused_before_any_code_runs() {
    struct Covetous(Climb);

    #[behaviour(extends = 0)]
    impl Covetous {
        fn cancel(&mut self, _: &mut Height, _: &Height) {}
    }

    let mut stage = Stage::new();
    let refusal = stage.with(|world, actor| world.do_later(actor, Covetous(Climb)));
    assert_names(refusal, &["`Covetous::cancel`", "`&mut Height` and `&Height`"]);
    assert!(!stage.is_busy());
}

#[test]
fn methods_take_what_handlers_take() {
    #[hybrid_component]
    trait Heavy {
        fn mass(&self) -> f32;
    }

    #[hybrid_component]
    struct Node(f32);

    #[hybrid_component]
    struct Body {
        #[base]
        node: Node,
    }

    #[hybrid_component]
    impl Heavy for Body {
        fn mass(&self) -> f32 {
            2.0
        }
    }

    struct Gravity(f32);
    struct Total(f32);

    struct Sink;

    #[behaviour]
    impl Sink {
        fn start(&self, heavy: &dyn Heavy, height: Option<&Height>, mut total: ResMut<Total>) {
            total.0 = heavy.mass() + height.map_or(100.0, |height| height.0);
        }

        fn update(&mut self, node: &mut Node, gravity: Res<Gravity>, total: Res<Total>, cx: &mut Context) -> Status {
            node.0 -= total.0 * gravity.0;
            assert_eq!(cx.get::<Body>(cx.entity()).err().map(|error| error.kind()), Some(ErrorKind::Aliased));
            Status::done_if(cx.is_busy(cx.entity()))
        }
    }

    let mut stage = Stage::new();
    stage.world().insert_resource(Gravity(10.0));
    stage.world().insert_resource(Total(0.0));
    stage.add(Body { node: Node(0.0) });
    stage.later(Sink);
    assert_eq!((stage.run_out(), stage.get::<Body>().0), (1, -20.0));
}

struct Jump {
    speed: f32,
}

#[behaviour]
impl Jump {
    fn update(&mut self, height: &mut Height) -> Status {
        height.0 += self.speed;
        self.speed -= 0.3;
        Status::done_if(height.0 <= 0.0)
    }
}

#[test]
fn a_jump_takes_exactly_the_updates_that_its_numbers_give() {
    let (mut stage, mut heights) = (Stage::doing(Jump { speed: 50.0 }), Vec::new());
    while stage.is_busy() {
        stage.run(1);
        heights.push(stage.get::<Height>().0);
    }
    let (peak_tick, peak) = (1..).zip(&heights).max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
    assert_eq!(format!("{} {peak:.2} {peak_tick} {:.2}", heights.len(), heights[334]), "335 4191.71 167 -33.47");
    assert_eq!(Stage::doing(Jump { speed: 10.0 }).run_out(), 68);
}

#[test]
fn do_now_cancels_the_current_one_and_keeps_the_queue() {
    let mut stage = Stage::doing(steps("a", 5));
    stage.later(steps("b", 1));
    stage.run(1);
    stage.now(steps("c", 1));
    assert_eq!(stage.log(), "0 a.start, 1 a.update, 1 a.cancel, 1 c.start");
    stage.run_out();
    assert_eq!(stage.log(), "2 c.update, 2 c.finish, 2 b.start, 3 b.update, 3 b.finish");
}

#[test]
fn do_now_from_finish_keeps_the_successor() {
    let act = |cx: &mut Context| {
        cx.commands().do_now(cx.entity(), steps("c", 1));
        Ok(())
    };
    let mut stage = Stage::doing(Meddle { method: "finish", act });
    stage.later(steps("b", 1));
    stage.run(2);
    assert_eq!(stage.log(), "0 m.start, 1 m.update, 1 m.finish, 1 c.start, 2 c.update, 2 c.finish, 2 b.start");
}

#[test]
fn a_paused_actor_neither_updates_nor_starts() {
    let mut stage = Stage::doing(steps("a", 2));
    stage.run(1);
    stage.with(World::pause_behaviours).unwrap();
    stage.run(3);
    assert!(stage.is_busy() && stage.with(|world, actor| world.is_paused(actor)));
    stage.with(World::resume_behaviours).unwrap();
    stage.run(1);
    assert_eq!(stage.log(), "0 a.start, 1 a.update, 5 a.update, 5 a.finish");

    stage.with(|world, actor| world.commands().pause_behaviours(actor));
    stage.run(1);
    stage.later(steps("b", 1));
    stage.now(steps("c", 1));
    stage.run(1);
    assert_eq!(stage.log(), "");
    stage.with(|world, actor| world.commands().resume_behaviours(actor));
    stage.world().flush();
    stage.run(1);
    assert_eq!(stage.log(), "7 c.start, 8 c.update, 8 c.finish, 8 b.start");
}

#[test]
fn clearing_cancels_only_what_has_started() {
    let mut stage = Stage::doing(steps("a", 2));
    stage.later(steps("b", 1));
    stage.with(|world, actor| world.commands().clear_behaviours(actor));
    stage.run(2);
    assert_eq!((stage.log(), stage.is_busy()), ("0 a.start, 1 a.cancel".to_owned(), false));
}

#[test]
fn the_commands_of_one_actor_apply_before_the_next_is_updated() {
    #[derive(Component)]
    struct Token;

    struct Claim;

    #[behaviour]
    impl Claim {
        fn update(&mut self, height: &mut Height, cx: &mut Context) -> Result<Status> {
            height.0 = cx.view::<&Token>()?.iter().count() as f32;
            cx.commands().spawn(Token);
            Ok(Status::Running)
        }
    }

    let mut stage = Stage::new();
    let actors = [(); 3].map(|()| stage.world().spawn(Height(-1.0)));
    actors.iter().for_each(|&actor| stage.world().do_later(actor, Claim).unwrap());
    stage.run(1);
    assert_eq!(actors.map(|actor| stage.world().get::<Height>(actor).unwrap().0), [0.0, 1.0, 2.0]);
}

#[test]
fn each_of_thousands_of_actors_is_updated_once_a_tick() {
    struct Count<const BY: u32>(u32);

    #[behaviour]
    impl<const BY: u32> Count<BY> {
        fn update(&mut self, height: &mut Height) -> Status {
            (height.0, self.0) = (height.0 + BY as f32, self.0 - 1);
            Status::done_if(self.0 == 0)
        }
    }

    let mut stage = Stage::new();
    let actors: Vec<_> = (0..3000).map(|n| (stage.world().spawn(Height(0.0)), n % 7 + 1)).collect();
    for &(actor, first) in &actors {
        stage.world().do_later(actor, Count::<1>(first)).unwrap();
        stage.world().do_later(actor, Action::new(Climb)).unwrap();
        stage.world().do_now(actor, Count::<100>(first)).unwrap();
    }
    stage.run(10);
    for (actor, first) in actors {
        assert_eq!(stage.world().get::<Height>(actor).unwrap().0, (first * 100 + 10 - first) as f32);
    }
}

#[test]
fn a_long_chain_of_starts_needs_no_stack() {
    struct Relay(u32);

    #[behaviour]
    impl Relay {
        fn start(&mut self, cx: &mut Context) {
            if let Some(left) = self.0.checked_sub(1) {
                let next = cx.commands().spawn(());
                cx.commands().do_later(next, Relay(left));
            }
        }

        fn update(&mut self) -> Status {
            Status::Done
        }
    }

    assert_eq!(Stage::doing(Relay(20_000)).world().len(), 20_001);
}

#[test]
fn a_cloned_entity_has_no_orders() {
    let mut stage = Stage::doing(Climb);
    let clone = stage.with(World::clone_entity).unwrap();
    stage.world().do_later(clone, steps("a", 1)).unwrap();
    assert_eq!(stage.world().behaviour_names(clone), ["Steps"]);
}
