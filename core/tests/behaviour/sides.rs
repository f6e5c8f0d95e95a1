use graftwork::animation::Tint;
use graftwork::behaviour::{Race, Sequence};
use graftwork::ecs::Predicted;
use graftwork::prelude::*;

use crate::clips::{RED, animated, play};
use crate::stage::{Stage, Steps, steps};

macro_rules! sided {
    ($($name:ident $side:ident)*) => {$(
        #[derive(Clone)]
        struct $name(Steps);

        #[behaviour(extends = 0, side = $side)]
        impl $name {}
    )*};
}

sided!(OnServer Server OnClient Client OnBoth Both);

/// The names of those that finish.
fn finished(mut stage: Stage) -> String {
    stage.run_out();
    let log = stage.log();
    log.split(", ").filter_map(|line| line.strip_suffix(".finish")?.split(' ').nth(1)).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_client_runs_behaviours_for_what_it_predicts_unless_they_name_a_side() {
    let run = |side, is_predicted| {
        let mut stage = Stage::on(side);
        if is_predicted {
            stage.add(Predicted);
        }
        stage.later(steps("plain", 1));
        stage.later(OnServer(steps("server", 1)));
        stage.later(OnClient(steps("client", 1)));
        stage.later(OnBoth(steps("both", 1)));
        finished(stage)
    };
    assert_eq!(run(Side::Both, false), "plain server client both");
    assert_eq!(run(Side::Server, false), "plain server both");
    assert_eq!(run(Side::Client, false), "client both");
    assert_eq!(run(Side::Client, true), "plain client both");
}

#[test]
fn a_part_for_the_other_side_is_passed_over_and_wins_no_race() {
    let mut stage = Stage::on(Side::Server);
    stage.later(Sequence::new().then(OnClient(steps("client", 9))).then(steps("a", 1)));
    stage.later(Race::new().with(OnClient(steps("client", 1))).with(steps("b", 2)));
    stage.now(OnClient(steps("client", 1)));
    assert_eq!(finished(stage), "a b");
}

#[test]
fn the_end_of_prediction_cancels_what_relied_on_it() {
    let mut stage = Stage::on(Side::Client);
    stage.add(Predicted);
    stage.later(steps("a", 9));
    stage.later(steps("b", 9));
    stage.later(OnClient(steps("c", 9)));
    stage.with(World::remove::<Predicted>).unwrap();
    assert_eq!(stage.log(), "0 a.start, 0 a.cancel, 0 c.start");
}

#[test]
fn a_client_plays_the_colours_of_a_clip_and_leaves_the_pose_to_the_server() {
    let mut stage = animated(Side::Client);
    play(&mut stage, "wave");
    stage.run(30);
    assert_eq!((stage.get::<Transform>().position.x, stage.get::<Tint>().0), (0.0, RED));
    stage.add(Predicted);
    stage.run(1);
    assert_eq!(stage.get::<Transform>().position.x, 6.0);
}
