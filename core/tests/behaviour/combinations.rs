use graftwork::behaviour::{Action, If, Parallel, Race, Repeat, SendMessage, Sequence, Wait};
use graftwork::prelude::*;

use crate::stage::{Climb, Height, Meddle, Stage, note, steps};

fn ticks_of(behaviour: impl graftwork::behaviour::Behaviour) -> u32 {
    Stage::doing(behaviour).run_out()
}

fn has_height(cx: &Context) -> bool {
    cx.has::<Height>(cx.entity())
}

#[test]
fn waiting_takes_whole_ticks_and_at_least_one() {
    let seconds = [1.0, 0.1, 0.5, 0.101, 1.0 / 60.0, 0.0, -1.0, f32::NAN, 100.0];
    assert_eq!(seconds.map(|seconds| ticks_of(Wait::seconds(seconds))), [60, 6, 30, 7, 1, 1, 1, 1, 6000]);
    let mut slow = Stage::doing(Wait::seconds(0.5));
    slow.app.set_tick_rate(20);
    assert_eq!(slow.run_out(), 10);
}

#[test]
fn a_message_is_sent_from_the_actor_and_arrives_in_that_tick() {
    #[derive(Message, Clone)]
    struct Shout(u8);

    #[derive(Component)]
    struct Ear;

    #[listener]
    impl Ear {
        #[on]
        fn hear(&mut self, shout: &Shout, cx: &mut Context) {
            note(cx, format!("{} from {}", shout.0, cx.sender().unwrap()));
        }
    }

    let mut stage = Stage::doing(Repeat::times(2, SendMessage::new(To::All, Shout(7))));
    stage.world().spawn(Ear);
    assert_eq!((stage.run_out(), &*stage.log()), (2, "1 7 from 0v1, 2 7 from 0v1"));
}

#[test]
fn a_sequence_has_the_timing_of_a_queue() {
    let mut queued = Stage::doing(steps("a", 2));
    queued.later(steps("b", 3));
    let inner = Sequence::new().then(steps("a", 2));
    let mut combined = Stage::doing(Sequence::new().then(inner).then(steps("b", 3)));
    assert_eq!((combined.run_out(), combined.log()), (queued.run_out(), queued.log()));
}

#[test]
fn a_parallel_lasts_as_long_as_its_longest_part() {
    let mut stage = Stage::doing(Parallel::new().with(steps("a", 2)).with(steps("b", 1)));
    assert_eq!(stage.run_out(), 2);
    assert_eq!(stage.log(), "0 a.start, 0 b.start, 1 a.update, 1 b.update, 1 b.finish, 2 a.update, 2 a.finish");
}

#[test]
fn a_race_ends_with_its_first_winner_and_cancels_the_rest() {
    let mut stage = Stage::doing([steps("a", 2), steps("b", 1), steps("c", 1)].into_iter().collect::<Race>());
    stage.log();
    assert_eq!((stage.run_out(), &*stage.log()), (1, "1 a.update, 1 b.update, 1 b.finish, 1 a.cancel, 1 c.cancel"));
}

#[test]
fn each_round_of_a_repeat_is_a_fresh_copy() {
    let mut stage = Stage::doing(Repeat::times(2, steps("a", 2)));
    assert_eq!(stage.run_out(), 4);
    let expected = "0 a.start, 1 a.update, 2 a.update, 2 a.finish, 2 a.start, 3 a.update, 4 a.update, 4 a.finish";
    assert_eq!(stage.log(), expected);
    assert_eq!(ticks_of(Repeat::times(3, Repeat::times(4, steps("a", 2)))), 24);
}

#[test]
fn the_condition_of_a_repeat_is_asked_before_each_round() {
    let is_high = |cx: &Context| cx.get::<Height>(cx.entity()).unwrap().0 >= 5.0;
    let two_up = Race::new().with(Climb).with(steps("a", 2));
    let mut stage = Stage::doing(Repeat::until(is_high, two_up.clone()));
    assert_eq!((stage.run_out(), stage.get::<Height>().0), (6, 6.0));
    stage.later(Repeat::until(is_high, two_up));
    assert_eq!((stage.run_out(), stage.get::<Height>().0), (1, 6.0));
}

#[test]
fn a_branch_is_chosen_when_its_turn_comes_and_only_it_must_suit_the_actor() {
    let branch = If::new(has_height, Climb).otherwise(steps("no", 1));
    let mut stage = Stage::doing(branch.clone());
    stage.run(3);
    assert_eq!(stage.get::<Height>().0, 3.0);

    let drop_height = |cx: &mut Context| {
        cx.commands().remove::<Height>(cx.entity());
        Ok(())
    };
    stage.now(Sequence::new().then(Meddle { method: "finish", act: drop_height }).then(branch.clone()));
    stage.run_out();
    assert!(stage.log().ends_with("4 m.finish, 4 no.start, 5 no.update, 5 no.finish"));
    stage.later(branch);
    assert_eq!(stage.log(), "5 no.start");
}

#[test]
fn empty_and_zero_length_ones_take_one_tick_and_cannot_hang_it() {
    let empty = [
        Action::new(Sequence::new()),
        Action::new(Parallel::new()),
        Action::new(Race::new()),
        Action::new(Repeat::times(0, Climb)),
        Action::new(Repeat::until(has_height, Climb)),
        Action::new(If::new(|_: &Context| false, Climb)),
        Action::new(Wait::seconds(0.0)),
    ];
    for action in empty {
        assert_eq!(ticks_of(action.clone()), 1, "{action:?}");
        assert_eq!(ticks_of(Repeat::times(5, action.clone())), 5, "{action:?}");
        let mut endless = Stage::doing(Repeat::forever(Repeat::times(u32::MAX, action)));
        endless.run(3);
        assert!(endless.is_busy());
    }
}
