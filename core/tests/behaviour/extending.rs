use graftwork::behaviour::{Action, Behaviour, Sequence};
use graftwork::prelude::*;

use crate::common::assert_names;
use crate::stage::{Climb, Height, Stage, Steps, note, steps};

#[derive(Clone)]
struct Bowing {
    steps: Steps,
}

#[behaviour(extends = steps)]
impl Bowing {
    fn finish(&mut self, cx: &mut Context) {
        note(cx, "bow");
    }
}

/// Overrides the `start` of any behaviour.
#[derive(Clone)]
struct Announced<B>(B);

#[behaviour(extends = 0)]
impl<B: Behaviour> Announced<B> {
    fn start(&mut self, cx: &mut Context) {
        note(cx, "announce");
    }
}

#[test]
fn each_method_comes_from_the_nearest_that_has_it() {
    let deep = Announced(Announced(Bowing { steps: steps("a", 2) }));
    let mut stage = Stage::doing(deep.clone());
    stage.later(deep);
    stage.run(2);
    stage.with(World::clear_behaviours).unwrap();
    assert_eq!(stage.log(), "0 announce, 1 a.update, 2 a.update, 2 bow, 2 announce, 2 a.cancel");
}

#[test]
fn only_the_methods_in_use_say_what_the_actor_needs() {
    struct Pretend(Climb);

    #[behaviour(extends = 0)]
    impl Pretend {
        fn update(&mut self) -> Status {
            Status::Done
        }

        fn cancel(&mut self) {}
    }

    let mut stage = Stage::new();
    stage.with(World::remove::<Height>).unwrap();
    assert_names(stage.with(|world, actor| world.do_later(actor, Announced(Climb))), &["`Announced`", "`Height`"]);
    stage.later(Pretend(Climb));
    assert_eq!(stage.run_out(), 1);
}

#[test]
fn a_combination_can_be_extended() {
    let mut stage = Stage::doing(Announced(Sequence::new().then(steps("a", 1))));
    stage.later(Announced(Action::new(steps("b", 2))));
    stage.run(2);
    stage.with(World::clear_behaviours).unwrap();
    let expected = "0 announce, 0 a.start, 1 a.update, 1 a.finish, 1 announce, 1 b.start, 2 b.update, 2 b.cancel";
    assert_eq!(stage.log(), expected);
}

#[test]
fn an_update_of_its_own_takes_the_place_of_the_parts() {
    struct Skipped(Sequence);

    #[behaviour(extends = 0)]
    impl Skipped {
        fn update(&mut self) -> Status {
            Status::Done
        }
    }

    let mut stage = Stage::doing(Skipped(Sequence::new().then(steps("a", 5))));
    assert_eq!((stage.run_out(), stage.log()), (1, String::new()));
}
